"""Sequences of frames cut into pieces of one length, and changes to such pieces for training."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

_FLOOR = 0.01
_GATE_SLOPE = 1.5


@dataclass(frozen=True, eq=False)
class Pieces:
    """Windows on sequences that lie end to end in `frames`. Indexing builds a batch, pieces × `length` × channels.

    Piece `i` belongs to sequence `owners[i]`, and its first frame is `starts[i]`.
    """

    frames: np.ndarray
    starts: np.ndarray
    owners: np.ndarray
    length: int

    @classmethod
    def cut(cls, sequences: Iterable[np.ndarray], length: int, hop: int) -> "Pieces":
        """Cover each sequence with evenly spaced pieces, at most `hop` frames apart. A short one is repeated."""
        parts, starts, offset = [], [], 0
        for frames in sequences:
            parts.append(frames.take(np.arange(max(len(frames), length)), axis=0, mode="wrap"))
            spare = len(parts[-1]) - length
            starts.append(offset + np.linspace(0, spare, -(-spare // hop) + 1).round().astype(int))
            offset += len(parts[-1])
        owners = np.repeat(np.arange(len(starts)), list(map(len, starts)))
        return cls(np.concatenate(parts), np.concatenate(starts), owners, length)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, positions: np.ndarray) -> np.ndarray:
        return self.frames[self.starts[positions, None] + np.arange(self.length)]

    def take(self, chosen: np.ndarray) -> "Pieces":
        return replace(self, starts=self.starts[chosen], owners=self.owners[chosen])


def stretch(values: np.ndarray, count: int) -> np.ndarray:
    """A sequence brought to `count` frames by linear interpolation."""
    positions = np.linspace(0, len(values) - 1, count)
    before = positions.astype(int)
    shares = (positions - before).astype(values.dtype)
    return (values[before].T * (1 - shares) + values.take(before + 1, axis=0, mode="clip").T * shares).T


def jitter(batch: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Lu and Zhu's augmentation: in 5 of 13 channels, 50 of 300 frames gain noise of mean 0.2 and SD 0.005.

    Pieces of another shape are changed in the same proportions.
    """
    count, length, width = batch.shape
    channels = random.random((count, width)).argsort(axis=1)[:, : max(round(width * 5 / 13), 1), None]
    frames = random.random((*channels.shape[:2], length)).argsort(axis=2)[:, :, : max(round(length / 6), 1)]
    changed = batch.copy()
    changed[np.arange(count)[:, None, None], frames, channels] += random.normal(0.2, 0.005, frames.shape)
    return changed


def mask(batch: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """SpecAugment (Park et al. 2019): a run of up to a fifth of the frames, and one of the channels, take the mean."""

    def run(size: int) -> np.ndarray:
        widths = random.integers(0, size // 5 + 1, (len(batch), 1))
        starts = random.integers(0, size - widths + 1)
        return (starts <= np.arange(size)) & (np.arange(size) < starts + widths)

    hidden = run(batch.shape[1])[:, :, None] | run(batch.shape[2])[:, None, :]
    return np.where(hidden, batch.mean(axis=1, keepdims=True), batch)


def moments(batch: np.ndarray) -> np.ndarray:
    """Each channel's mean and log standard deviation, as one vector a piece."""
    return np.hstack([batch.mean(axis=1), np.log(batch.std(axis=1) + _FLOOR)])


def correlations(batch: np.ndarray) -> np.ndarray:
    """`moments`, and the matrix logarithm of the channels' correlations: how the sound moves, whatever was said."""
    standard = (batch - batch.mean(axis=1, keepdims=True)) / (batch.std(axis=1, keepdims=True) + _FLOOR)
    variances, axes = np.linalg.eigh(standard.mT @ standard / batch.shape[1])
    logarithm = (axes * np.log(variances + _FLOOR)[:, None]) @ axes.mT
    return np.hstack([moments(batch), logarithm[:, *np.triu_indices(batch.shape[2])]])


def gate(batch: np.ndarray, quiet_channels: int) -> np.ndarray:
    """Every channel where the piece is loud, beside the first few where it is quiet. The first channel is the level.

    Vowels and consonants then no longer share their statistics. Each side is centred and fades to zero in the other.
    """
    level = batch[:, :, :1]
    loudness = (level - np.median(level, axis=1, keepdims=True)) / (level.std(axis=1, keepdims=True) + _FLOOR)
    loud = (1 + np.tanh(_GATE_SLOPE * loudness)) / 2
    sides = ((loud, batch), (1 - loud, batch[:, :, :quiet_channels]))
    return np.dstack([share * (part - share.mT @ part / share.sum(axis=1, keepdims=True)) for share, part in sides])
