"""A recogniser's phones, their HMM states, and stand-ins for the phones that it lacks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from isogloss.engines.hmm import HmmGraph
from isogloss.engines.hmm_graphs import Slot, Unit, sequence_graph
from isogloss.phonetics import ipa, similarity
from isogloss.phonetics.transcript import Word
from isogloss.runtime.errors import RowError

SILENCE = ""
STATES = 3
"""States a phone."""

_PAUSE_WEIGHT = -2.0


@dataclass(frozen=True)
class Inventory:
    """Phones in IPA, after silence. Phone p has the emissions 3p, 3p + 1 and 3p + 2."""

    phones: tuple[str, ...]
    _units: dict[str, Unit] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if len(self.phones) < 2 or self.phones[0] != SILENCE or not all(map(ipa.split, self.phones[1:])):
            raise ValueError("An inventory holds silence, and then phones in IPA.")
        self._units.update({phone: range(STATES * p, STATES * (p + 1)) for p, phone in enumerate(self.phones)})

    @classmethod
    def commonest(cls, counts: Counter[str], *, least: int, most: int) -> "Inventory":
        """Up to `most` phones, each of which occurs `least` times or more, or else as often as any."""
        least = min(least, max(counts.values()))
        return cls((SILENCE, *sorted(phone for phone, count in counts.most_common(most) if count >= least)))

    @property
    def emissions(self) -> int:
        return STATES * len(self.phones)

    def unit(self, phone: str) -> Unit:
        """A phone's emissions, or those of the nearest by phonetic features.

        An unknown diphthong or cluster begins as its first part and ends as its last.
        """
        if phone not in self._units:
            plain, parts = ipa.letters(phone), ipa.split(phone)
            if plain in self.phones and len(parts) > 1:
                self._units[phone] = self.unit(plain)
            elif len(parts) > 1 and plain not in ipa.AFFRICATES:
                self._units[phone] = (*self.unit(parts[0])[:-1], self.unit(parts[-1])[-1])
            else:
                self._units[phone] = self.unit(similarity.nearest(phone, self.phones[1:]))
        return self._units[phone]

    def transcript_graph(
        self, words: Sequence[Word], pauses: Sequence[Unit] = (), *, optional: bool = False
    ) -> tuple[HmmGraph, np.ndarray]:
        """The words in order, in any of their pronunciations, as `sequence_graph` returns them.

        Word w is slot 2w + 1. The even slots may be passed over, and hold silence or one of the further `pauses`.
        """
        between = [[unit] for unit in (self.unit(SILENCE), *pauses)]
        slots = [Slot(between, optional=True)]
        for word in words:
            slots.append(Slot([[self.unit(phone) for phone in variant.phones] for variant in word.variants], optional))
            slots.append(Slot(between, optional=True, weight=_PAUSE_WEIGHT))
        slots[-1] = slots[0]
        return sequence_graph(slots)


def fewest_phones(words: Sequence[Word]) -> int:
    return sum(min(len(variant.phones) for variant in word.variants) for word in words)


def require_time(words: Sequence[Word], frames: int) -> None:
    """Raise `RowError` unless the words' graph has a path of this many frames."""
    if STATES * fewest_phones(words) > frames:
        raise RowError("it is too short for its transcript, at 30 ms a phone")
