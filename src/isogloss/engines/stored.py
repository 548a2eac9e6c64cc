"""Records of arrays that a model file holds as they are."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from isogloss.runtime.modelfile import State


@dataclass(frozen=True, eq=False)
class Stored:
    """A record whose fields are arrays, which are all of its state."""

    def state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(**{name: np.asarray(value) for name, value in state.items()})
