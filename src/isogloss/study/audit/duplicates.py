"""Finding the same recording twice, even re-encoded, resampled, trimmed or at another level.

Each row's sketch picks a few candidates, and each candidate is then compared frame by frame at the best delay. The
comparison follows Haitsma and Kalker (2002): differences of band levels across both frequency and time.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from isogloss.corpus.corpus import Corpus
from isogloss.study.audit.findings import Finding, components, counted, describe, some
from isogloss.study.audit.profile import Profile, contours

_CANDIDATES = 3
_FEW_ROWS = 20
_CANDIDATE_SIMILARITY = 0.75
# Two takes of one syllable can be very alike, and two takes of a sentence cannot. So the likeness that makes a
# copy falls with the number of frames that hold sound.
_FRAMES, _LIKENESS_OF_COPIES = (10, 50, 150), (0.97, 0.88, 0.7)
_BLOCK, _REACH = 512, 10_000


def find_duplicates(profiles: Mapping[int, Profile], seed: int) -> list[list[int]]:
    """Groups of rows that hold the same audio."""
    first_with: dict[str, int] = {}
    links = [(first_with.setdefault(profile.excerpt.source_key, row), row) for row, profile in profiles.items()]
    links = [(first, row) for first, row in links if first != row]
    links += _overlapping(profiles)
    distinct = {row: profiles[row] for row in first_with.values()}
    for one, other in sorted(set(_candidates(distinct, seed))):
        if are_copies(profiles[one].bands, profiles[other].bands):
            links.append((one, other))
    group_of = components(max(profiles, default=0) + 1, links)
    groups = defaultdict(list)
    for row in sorted({row for link in links for row in link}):
        groups[group_of[row]].append(row)
    return list(groups.values())


def _overlapping(profiles: Mapping[int, Profile]) -> Iterator[tuple[int, int]]:
    """Rows of one file and channel that share most of the longer one's time."""
    spans = defaultdict(list)
    for row, profile in profiles.items():
        segment = profile.excerpt.segment
        spans[segment.path, segment.channel].append((segment.start, segment.start + profile.duration, row))
    for ordered in map(sorted, spans.values()):
        for (start, end, row), (later, later_end, other) in pairwise(ordered):
            if min(end, later_end) - later > 0.8 * max(end - start, later_end - later):
                yield row, other


def _candidates(profiles: Mapping[int, Profile], seed: int) -> Iterator[tuple[int, int]]:
    """Pairs with like sketches. Each row meets the 10,000 nearest to it in duration on either side."""
    if len(profiles) < 2:
        return
    shuffled = np.random.default_rng(seed).permutation(list(profiles)).tolist()
    rows = sorted(shuffled, key=lambda row: profiles[row].duration)
    sketches = np.stack([profiles[row].sketch for row in rows])
    few = len(rows) < _FEW_ROWS  # Their mean would be mostly the copies themselves.
    sketches -= sketches.mean(axis=0)
    sketches /= np.maximum(np.linalg.norm(sketches, axis=1, keepdims=True), 1e-9)
    for start in range(0, len(rows), _BLOCK):
        first = max(0, start - _REACH)
        similarity = sketches[start : start + _BLOCK] @ sketches[first : start + _BLOCK + _REACH].T
        own = np.arange(len(similarity))
        similarity[own, start - first + own] = -np.inf
        for _ in range(min(_CANDIDATES, len(rows) - 1)):
            nearest = similarity.argmax(axis=1)
            for at in np.flatnonzero(few | (similarity[own, nearest] > _CANDIDATE_SIMILARITY)):
                one, other = rows[start + at], rows[first + nearest[at]]
                yield min(one, other), max(one, other)
            similarity[own, nearest] = -np.inf


def are_copies(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether, going by their bands, the shorter of two rows is the other or a part of it."""
    first, second = sorted((_pattern(one), _pattern(other)), key=len)
    frames = np.count_nonzero(first.any(axis=1))
    threshold = float(np.interp(frames, _FRAMES, _LIKENESS_OF_COPIES))
    return int(frames) >= _FRAMES[0] and _likeness(first, second) > threshold


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The correlation of the shorter pattern with the longer, at the best delay."""
    size = 1 << (len(first) + len(second)).bit_length()
    spectrum = (np.fft.rfft(first, size, axis=0).conj() * np.fft.rfft(second, size, axis=0)).sum(axis=1)
    products = np.fft.irfft(spectrum, size)
    best = int(products.argmax())
    delay = best if best < len(second) else best - size
    shared = second[max(0, delay) : max(0, delay + len(first))]
    # The true delay lies between frames, where a parabola through the best three has its top.
    before, top, after = products[best - 1], products[best], products[(best + 1) % size]
    top += (before - after) ** 2 / max(8 * (2 * top - before - after), 1e-9)
    return float(top / max(np.linalg.norm(first) * np.linalg.norm(shared), 1e-9))


def _pattern(bands: np.ndarray) -> np.ndarray:
    slopes = np.diff(contours(bands), axis=1)
    return slopes[2:] - slopes[:-2]


def report_duplicates(corpus: Corpus, groups: list[list[int]], label: str | None) -> Iterator[Finding]:
    """One finding for the copies that disagree on their label, one for their speaker, and one for the rest."""
    kinds = defaultdict(list)
    columns = {name: corpus.column(name).to_numpy() for name in (label, "speaker") if name and corpus.has(name)}
    for rows in groups:
        kinds[next((name for name, values in columns.items() if len(set(values[rows])) > 1), None)].append(rows)
    for column, found in kinds.items():
        names = [some([describe(corpus.segments[row]) for row in rows], 4, " = ") for rows in found]
        differing = f", with another {column}" if column else ""
        sentence = (
            f"{counted(len(found), 'recording')} {'has' if len(found) == 1 else 'have'} a duplicate{differing} "
            f"({some(names, 5, '; ')}): copies stay in one fold, but they count twice until you remove one."
        )
        yield Finding("warning", "duplicate", sentence, tuple(row for rows in found for row in rows))
