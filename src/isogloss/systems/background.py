"""What the acoustic systems learn without labels: a warp model, perhaps HLDA, and a universal background mixture."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import compress

import numpy as np

from isogloss.engines.em import sample_frames, train_gmm
from isogloss.engines.gmm import Gmm
from isogloss.engines.hlda import fit_hlda
from isogloss.engines.vtln import choose_warp, choose_warps, fit_warp_model
from isogloss.features.excerpt import Excerpt
from isogloss.features.front_end import FrontEnd
from isogloss.runtime import cache
from isogloss.runtime.lazy import Lazy
from isogloss.runtime.modelfile import State

_HLDA_COMPONENTS = 64
_HLDA_FRAMES = 50_000


@dataclass(frozen=True, eq=False)
class FittedFrontEnd:
    """A front end with the mixture that chooses its warps, and its HLDA projection, where it has them."""

    steps: FrontEnd
    warp_model: Gmm | None = None
    projection: np.ndarray | None = None

    def frames(self, excerpt: Excerpt, warp: int | None = None) -> np.ndarray:
        """An excerpt's frames, under the warp of the given index, or else its likeliest."""
        cepstra = self.steps.feature.of(excerpt)["cepstra"]
        if warp is None:
            warp = 0 if self.warp_model is None else choose_warp(self.warp_model, cepstra)
        frames = self.steps.frames(cepstra[warp])
        return frames if self.projection is None else frames @ self.projection

    def over(self, excerpts: Sequence[Excerpt]) -> "WarpedExcerpts":
        cepstra = self.steps.feature.over(excerpts, "cepstra")
        warps = [0] * len(excerpts) if self.warp_model is None else choose_warps(self.warp_model, cepstra)
        return WarpedExcerpts(self, excerpts, warps)


@dataclass(frozen=True, eq=False)
class WarpedExcerpts:
    """Excerpts whose warps have been chosen, so that many passes can be made over their frames."""

    front_end: FittedFrontEnd
    excerpts: Sequence[Excerpt]
    warps: Sequence[int]

    def frames(self, stride: int) -> Lazy[np.ndarray]:
        """Every `stride`th frame of each, made from the cache when it is asked for."""
        return Lazy(partial(_strided, self.front_end, stride), self.excerpts, self.warps)

    def where(self, mask: np.ndarray) -> "WarpedExcerpts":
        return WarpedExcerpts(self.front_end, list(compress(self.excerpts, mask)), list(compress(self.warps, mask)))


def _strided(front_end: FittedFrontEnd, stride: int, excerpt: Excerpt, warp: int) -> np.ndarray:
    return front_end.frames(excerpt, warp)[::stride].copy()


@dataclass(frozen=True, eq=False)
class Background:
    """A fitted front end, and a mixture of the frames of every class."""

    front_end: FittedFrontEnd
    gmm: Gmm

    @cached_property
    def _aligner(self) -> Gmm:
        # Sharing each frame among more Gaussians steadies the statistics of a short excerpt.
        return self.gmm.softened(0.5)

    def statistics(self, frames: np.ndarray) -> np.ndarray:
        """Components × (1, z, z² − 1) summed over frames, where z is a frame's offset in the Gaussian's deviations."""
        means, variances = self.gmm.means, self.gmm.variances
        sums = self._aligner.statistics(frames)
        counts = sums.occupancy[:, None]
        offsets = sums.first - counts * means
        squares = (sums.second - means * (sums.first + offsets)) / variances - counts
        return np.concatenate([counts, offsets / np.sqrt(variances), squares], axis=1, dtype=np.float32)

    def state(self) -> State:
        warp_model, projection = self.front_end.warp_model, self.front_end.projection
        return {"gmm": self.gmm.state(), "warp_model": warp_model and warp_model.state(), "projection": projection}

    @classmethod
    def restore(cls, steps: FrontEnd, state: State) -> "Background":
        warp_model = state["warp_model"] and Gmm(**state["warp_model"])
        return cls(FittedFrontEnd(steps, warp_model, state["projection"]), Gmm(**state["gmm"]))


@dataclass(frozen=True)
class BackgroundRequest:
    """All that decides a background. Systems that make equal requests, as those of one fold may, share one."""

    steps: FrontEnd = field(compare=False)
    excerpts: tuple[Excerpt, ...]
    components: int
    hlda: int
    stride: int
    seed: int
    contents: str = field(init=False)

    def __post_init__(self) -> None:
        recordings = [excerpt.source_key for excerpt in self.excerpts if excerpt.audio is None]
        object.__setattr__(self, "contents", cache.digest(astuple(self.steps), recordings))


@lru_cache(maxsize=8)
def fit_background(request: BackgroundRequest) -> tuple[Background, WarpedExcerpts]:
    """The background, and the excerpts that it was trained on."""
    steps, seed = request.steps, request.seed
    warp_model = fit_warp_model(steps.feature.over(request.excerpts, "cepstra"), seed=seed) if steps.vtln else None
    warped = FittedFrontEnd(steps, warp_model).over(request.excerpts)
    if request.hlda:
        frames = warped.frames(request.stride)
        classes = train_gmm(frames, _HLDA_COMPONENTS, passes=0, seed=seed)
        projection = fit_hlda(classes, sample_frames(frames, _HLDA_FRAMES, seed), request.hlda)
        warped = replace(warped, front_end=FittedFrontEnd(steps, warp_model, projection))
    universal = train_gmm(warped.frames(request.stride), request.components, passes=1, seed=seed)
    return Background(warped.front_end, universal), warped
