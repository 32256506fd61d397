"""What the dashboard shows of scorers: whether to trust them, and the figures that one assists."""

from annotation.results.pages.request import ResultsRequest
from annotation.results.pages.tabs import Context
from annotation.scoring.exports.files import TABLE_FORMATS

_CHECKS = ("tracking", "scorer-agreement", "scorer-biases", "scorers")


def trust(reading: ResultsRequest) -> Context:
    results = reading.results.scorer_results
    return {
        "verdicts": results.verdicts,
        "built_in_verdicts": results.built_in_verdicts,
        "tables": {name: table for name in _CHECKS if (table := results.table(name))},
        "formats": list(TABLE_FORMATS) if results.checks else [],
        "measuring": reading.measuring,
    }


def assisted(reading: ResultsRequest, table_name: str) -> Context:
    """Give a table of assisted figures, if the reader has chosen a scorer to assist."""
    if not (table_name and reading.choice.assist and reading.analysis.entries):
        return {}
    results = reading.results.scorer_results
    return {
        "assisted": results.table(table_name),
        "assisted_name": table_name,
        "assisted_verdict": results.assisted_verdict,
        "assisted_formats": list(TABLE_FORMATS),
    }
