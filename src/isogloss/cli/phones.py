"""`isogloss phones train` and `isogloss phones decode`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer, echo

from isogloss.cli.align import LexiconFile, Overwrite
from isogloss.cli.options import CorpusPath, Device, Jobs, OutputFolder, Scheduler, Seed, Speakers, Tier, Where
from isogloss.cli.outcomes import finish

app = Typer(help="Train a phone recogniser, or recognise phones with one.", no_args_is_help=True)


@app.command()
def train(
    corpus: CorpusPath,
    language: Annotated[str, Option(metavar="CODE", help="The language of the transcripts, or ipa.")],
    output: Annotated[Path, Option("--output", "-o", metavar="RECOGNISER", help="The file to write.")],
    lexicon: LexiconFile = None,
    start_from: Annotated[
        str | None, Option(metavar="en|ru|multi|FILE", help="Start from this recogniser: better for a small corpus.")
    ] = None,
    epochs: Annotated[int, Option(metavar="N", min=1, help="Passes over the corpus.")] = 8,
    hold_out: Annotated[float, Option(metavar="SHARE", help="The speakers to keep for measuring errors.")] = 0.05,
    where: Where = None,
    speakers: Speakers = None,
    tier: Tier = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    device: Device = "cpu",
    seed: Seed = 0,
) -> None:
    """Train a phone recogniser on transcribed recordings."""
    from isogloss.api.phones import train_phones
    from isogloss.runtime.parallel import using

    with using(scheduler=scheduler, device=device):
        result = train_phones(
            corpus,
            language=language,
            lexicon=lexicon,
            start_from=start_from,
            epochs=epochs,
            hold_out=hold_out,
            output=output,
            where=where,
            speakers=speakers,
            tier=tier,
            jobs=jobs,
            seed=seed,
        )
    if lexicon and result.guessed:
        echo(f"Words that eSpeak NG pronounced: {' '.join(result.guessed)}")
    echo(f"Wrote {output}, with the phones {' '.join(result.recogniser.phones[1:])}")
    if errors := result.errors:
        echo(f"Phone error {errors.phone_error:.1%}, classification error {errors.classification_error:.1%}.")
        echo(f"Measured on {errors.phones:,} phones; {errors.unit}s held out: {errors.units}.")
        if errors.unit != "speaker":
            echo("The corpus does not name two speakers, so this does not show how new voices will fare.")
    finish(result.recordings, "Used")


@app.command()
def decode(
    corpus: CorpusPath,
    output: OutputFolder,
    recogniser: Annotated[str, Option(metavar="en|ru|multi|FILE", help="The recogniser to use.")] = "multi",
    lattices: Annotated[bool, Option(help="Write each recording's lattices too.")] = True,
    overwrite: Overwrite = False,
    where: Where = None,
    speakers: Speakers = None,
    tier: Tier = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
) -> None:
    """Recognise phones with no transcript, and write TextGrids and lattices."""
    from isogloss.api.phones import decode_phones
    from isogloss.runtime.parallel import using

    with using(scheduler=scheduler):
        result = decode_phones(
            corpus,
            recogniser=recogniser,
            lattices=lattices,
            output=output,
            overwrite=overwrite,
            where=where,
            speakers=speakers,
            tier=tier,
            jobs=jobs,
            seed=seed,
        )
    finish(result.recordings, "Decoded")
