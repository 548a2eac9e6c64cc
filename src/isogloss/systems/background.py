"""What the acoustic systems learn without labels: a warp model, perhaps HLDA, and a universal background mixture."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import overload

import numpy as np

from isogloss.engines.em import sample_frames, train_gmm
from isogloss.engines.gmm import Gmm
from isogloss.engines.hlda import fit_hlda
from isogloss.engines.vtln import choose_warp, choose_warps, fit_warp_model
from isogloss.features.excerpt import Excerpt
from isogloss.features.front_end import FrontEnd
from isogloss.runtime import cache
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

    def over(self, excerpts: Sequence[Excerpt], stride: int) -> "LazyFrames":
        """Every `stride`th frame of each excerpt, for many passes: the warps are chosen once, now."""
        if self.warp_model is None:
            return LazyFrames(self, excerpts, [0] * len(excerpts), stride)
        warps = choose_warps(self.warp_model, self.steps.feature.over(excerpts, "cepstra"))
        return LazyFrames(self, excerpts, warps, stride)


@dataclass(frozen=True, eq=False)
class LazyFrames(Sequence[np.ndarray]):
    """Excerpts' frames, made from the cache when they are asked for. Slices are lazy too."""

    front_end: FittedFrontEnd
    excerpts: Sequence[Excerpt]
    warps: Sequence[int]
    stride: int

    def __len__(self) -> int:
        return len(self.excerpts)

    @overload
    def __getitem__(self, index: int) -> np.ndarray: ...
    @overload
    def __getitem__(self, index: slice) -> "LazyFrames": ...
    def __getitem__(self, index: int | slice) -> "np.ndarray | LazyFrames":
        if isinstance(index, slice):
            return replace(self, excerpts=self.excerpts[index], warps=self.warps[index])
        return self.front_end.frames(self.excerpts[index], self.warps[index])[:: self.stride].copy()

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[index] for index in range(len(self)))

    def where(self, mask: np.ndarray) -> "LazyFrames":
        kept = np.flatnonzero(mask).tolist()
        return replace(self, excerpts=[self.excerpts[i] for i in kept], warps=[self.warps[i] for i in kept])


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
def fit_background(request: BackgroundRequest) -> tuple[Background, LazyFrames]:
    """The background, and the frames that it was trained on."""
    steps, seed = request.steps, request.seed
    warp_model = fit_warp_model(steps.feature.over(request.excerpts, "cepstra"), seed=seed) if steps.vtln else None
    frames = FittedFrontEnd(steps, warp_model).over(request.excerpts, request.stride)
    if request.hlda:
        classes = train_gmm(frames, _HLDA_COMPONENTS, passes=0, seed=seed)
        projection = fit_hlda(classes, sample_frames(frames, _HLDA_FRAMES, seed), request.hlda)
        frames = replace(frames, front_end=FittedFrontEnd(steps, warp_model, projection))
    return Background(frames.front_end, train_gmm(frames, request.components, passes=1, seed=seed)), frames
