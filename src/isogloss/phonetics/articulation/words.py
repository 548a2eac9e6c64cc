"""Recognising words: a back-off bigram over a lexicon, as one graph of phones.

Words that follow by backing off share a tree of their beginnings, on which each node already weighs as much as the
likeliest word beyond it. Words that follow by a listed bigram have a chain of their own. A word's last phone is a
node of that word where bigrams continue from it, and a node that all words share where the next word backs off.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from isogloss.corpus.text import read_text
from isogloss.engines import ngram
from isogloss.engines.context_graphs import END, START
from isogloss.engines.ngram_arpa import parse_arpa
from isogloss.phonetics.alignment import TimedPhone, TimedWord
from isogloss.phonetics.articulation.decoding import Search, Visit
from isogloss.phonetics.articulation.model import ArticulationModel, number_phones
from isogloss.phonetics.pronunciation import Pronunciation
from isogloss.phonetics.transcript import Pronouncer, tokenise
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.files import PathLike
from isogloss.runtime.progress import log

MAX_WORDS, MAX_BIGRAMS = 20_000, 200_000

_WEIGHT, _BONUS, _BEAM = 14.0, 0.0, 170.0
_SILENCE = 0

Sources = list[tuple[int, float]]
"""Nodes, each with the weight of going on from it."""


def plain_words(text: str) -> list[str]:
    """Words as language models and error counts see them: in lower case, and parted at hyphens."""
    return [part for token in tokenise(text) for part in token.lower().strip("'").split("-")]


def read_language_model(path: PathLike) -> tuple[ngram.NgramModel, Sequence[str]]:
    """An ARPA file, or a bigram estimated from a text with a sentence a line; and its words."""
    text = read_text(path)
    if "\\data\\" in text:
        return parse_arpa(text, Path(path).name)
    sentences = [words for words in map(plain_words, text.split("\n")) if words]
    if not sentences:
        raise IsoglossError(f"{path} holds no words: give an ARPA model, or a text with a sentence a line.")
    number = {word: place for place, word in enumerate(["", *sorted({word for words in sentences for word in words})])}
    grams = ngram.sentence_grams(([number[word] for word in words] for words in sentences), 2)
    return ngram.NgramModel.fit(grams, np.ones(len(grams)), len(number)), list(number)


@dataclass
class _Builder:
    """Nodes by name, and of several links between two nodes the best, with the word that it completes."""

    phones: list[int] = field(default_factory=list)
    nodes: dict[Hashable, int] = field(default_factory=dict)
    links: dict[tuple[int, int], tuple[float, int]] = field(default_factory=dict)

    def node(self, name: Hashable, phone: int) -> int:
        if (name, phone) not in self.nodes:
            self.nodes[name, phone] = len(self.phones)
            self.phones.append(phone)
        return self.nodes[name, phone]

    def link(self, sources: Sources, target: int, weight: float = 0.0, word: int = 0) -> None:
        for source, more in sources:
            offer = (weight + more, word)
            self.links[source, target] = max(offer, self.links.get((source, target), offer))


@dataclass(frozen=True, eq=False)
class WordDecoder:
    """`completes` gives the word that each link into a word's last phone completes."""

    search: Search
    completes: dict[tuple[int, int], str]

    @classmethod
    def create(
        cls, model: ArticulationModel, grammar: ngram.NgramModel, words: Sequence[str], pronouncer: Pronouncer
    ) -> "WordDecoder":
        bigrams = len(grammar.probabilities[1].keys) if grammar.order > 1 else 0
        if len(words) > MAX_WORDS or bigrams > MAX_BIGRAMS:
            raise IsoglossError(
                f"The language model has {len(words):,} words and {bigrams:,} bigrams: "
                f"prune it to {MAX_WORDS:,} and {MAX_BIGRAMS:,} at most."
            )
        if grammar.order > 2:
            log.info("The search uses the language model's unigrams and bigrams only.")
        builder = _build(grammar, _spellings(words, pronouncer, model.topology.phones))
        links = [(source, target, weight) for (source, target), (weight, _) in builder.links.items()]
        completes = {link: words[word] for link, (_, word) in builder.links.items() if word}
        return cls(Search.create(model, builder.phones, links), completes)

    def decode(self, cepstra: np.ndarray) -> list[TimedWord]:
        found: list[TimedWord] = []
        for start, block in self.search.blocks(cepstra):
            visits = self.search.visits(self.search.model.mixtures.scores(block), start, _BEAM)
            found += self._words(visits)
        return found

    def _words(self, visits: Sequence[Visit]) -> Iterable[TimedWord]:
        phones: list[TimedPhone] = []
        for before, visit in zip([START, *(visit.node for visit in visits)], visits, strict=False):
            phones += self.search.timed([visit])
            if word := self.completes.get((before, visit.node)):
                spoken = Pronunciation.from_symbols(phone.label for phone in phones)
                yield TimedWord(word, phones[0].start, phones[-1].end, float("nan"), spoken, tuple(phones))
                phones = []


