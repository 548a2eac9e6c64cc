"""One Gaussian mixture a class, trained by maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from isogloss.engines.em import accumulate, train_gmm, variance_floor
from isogloss.engines.gmm import Gmm, GmmBank
from isogloss.features.cepstra import frame_times
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import positive
from isogloss.systems.acoustic import AcousticSystem
from isogloss.systems.background import Background, WarpedExcerpts, fit_background
from isogloss.systems.protocol import LabelledExcerpts


@dataclass
class GmmMl(AcousticSystem):
    """With `training=map`, a class's mixture is the background's with its means adapted; with `split`, it is grown
    from the class's frames alone. `relevance` is the number of frames for which a background mean counts.
    """

    components: int = 128
    training: Literal["map", "split"] = "map"
    relevance: float = 16.0

    method: ClassVar[str] = (
        "a Gaussian mixture a class over shifted delta cepstra, trained by maximum likelihood "
        "(Torres-Carrasquillo et al. 2002)"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        positive("relevance", self.relevance)

    def fit(self, data: LabelledExcerpts) -> None:
        self.background, warped = fit_background(self.request(data))
        self.bank = GmmBank(self.train_mixtures(warped, data))

    def train_mixtures(self, warped: WarpedExcerpts, data: LabelledExcerpts) -> list[Gmm]:
        universal = self.background.gmm
        by_class = [warped.where(data.labels == label).frames(self.stride) for label in range(len(data.classes))]
        if self.training == "map":
            return [universal.adapted(accumulate(universal, own), self.relevance) for own in by_class]
        return [train_gmm(own, self.components, floor=variance_floor(universal), seed=data.seed) for own in by_class]

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return np.array([self.evidence(excerpt)[1].mean(axis=0, dtype=float) for excerpt in excerpts])

    def evidence(self, excerpt: Excerpt) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's time, and its log-likelihood under each class less the mean over classes."""
        log_likelihoods = self.bank.log_likelihoods(self.background.front_end.frames(excerpt))
        times = excerpt.segment_times(frame_times(len(log_likelihoods)))
        return times, log_likelihoods - log_likelihoods.mean(axis=1, keepdims=True)

    def state(self) -> State:
        return {"background": self.background.state(), "mixtures": [gmm.state() for gmm in self.bank.mixtures]}

    def restore(self, state: State) -> None:
        self.background = Background.restore(self.steps, state["background"])
        self.bank = GmmBank([Gmm(**arrays) for arrays in state["mixtures"]])
