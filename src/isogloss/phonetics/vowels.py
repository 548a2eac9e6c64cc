"""Each aligned vowel's duration and formants, raw and normalised by speaker."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.formants import HIGH_VOICE, measure_formants
from isogloss.features.store import Feature, extract
from isogloss.phonetics import ipa
from isogloss.phonetics.alignment import Alignment
from isogloss.runtime.errors import RowError
from isogloss.runtime.files import PathLike

MEASURES = ("f1", "f2", "f3", "duration")

_FEWEST_QUALITIES = 3


def vowel_tables(
    segments: Sequence[Segment], language: str = "en", lexicon: PathLike | None = None
) -> list[pd.DataFrame | RowError]:
    """Align the segments' transcripts, and measure their vowels."""
    from isogloss.phonetics.aligner import Aligner

    return measure_vowels(segments, Aligner.create(language, lexicon).align_all(segments))


def measure_vowels(
    segments: Sequence[Segment], alignments: Sequence[Alignment | RowError]
) -> list[pd.DataFrame | RowError]:
    """For each segment, a table of its vowels, or the reason why there is none.

    `time` is the vowel's middle, in seconds from the segment's start, where pitch and formants are taken. A speaker's
    rows share a formant ceiling and are normalised together; with no speaker, a recording's channel stands for one.
    """
    results = [found if isinstance(found, RowError) else _list_vowels(found) for found in alignments]
    features = {
        row: Feature(measure_formants, {"times": tuple(table["time"].tolist())}, scope="row", holds_gil=True)
        for row, table in enumerate(results)
        if not isinstance(table, RowError)
    }
    rows = list(features)
    failures = extract((([features[row]], Excerpt(segments[row])) for row in rows), description="Formants")
    voices: dict[object, list[int]] = {}
    for position, row in enumerate(rows):
        if position in failures:
            results[row] = failures[position]
        else:
            voices.setdefault(segments[row].speaker or (segments[row].path, segments[row].channel), []).append(row)
    for own in voices.values():
        measured = [features[row].of(Excerpt(segments[row])) for row in own]
        table = pd.concat({row: results[row] for row in own})
        table["f0"] = np.concatenate([arrays["f0"] for arrays in measured])
        voice = int(table["f0"].dropna().median() > HIGH_VOICE)
        table[["f1", "f2", "f3"]] = np.concatenate([arrays["formants"][voice] for arrays in measured])
        table["ceiling"] = np.concatenate(
            [np.full(len(arrays["f0"]), arrays["ceilings"][voice]) for arrays in measured]
        )
        table = table.join(lobanov(table).add_suffix("_lobanov"))
        for row in own:
            results[row] = table.loc[row]
    return results


def lobanov(vowels: pd.DataFrame) -> pd.DataFrame:
    """One speaker's `MEASURES` as z-scores (Lobanov 1971). They are NaN with too few vowels to span a vowel space."""
    values = vowels[list(MEASURES)]
    spread = values.std()
    return (values - values.mean()) / spread.where((spread > 1e-9) & (vowels["vowel"].nunique() >= _FEWEST_QUALITIES))


def _list_vowels(alignment: Alignment) -> pd.DataFrame | RowError:
    if alignment.suspect:
        return RowError("its transcript does not seem to fit the speech: check the text and --language")
    records = []
    for word in alignment.words:
        nuclei = [phone for phone in word.phones if ipa.is_nucleus(phone.label)]
        levels = word.pronunciation.stress if word.pronunciation.syllables == len(nuclei) else [None] * len(nuclei)
        records += [
            (round((phone.start + phone.end) / 2, 6), word.text, phone.label, level, round(phone.end - phone.start, 6))
            for phone, level in zip(nuclei, levels, strict=True)
            if ipa.is_vowel(phone.label)
        ]
    table = pd.DataFrame(records, columns=["time", "word", "vowel", "stress", "duration"]).astype({"stress": "Int64"})
    return table if records else RowError("its transcript has no vowels")
