"""Time each tab of the dashboard on simulated votes with texts.

python -m benchmarks.ranking.pages
"""

import json
from functools import partial

import click

from benchmarks.ranking.__main__ import SHAPES, VOTES, write_votes
from benchmarks.ranking.report import add_texts
from benchmarks.site import running_site
from benchmarks.timing import interleaved

_TABS = ("comparisons", "length", "power", "agreement", "posts", "disputed", "exports")
_PAGES = ("results/", *(f"results/{tab}/" for tab in _TABS), "results.json")


@click.command()
@click.option("--votes", default=VOTES, show_default=True)
@click.option("--shape", type=click.Choice(list(SHAPES)), default=next(iter(SHAPES)))
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True)
def main(votes: int, shape: str, repeats: int) -> None:
    """Print the seconds that each page takes."""
    with running_site() as site:
        admin = site.admin()
        write_votes(path := site.folder / "votes.csv", votes, shape)
        add_texts(path)
        site.run("campaign", "upload", "votes", path)

        def read(page: str) -> None:
            admin.get(f"/campaigns/votes/{page}").raise_for_status()

        seconds = interleaved({page: partial(read, page) for page in _PAGES}, repeats)
    click.echo(json.dumps({page: round(each, 2) for page, each in seconds.items()}, indent=1))


if __name__ == "__main__":
    main()
