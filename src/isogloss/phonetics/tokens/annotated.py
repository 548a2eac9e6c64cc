"""Stretches from the user's own TextGrids and ELAN files."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from isogloss.corpus import tiers
from isogloss.corpus.annotation import ANNOTATION_SUFFIXES, Interval, Tier, annotation_beside
from isogloss.corpus.corpus import Corpus
from isogloss.corpus.paths import walk
from isogloss.corpus.segment import Segment
from isogloss.corpus.tables import listed
from isogloss.corpus.text import fold, tidy
from isogloss.corpus.turns import read_annotation
from isogloss.phonetics.tokens.stretches import Stretch
from isogloss.runtime.errors import IsoglossError, RowError

WORD_TIERS = ("words", "word")

_OWNED_NAME = re.compile(r"(?P<owner>.+) - (?P<kind>.+)|(?P<kind_first>.+)@(?P<owner_last>.+)")


class MissingTierError(RowError):
    """A row has no annotation, or none with the tier."""


class Annotations:
    """The annotation of each recording: in `folder` if there is one, and else beside the recording."""

    def __init__(self, corpus: Corpus, folder: Path | None) -> None:
        self._where = f"in {folder}" if folder else "beside it"
        recordings = corpus.output_paths("")
        found = _in_folder(recordings, folder) if folder else {path: annotation_beside(path) for path in recordings}
        self.files = {recording: file for recording, file in found.items() if file}
        self._tiers_of = lru_cache(maxsize=8)(_read_tiers)

    def words(self, row: Segment, names: Sequence[str]) -> list[Stretch]:
        """The labelled intervals whose middles lie in the row, from its speaker's tier of one of these names."""
        return [
            Stretch(interval.text, interval.start, interval.end, speaker=_person(tier))
            for tier in self._choose(row, names)
            for interval in _within(tier, row)
        ]

    def labels(self, row: Segment, names: Sequence[str], words: Sequence[str]) -> list[Stretch]:
        """As `words`, each with the word at its middle if the annotation has words too."""
        chosen, stretches = self._choose(row, names), []
        word_tiers = [tier for tier in self._tiers_of(self.files[row.path]) if _is_named(tier, words)]
        for tier in chosen:
            own = next((other for other in word_tiers if _owner(other) in ("", _owner(tier))), None)
            for start, end, label in _within(tier, row):
                word = _label_at(own, (start + end) / 2) if own else ""
                stretches.append(Stretch(label, start, end, word=word, speaker=_person(tier)))
        return stretches

    def _choose(self, row: Segment, names: Sequence[str]) -> list[Tier]:
        if row.path not in self.files:
            raise MissingTierError(f"has no TextGrid or ELAN file {self._where}")
        file = self.files[row.path]
        present = self._tiers_of(file)
        named = [tier for tier in present if _is_named(tier, names)]
        if not named:
            others = listed(tier.name for tier in present) or "none"
            raise MissingTierError(f"{file.name} has no interval tier '{names[0]}': it has {others}")
        owners = [fold(_owner(tier)) for tier in named]
        if row.speaker and fold(row.speaker) in owners:
            named = [tier for tier, owner in zip(named, owners, strict=True) if owner == fold(row.speaker)]
        if len(named) > 1 and (row.speaker or len(set(owners) - {""}) < len(named)):
            raise RowError(f"{file.name} has the tiers {listed(tier.name for tier in named)}: name the one that counts")
        if not any(_within(tier, row) for tier in named):
            raise RowError(f"the tier '{named[0].name}' of {file.name} has no labels for it")
        return named


def _in_folder(recordings: dict[Path, Path], folder: Path) -> dict[Path, Path | None]:
    """By the path at which `align` writes, or else by a name that only one recording and one annotation bear."""
    if not folder.is_dir():
        raise IsoglossError(f"There is no folder {folder}: --alignments takes a folder of TextGrids or ELAN files.")
    by_name = defaultdict(list)
    for file in walk(folder):
        if file.suffix.lower() in ANNOTATION_SUFFIXES:
            by_name[fold(file.stem)].append(file)
    namesakes = Counter(fold(recording.stem) for recording in recordings)

    def find(recording: Path, relative: Path) -> Path | None:
        candidates = by_name[fold(recording.stem)]
        only = candidates[0] if len(candidates) == namesakes[fold(recording.stem)] == 1 else None
        return annotation_beside(folder / f"{relative}{recording.suffix}") or only

    return {recording: find(recording, relative) for recording, relative in recordings.items()}


def _read_tiers(file: Path) -> list[Tier]:
    """The interval tiers, without their pauses."""
    try:
        annotation = read_annotation(file)
    except IsoglossError as error:
        raise RowError(str(error)) from error
    return [
        Tier(tier.name, tuple(each for each in tiers.turns(tier) if each.text.strip()), participant=tier.participant)
        for tier in annotation.tiers
        if not tier.is_points
    ]


def _is_named(tier: Tier, patterns: Sequence[str]) -> bool:
    """`words` also stands for `Anna - words` and `words@Anna`."""
    parts = _OWNED_NAME.fullmatch(tier.name)
    names = [tier.name, parts["kind"] or parts["kind_first"]] if parts else [tier.name]
    return any(fold(name) == fold(each) or fnmatchcase(fold(name), fold(each)) for name in names for each in patterns)


def _owner(tier: Tier) -> str:
    parts = _OWNED_NAME.fullmatch(tier.name)
    return tidy(tier.participant or (parts["owner"] or parts["owner_last"] if parts else ""))


def _person(tier: Tier) -> str:
    return "" if tiers.is_role(_owner(tier)) else _owner(tier)


def _middle(interval: Interval) -> float:
    return (interval.start + interval.end) / 2


def _within(tier: Tier, row: Segment) -> list[Interval]:
    first, stop = (bisect_left(tier.intervals, time, key=_middle) for time in (row.start, row.end or math.inf))
    return [Interval(max(each.start, 0), each.end, tidy(each.text)) for each in tier.intervals[first:stop]]


def _label_at(tier: Tier, time: float) -> str:
    index = bisect_left(tier.intervals, time, key=lambda interval: interval.end)
    return next((tidy(each.text) for each in tier.intervals[index : index + 1] if each.start <= time), "")