def _spellings(words: Sequence[str], pronouncer: Pronouncer, known: Sequence[str]) -> list[tuple[int, tuple[int, ...]]]:
    """Each word with each of its pronunciations, in the model's phones."""
    variants, unknown = [], []
    for number, word in enumerate(words):
        try:
            *first, last = pronouncer.words(word)
        except RowError:
            unknown += [word] * bool(tokenise(word))
        else:
            beginning = tuple(phone for part in first for phone in part.variants[0].phones)
            variants += [(number, beginning + variant.phones) for variant in last.variants]
    if not variants:
        raise IsoglossError("No word of the language model can be pronounced: check its language, or give a --lexicon.")
    if unknown:
        log.warning("These words cannot be pronounced, and will not be recognised: %s", " ".join(unknown))
    used = sorted({phone for _, phones in variants for phone in phones})
    number_of = dict(zip(used, number_phones(used, known).tolist(), strict=True))
    return sorted({(word, tuple(number_of[phone] for phone in phones)) for word, phones in variants})


def _build(grammar: ngram.NgramModel, spellings: list[tuple[int, tuple[int, ...]]]) -> _Builder:
    builder = _Builder()
    unigram = (_WEIGHT * grammar.probabilities[0].logs + _BONUS).tolist()
    backoff, predecessors = _bigrams(grammar, {word for word, _ in spellings})
    leads_on = {before for listed in predecessors.values() for before, _ in listed}

    opening, pause = builder.node("opening", _SILENCE), builder.node("pause", _SILENCE)
    shared_ends = [(builder.node("shared", phone), 0.0) for phone in sorted({phones[-1] for _, phones in spellings})]
    builder.link([(START, 0.0)], opening)
    builder.link(shared_ends, pause)
    builder.link([*shared_ends, (pause, 0.0), (opening, 0.0)], END)
    roots = [*shared_ends, (pause, 0.0), (START, backoff[ngram.BOUNDARY]), (opening, backoff[ngram.BOUNDARY])]

    ends = defaultdict(set, {ngram.BOUNDARY: {START, opening}})
    outlook: dict[tuple[int, ...], float] = {(): 0.0}
    for word, phones in sorted(spellings, key=lambda spelling: -unigram[spelling[0]]):
        if word in leads_on:
            ends[word].add(builder.node(f"end of {word}", phones[-1]))
        sources = roots
        for length in range(1, len(phones)):
            node = builder.node(phones[:length], phones[length - 1])
            if phones[:length] not in outlook:
                outlook[phones[:length]] = unigram[word]
                builder.link(sources, node, unigram[word] - outlook[phones[: length - 1]])
            sources = [(node, 0.0)]
        _finish(builder, sources, word, phones[-1], unigram[word] - outlook[phones[:-1]], backoff[word])

    for word, phones in spellings:
        if sources := [(end, weight) for before, weight in predecessors[word] for end in sorted(ends[before])]:
            for position, phone in enumerate(phones[:-1]):
                node = builder.node((word, phones, position), phone)
                builder.link(sources, node)
                sources = [(node, 0.0)]
            _finish(builder, sources, word, phones[-1], 0.0, backoff[word])
    return builder


def _finish(builder: _Builder, sources: Sources, word: int, phone: int, weight: float, backoff: float) -> None:
    builder.link(sources, builder.node("shared", phone), weight + backoff, word)
    if (own := builder.nodes.get((f"end of {word}", phone))) is not None:
        builder.link(sources, own, weight, word)


def _bigrams(grammar: ngram.NgramModel, usable: set[int]) -> tuple[list[float], dict[int, list[tuple[int, float]]]]:
    """Each word's weight for backing off, and the words that it is listed after, with their weights."""
    backoff, predecessors = np.zeros(grammar.size), defaultdict(list)
    if grammar.order > 1:
        backoff[grammar.backoffs[0].keys] = _WEIGHT * grammar.backoffs[0].logs
        keys, logs = grammar.probabilities[1]
        for (before, word), value in zip(ngram.decode(keys, grammar.size, 2).tolist(), logs.tolist(), strict=True):
            if word in usable:
                predecessors[word].append((before, _WEIGHT * value + _BONUS))
    return backoff.tolist(), predecessors
