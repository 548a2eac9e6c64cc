"""One way to say a word, with what a lexicon knows of it."""

from collections.abc import Iterable
from dataclasses import dataclass

from isogloss.phonetics import ipa

_STRESS_LEVELS = {ipa.PRIMARY: 1, ipa.SECONDARY: 2}
_LIQUIDS_AND_GLIDES = frozenset("rɾɹʁʀljwʋɥ")
_CLUSTER_OPENERS = frozenset("pbtdkɡfvθxɣ")


@dataclass(frozen=True)
class Pronunciation:
    """Phones in normalised IPA.

    `syllable_starts` holds the index of each syllable's first phone, and `stress` each syllable's level: 1 primary,
    2 secondary, 0 none. `accent` is the tonal accent, 1 or 2. `pos` is the part of speech in the lexicon's own tags.
    """

    phones: tuple[str, ...]
    syllable_starts: tuple[int, ...] = ()
    stress: tuple[int, ...] = ()
    accent: int | None = None
    pos: str | None = None

    @classmethod
    def from_symbols(
        cls, symbols: Iterable[str], *, accent: int | None = None, pos: str | None = None
    ) -> "Pronunciation":
        """Read phones among marks of stress and syllables. A stress mark counts for the next vowel, wherever it stands.

        Where no boundary is marked between two vowels, the second takes one consonant, or a cluster such as /pr/.
        """
        phones: list[str] = []
        starts: list[int] = []
        stress: list[int] = []
        level, boundary, nucleus = 0, None, -1
        for symbol in symbols:
            if symbol in ipa.MARKS:
                level = _STRESS_LEVELS.get(symbol, level)
                if symbol == ipa.SYLLABLE_BREAK or boundary is None:
                    boundary = (len(phones), symbol)
                continue
            if ipa.is_nucleus(symbol):
                # Many sources put the stress mark next to the vowel, where it says nothing of the boundary.
                is_marked = boundary is not None and (boundary[1] == ipa.SYLLABLE_BREAK or boundary[0] < len(phones))
                starts.append(0 if nucleus < 0 else boundary[0] if boundary and is_marked else _onset(phones, nucleus))
                stress.append(level)
                level, boundary, nucleus = 0, None, len(phones)
            phones.append(symbol)
        return cls(tuple(phones), tuple(starts), tuple(stress), accent, pos)

    @property
    def syllables(self) -> int:
        return len(self.stress)

    @property
    def stressed_syllable(self) -> int | None:
        """The syllable with primary stress, counted from 1, or `None` if that is unknown."""
        if 1 in self.stress:
            return self.stress.index(1) + 1
        return 1 if self.syllables == 1 else None


def _onset(phones: list[str], nucleus: int) -> int:
    """Where the syllable of the vowel that follows `phones` starts."""
    between = [ipa.letters(phone) for phone in phones[nucleus + 1 :]]
    if len(between) > 1 and between[-2] in _CLUSTER_OPENERS and between[-1] in _LIQUIDS_AND_GLIDES:
        return len(phones) - 2
    return len(phones) - min(len(between), 1)
