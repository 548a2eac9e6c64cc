"""Counting phone errors, and the shuffled tables against which a real one must prove itself."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from isogloss.phonetics import arpabet
from isogloss.phonetics.articulation.decoding import PhoneDecoder
from isogloss.phonetics.articulation.featureset import SILENCE, FeatureSet
from isogloss.phonetics.articulation.speech import Speech
from isogloss.phonetics.espeak import is_english
from isogloss.phonetics.recogniser.errors import edit_distance
from isogloss.runtime.parallel import parallel_map


def phone_errors(reference: Sequence[str], heard: Sequence[str], language: str) -> int:
    """Substitutions, insertions and deletions. English is counted on its 39 phones."""
    if is_english(language):
        reference, heard = ([arpabet.fold(phone) for phone in phones] for phones in (reference, heard))
    return edit_distance(reference, heard)


def errors_by_row(decoder: PhoneDecoder, speech: Speech) -> np.ndarray:
    rows = [speech[row : row + 1] for row in range(len(speech))]
    return np.array(list(parallel_map(partial(_row_errors, decoder), rows, description="Decoding")))


def _row_errors(decoder: PhoneDecoder, row: Speech) -> int:
    heard = [phone.label for phone in decoder.decode(row.cepstra[0])]
    return phone_errors(row.transcriptions[0].spoken, heard, decoder.search.model.language)


def shuffled(table: FeatureSet, phones: Sequence[str], seed: int) -> FeatureSet:
    """The same rows of values, dealt at random to the units of `phones`.

    Units that had the same values still do, and silence keeps its own, so only the phonetics of the table is lost.
    """
    rows = {phone: table.units_of(phone) for phone in phones if phone != SILENCE}
    values = sorted({unit.values for units in rows.values() for unit in units})
    dealt = dict(
        zip(values, (values[row] for row in np.random.default_rng(seed).permutation(len(values))), strict=True)
    )
    rows = {phone: tuple(unit._replace(values=dealt[unit.values]) for unit in units) for phone, units in rows.items()}
    return replace(table, rows=rows | {SILENCE: table.rows[SILENCE]})
