"""`isogloss check`."""

import shutil
import sys
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Exit, Option, echo

from isogloss.cli.options import CorpusPath, Jobs, Seed, Speakers, Tier, Where


def check(
    corpus: CorpusPath,
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="Also check the classes and what predicts them.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write a CSV table of every finding and its rows.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with status 1 on warnings too.")] = False,
    where: Where = None,
    speakers: Speakers = None,
    tier: Tier = None,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Find bad files, duplicates, doubtful speakers and confounds before training."""
    from isogloss.api.check import check as run

    audit = run(corpus, label=label, output=output, where=where, speakers=speakers, tier=tier, jobs=jobs, seed=seed)
    width = min(shutil.get_terminal_size().columns, 120)
    for finding in audit.findings:
        line = f"{finding.severity:8} {finding.sentence}"
        wrapped = textwrap.fill(line, width, subsequent_indent=" " * 9, break_long_words=False, break_on_hyphens=False)
        echo(wrapped if sys.stdout.isatty() else line)
    echo(audit.summary)
    if audit.count("error") or (strict and audit.count("warning")):
        raise Exit(1)
