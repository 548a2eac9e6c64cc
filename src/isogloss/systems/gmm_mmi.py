"""One Gaussian mixture a class, trained to tell whole segments apart."""

from dataclasses import dataclass
from typing import ClassVar

from isogloss.engines.discriminative import Criterion, Objective, train_discriminatively
from isogloss.engines.gmm import Gmm
from isogloss.features.cepstra import HOP
from isogloss.runtime.ranges import check_ranges, positive
from isogloss.systems.background import WarpedExcerpts
from isogloss.systems.gmm_ml import GmmMl
from isogloss.systems.protocol import LabelledExcerpts

_MOST_ITERATIONS = 100
_LONGEST_SEGMENT = 30


@dataclass
class GmmMmi(GmmMl):
    """`gmm-ml`, followed by `iterations` of extended Baum-Welch. `segment` is in seconds; see `Objective`.

    After `fit`, `objectives` holds the mean criterion at the start and after each iteration.
    """

    criterion: Criterion = "mmi"
    iterations: int = 5
    scale: float = 2.0
    segment: float = 2.0
    smoothing: float = 20.0
    equalise: bool = True

    method: ClassVar[str] = (
        "a Gaussian mixture a class over shifted delta cepstra, trained discriminatively by extended Baum-Welch "
        "(Burget, Matějka and Černocký 2006)"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        positive("iterations", self.iterations, most=_MOST_ITERATIONS)
        positive("scale", self.scale)
        positive("segment", self.segment, most=_LONGEST_SEGMENT)
        check_ranges(self, smoothing=(0, 1e6))

    def train_mixtures(self, warped: WarpedExcerpts, data: LabelledExcerpts) -> list[Gmm]:
        length = max(1, round(self.segment / HOP / self.stride))
        objective = Objective(self.criterion, self.scale, length, self.smoothing, self.equalise)
        start = super().train_mixtures(warped, data)
        mixtures, self.objectives = train_discriminatively(
            start, warped.frames(self.stride), data.labels, objective, iterations=self.iterations
        )
        return mixtures
