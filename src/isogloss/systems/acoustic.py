"""What the systems that model cepstral frames with a background mixture have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache, partial

import numpy as np

from isogloss.engines.em import batches
from isogloss.features.augment import parse_views
from isogloss.features.excerpt import Excerpt, View
from isogloss.features.front_end import FrontEnd
from isogloss.features.store import Feature
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.parallel import parallel_map
from isogloss.runtime.ranges import check_ranges, positive
from isogloss.systems.background import Background, BackgroundRequest, fit_background
from isogloss.systems.protocol import LabelledExcerpts, System

MOST_COMPONENTS = 2048

_MOST_STRIDE = 10
_LEAST_SQUARED_LENGTH = 1e-12
_MOST_STATISTICS_BYTES = 2 << 30


@dataclass
class AcousticSystem(FrontEnd, System):
    """Beside the front end's options: `hlda` is the dimensions to keep, or 0 for no HLDA.

    Mixtures train on every `stride`th frame, since neighbours are much alike. Every frame is scored.
    """

    components: int = 256
    hlda: int = 0
    stride: int = 3
    augment: str = "none"

    def __post_init__(self) -> None:
        super().__post_init__()
        positive("components", self.components, most=MOST_COMPONENTS)
        positive("stride", self.stride, most=_MOST_STRIDE)
        check_ranges(self, hlda=(0, self.dimensions))
        self.training_views()

    def features(self) -> Sequence[Feature]:
        return [self.feature]

    def training_views(self) -> Sequence[View]:
        return parse_views(self.augment)

    @property
    def steps(self) -> FrontEnd:
        """The front end's options alone."""
        return FrontEnd(**{option.name: getattr(self, option.name) for option in fields(FrontEnd)})

    def request(self, data: LabelledExcerpts) -> BackgroundRequest:
        return BackgroundRequest(self.steps, tuple(data.excerpts), self.components, self.hlda, self.stride, data.seed)


@dataclass
class StatisticsSystem(AcousticSystem):
    """A system that makes one vector of an excerpt's statistics under the background mixture."""

    def fit_statistics(self, data: LabelledExcerpts) -> np.ndarray:
        """Fit the background, and return the excerpts' statistics, which other systems share: do not change them."""
        most = _MOST_STATISTICS_BYTES // (4 * self.components * (1 + 2 * self.dimensions))
        if len(data) > most:
            raise IsoglossError(
                f"With {self.components} components, the statistics of {most:,} excerpts fit in memory, not of "
                f"{len(data):,}: use fewer components or rows, or gmm-mmi, whose memory does not grow."
            )
        self.background, statistics = _shared_statistics(self.request(data))
        return statistics

    def statistics(self, excerpt: Excerpt) -> np.ndarray:
        return self.background.statistics(self.background.front_end.frames(excerpt))


@lru_cache(maxsize=1)
def _shared_statistics(request: BackgroundRequest) -> tuple[Background, np.ndarray]:
    background, warped = fit_background(request)
    frames = warped.frames(stride=1)
    statistics = np.empty((len(frames), len(background.gmm), 1 + 2 * background.gmm.means.shape[1]), np.float32)
    slices = batches(len(frames))
    parts = parallel_map(partial(_statistics, background), [frames[batch] for batch in slices])
    for batch, part in zip(slices, parts, strict=True):
        statistics[batch] = part
    return background, statistics


def _statistics(background: Background, utterances: Sequence[np.ndarray]) -> list[np.ndarray]:
    return [background.statistics(frames) for frames in utterances]


def centred_to_unit_length(vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Length normalisation (Garcia-Romero and Espy-Wilson 2011) of each row, in place."""
    vectors -= centre
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + _LEAST_SQUARED_LENGTH)[:, None]
    return vectors
