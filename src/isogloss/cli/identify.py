"""`isogloss identify`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from isogloss.cli import options
from isogloss.runtime.errors import IsoglossError


def identify(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Files, folders, manifests, or - for a live stream.")
    ],
    model: Annotated[
        str, Option("--model", metavar="MODEL", help="A file from train, a Whisper size, or a folder of its weights.")
    ] = "whisper-small",
    among: options.Among = None,
    channel: Annotated[
        str | None, Option(metavar="N|each|mix", help="[default: a row for each channel with speech of its own]")
    ] = None,
    timeline: Annotated[bool, Option("--timeline", help="Divide each recording into stretches by label.")] = False,
    form: Annotated[
        Literal["table", "csv", "json"] | None, Option("--format", help="[default: by the output's name, else table]")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write here. An interrupted run resumes.")
    ] = None,
    explain: Annotated[Path | None, Option(metavar="DIR", help="Write the evidence as TextGrids and pictures.")] = None,
    language: options.TranscriptLanguage = None,
    priors: options.Priors = None,
    costs: options.Costs = None,
    confidence: Annotated[float, Option(metavar="P", help="With -: stop once this sure.")] = 0.95,
    raw: Annotated[Literal["mulaw", "alaw", "s16le"] | None, Option(help="With -: samples with no header.")] = None,
    rate: Annotated[int, Option(metavar="HZ", help="The sample rate of --raw.")] = 8000,
    where: options.Where = None,
    speakers: options.Speakers = None,
    tier: options.Tier = None,
    seed: Annotated[int, Option(hidden=True)] = 0,
    jobs: options.Jobs = None,
    device: options.Device = "cpu",
    scheduler: options.Scheduler = None,
) -> None:
    """Give each recording its language, or its class under a trained model."""
    from isogloss.api.identify import follow_pipe, identify_answers
    from isogloss.report.answers import render, render_update
    from isogloss.runtime.files import check_writable
    from isogloss.runtime.parallel import using
    from isogloss.study.policy import Policy
    from isogloss.study.pretrained import open_model

    if "-" in inputs and (len(inputs) > 1 or timeline or explain or output):
        raise IsoglossError(
            "A stream (-) stands alone and answers on standard output: drop the other inputs and outputs."
        )
    if output:
        check_writable(output, inputs=[model])
    asked = open_model(model).asking(Policy.read(among, priors, costs))
    with using(jobs, device=device, scheduler=scheduler):
        if inputs == ["-"]:
            updates = follow_pipe(asked, sys.stdin.buffer, raw=raw, rate=rate, confidence=confidence)
            for second, update in enumerate(updates):
                typer.echo(render_update(update, form or "table", first=second == 0), nl=False)
            return
        answers = identify_answers(
            asked,
            inputs,
            channel=channel,
            timeline=timeline,
            where=where,
            speakers=speakers,
            tier=tier,
            explain=explain,
            language=language,
            output=output,
            form=form,
        )
    if output is None:
        typer.echo(render(answers, form or "table"), nl=False)
    failed = [answer for answer in answers if answer.error]
    if failed and (output or len(failed) == len(answers)):
        first = f"{failed[0].path}: {failed[0].error.removesuffix('.') if failed[0].error else ''}"
        typer.echo(f"isogloss: {len(failed)} of {len(answers)} inputs failed; the first is {first}.", err=True)
    raise typer.Exit(0 if not failed else 2 if len(failed) == len(answers) else 1)
