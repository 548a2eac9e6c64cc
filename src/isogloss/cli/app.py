"""The `isogloss` command. Commands import what they need when they run, so that help is instant."""

import logging
import os
import sys
from typing import Annotated

import typer

from isogloss.cli import articulation, phones
from isogloss.cli.align import align
from isogloss.cli.arpa import arpa
from isogloss.cli.cache import cache
from isogloss.cli.check import check
from isogloss.cli.demo import demo
from isogloss.cli.evaluate import evaluate
from isogloss.cli.features import features
from isogloss.cli.identify import identify
from isogloss.cli.tokens import tokens
from isogloss.cli.train import train
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import discard_unfinished
from isogloss.runtime.version import __version__

_INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

for command in (identify, train, evaluate, check, features, align, tokens, arpa, cache, demo):
    app.command(short_help=(command.__doc__ or "").partition("\n")[0])(command)
app.add_typer(phones.app, name="phones")
app.add_typer(articulation.app, name="articulation")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"isogloss {__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Tell languages, accents and tones apart in recorded speech, and see why."""


def main() -> None:
    """Run a command. A problem that the user can mend is one sentence and exit status 2."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("isogloss").setLevel(logging.INFO)
    try:
        app()
    except IsoglossError as error:
        typer.echo(f"isogloss: {error}", err=True)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code != _INTERRUPTED:
            raise
        # After Ctrl-C, do not wait for the workers: one may have minutes to go.
        discard_unfinished()
        sys.stdout.flush()
        os._exit(_INTERRUPTED)
