"""Reading a phonotactic model: its language models as ARPA files, and the sequences that it hears in recordings."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from isogloss.api.load import Classifier
from isogloss.corpus.channels import choose_channels
from isogloss.corpus.inputs import find_segments
from isogloss.corpus.paths import relative_outputs
from isogloss.engines.ngram import NgramModel
from isogloss.engines.ngram_arpa import format_arpa
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.files import PathLike, check_writable, write_text
from isogloss.runtime.parallel import using
from isogloss.runtime.progress import track
from isogloss.runtime.spreadsheet import write_csv
from isogloss.study.model import Model
from isogloss.study.scoring import hear_rows, score_rows, window_of
from isogloss.study.sequences import sequence_system, sequences_in
from isogloss.systems.phone_ngrams import PhoneNgrams
from isogloss.systems.sequences import WeighsSequences
from isogloss.systems.spec import Recipe

_SEQUENCE_COLUMNS = [
    *("path", "channel", "start", "end", "best"),
    *("recogniser", "sequence", "count", "posterior", "evidence", "error"),
]


def export_arpa(model: Classifier | PathLike, output: PathLike) -> pd.DataFrame:
    """Write each trigram model of a `prlm` or `pprlm` as `SYSTEM/RECOGNISER/CLASS.arpa`, beside `CLASS-anti.arpa`.

    Returns the table that is also written as `models.csv`: each file's system, recogniser, class and weight.
    """
    found = list(_language_models(_opened(model)))
    if not found:
        raise IsoglossError("This model holds no n-gram models: train one with --system prlm, pprlm or brno.")
    table = pd.DataFrame([record for record, _, _ in found])
    files = relative_outputs({Path(str(row)): f"{name}.arpa" for row, name in enumerate(table["file"])}, ".arpa")
    table["file"] = [file.as_posix() for file in files.values()]
    for name in ["models.csv", *table["file"]]:
        check_writable(Path(output, name), inputs=[] if isinstance(model, Classifier) else [model])
    for name, (_, ngrams, phones) in track(zip(table["file"], found, strict=True), "ARPA files", len(found)):
        write_text(Path(output, name), format_arpa(ngrams.without_redundant(), phones))
    write_csv(Path(output, "models.csv"), table)
    return table


def phone_sequences(
    model: Classifier | PathLike, inputs: PathLike | Sequence[PathLike], *, most: int = 10, jobs: int | None = None
) -> pd.DataFrame:
    """The sequences of phones that most favour the model's `best` class in each of some files, folders or manifests.

    There are up to `most` rows for each minute of speech, each with the likeliest place. An input with none gets one
    row, with its `error` if it failed.
    """
    opened = _opened(model)
    chosen = sequence_system(opened.systems)
    if chosen is None:
        raise IsoglossError("This model hears no phones: train one with --system pprlm, phone-svm or brno.")
    if most < 1:
        raise IsoglossError(f"most must be 1 or more, not {most}.")
    segments = [side for segment in find_segments(inputs) for side in choose_channels(segment, None)]
    with using(jobs):
        found = hear_rows(opened.systems.values(), segments)
    records: list[dict[str, object]] = []
    for segment, outcome in zip(segments, found, strict=True):
        own = [{"error": str(outcome)}] if isinstance(outcome, RowError) else _read(opened, chosen[1], outcome, most)
        records += [{"path": segment.name, "channel": segment.channel, "error": "", **record} for record in own]
    return pd.DataFrame(records, columns=_SEQUENCE_COLUMNS).astype({"channel": "Int64"})


def _opened(model: Classifier | PathLike) -> Model:
    return model.model if isinstance(model, Classifier) else Model.load(model)


def _read(model: Model, system: WeighsSequences, excerpt: Excerpt, most: int) -> list[dict[str, object]]:
    (best,) = model.decide(score_rows(model.systems.values(), [excerpt]))[1].best
    windows = excerpt.windows(window_of(model.systems.values()))
    records = [record for window in windows for record in sequences_in(system, window, best, most)]
    return [record | {"best": model.classes[best]} for record in records or [{}]]


def _language_models(model: Model) -> Iterator[tuple[dict[str, object], NgramModel, Sequence[str]]]:
    """Each model's row of `models.csv`, the model, and its phones."""
    systems = {spec: system for spec, system in model.systems.items() if isinstance(system, PhoneNgrams)}
    for spec, system in systems.items():
        for tokeniser, ngrams, weight in system.language_models():
            folder = f"{Recipe.of(system).name}/{_file_name(tokeniser.name)}"
            kinds = [("", ngrams.models, weight)]
            if ngrams.anti_models:
                kinds.append(("-anti", ngrams.anti_models, -ngrams.k * weight))
            for suffix, models, share in kinds:
                for label, name in enumerate(model.classes):
                    record = {
                        "file": f"{folder}/{_file_name(name)}{suffix}",
                        "system": spec,
                        "recogniser": tokeniser.name,
                        "class": name,
                        "anti": bool(suffix),
                        "weight": share,
                    }
                    yield record, models.one_of_several(label), tokeniser.recogniser.phones


def _file_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text)[:50] or "_"
