"""The cell of one system's figure, which leads to the answers behind it."""

from annotation.scoring.analysis import Analysis, Entry
from annotation.scoring.measures import Measure
from annotation.scoring.tables.table import Cell


def measure_cell(analysis: Analysis, entry: Entry, measure: Measure) -> Cell:
    figure, claim = analysis.figure(entry, measure), analysis.choice.claim
    cell = Cell.of(figure, claim, factor=measure.factor, digits=measure.digits)
    behind = {"on": measure.key, "of": entry.name}
    return cell if cell.value is None else cell._replace(leads_to=behind)
