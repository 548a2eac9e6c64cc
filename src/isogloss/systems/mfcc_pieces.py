"""What the `mfcc-*` systems share: speech is cut into pieces, each piece is scored, and the scores are averaged."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from isogloss.engines import pieces as piecework
from isogloss.engines.pieces import Pieces
from isogloss.features.augment import parse_views
from isogloss.features.cepstra import with_deltas
from isogloss.features.descriptions import DESCRIPTIONS, describe_frames
from isogloss.features.excerpt import Excerpt, View
from isogloss.features.store import Feature
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.ranges import check_ranges
from isogloss.systems.protocol import LabelledExcerpts, System

_PIECES_A_BATCH = 128
_FRAMES_A_PROBE = 15


@dataclass(kw_only=True)
class PieceSystem(System):
    """The pipeline of Lu and Zhu (2019), up to the classifier.

    `frames` joins descriptions with `+`, `deltas` adds their changes up to that order, and `centre` removes each
    excerpt's mean. A piece has `length` frames of 10 ms. With `pieces`, every excerpt is first brought to that many
    pieces' length, and with `silence`, snippets that peak under it are dropped. `augment` adds changed copies of the
    training audio, while `jitter` and `mask` change the training pieces.
    """

    frames: str = "mfcc"
    deltas: int = 0
    centre: bool = True
    length: int = 300
    pieces: int = 0
    silence: float = 0.0
    augment: str = "none"
    jitter: bool = False
    mask: bool = False

    shortest: ClassVar[int] = 10
    """The fewest frames in a piece that the classifier can take."""

    overlap: ClassVar[int] = 2
    """How many pieces cover each frame, unless `pieces` is given."""

    def __post_init__(self) -> None:
        kinds = self.frames.split("+")
        if len(DESCRIPTIONS.keys() & kinds) < len(kinds):
            raise IsoglossError(
                f"frames={self.frames} is not understood: join any of {', '.join(DESCRIPTIONS)} with +."
            )
        check_ranges(self, deltas=(0, 3), length=(self.shortest, 3000), pieces=(0, 100), silence=(0, 1))
        parse_views(self.augment)

    @abstractmethod
    def fit_pieces(self, pieces: Pieces, data: LabelledExcerpts) -> None:
        """Learn from pieces, whose owners are the excerpts of `data`."""

    @abstractmethod
    def score_batch(self, batch: np.ndarray) -> np.ndarray:
        """Pieces × classes, given pieces × frames × channels."""

    def features(self) -> Sequence[Feature]:
        return [
            Feature(describe_frames, {"kind": kind, "silence": self.silence}, revision=2)
            for kind in self.frames.split("+")
        ]

    def training_views(self) -> Sequence[View]:
        return parse_views(self.augment)

    def fit(self, data: LabelledExcerpts) -> None:
        self.fit_pieces(self.cut(data.excerpts), data)

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return np.array([self.score_pieces(self.cut([excerpt])).mean(axis=0) for excerpt in excerpts], float)

    def score_pieces(self, pieces: Pieces) -> np.ndarray:
        return np.concatenate([self.score_batch(pieces[positions]) for positions in batches(len(pieces))])

    def cut(self, excerpts: Sequence[Excerpt]) -> Pieces:
        hop = self.length if self.pieces else self.length // self.overlap
        return Pieces.cut((self._sequence(excerpt) for excerpt in excerpts), self.length, hop)

    def changed(self, batch: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Training pieces after `jitter` and `mask`."""
        batch = piecework.jitter(batch, random) if self.jitter else batch
        return piecework.mask(batch, random) if self.mask else batch

    def evidence(self, excerpt: Excerpt) -> tuple[np.ndarray, np.ndarray]:
        """By occlusion: what the score loses when each 150 ms in turn is replaced by its piece's mean frame."""
        frames = self._sequence(excerpt)
        pieces = Pieces.cut([frames], self.length, self.length)
        probes = np.arange(self.length) * max(self.length // _FRAMES_A_PROBE, 1) // self.length
        hidden = (probes == np.arange(probes[-1] + 1)[:, None])[:, :, None]
        values = []
        for piece in pieces[np.arange(len(pieces))]:
            whole, *occluded = self.score_batch(
                np.concatenate([piece[None], np.where(hidden, piece.mean(axis=0), piece)])
            )
            losses = len(occluded) * (whole - occluded)
            values.append((whole + losses - losses.mean(axis=0))[probes])
        covered = (pieces.starts[:, None] + np.arange(self.length)).ravel() % len(frames)
        totals = np.zeros((len(frames), values[0].shape[1]))
        np.add.at(totals, covered, np.concatenate(values))
        totals /= np.bincount(covered)[:, None]
        times = piecework.stretch(self.features()[0].of(excerpt)["times"], len(frames))
        return excerpt.segment_times(times), totals - totals.mean(axis=0) + self.score([excerpt])[0]

    def _sequence(self, excerpt: Excerpt) -> np.ndarray:
        frames = np.hstack([feature.of(excerpt)["frames"] for feature in self.features()])
        frames = with_deltas(frames - frames.mean(axis=0) if self.centre else frames, order=self.deltas)
        return piecework.stretch(frames, self.pieces * self.length) if self.pieces else frames


def batches(count: int) -> list[np.ndarray]:
    """The positions up to `count`, a few at a time."""
    return np.array_split(np.arange(count), -(-count // _PIECES_A_BATCH))
