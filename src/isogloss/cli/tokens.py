"""`isogloss tokens`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option, echo

from isogloss.cli.options import CorpusPath, Jobs, Scheduler, Seed, Speakers, Where

_FAILURES_SHOWN = 10


def tokens(
    corpus: CorpusPath,
    output: Annotated[Path, Option("--output", "-o", metavar="MANIFEST", help="The table of tokens to write.")],
    lexicon: Annotated[Path | None, Option(metavar="FILE", help="A pronouncing dictionary that gives tones.")] = None,
    pos: Annotated[list[str] | None, Option(metavar="TAG", help="A part of speech, in the lexicon's tags.")] = None,
    syllables: Annotated[list[int] | None, Option(metavar="N", min=1, help="The number of syllables.")] = None,
    stress: Annotated[list[int] | None, Option(metavar="N", min=1, help="The stressed syllable, from 1.")] = None,
    alignments: Annotated[
        Path | None, Option(metavar="DIR", help="TextGrids or ELAN files to take times from, in place of the aligner.")
    ] = None,
    word_tier: Annotated[str | None, Option(metavar="NAME", help="The tier of words.  [default: words]")] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="For the aligner.  [default: the column `language`, or else en]")
    ] = None,
    clips: Annotated[Path | None, Option(metavar="DIR", help="Also cut each token out as a WAV file.")] = None,
    where: Where = None,
    speakers: Speakers = None,
    tier: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="With a lexicon, whose turns count. Without, the tier whose labels are the tones."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
) -> None:
    """List a corpus's words with their tones and times, ready for evaluate --label tone."""
    from isogloss.api.tokens import tokens as run
    from isogloss.phonetics.tokens.table import left_out_path
    from isogloss.runtime.parallel import using

    with using(jobs, scheduler=scheduler):
        found = run(
            corpus,
            lexicon=lexicon,
            pos=pos or (),
            syllables=syllables or (),
            stress=stress or (),
            alignments=alignments,
            word_tier=word_tier,
            language=language,
            clips=clips,
            output=output,
            where=where,
            speakers=speakers,
            tier=tier,
            seed=seed,
        )
    for row in found.failed.head(_FAILURES_SHOWN).itertuples():
        echo(f"{row.path}: {row.reason}", err=True)
    echo(f"Tokens: {len(found.table):,}" + (f", in {output}." if len(found.table) else ", so no manifest was written."))
    for tone, count in found.table["tone"].value_counts().sort_index().items():
        echo(f"{count:>9,}  tone {tone}")
    echo(f"Left out: {len(found.left_out):,} words and {len(found.failed):,} rows, listed in {left_out_path(output)}.")
    for reason, count in found.counts.items():
        echo(f"{count:>9,}  {reason}")
    if found.table.empty or len(found.failed):
        raise Exit(2 if found.table.empty else 1)
