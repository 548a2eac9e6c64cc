"""`isogloss features`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from isogloss.cli.align import LexiconFile
from isogloss.cli.options import CorpusPath, Device, Jobs, Scheduler, Seed, Speakers, Tier, Where
from isogloss.cli.outcomes import finish


def features(
    corpus: CorpusPath,
    kind: Annotated[
        Literal["mfcc", "sdc", "fbank", "pitch", "contour", "vowels", "embedding"], Option(help="What to measure.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .csv, .tsv or .npz file.")],
    band: Annotated[
        Literal["telephone", "narrow", "wide"] | None,
        Option(help="300-3400, 100-3800 or 60-7600 Hz.  [default: narrow for sdc, else wide]"),
    ] = None,
    cepstra: Annotated[int | None, Option(metavar="N", help="MFCCs a frame.  [default: 7 for sdc, else 13]")] = None,
    c0: Annotated[bool | None, Option(help="Start from C0.  [default: on]")] = None,
    vtln: Annotated[bool | None, Option(help="Normalise the vocal tract's length.  [default: on for sdc]")] = None,
    rasta: Annotated[bool | None, Option(help="Filter the cepstra with RASTA.  [default: on for sdc]")] = None,
    normalise: Annotated[
        Literal["mean-variance", "mean", "warp", "none"] | None,
        Option(help="Channel normalisation.  [default: mean-variance for sdc, else none]"),
    ] = None,
    sdc: Annotated[
        str | None, Option(metavar="N-d-P-k", help="Shifted delta cepstra.  [default: 7-1-3-7 for sdc, else none]")
    ] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="The text's language, for vowels.  [default: en]")
    ] = None,
    lexicon: LexiconFile = None,
    encoder: Annotated[str | None, Option(metavar="MODEL", help="For embedding.  [default: whisper-small]")] = None,
    where: Where = None,
    speakers: Speakers = None,
    tier: Tier = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    device: Device = "cpu",
    seed: Seed = 0,
) -> None:
    """Export cepstra, pitch, vowels or embeddings, with their times, for R, Praat or NumPy."""
    from isogloss import export_features, using

    steps = {"band": band, "cepstra": cepstra, "c0": c0, "vtln": vtln, "rasta": rasta, "normalise": normalise}
    options: dict[str, Any] = {**steps, "sdc": sdc, "language": language, "lexicon": lexicon, "encoder": encoder}
    given = {name: value for name, value in options.items() if value is not None}
    with using(jobs, scheduler=scheduler, device=device):
        result = export_features(
            corpus, kind, output=output, where=where, speakers=speakers, tier=tier, seed=seed, **given
        )
    finish(result.recordings, "Exported")
