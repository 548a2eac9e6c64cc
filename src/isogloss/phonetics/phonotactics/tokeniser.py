"""A recogniser as a source of lattices and trigram counts, from one cached decoding of each excerpt."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from isogloss.corpus.audio import Audio, Seconds, to_samples
from isogloss.engines.lattice import Lattice
from isogloss.engines.lattice_counts import Trigrams, count_trigrams, find_sequence
from isogloss.engines.ngram import BOUNDARY
from isogloss.features.excerpt import Excerpt
from isogloss.features.store import Feature
from isogloss.phonetics.phonotactics.adaptation import adapt_spectra
from isogloss.phonetics.phonotactics.lattices import STEP_SECONDS, decode_lattices
from isogloss.phonetics.recogniser import Recogniser
from isogloss.phonetics.recogniser.spectra import spectra_of
from isogloss.runtime.cache import Arrays

Counting = Literal["lattice", "string"]

PAUSE = "#"

_LEAST_COUNT = 1e-3
_SHORTEST: Seconds = 0.05


def phone_trigrams(audio: Audio, *, recogniser: Recogniser, adapt: bool) -> Arrays:
    """For each way of `Counting`, the fields of a `Lattice` and of its `Trigrams`."""
    missing = max(to_samples(_SHORTEST, audio.rate) - len(audio.samples), 0)
    spectra = spectra_of(Audio(np.pad(audio.samples, (0, missing)), audio.rate))
    lattices = decode_lattices(adapt_spectra(spectra, recogniser) if adapt else spectra, recogniser)
    arrays: Arrays = {}
    for counting, lattice in zip(get_args(Counting), lattices, strict=True):
        trigrams = count_trigrams(lattice, len(recogniser.phones), floor=_LEAST_COUNT)
        arrays |= {f"{counting}_{name}": array for name, array in (vars(lattice) | trigrams._asdict()).items()}
    return arrays


@dataclass(frozen=True, eq=False)
class Tokeniser:
    """`name` stands for the recogniser in tables and file names. With `adapt`, its input is fitted to each excerpt."""

    name: str
    recogniser: Recogniser
    counting: Counting = "lattice"
    adapt: bool = False

    @cached_property
    def feature(self) -> Feature:
        return Feature(phone_trigrams, {"recogniser": self.recogniser, "adapt": self.adapt})

    @property
    def size(self) -> int:
        return len(self.recogniser.phones)

    def trigrams(self, excerpt: Excerpt) -> Trigrams:
        arrays = self.feature.of(excerpt)
        return Trigrams(arrays[f"{self.counting}_keys"], arrays[f"{self.counting}_counts"])

    def lattice(self, excerpt: Excerpt) -> Lattice:
        arrays = self.feature.of(excerpt)
        return Lattice(*(arrays[f"{self.counting}_{field.name}"] for field in fields(Lattice)))

    def spell(self, sequence: Sequence[int]) -> str:
        """In IPA, with `#` for a pause or the edge of the speech."""
        return " ".join(PAUSE if phone == BOUNDARY else self.recogniser.phones[phone] for phone in sequence)

    def find(self, excerpt: Excerpt, sequence: Sequence[int]) -> np.ndarray:
        """A row for each place where the phones may occur: start and end in the recording, and posterior."""
        places = np.reshape(find_sequence(self.lattice(excerpt), sequence), (-1, 3)).astype(float)
        # The centres of the first and last steps, since an edge may lie on a join between two stretches of speech.
        centres = excerpt.segment_times((places[:, :2] + np.array([0.5, -0.5])) * STEP_SECONDS)
        places[:, :2] = excerpt.segment.start + centres + np.array([-0.5, 0.5]) * STEP_SECONDS
        return places.round(3)
