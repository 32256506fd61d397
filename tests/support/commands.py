import json

from click.testing import CliRunner

from rejoinder.cli import main


def run(*arguments, **options):
    """A command, in this process. An exception that would be a traceback is raised."""
    return CliRunner().invoke(
        main, [str(each) for each in arguments], catch_exceptions=False, **options
    )


def run_json(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def refusal(*arguments):
    result = run(*arguments)
    assert result.exit_code != 0
    assert result.stdout == ""
    return result.stderr
