"""`isogloss articulation train`, `decode`, `compare`, `stats` and `draw`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer, echo

from isogloss.cli.align import LexiconFile, Overwrite
from isogloss.cli.options import CorpusPath, Jobs, OutputFolder, Scheduler, Seed, Speakers, Tier, Where
from isogloss.cli.outcomes import finish
from isogloss.runtime.parallel import using

app = Typer(help="Model speech as overlapping articulatory features, and measure coarticulation.", no_args_is_help=True)

_TABLES = "gestures, gestures-dutch, place-manner, or a table of your own"
Language = Annotated[str, Option(metavar="CODE", help="The language of the words, or ipa.")]
Features = Annotated[str, Option(metavar="TABLE", help=f"The feature set: {_TABLES}.")]
Rules = Annotated[Path | None, Option(metavar="FILE", help="Rules that forbid a spread or fix an order.")]
Model = Annotated[Path, Option("--model", metavar="MODEL", help="A file from isogloss articulation train.")]
Parameters = Annotated[int | None, Option(metavar="N", min=1, help="The model's size.  [default: 55 × frames^0.75]")]


@app.command()
def train(
    corpus: CorpusPath,
    language: Language,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    features: Features = "gestures",
    rules: Rules = None,
    lexicon: LexiconFile = None,
    kind: Annotated[
        Literal["articulatory", "triphone", "monophone"], Option(help="The last two are conventional HMMs.")
    ] = "articulatory",
    parameters: Parameters = None,
    where: Where = None,
    speakers: Speakers = None,
    tier: Tier = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
) -> None:
    """Train a model on transcribed recordings."""
    from isogloss.api.articulation import train_articulation

    with using(jobs, scheduler=scheduler):
        result = train_articulation(
            corpus, language=language, features=features, rules=rules, lexicon=lexicon, kind=kind,
            parameters=parameters, output=output, where=where, speakers=speakers, tier=tier, seed=seed,
        )  # fmt: skip
    if lexicon and result.guessed:
        echo(f"Words that eSpeak NG pronounced: {' '.join(result.guessed)}")
    echo(f"Wrote {output}: {result.model.topology.size:,} states and {result.model.parameters:,} parameters.")
    finish(result.recordings, "Used")


@app.command()
def decode(
    corpus: CorpusPath,
    model: Model,
    output: OutputFolder,
    language_model: Annotated[
        Path | None,
        Option("--lm", metavar="FILE", help="Recognise words too: an ARPA model, or a text to learn one from."),
    ] = None,
    lexicon: LexiconFile = None,
    overwrite: Overwrite = False,
    where: Where = None,
    speakers: Speakers = None,
    tier: Tier = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
) -> None:
    """Recognise phones and words, and count the errors where there are transcripts."""
    from isogloss.api.articulation import decode_articulation

    with using(jobs, scheduler=scheduler):
        result = decode_articulation(
            corpus, model=model, language_model=language_model, lexicon=lexicon, output=output, overwrite=overwrite,
            where=where, speakers=speakers, tier=tier, seed=seed,
        )  # fmt: skip
    for unit, rate in (("phone", result.phone_error), ("word", result.word_error)):
        if rate is not None:
            counts = result.recordings[f"reference_{unit}s"]
            echo(f"{unit.capitalize()} error {rate:.1%}, on {counts.sum():,} {unit}s in {counts.count():,} rows.")
    finish(result.recordings, "Decoded")


@app.command()
def compare(
    corpus: CorpusPath,
    language: Language,
    output: OutputFolder,
    features: Annotated[
        list[str] | None,
        Option(metavar="TABLE", help=f"{_TABLES}. May be repeated.  [default: gestures, place-manner]"),
    ] = None,
    rules: Rules = None,
    lexicon: LexiconFile = None,
    test: Annotated[
        str | None, Option(metavar="COLUMN=A,B", help="The rows to test on.  [default: a fifth of the speakers]")
    ] = None,
    conventional: Annotated[bool, Option(help="Add monophones, tied triphones and a combination.")] = True,
    shuffles: Annotated[
        int, Option(metavar="N", min=0, help="Add the first table with its rows shuffled, N times.")
    ] = 0,
    parameters: Parameters = None,
    where: Where = None,
    speakers: Speakers = None,
    tier: Tier = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
) -> None:
    """Compare feature sets and conventional HMMs of one size by their phone errors on other speakers."""
    from isogloss.api.articulation import compare_articulation

    with using(jobs, scheduler=scheduler):
        result = compare_articulation(
            corpus, language=language, features=features or ("gestures", "place-manner"), rules=rules, lexicon=lexicon,
            test=test, conventional=conventional, shuffles=shuffles, parameters=parameters, output=output, where=where,
            speakers=speakers, tier=tier, seed=seed,
        )  # fmt: skip
    echo(result.comparison.to_string(index=False, float_format="{:.1%}".format, na_rep=""))
    finish(result.recordings, "Used")


@app.command()
def stats(
    corpus: CorpusPath,
    model: Model,
    output: OutputFolder,
    by: Annotated[str | None, Option(metavar="COLUMN", help="Give the figures for each value of this column.")] = None,
    lexicon: LexiconFile = None,
    overwrite: Overwrite = False,
    where: Where = None,
    speakers: Speakers = None,
    tier: Tier = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
) -> None:
    """Measure how often, how far and in which order features spread, each beside a control."""
    from isogloss.api.articulation import articulation_stats

    with using(jobs, scheduler=scheduler):
        result = articulation_stats(
            corpus, model=model, by=by, lexicon=lexicon, output=output, overwrite=overwrite, where=where,
            speakers=speakers, tier=tier, seed=seed,
        )  # fmt: skip
    shown = result.contrasts[["group", "contrast", "tokens", "ms", "control_tokens", "control_ms"]]
    if not shown.empty:
        echo(shown.to_string(index=False, float_format="{:.1f}".format, na_rep="", max_rows=40))
    echo(f"Wrote {output / 'report.html'}, with tables and TextGrids beside it.")
    finish(result.recordings, "Measured")


@app.command()
def draw(
    words: Annotated[list[str], Argument(metavar="WORD...", help="Words, or phrases in quotation marks.")],
    language: Language,
    output: OutputFolder,
    features: Features = "gestures",
    rules: Rules = None,
    lexicon: LexiconFile = None,
) -> None:
    """Draw each word's pattern of overlaps and its networks."""
    from isogloss.api.articulation import draw_articulation

    states = draw_articulation(words, language=language, features=features, rules=rules, lexicon=lexicon, output=output)
    for picture in states["picture"].unique():
        echo(f"Wrote {output / picture}.png and .svg")
