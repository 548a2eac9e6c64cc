"""`isogloss train`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from isogloss.cli import options


def train(
    corpus: options.CorpusPath,
    label: options.Label,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Where the results go.  [default: NAME-report, beside the model]")
    ] = None,
    systems: options.Systems = None,
    extend: Annotated[
        str | None, Option(metavar="MODEL", help="Add the corpus's languages to this pretrained model's.")
    ] = None,
    group: options.Groups = None,
    where: options.Where = None,
    speakers: options.Speakers = None,
    tier: options.Tier = None,
    dialect: options.Dialect = None,
    background: options.Background = None,
    priors: options.Priors = None,
    costs: options.Costs = None,
    prototypes: options.Prototypes = None,
    language: options.TranscriptLanguage = None,
    folds: options.Folds = 5,
    permutations: options.Permutations = None,
    audio: options.EmbedAudio = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    device: options.Device = "cpu",
    scheduler: options.Scheduler = None,
) -> None:
    """Train a model on a labelled corpus, calibrated by cross-validation."""
    import isogloss
    from isogloss.report.terminal import print_results

    report = report or output.parent / f"{output.stem}-report"
    with isogloss.using(jobs, device=device, scheduler=scheduler):
        results = isogloss.train(
            isogloss.Corpus.read(corpus, where=where, speakers=speakers, tier=tier),
            label,
            systems=systems or (),
            extend=extend,
            group=group,
            priors=priors,
            costs=costs,
            dialect=dialect,
            background=background,
            prototypes=prototypes,
            language=language,
            folds=folds,
            permutations=permutations,
            output=output,
            report=report,
            audio=audio,
            seed=seed,
        ).results
    if results is None:
        typer.echo(f"Model: {output}\nNothing could be tested: that needs two named speakers of a language.")
        return
    print_results(results)
    typer.echo(f"Model: {output}\nReport: {report / 'report.html'}")
    raise typer.Exit(1 if results.failures else 0)
