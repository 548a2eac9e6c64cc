"""A trained model, and the path that it finds through known phones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from isogloss.engines.context_graphs import in_sequence
from isogloss.engines.gmm import Gmm
from isogloss.engines.hmm import viterbi
from isogloss.engines.mixture_set import MixtureSet
from isogloss.phonetics import similarity
from isogloss.phonetics.articulation.front_end import FrontEnd
from isogloss.phonetics.articulation.overlap import OverlapTopology
from isogloss.phonetics.articulation.speech import Transcription
from isogloss.phonetics.articulation.topology import StatePath, Topology
from isogloss.phonetics.articulation.triphones import TriphoneTopology
from isogloss.runtime.files import PathLike
from isogloss.runtime.modelfile import State, read_model, write_model

Kind = Literal["articulatory", "triphone", "monophone"]

_FILE_KIND = "model of articulation"
MARGIN = 3
"""Frames by which one realignment may move a boundary."""
_UNITS_AT_ONCE = 500


def number_phones(phones: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """Each phone's place in `known`, which starts with silence, or else that of the nearest phone there."""
    places = {phone: place for place, phone in enumerate(known)}
    places |= {phone: places[similarity.nearest(phone, known[1:])] for phone in set(phones) - places.keys()}
    return np.array([places[phone] for phone in phones])


@dataclass(frozen=True, eq=False)
class ArticulationModel:
    """`stay` is each emission's chance of lasting another frame; `bigram` holds the phones' log-probabilities.

    `timing` is the companion that measures overlaps, which an articulatory model carries in its file.
    """

    language: str
    front_end: FrontEnd
    topology: Topology
    mixtures: MixtureSet
    stay: np.ndarray
    bigram: np.ndarray
    timing: "ArticulationModel | None" = None

    @property
    def kind(self) -> Kind:
        if isinstance(self.topology, TriphoneTopology):
            return "triphone" if self.topology.uses_context else "monophone"
        return "articulatory"

    @property
    def parameters(self) -> int:
        """The weights, means, variances and transition probabilities."""
        gaussians, dimensions = self.mixtures.components.means.shape
        return gaussians * (1 + 2 * dimensions) + len(self.stay) + self.topology.branch_parameters

    def align(self, frames: np.ndarray, level: np.ndarray, transcription: Transcription) -> StatePath:
        """The best states for aligned phones, whose edges may move a little."""
        phones = number_phones(transcription.phones, self.topology.phones)
        return self.realign(frames, self.topology.bootstrap(phones, transcription.edges, level, seed=0))

    def realign(
        self, frames: np.ndarray, path: StatePath, neighbours: np.ndarray | None = None, margin: int = MARGIN
    ) -> StatePath:
        """The best path near `path` through the same units. `neighbours` may give them false contexts."""
        lefts, rights = path.neighbours if neighbours is None else neighbours
        contexts = list(zip(path.units.tolist(), zip(lefts.tolist()), zip(rights.tolist()), strict=True))
        edges = path.edges
        nodes, places = [], []
        for first, end in pairwise([*range(0, len(contexts), _UNITS_AT_ONCE), len(contexts)]):
            graph, place_of = in_sequence([self.topology.cached_network(*context) for context in contexts[first:end]])
            graph, used = graph.timed(self.stay).compacted()
            spans = edges[first : end + 1] - edges[first]
            windows = np.column_stack([graph.emissions, spans[graph.units] - margin, spans[graph.units + 1] + margin])
            states = viterbi(
                graph, self.mixtures.scores_within(frames[edges[first] : edges[end]], used, windows)
            ).states
            nodes.append(first + graph.units[states])
            places.append(place_of[states].astype(np.int16))
        return StatePath(path.units, np.concatenate(nodes), np.concatenate(places))

    def state(self) -> State:
        components = {name: array.astype(np.float32) for name, array in self.mixtures.components.state().items()}
        return {
            "language": self.language,
            "kind": self.kind,
            "front_end": self.front_end.state(),
            "topology": self.topology.state(),
            "components": components,
            "offsets": self.mixtures.offsets,
            "stay": self.stay,
            "bigram": self.bigram,
            "timing": self.timing and self.timing.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "ArticulationModel":
        topology = (OverlapTopology if state["kind"] == "articulatory" else TriphoneTopology).restore(state["topology"])
        components = Gmm(**{name: array.astype(float) for name, array in state["components"].items()})
        mixtures = MixtureSet(components, state["offsets"])
        is_whole = np.all(np.diff(mixtures.offsets, prepend=-1) > 0) and mixtures.offsets[-1] == len(components)
        front_end = FrontEnd.restore(state["front_end"])
        fits = components.means.shape == components.variances.shape == (len(components), front_end.projection.shape[1])
        if not (is_whole and fits and topology.size == len(mixtures) == len(state["stay"])):
            raise ValueError("The mixtures are not those of these states.")
        timing = state["timing"] and cls.restore(state["timing"])
        return cls(state["language"], front_end, topology, mixtures, state["stay"], state["bigram"], timing)

    def save(self, path: PathLike) -> None:
        write_model(path, _FILE_KIND, self.state())

    @classmethod
    def load(cls, path: PathLike) -> "ArticulationModel":
        return read_model(path, _FILE_KIND, cls.restore)
