"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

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
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")]
Device = Annotated[Literal["cpu", "cuda"], Option(help="Where the networks run.")]

Label = Annotated[str, Option(metavar="COLUMN", help="The column that holds each row's class.")]
Systems = Annotated[
    list[str] | None,
    Option(
        "--system",
        metavar="SPEC",
        help="A system with options (gmm-mmi:components=128) or a preset: language, accent, tone, brno. Several are "
        "fused.  [default: the preset named like the label, else accent]",
    ),
]
Groups = Annotated[list[str] | None, Option("--group", metavar="COLUMN", help="Another unit to keep in one fold.")]
Among = Annotated[str | None, Option(metavar="A,B", help="Choose among these classes; other speech is unknown.")]
Priors = Annotated[str | None, Option(metavar="A=0.7,B=0.3", help="How common the classes are.  [default: equal]")]
Costs = Annotated[str | None, Option(metavar="A=10", help="The cost of missing a class.  [default: 1 each]")]
Dialect = Annotated[str | None, Option(metavar="COLUMN", help="A second label: the dialect within each language.")]
Background = Annotated[Path | None, Option(metavar="CORPUS", help="Speech of other classes, to learn 'unknown' from.")]
Prototypes = Annotated[Path | None, Option(metavar="CORPUS", help="Clear examples to place on the report's map.")]
TranscriptLanguage = Annotated[
    str | None, Option("--language", metavar="CODE", help="The transcripts' language, to explain by word.")
]
Folds = Annotated[int, Option(metavar="N", min=2, help="Folds of the cross-validation.")]
Permutations = Annotated[
    int | None, Option(metavar="N", min=0, help="Refits with the speakers' labels shuffled, to test against chance.")
]
EmbedAudio = Annotated[bool, Option("--audio", help="Embed short clips in the report. Voices are personal data.")]
