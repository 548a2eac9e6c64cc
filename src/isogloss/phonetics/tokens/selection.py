"""Which words are tokens, and what the lexicon says of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from isogloss.corpus.tables import listed
from isogloss.phonetics.lexicon import Lexicon
from isogloss.phonetics.pronunciation import Pronunciation
from isogloss.phonetics.transcript import tokenise
from isogloss.runtime.errors import IsoglossError

NOT_IN_LEXICON = "is not in the lexicon"
NO_TONE = "has no tone in the lexicon"
HOMOGRAPH = "is a homograph with more than one tone"


@dataclass(frozen=True)
class Selection:
    """The parts of speech, syllable counts and stressed syllables that are wanted. An empty one allows any."""

    lexicon: Lexicon
    pos: Sequence[str] = ()
    syllables: Sequence[int] = ()
    stress: Sequence[int] = ()
    _tags_seen: set[str] = field(default_factory=set, init=False)

    def describe(self, label: str) -> dict[str, str]:
        """A wanted word's `text`, `tone`, `pos`, `syllables`, `stress` and `phones`; any other's `text` and `reason`.

        Nothing here reads the sentence, so a spelling whose entries differ in tone is left out even where one of them
        has another part of speech.
        """
        word, entries = self._look_up(label)
        self._tags_seen.update(entry.pos for entry in entries if entry.pos)
        if reason := self._objection(entries):
            return {"text": word, "reason": reason}
        return {
            "text": word,
            "tone": _agreed(entry.accent for entry in entries if entry.accent is not None),
            "pos": "|".join(sorted({entry.pos for entry in entries if entry.pos})),
            "syllables": _agreed(entry.syllables for entry in entries),
            "stress": _agreed(entry.stressed_syllable for entry in entries),
            "phones": " ".join(entries[0].phones),
        }

    def check_tags(self) -> None:
        """Refuse a part of speech that no word had, as when NST's `NN` is typed `NOUN`."""
        if self.pos and self._tags_seen and _folded(self._tags_seen).isdisjoint(_folded(self.pos)):
            present = listed(sorted(self._tags_seen), 20)
            raise IsoglossError(f"No word of the corpus has --pos {listed(self.pos)}: their tags are {present}.")

    def _look_up(self, label: str) -> tuple[str, tuple[Pronunciation, ...]]:
        """A label on a tier may carry punctuation or a comment."""
        word = " ".join(tokenise(label)).strip("'") or label
        return word.lower(), self.lexicon.lookup(label) or self.lexicon.lookup(word)

    def _objection(self, entries: Sequence[Pronunciation]) -> str:
        if not entries:
            return NOT_IN_LEXICON
        tags = _folded(entry.pos for entry in entries if entry.pos)
        if self.pos and tags.isdisjoint(_folded(self.pos)):
            return "has another part of speech" if tags else "has no part of speech in the lexicon"
        for wanted, found, name in (
            (self.syllables, {entry.syllables for entry in entries}, "number of syllables"),
            (self.stress, {entry.stressed_syllable for entry in entries}, "stress"),
        ):
            if wanted and not found <= set(wanted):
                return f"has another {name}" if found.isdisjoint(wanted) else f"has entries that differ in {name}"
        tones = {entry.accent for entry in entries} - {None}
        return HOMOGRAPH if len(tones) > 1 else "" if tones else NO_TONE


def _agreed(values: Iterable[int | None]) -> str:
    """The one value that all entries give, or nothing."""
    first, *others = set(values)
    return "" if others or first is None else str(first)


def _folded(tags: Iterable[str]) -> set[str]:
    return {tag.casefold() for tag in tags}
