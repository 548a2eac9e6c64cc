"""From what a user typed to words and the ways to say them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from isogloss.phonetics import espeak, g2p, ipa
from isogloss.phonetics.lexicon import Lexicon
from isogloss.phonetics.pronunciation import Pronunciation
from isogloss.runtime.errors import RowError
from isogloss.runtime.files import PathLike

LONGEST_WORD = 100

_COMMENT = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}|<[^<>]*>")
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ`´", "'") | dict.fromkeys("‐‑", "-") | dict.fromkeys("\u00ad\u200b"))
# Over a text's classes of characters: L letter, 9 digit, H Han, and S a sign that is read out.
_WORD = re.compile(r"H+|9+(?:[.,:]9+)+|'?[L9]+(?:['-][L9]+)*'?|S")
_HAN = re.compile(r"[\u3400-\u9fff]")


@dataclass(frozen=True)
class Word:
    """A word as it was typed, without punctuation, and its pronunciations, of which there is at least one."""

    text: str
    variants: tuple[Pronunciation, ...]


@dataclass
class Pronouncer:
    """Pronounces transcripts: from the lexicon where it can, and else by eSpeak NG. The language `ipa` needs neither.

    `guessed` gathers the words that eSpeak pronounced.
    """

    language: str
    lexicon: Lexicon | None = None
    guessed: dict[str, tuple[Pronunciation, ...]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if self.language != "ipa" and self.lexicon is None:
            espeak.voice_code(self.language)

    @classmethod
    def create(cls, language: str, lexicon: PathLike | None = None) -> "Pronouncer":
        return cls(language, None if lexicon is None else Lexicon.read(lexicon))

    def words(self, text: str) -> list[Word]:
        """The words of a transcript, without comments in brackets. Raises `RowError` if one cannot be pronounced."""
        words = (
            _ipa_words(text) if self.language == "ipa" else [w for token in tokenise(text) for w in self._say(token)]
        )
        if not words:
            raise RowError("its transcript holds no words")
        return words

    def phones(self, text: str) -> list[str]:
        """The phones of each word's first pronunciation."""
        return [phone for word in self.words(text) for phone in word.variants[0].phones]

    def _say(self, token: str) -> Iterator[Word]:
        bare = token.strip("'")
        for spelling in (token, bare):
            if self.lexicon is not None and (variants := self.lexicon.lookup(spelling)):
                yield Word(spelling, variants)
                return
        if "-" in bare or (len(bare) > 1 and _HAN.match(bare)):
            for part in bare.split("-") if "-" in bare else bare:
                yield from self._say(part)
        else:
            yield Word(bare, self._guess(bare))

    def _guess(self, word: str) -> tuple[Pronunciation, ...]:
        if len(word) > LONGEST_WORD:
            raise RowError(f"its transcript holds a word of over {LONGEST_WORD} letters: put spaces between the words")
        spelling = word.replace("İ", "i").lower()
        if spelling not in self.guessed:
            variants = g2p.guess(spelling, self.language) if espeak.speaks(self.language) else ()
            if not variants:
                raise RowError(f"eSpeak NG cannot pronounce '{word}' in '{self.language}': add it to a --lexicon")
            self.guessed[spelling] = variants
        return self.guessed[spelling]


def without_comments(text: str) -> str:
    """A transcript without whatever stands in (), [], {} or <>."""
    for _ in range(3):  # As in the ((double brackets)) of conversation analysis.
        text = _COMMENT.sub(" ", text)
    return text


def tokenise(text: str) -> list[str]:
    """Words and numbers as typed, with straight apostrophes, and without punctuation or comments."""
    text = unicodedata.normalize("NFC", without_comments(text)).translate(_APOSTROPHES)
    return [text[slice(*word.span())] for word in _WORD.finditer("".join(map(_character_class, text)))]


def _character_class(character: str) -> str:
    if character in "'-.,:":
        return character
    if character in "%&+$€£":
        return "S"
    if _HAN.match(character):
        return "H"
    return "9" if character.isdecimal() else "L" if unicodedata.category(character)[0] in "LM" else " "


def _ipa_words(text: str) -> list[Word]:
    # Square brackets around the whole of a transcription are the IPA's own.
    whole = re.fullmatch(r"\s*\[([^\[\]]*)\]\s*", text)
    words = []
    for token in without_comments(whole[1] if whole else text).split():
        spelling = token.strip('/,;!?"“”.')
        try:
            pronunciation = Pronunciation.from_symbols(ipa.scan(spelling))
        except ipa.NotIpaError as error:
            raise RowError(f"in its transcript's word '{token}', {error}") from error
        if pronunciation.phones:
            words.append(Word(spelling, (pronunciation,)))
    return words
