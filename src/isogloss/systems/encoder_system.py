"""What the systems that hear through the pretrained encoder have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.features.encoder.pooling import WINDOW, encoding
from isogloss.features.encoder.weights import Checkpoint, find_checkpoint, is_reference
from isogloss.features.excerpt import Excerpt
from isogloss.features.store import Feature
from isogloss.systems.protocol import System


@dataclass
class EncoderSystem(System):
    """`encoder` is a published name or a folder of weights."""

    encoder: str = "whisper-small"

    window: ClassVar[Seconds] = WINDOW

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return find_checkpoint(self.encoder)

    @cached_property
    def encoding(self) -> Feature:
        return encoding(self.checkpoint)

    def features(self) -> Sequence[Feature]:
        return [self.encoding]

    def options_to_save(self) -> dict[str, object]:
        return super().options_to_save() | {"encoder": self.checkpoint.name}

    def refuse_folder(self) -> None:
        """A model file must not choose a place on disk to read."""
        if not is_reference(self.encoder):
            raise ValueError("the encoder is a path")

    def pooled(self, excerpts: Sequence[Excerpt], *names: str) -> list[np.ndarray]:
        """For each name, excerpts × values: that array of the encoding, averaged over the excerpt's windows."""
        rows = []
        for excerpt in excerpts:
            parts = self.encoding.parts(excerpt)
            encodings = list(map(self.encoding.of, parts))
            weights = np.array([max(part.speech_duration, 1e-3) for part in parts], np.float32)
            rows.append([weights / weights.sum() @ np.array([arrays[name] for arrays in encodings]) for name in names])
        return [np.array(column) for column in zip(*rows, strict=True)]
