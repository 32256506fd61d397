"""Whether to trust a scorer, and what its help shows, in plain sentences."""

from collections.abc import Iterator

from annotation.scoring import verdicts
from annotation.scoring.analysis import Figure
from annotation.scoring.assisted import Assistance
from annotation.scoring.stopping.unfinished import is_unfinished
from annotation.scoring.trust import Trust
from annotation.stats.alt_test import PASS_MARK
from annotation.stats.estimates import MIN_POSTS, Claim
from annotation.stats.gaps import Gap
from models_core.errors import gettext as _

_MODERATE, _CLOSE = 0.3, 0.6
_LEAST_LENGTH_BIAS, _LEAST_BIAS = 0.1, 0.03
_LEAST_SAVING = 0.02


def marked(name: str) -> str:
    """Keeps a scorer's name from being taken for a person's."""
    return _("%s (model-labelled)") % name


def trust_verdict(trust: Trust) -> list[str]:
    """Says how far a scorer follows people, whether it could replace one, and where it leans."""
    if not trust.coverage.labelled:
        none = _("{scorer} has scored nothing that has a label to check it by.")
        return [none.format(scorer=marked(trust.name)), *_gaps_in_coverage(trust)]
    return [
        _relation(trust),
        *_as_a_labeler(trust),
        *_biases(trust),
        *_saving(trust),
        *_gaps_in_coverage(trust),
    ]


def assisted_verdict(assistance: Assistance, gap: Gap) -> list[str]:
    opening = _("Assisted by {scorer}, whose scores are model-labelled:")
    return [opening.format(scorer=assistance.name), *verdicts.finding(assistance.analysis, gap)]


def assisted_notes(assistance: Assistance) -> list[str]:
    """Gives the sentences that must go with assisted figures."""
    name, count = assistance.name, assistance.scorers
    found = [
        _(
            "Assisted figures estimate what people would say of all posts, from their labels and "
            "the model-labelled scores of {scorer}. The study's own verdict rests on people alone."
        ).format(scorer=name)
    ]
    if not assistance.labelled_posts + assistance.unlabelled_posts:
        lack = _("{scorer} has no scores for this criterion, so these are the human figures.")
    elif not assistance.unlabelled_posts:
        lack = _(
            "Every post that {scorer} scored has labels, so there is nothing to gain, and these "
            "are the human figures. It helps only if it scores further posts."
        )
    elif assistance.labelled_posts < MIN_POSTS:
        lack = _(
            "Fewer than {least} posts have both labels and scores of {scorer}, so these are the "
            "human figures."
        )
    else:
        lack = ""
    found += [lack.format(scorer=name, least=MIN_POSTS)] if lack else _conditions(assistance)
    if count > 1 and assistance.all_pairs.pairs:
        tried = _(
            "Any of the study's {count} scorers could have been tried, so each corrected p is "
            "multiplied by {count}."
        )
        found.append(tried.format(count=count))
    return found


def _conditions(assistance: Assistance) -> list[str]:
    protocol, found = assistance.analysis.study.about.protocol, []
    if assistance.width is not None:
        gain = _(
            "With its scores of {posts:,} posts that have no labels, intervals are {width:.0%} as "
            "wide as the human ones."
        )
        found.append(gain.format(posts=assistance.unlabelled_posts, width=assistance.width))
    if is_unfinished(assistance.analysis.counted):
        found.append(
            _(
                "Assisted intervals do not allow for looking early. They hold only if the results "
                "play no part in when labelling ends."
            )
        )
    if assistance.posts_differ:
        found.append(
            _(
                "The labelled posts are probably not a random part, as their scores differ from "
                "the other posts' beyond luck. Do not rely on the assisted figures."
            )
        )
    elif protocol is None or protocol.order_seed is None or protocol.added_posts:
        found.append(
            _(
                "This holds only if the labelled posts are a random part of all, and nothing here "
                "shows that they were picked at random."
            )
        )
    return found


