"""One request for a campaign's results."""

from functools import cache, cached_property, partial

from django.db.models import Count, Max
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _

from annotation.campaigns.access import access_campaign
from annotation.campaigns.models import Campaign, Role
from annotation.criteria.kinds import ratings_in
from annotation.labelling.models import Task
from annotation.labelling.readers import reader_may_yet_label
from annotation.results.about import usual_choice
from annotation.results.automatic_job import automatic_of, current_measuring
from annotation.results.models import Measuring
from annotation.results.pages.address import changed_query, choice_in, choice_part, for_criterion
from annotation.results.pages.forms import PowerForm
from annotation.results.queries import campaign_study
from annotation.scoring.analysing import analyse
from annotation.scoring.analysis import Analysis
from annotation.scoring.automatic_measures import Automatic
from annotation.scoring.choice import Choice
from annotation.scoring.exports.files import Results
from annotation.scoring.power import PowerAnalysis, power_analysis
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.study import Study
from annotation.scoring.vote_analysis import VoteAnalysis
from models_core.errors import UserError


class ResultsRequest:
    def __init__(self, request: HttpRequest, slug: str) -> None:
        self.request = request
        self.asked: QueryDict = request.GET
        self.campaign = access_campaign(request, slug, Role.RESEARCHER)

    @property
    def has_several_criteria(self) -> bool:
        return len(ratings_in(self.campaign.criteria)) > 1

    @property
    def compares(self) -> bool:
        """Whether the criterion in the address is a preference. It reads no labels."""
        name = self.asked.get("criterion") or self.campaign.criterion.name
        return any(each.compares for each in self.campaign.criteria if each.name == name)

    def across_criteria(self) -> None:
        """Set aside the criterion in the address. Call it before anything is read."""
        self.asked = for_criterion(self.asked, "", self.campaign.criteria)

    def across_categories(self) -> None:
        """Set aside the category in the address. Call it before anything is read."""
        self.asked = changed_query(self.asked, category=None)

    @cached_property
    def query(self) -> QueryDict:
        """The choice that links carry. It names the criterion, or Summary would show them all."""
        query = choice_part(self.asked)
        if self.has_several_criteria and not query.get("criterion"):
            query["criterion"] = self.campaign.criterion.name
        return query

    @cached_property
    def choice(self) -> Choice:
        return choice_in(self.asked, usual_choice(self.campaign), self.campaign.criteria)

    @cached_property
    def study(self) -> Study:
        """The whole study. That of `analysis` is narrowed to the chosen criterion and category."""
        return campaign_study(self.campaign, with_excluded=self.choice.with_excluded)

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.study, self.choice, self.counted)

    @property
    def ratings(self) -> RatingAnalysis:
        """The analysis, for a page that is only ever of ratings."""
        assert isinstance(self.analysis, RatingAnalysis)
        return self.analysis

    @property
    def votes(self) -> VoteAnalysis:
        """The analysis, for a page that is only ever of votes."""
        assert isinstance(self.analysis, VoteAnalysis)
        return self.analysis

    @cached_property
    def counted(self) -> Study:
        """The study without its excluded labelers, whatever the reader has chosen."""
        has_excluded = self.choice.with_excluded and self.study.about.excluded
        return campaign_study(self.campaign) if has_excluded else self.study

    @cached_property
    def measuring(self) -> Measuring | None:
        """The automatic measures' job. Votes need them only to set beside scorers."""
        study = self.analysis.study
        reported = [study.criterion] if self.choice.criterion else study.ratings
        has_ratings = not all(each.compares for each in reported)
        is_wanted = (
            (has_ratings or self.study.scorers) and self.analysis.entries and study.has_texts
        )
        return current_measuring(self.campaign) if is_wanted else None

    @cached_property
    def automatic(self) -> Automatic | None:
        return automatic_of(self.measuring) if self.measuring else None

    @cached_property
    def power_form(self) -> PowerForm:
        return PowerForm(self.asked, self.power, self.analysis.measure)

    @cached_property
    def power(self) -> PowerAnalysis:
        """The study's own power. That of `results` follows any plan that the reader has typed."""
        return power_analysis(self.analysis)

    @cached_property
    def results(self) -> Results:
        is_labeler = cache(partial(reader_may_yet_label, self.request, self.campaign))
        return Results(self.analysis, self.automatic, self.power_form.power(), is_labeler)

    def version(self) -> str:
        """Give a text that changes when the results do, and costs far less than they."""
        campaign = self.campaign
        finished = Task.objects.filter(labeler__campaign=campaign, finished_at__isnull=False)
        work = finished.aggregate(count=Count("pk"), last=Max("touched_at"))
        # Bundles of scores are only ever added or deleted, so these two change with them.
        scores = Max("scorers__bundles"), Count("scorers__bundles")
        measuring = Campaign.objects.filter(pk=campaign.pk).values_list(
            "measuring__run__jobs__state"
        )
        last = work["last"].timestamp() if work["last"] else 0
        jobs = "-".join(str(each or "") for row in measuring.annotate(*scores) for each in row)
        return f"{work['count']}-{last}-{campaign.events.count()}-{campaign.round}-{jobs}"

    def keep_blind(self, *, every_post: bool = False) -> None:
        """Refuse a reader who has yet to label what the page would show.

        Call it after reading the labels, so that it covers a task finished meanwhile.
        """
        every_post |= self.choice.with_excluded
        if reader_may_yet_label(self.request, self.campaign, only_counted_posts=not every_post):
            raise UnblindingError(
                _(
                    "You also label this campaign, and this would tell you who wrote responses "
                    "that you have yet to rate. Finish labelling, or close the campaign."
                )
            )


class UnblindingError(UserError):
    """A page would tell a labeler which system wrote a response."""
