"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

CorpusPath = Annotated[
    Path, Argument(metavar="CORPUS", help="A manifest, a folder laid out label/speaker/file, or annotated recordings.")
]
Where = Annotated[list[str] | None, Option(metavar="COLUMN=A,B", help="Keep only these rows. May be repeated.")]
Speakers = Annotated[Path | None, Option(metavar="SHEET", help="A table of speakers to join to the corpus.")]
Tier = Annotated[list[str] | None, Option(metavar="NAME", help="The TextGrid or ELAN tiers whose turns count.")]
Jobs = Annotated[int | None, Option(metavar="N", min=1, help="Cores to use.  [default: all]")]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same results.")]
OutputFolder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write to.")]
