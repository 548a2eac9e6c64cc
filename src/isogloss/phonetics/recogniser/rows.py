"""The spectra of a corpus's rows, through the cache, in little memory however long a row is."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio, Seconds
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.store import extract
from isogloss.phonetics.recogniser.spectra import SPECTRA, band_levels, normalise
from isogloss.runtime import cache
from isogloss.runtime.errors import RowError, attempt
from isogloss.runtime.parallel import parallel_map

LONGEST_ROW: Seconds = 12 * 3600

_LONGEST_IN_MEMORY: Seconds = 120
_BLOCK: Seconds = 30


def prepare_spectra(segments: Sequence[Segment]) -> dict[int, RowError]:
    """Bring each row's spectra into the cache, and return the reason for each position that failed."""
    outcomes = list(parallel_map(partial(attempt, _prepare_if_long), segments))
    wanted = [([] if outcome else [SPECTRA], Excerpt(row)) for row, outcome in zip(segments, outcomes, strict=True)]
    failures = {index: outcome for index, outcome in enumerate(outcomes) if outcome}
    return failures | extract(wanted, description="Spectra")


def row_spectra(segment: Segment) -> np.ndarray:
    """The spectra of a row that has been prepared."""
    return SPECTRA.of(Excerpt(segment))["spectra"]


def _prepare_if_long(segment: Segment) -> None:
    duration = decoding.duration_of(segment)
    if duration > LONGEST_ROW:
        raise RowError(f"it lasts over {LONGEST_ROW / 3600:g} hours: cut it into rows")
    if duration > _LONGEST_IN_MEMORY and not cache.has(key := SPECTRA.key_for(Excerpt(segment))):
        blocks = (Audio(block.samples - block.samples.mean(), block.rate) for block in decoding.stream(segment, _BLOCK))
        cache.put(key, {"spectra": normalise(map(band_levels, blocks))})
