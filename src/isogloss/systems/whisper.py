"""Whisper's own language head. It has nothing to fit."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from isogloss.features.encoder.weights import Checkpoint
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import State
from isogloss.systems.encoder_system import EncoderSystem
from isogloss.systems.protocol import LabelledExcerpts

CALIBRATIONS = Path(__file__).parent / "data" / "whisper.json"

# How much of Whisper's lead for a language is taken away: when the classes are to weigh equally, and by default.
EQUAL_SHARE, DEFAULT_SHARE = 0.7, 0.25


@cache
def shipped_calibration(checkpoint: Checkpoint) -> dict[str, Any]:
    """What `benchmarks/calibrate.py` fitted for these weights, or else what carries over from whisper-small."""
    calibrations = json.loads(CALIBRATIONS.read_bytes())
    own = [entry for entry in calibrations.values() if entry["digest"] == checkpoint.digest]
    return dict(own[0]) if own else calibrations["whisper-small"] | {"digest": None, "bias": {}}


@dataclass
class Whisper(EncoderSystem):
    """The logits after the start token, less the lead that Whisper gives its commonest languages in any speech."""

    method: ClassVar[str] = "the language logits of Whisper (Radford et al. 2023), averaged over windows of speech"

    def fit(self, data: LabelledExcerpts) -> None:
        if strangers := [name for name in data.classes if name.lower() not in self.checkpoint.languages]:
            raise IsoglossError(f"Whisper has no language '{strangers[0]}': use its codes, or the system embedding.")
        self.choose([name.lower() for name in data.classes])

    def choose(self, languages: Sequence[str]) -> None:
        bias = shipped_calibration(self.checkpoint)["bias"]
        self.columns = np.array([self.checkpoint.languages.index(language) for language in languages])
        self.bias = np.array([bias.get(language, 0.0) for language in languages])

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        (logits,) = self.pooled(excerpts, "logits")
        return np.asarray(logits[:, self.columns] - self.bias)

    def state(self) -> State:
        return {"columns": self.columns, "bias": self.bias}

    def restore(self, state: State) -> None:
        self.refuse_folder()
        self.columns, self.bias = state["columns"], state["bias"]
