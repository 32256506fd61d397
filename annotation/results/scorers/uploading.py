"""Reading a scores file against a campaign's responses, and storing its scorers."""

from annotation.campaigns.importing import stored_posts
from annotation.campaigns.models import Campaign, Response
from annotation.formats.responses_file import Listed
from annotation.formats.score_matching import Scorable
from annotation.results.scorers.storage import check_room, store_scorers
from annotation.scoring.scorers import Scorer
from annotation.scoring.scorers_file import read_scorers
from models_core.files.source import UserFile


def upload_scores(campaign: Campaign, file: UserFile, *, replacing: bool) -> list[Scorer]:
    scorers = read_scores(campaign, file, replacing=replacing)
    store_scorers(campaign, scorers, replacing=replacing)
    return scorers


def read_scores(campaign: Campaign, file: UserFile, *, replacing: bool) -> list[Scorer]:
    """Read a file's scorers as `upload_scores` would, and store nothing."""
    # Read before the posts, so that a post that is added meanwhile is known.
    responses = Response.objects.judged_in(campaign)
    rows = list(responses.values_list("post", "system__name", "rank", "text"))
    posts = stored_posts(campaign)
    numbers = {pk: number for number, pk in enumerate(posts)}
    listed = [Listed(numbers[row[0]], *row[1:]) for row in rows]
    # Uploaded labels came without the posts that nobody labelled.
    known = Scorable(list(posts.values()), listed, is_complete=campaign.collects)
    scorers = read_scorers(file, known, campaign.criteria)
    check_room(campaign, [each.name for each in scorers], replacing=replacing)
    return scorers
