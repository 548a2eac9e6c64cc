"""Comparing feature sets with each other, with shuffled tables and with conventional HMMs, by their phone errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from isogloss.api.articulation.training import read_design, usable_speech
from isogloss.api.outcomes import outcome_table, table_files, write_tables
from isogloss.corpus.corpus import Corpus, Where
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.articulation.comparison import errors_by_row, shuffled
from isogloss.phonetics.articulation.decoding import PhoneDecoder
from isogloss.phonetics.articulation.featureset import DEFAULT_TABLE
from isogloss.phonetics.articulation.speech import Speech
from isogloss.phonetics.articulation.training import Design, inventory_of, train_model
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import using
from isogloss.runtime.progress import log
from isogloss.study.intervals import FEWEST_UNITS, resample_units

_HELD_OUT = 0.2


@dataclass(frozen=True, eq=False)
class Comparison:
    """`comparison` has a row for each model and test. `change` is its errors relative to the first feature set's.

    `recordings` has each row's `part`, its errors under each model if it was a test row, and any `error`.
    """

    comparison: pd.DataFrame
    recordings: pd.DataFrame


def compare_articulation(
    corpus: PathLike | pd.DataFrame | Corpus,
    *,
    language: str,
    features: Sequence[PathLike] = (DEFAULT_TABLE, "place-manner"),
    rules: PathLike | None = None,
    lexicon: PathLike | None = None,
    test: str | None = None,
    conventional: bool = True,
    shuffles: int = 0,
    parameters: int | None = None,
    output: PathLike | None = None,
    where: Where = None,
    speakers: PathLike | pd.DataFrame | None = None,
    tier: str | Sequence[str] | None = None,
    jobs: int | None = None,
    seed: int = 0,
) -> Comparison:
    """Train every model on the same rows with as many parameters, and test them on other speakers.

    `test` picks the test rows as `COLUMN=A,B`, and each value gets figures of its own. By default a fifth of the
    speakers are held out. `rules` and `shuffles` apply to the first feature set.
    """
    first, *others = [features] if isinstance(features, str | Path) else features
    designs = {str(table): read_design("articulatory", table, None, parameters) for table in (first, *others)}
    designs[str(first)] = read_design("articulatory", first, rules, parameters)
    rows = Corpus.read(corpus, where=where, speakers=speakers, tier=tier)
    if output is not None:
        rows.protect(*table_files(output, Comparison), beside=[first, *others, rules, lexicon])
    parts = _parts(rows, test, seed)
    aligner = Aligner.create(language, lexicon)
    tables = []
    with using(jobs):
        speech, tests = {}, {}
        for part in dict.fromkeys(["train", *parts]):
            chosen = rows.take(parts == part)
            chosen = chosen if part == "train" else replace(chosen, skipped=chosen.skipped[:0])
            speech[part], used, failures = usable_speech(chosen, aligner)
            tests[part] = outcome_table(chosen, failures, part=[part] * len(chosen)), used
        training = speech.pop("train")
        for name, decoder in _decoders(training, designs, language, conventional, shuffles, seed):
            for part, heard in speech.items():
                table, used = tests[part]
                table.loc[used, "phones"] = [len(transcription.spoken) for transcription in heard.transcriptions]
                table.loc[used, f"errors: {name}"] = errors_by_row(decoder, heard)
                tables.append(
                    {"model": name, "test": part} | _size(decoder) | _figures(table.loc[used], name, str(first), seed)
                )
    recordings = [table for table, _ in tests.values()]
    result = Comparison(
        pd.DataFrame(tables).sort_values("test", kind="stable"), pd.concat(recordings, ignore_index=True)
    )
    if output is not None:
        write_tables(output, result)
    return result


def _parts(rows: Corpus, test: str | None, seed: int) -> np.ndarray:
    """For each row, `train` or the name of its test."""
    voices = np.array([row.speaker or "" for row in rows.segments], object)
    if "" in voices or len(set(voices)) < 2:
        raise IsoglossError("A comparison tests on other speakers: give every row a speaker, and at least two in all.")
    if test is None:
        names = np.random.default_rng(seed).permutation(np.unique(voices))
        return np.where(np.isin(voices, names[: max(round(_HELD_OUT * len(names)), 1)]), "test", "train")
    column = rows.column_name(test.partition("=")[0].strip(" !")) if "=" in test else ""
    values = rows.where(test).table[column]
    parts = np.where(rows.table[column].isin(values), f"{column}=" + rows.table[column], "train")
    if shared := sorted(set(voices[parts == "train"]) & set(voices[parts != "train"])):
        raise IsoglossError(f"The speaker '{shared[0]}' has rows inside and outside --test: keep each on one side.")
    if "train" not in parts:
        raise IsoglossError("--test picks every row, and leaves none to train on.")
    return parts


def _decoders(
    speech: Speech, designs: dict[str, Design], language: str, conventional: bool, shuffles: int, seed: int
) -> Iterator[tuple[str, PhoneDecoder]]:
    (first, design), phones = next(iter(designs.items())), inventory_of(speech)
    for other in designs.values():
        other.topology(phones)  # A table that lacks a phone is refused before any training.
    designs = designs | {
        f"{first}, shuffle {n}": replace(design, table=shuffled(design.table, phones, seed + n))
        for n in range(1, shuffles + 1)
    }
    if conventional:
        designs |= {"monophones": replace(design, kind="monophone"), "triphones": replace(design, kind="triphone")}
    decoders = {}
    for name, each in designs.items():
        log.info("Training: %s", name)
        decoders[name] = PhoneDecoder.create(train_model(speech, each, language=language, seed=seed))
        yield name, decoders[name]
    if conventional:
        yield f"triphones with {first}", replace(decoders["triphones"], adviser=decoders[first])


def _size(decoder: PhoneDecoder) -> dict[str, int]:
    models = [part.search.model for part in (decoder, decoder.adviser) if part is not None]
    return {
        "states": sum(model.topology.size for model in models),
        "parameters": sum(model.parameters for model in models),
    }


def _figures(rows: pd.DataFrame, name: str, first: str, seed: int) -> dict[str, float]:
    """The phone error, and its change from the first model's with a paired interval over speakers."""
    errors, baseline = rows[f"errors: {name}"].to_numpy(), rows[f"errors: {first}"].to_numpy()
    low = high = np.nan
    if rows["speaker"].nunique() >= FEWEST_UNITS and name != first:
        draws = resample_units(np.zeros(len(rows), int), pd.factorize(rows["speaker"])[0], seed)
        low, high = np.quantile(errors @ draws / np.maximum(baseline @ draws, 1) - 1, [0.025, 0.975])
    change = (errors.sum() - baseline.sum()) / max(baseline.sum(), 1)
    phones = int(rows["phones"].sum())
    return {
        "phones": phones,
        "phone_error": errors.sum() / phones,
        "change": change,
        "change_low": low,
        "change_high": high,
    }
