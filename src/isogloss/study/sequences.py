"""Sequences of two and three phones, and what each adds to a score."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from isogloss.engines.ngram import BOUNDARY, add_rows, decode
from isogloss.features.excerpt import Excerpt
from isogloss.phonetics.phonotactics import Tokeniser
from isogloss.systems.protocol import System
from isogloss.systems.sequences import WeighsSequences


class Tally(NamedTuple):
    """An excerpt's sequences by number, their expected counts, and their `evidence`, sequences × classes.

    A triple's evidence is what its last phone adds to the score. A pair has that of all the triples that end in it.
    """

    tokeniser: Tokeniser
    numbers: np.ndarray
    counts: np.ndarray
    evidence: np.ndarray


def sequence_system(systems: Mapping[str, System]) -> tuple[str, WeighsSequences] | None:
    """Of the systems that hear sequences, the one with the most recognisers, with its `SPEC`."""
    able = [(spec, system) for spec, system in systems.items() if isinstance(system, WeighsSequences)]
    return max(reversed(able), key=lambda pair: len(pair[1].tokenisers), default=None)


def tally(system: WeighsSequences, excerpt: Excerpt) -> Iterator[Tally]:
    """One for each of the system's recognisers. Pairs are numbered before triples."""
    for tokeniser, ((keys, counts), weights) in zip(system.tokenisers, system.weigh_trigrams(excerpt), strict=True):
        size, values = tokeniser.size, np.column_stack([counts, counts[:, None] * weights]).astype(np.float32)
        pairs, pair_of = np.unique(keys % size**2, return_inverse=True)
        is_triple = keys // size % size != BOUNDARY
        values = np.vstack([add_rows(values, pair_of, len(pairs)), values[is_triple]])
        yield Tally(tokeniser, np.append(pairs, size**2 + keys[is_triple]), values[:, 0], values[:, 1:])


def phones_of(number: int, size: int) -> list[int]:
    """The sequence that `tally` gave this number."""
    length = 2 if number < size**2 else 3
    return list(decode(np.array([number - size**2 * (length - 2)]), size, length)[0].tolist())


def sequences_in(system: WeighsSequences, excerpt: Excerpt, label: int, most: int) -> Iterator[dict[str, object]]:
    """The sequences that add most to one class's score for an excerpt, each at its likeliest place."""
    candidates = [
        (float(found.evidence[row, label]), float(found.counts[row]), int(found.numbers[row]), found.tokeniser)
        for found in tally(system, excerpt)
        for row in np.argsort(-found.evidence[:, label], kind="stable")[:most]
    ]
    for evidence, count, number, tokeniser in sorted(candidates, key=lambda candidate: -candidate[0])[:most]:
        phones = phones_of(number, tokeniser.size)
        if evidence > 0 and len(places := tokeniser.find(excerpt, phones)):
            start, end, posterior = places[places[:, 2].argmax()]
            yield {
                "start": start,
                "end": end,
                "recogniser": tokeniser.name,
                "sequence": tokeniser.spell(phones),
                "count": count,
                "posterior": posterior,
                "evidence": evidence,
            }
