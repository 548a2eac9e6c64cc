"""`isogloss demo`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from isogloss.cli.identify import identify
from isogloss.cli.train import train


def demo(
    audio: Annotated[Path | None, Option(metavar="FOLDER", help="Identify these recordings instead.")] = None,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write to.")] = Path("demo"),
) -> None:
    """Synthesise a small corpus, identify it, train on it and write a report."""
    from isogloss.api.demo import ENCODER, synthesise_corpus
    from isogloss.api.load import load

    if audio is not None:
        typer.echo(f"Using {ENCODER}, the quickest model. `isogloss identify` uses a more accurate one.", err=True)
        identify([str(audio)], model=ENCODER)
        return
    manifest = synthesise_corpus(output)
    answers = load(ENCODER).identify(manifest, among="de,en,es,fr")
    typer.echo(f"1. Synthetic speech from eSpeak NG is in {output}. {ENCODER} identifies it, untrained:\n")
    typer.echo(answers[["path", "label", "probability"]][::5].to_string(index=False, float_format="{:.2f}".format))
    typer.echo("\n2. Training on the synthetic speech, whose figures say nothing of real recordings:")
    train(manifest, "language", output / "synthetic.model", systems=[f"embedding:encoder={ENCODER}"])
