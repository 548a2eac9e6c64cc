"""`isogloss evaluate`."""

from typing import Annotated

import typer
from typer import Option

from isogloss.cli import options


def evaluate(
    corpus: options.CorpusPath,
    label: options.Label,
    output: options.OutputFolder,
    systems: options.Systems = None,
    model: Annotated[str | None, Option("--model", metavar="MODEL", help="Test this model, and train nothing.")] = None,
    among: options.Among = None,
    crops: Annotated[
        list[float] | None,
        Option("--crop", metavar="SECONDS", help="Score the first seconds of speech. May be repeated."),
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
    """Cross-validate systems by speaker, or test a model, and write a report."""
    import isogloss
    from isogloss.report.terminal import print_results

    with isogloss.using(jobs, device=device, scheduler=scheduler):
        results = isogloss.evaluate(
            isogloss.Corpus.read(corpus, where=where, speakers=speakers, tier=tier),
            label,
            systems=systems or (),
            model=model,
            group=group,
            crops=crops or (),
            among=among,
            priors=priors,
            costs=costs,
            dialect=dialect,
            background=background,
            prototypes=prototypes,
            language=language,
            folds=folds,
            permutations=permutations,
            output=output,
            audio=audio,
            seed=seed,
        )
    print_results(results)
    typer.echo(f"Report: {output / 'report.html'}")
    raise typer.Exit(1 if results.failures else 0)
