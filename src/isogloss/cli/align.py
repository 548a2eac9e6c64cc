"""`isogloss align`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from isogloss.cli.options import CorpusPath, Jobs, OutputFolder, Scheduler, Seed, Speakers, Tier, Where
from isogloss.cli.outcomes import finish, name_of

LexiconFile = Annotated[
    Path | None, Option(metavar="FILE", help="A pronouncing dictionary. eSpeak NG pronounces what it lacks.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace TextGrids in DIR even if they were edited.")]

_SUSPECTS_SHOWN = 10


def align(
    corpus: CorpusPath,
    output: OutputFolder,
    language: Annotated[
        str | None,
        Option(metavar="CODE", help="A language code, or ipa.  [default: the column `language`, or else en]"),
    ] = None,
    lexicon: LexiconFile = None,
    recogniser: Annotated[
        str | None, Option(metavar="en|ru|multi|FILE", help="The acoustic model.  [default: en for English, or multi]")
    ] = None,
    adapt: Annotated[bool, Option(help="Adapt to a corpus with five minutes of speech or more.")] = True,
    overwrite: Overwrite = False,
    where: Where = None,
    speakers: Speakers = None,
    tier: Tier = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
) -> None:
    """Find the words and phones of transcripts in their recordings, and write TextGrids."""
    from isogloss.api.align import align as run
    from isogloss.runtime.parallel import using

    with using(scheduler=scheduler):
        result = run(
            corpus,
            language=language,
            lexicon=lexicon,
            recogniser=recogniser,
            adapt=adapt,
            output=output,
            overwrite=overwrite,
            where=where,
            speakers=speakers,
            tier=tier,
            jobs=jobs,
            seed=seed,
        )
    if len(result.guessed):
        echo(f"Words that eSpeak NG pronounced: {result.guessed['word'].nunique():,}, in {output / 'guessed.csv'}.")
    if missing := result.recordings["missing"].sum():
        echo(f"Words that were not found: {missing:,}. They have no times in {output / 'words.csv'}.")
    suspects = result.recordings[result.recordings["suspect"].fillna(False)].sort_values("confidence")
    if len(suspects):
        echo(f"Transcripts that may be wrong: {len(suspects):,}, marked in {output / 'recordings.csv'}.")
        for _, row in suspects.head(_SUSPECTS_SHOWN).iterrows():
            echo(f"  {name_of(row)}: confidence {row['confidence']:.2f}")
    finish(result.recordings, "Aligned")
