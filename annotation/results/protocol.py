"""How a campaign's labels were collected, as the methods paragraph tells it."""

from operator import itemgetter

from django.db.models import Count, F, Max, Min, Sum
from msgspec import UNSET

from annotation.campaigns.findings import THREATS
from annotation.campaigns.lifecycle import dealable
from annotation.campaigns.models import Campaign, Event, KnownAnswer, Pairing
from annotation.campaigns.queries import known_answer_counts
from annotation.campaigns.review import assumed_seconds_a_task
from annotation.labelling.blind import guidelines_text
from annotation.labelling.counting import SKIPPED, counted_work
from annotation.labelling.models import Assignment, Task
from annotation.labelling.progress import campaign_progress, count_flagged_posts
from annotation.scoring.about import AcceptedThreat, PairDesign, Protocol


def protocol_of(campaign: Campaign) -> Protocol:
    posts, known = campaign.posts.filter(dealable(campaign)).count(), known_answer_counts(campaign)
    tasks = Task.objects.filter(labeler__campaign=campaign, assignment__isnull=False)
    work = tasks.exclude(finished_at=None).aggregate(
        seconds=Sum("active_seconds", default=0.0),
        sheets=Count("assignment", distinct=True),
        first=Min("created_at"),
        last=Max("finished_at"),
    )
    # The last digits of a sum depend on the order in which the database reads the rows.
    work["seconds"] = round(work["seconds"], 6)
    if work["seconds"]:  # A script may report no time.
        seconds_a_task = work["seconds"] / work["sheets"]
    else:
        seconds_a_task = assumed_seconds_a_task(campaign)
    labelers = campaign.labelers.filter(excluded=False)
    skips = tasks.filter(skipped=True, labeler__excluded=False).count()
    return Protocol(
        posts=posts,
        sampled=campaign.drew_posts,
        overlap=campaign.overlap,
        invited=labelers.count(),
        guidelines=guidelines_text(campaign),
        practice=known[KnownAnswer.Use.PRACTICE],
        checks_a_task=campaign.checks_a_task if known[KnownAnswer.Use.CHECK] else 0,
        repeats_a_task=campaign.repeats_a_task,
        from_crowd=labelers.exclude(consented_at=None).count(),
        flagged_posts=count_flagged_posts(campaign),
        hours=work["seconds"] / 3600,
        seconds_a_task=seconds_a_task,
        dates=(f"{work['first']:%Y-%m-%d}", f"{work['last']:%Y-%m-%d}") if work["sheets"] else None,
        order_seed=campaign.order_seed,
        added_posts=_logged(campaign, Event.What.ADDED_POSTS)
        > _logged(campaign, Event.What.DISCARDED_POSTS),
        topped_up_posts=_topped_up_posts(campaign) if campaign.round else 0,
        replaced_posts=_replaced_posts(campaign) if campaign.round else 0,
        skipped_tasks=skips,
        given_up_posts=campaign_progress(campaign).given_up_posts if skips else 0,
        accepted_threats=[
            AcceptedThreat(each.kind, each.system, each.count)
            for each in campaign.accepted_findings.filter(kind__in=THREATS)
        ],
        pairs=_pair_design(campaign) if campaign.has_pairs else UNSET,
    )


def _pair_design(campaign: Campaign) -> PairDesign:
    drawn = Pairing.objects.filter(post__campaign=campaign).aggregate(
        pairs=Count("pk"), posts=Count("post", distinct=True)
    )
    if drawn["posts"]:
        mean = drawn["pairs"] / drawn["posts"]
    else:
        mean = campaign.design.count([each.name for each in campaign.systems.all()])
    return PairDesign(campaign.baseline, campaign.pairs_a_post, float(mean))


def _topped_up_posts(campaign: Campaign) -> int:
    rated = Task.objects.filter(
        labeler__campaign=campaign, finished_at__isnull=False, skipped=False
    )
    top_ups = rated.filter(created_at__gt=F("assignment__finished_at"))
    return top_ups.values("assignment__post").distinct().count()


def _replaced_posts(campaign: Campaign) -> int:
    """Count the posts that were finished both before and after their pool grew."""
    finished = Assignment.objects.filter(~SKIPPED, labeler__campaign=campaign, leased_until=None)
    rows = list(finished.filter(labeler__excluded=False).values_list("pk", "post", "round"))
    work = counted_work(campaign)
    counted, oldest_first = work.ballots or work.sheets, sorted(rows, key=itemgetter(2))
    newest = {post: number for pk, post, number in oldest_first if pk in counted}
    return len({post for _pk, post, number in rows if number < newest.get(post, 0)})


def _logged(campaign: Campaign, what: Event.What) -> int:
    return sum(map(int, campaign.events.filter(what=what).values_list("subject", flat=True)))