def _relation(trust: Trust) -> str:
    figure = trust.correlation.by_response
    facts = {"scorer": marked(trust.name), "r": _written(figure)}
    if figure.value is None:
        return _("{scorer} cannot be checked, as its scores or the labels never vary.").format(
            **facts
        )
    if not figure.intervals:
        said = _("{scorer} cannot be checked yet, as too few posts have labels.")
    elif not _side(figure):
        said = _("{scorer} has no clear relation to the labels (correlation {r}).")
    elif figure.value < 0 and trust.is_on_scale:
        said = _("{scorer} runs against the labels (correlation {r}).")
    elif figure.value < 0:
        said = _("{scorer} gives better responses lower scores (correlation {r}).")
    elif figure.value < _MODERATE:
        said = _("{scorer} follows the labels weakly (correlation {r}).")
    elif figure.value < _CLOSE:
        said = _("{scorer} follows the labels in part (correlation {r}).")
    else:
        said = _("{scorer} follows the labels closely (correlation {r}).")
    return said.format(**facts)


def _as_a_labeler(trust: Trust) -> Iterator[str]:
    own, among = trust.agreement
    if own.value is not None and among.value is not None:
        if trust.scored.analysis.study.criterion.compares:
            said = _("It agrees with a labeler on {own:.0%} of votes; two labelers on {among:.0%}.")
            yield said.format(own=own.value, among=among.value)
        else:
            said = _("Its correlation with one labeler is {own}, and that of two labelers {among}.")
            yield said.format(own=_written(own), among=_written(among))
    if (test := trust.alt_test) is None:
        yield _("Nothing shows that it can replace a labeler.")
        yield _(trust.why_no_alt_test)
        return
    if trust.is_scale_guessed:
        yield _("Its scores lie within the labelers' scale, so they are taken as answers on it.")
    if test.against_experts < PASS_MARK:
        yield _("It fails the alt-test, so do not use it in place of a labeler.")
    elif _side(trust.correlation.by_response) * trust.sense <= 0:
        yield _(
            "It passes the alt-test, but so can a constant where labelers hardly agree. Do not use "
            "it in place of a labeler."
        )
    elif test.against_crowd >= PASS_MARK:
        yield _("It passes the alt-test, so it can stand in for one of these labelers.")
    else:
        yield _(
            "It passes the alt-test only with the allowance for what experts cost, so it is a "
            "cheaper stand-in and may be a worse one."
        )


def _biases(trust: Trust) -> Iterator[str]:
    length = _side(trust.length_bias, _LEAST_LENGTH_BIAS)
    if length > 0:
        yield _("It favours long responses more than the labelers do.")
    elif length < 0:
        yield _("It favours short responses more than the labelers do.")
    if _side(trust.own_model_bias, _LEAST_BIAS) > 0:
        yield _("It rates its own model's responses higher than the labelers do.")
    position = _side(trust.position_bias, _LEAST_BIAS)
    if position > 0:
        yield _("It leans to the response that it sees first.")
    elif position < 0:
        yield _("It leans to the response that it sees second.")


def _saving(trust: Trust) -> Iterator[str]:
    can_assist = not (trust.scored.is_built_in or trust.scored.analysis.is_sequential)
    if not can_assist or (saving := trust.assistance.saving) is None:
        return
    if saving < _LEAST_SAVING:
        yield _("As an assistant it would save next to no labels.")
    else:
        yield _("As an assistant it would save up to {share:.0%} of the labels.").format(
            share=saving
        )


def _gaps_in_coverage(trust: Trust) -> Iterator[str]:
    coverage = trust.coverage
    if coverage.missed or coverage.unreadable or coverage.unmatched:
        said = _(
            "Missed: {missed:,}. Unreadable: {unreadable:,}. Matching no response: {unmatched:,}."
        )
        yield said.format(**coverage._asdict())
    # Only a campaign knows all its posts. Elsewhere a mistyped id passes for an unlabelled post.
    if (
        coverage.unlabelled_posts
        and trust.unscored_posts
        and not trust.scored.scorer.info.responses
    ):
        yield _(
            "Labelled posts that it did not score: {unscored:,}. If they are among its further "
            "posts under other ids, correct the ids."
        ).format(unscored=trust.unscored_posts)


def _side(figure: Figure, least: float = 0) -> int:
    """Give the sign of a figure that is surely not 0 and is large enough to matter, and else 0."""
    low, high = figure.intervals.get(Claim.THESE, (0, 0))
    return ((low > 0) - (high < 0)) * (abs(figure.value or 0) >= least)


def _written(figure: Figure) -> str:
    return f"{figure.value or 0:z.2f}".replace("-", "−")
