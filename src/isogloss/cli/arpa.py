"""`isogloss arpa`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, echo

from isogloss.cli.options import OutputFolder


def arpa(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model that was trained with prlm, pprlm or brno.")],
    output: OutputFolder,
) -> None:
    """Write a model's phone trigram models as ARPA files."""
    from isogloss.api.phonotactics import export_arpa

    echo(f"Wrote {len(export_arpa(model, output))} language models; {output / 'models.csv'} lists them.")
