"""From a labels file or an archive to its results, for `rejoinder score` and for Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import msgspec

from annotation.criteria.definitions import Named
from annotation.formats.score_matching import Scorable
from annotation.scoring.analysing import analyse
from annotation.scoring.automatic_measures import measure_automatically
from annotation.scoring.breakdown import turned_to
from annotation.scoring.choice import Choice
from annotation.scoring.exports.archive import is_archive, read_archive
from annotation.scoring.exports.files import Results
from annotation.scoring.labels_file import LabelOptions
from annotation.scoring.power import power_analysis
from annotation.scoring.scorers_file import with_files
from models_core.errors import UserError
from models_core.files.source import UserFile


def score_file(
    file: UserFile,
    *,
    criteria: Named | None = None,
    scale: str | None = None,
    acceptable_from: str | None = None,
    criterion: str | None = None,
    category: str | None = None,
    systems: Sequence[str] = (),
    recall_pool: Sequence[str] = (),
    elastic: Sequence[str] = (),
    seed_of: Mapping[str, str] | Iterable[tuple[str, str]] = (),
    measure: str | None = None,
    compare: tuple[str, str] | None = None,
    posts: str | None = None,
    claim: str | None = None,
    with_excluded: bool | None = None,
    seed: int | None = None,
    scores: Sequence[UserFile] = (),
    assist: str | None = None,
) -> Results:
    """Score a study. The keywords are the options of `rejoinder score`.

    An archive brings its criteria and the choice of the page that it came from. Options win, and
    an empty `criterion` or `category` widens that choice to all.
    """
    if is_archive(file):
        if criteria or scale or acceptable_from:
            raise file.error("an archive has its own scale. To change it, score its labels.jsonl.")
        archive = read_archive(file)
        choice, counted = archive.settings.choice, archive.counted.study
        with_excluded = choice.with_excluded if with_excluded is None else with_excluded
        study, texts, listed = archive.with_excluded if with_excluded else archive.counted
        automatic = archive.automatic_for(study)
    elif with_excluded is not None:
        raise file.error("only a campaign's archive says which labelers are excluded.")
    else:
        options = LabelOptions(criteria, scale, acceptable_from)
        study, texts, listed = options.read(file, criterion=criterion)
        criterion = criterion and study.criterion.name  # The file may spell it otherwise.
        choice, counted, automatic = Choice(), None, None
    study = study.under_pseudonyms()
    if scores:
        has_ids = is_archive(file) or "post_id" in file.seen.roles
        known = Scorable(texts, listed, is_complete=False, has_ids=has_ids)
        scorers = with_files(study.scorers, scores, known, study.criteria)
        study, counted = (
            replace(study, scorers=scorers),
            counted and replace(counted, scorers=scorers),
        )
    choice = _overridden(
        choice if criterion is None else turned_to(criterion, choice, study),
        category=category,
        systems=systems or None,
        recall_pool=recall_pool or None,
        elastic=elastic or None,
        seed_of=dict(seed_of) or None,
        measure=measure or None,
        **dict(zip(("first", "second"), compare or (), strict=False)),
        posts=posts,
        claim=claim,
        with_excluded=with_excluded,
        seed=seed,
        assist=assist,
    )
    if study.about.is_sequential and posts not in {None, "own"}:
        raise UserError(
            "This study dealt some systems on fewer posts, so each is scored on its own. Leave "
            "out --posts."
        )
    analysis = analyse(study, choice, counted if with_excluded else None)
    reported = [analysis.study.criterion] if choice.criterion else study.ratings
    if all(each.compares for each in reported):
        given = {"recall-pool": recall_pool, "elastic": elastic, "posts": posts, "seed": seed}
        _refuse_for_votes(name for name, value in given.items() if value or value == 0)
    if automatic is None and (study.scorers or not all(each.compares for each in reported)):
        automatic = measure_automatically(texts, listed)
    return Results(analysis, automatic, power_analysis(analysis), posts=texts)


def _refuse_for_votes(options: Iterable[str]) -> None:
    for name in options:
        raise UserError(f"--{name} is for ratings, and these are votes on pairs. Leave it out.")


def _overridden(choice: Choice, **options: object) -> Choice:
    """Put in the options that are not None."""
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return msgspec.convert(msgspec.to_builtins(choice) | given, Choice)
    except msgspec.ValidationError as error:
        raise UserError(str(error)) from error
