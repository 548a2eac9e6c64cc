"""The `isogloss` command. Commands import what they need when they run, so that help is instant."""

import logging
import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from isogloss.runtime.errors import IsoglossError

app = typer.Typer(
    help="Tell languages, accents and tones apart in recorded speech, and see why.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

for name in ("identify", "train", "evaluate", "check", "features", "align", "tokens", "arpa", "cache", "demo"):
    if find_spec(f"isogloss.cli.{name}"):
        app.command()(getattr(import_module(f"isogloss.cli.{name}"), name))
for name in ("phones", "articulation"):
    if find_spec(f"isogloss.cli.{name}"):
        app.add_typer(import_module(f"isogloss.cli.{name}").app, name=name)


def main() -> None:
    """Run a command. A problem that the user can mend is one sentence and exit status 2."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("isogloss").setLevel(logging.INFO)
    try:
        app()
    except IsoglossError as error:
        typer.echo(f"isogloss: {error}", err=True)
        sys.exit(2)
