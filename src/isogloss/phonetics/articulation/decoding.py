"""Recognising phones under a bigram, with one model or with two together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from isogloss.engines.context_graphs import END, START, Link
from isogloss.engines.hmm import HmmGraph, forward_backward, viterbi
from isogloss.features.blocks import quiet_blocks
from isogloss.features.cepstra import HOP
from isogloss.phonetics.alignment import TimedPhone
from isogloss.phonetics.articulation.model import ArticulationModel
from isogloss.phonetics.articulation.speech import level_of

# The bigram's weight and the bonus for a phone: chosen for each kind on held-out training speakers.
_WEIGHTS = {"articulatory": (8.0, 6.0), "triphone": (8.0, 5.0), "monophone": (5.0, 1.0)}

_BEAM = 120.0
_ADVICE_SCALE, _ADVICE_WEIGHT, _LEAST_ADVICE = 0.15, 1.0, 0.01


class Visit(NamedTuple):
    """A node of a graph of phones, and the frames spent in it."""

    node: int
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Search:
    """A model's states for a graph whose node n is the phone `phones[n]`."""

    model: ArticulationModel
    phones: Sequence[int]
    graph: HmmGraph
    node_of_unit: np.ndarray

    @classmethod
    def create(cls, model: ArticulationModel, phones: Sequence[int], links: Sequence[Link]) -> "Search":
        graph, nodes = model.topology.graph(phones, links)
        return cls(model, phones, graph.timed(model.stay), nodes)

    def visits(self, scores: np.ndarray, offset: int, beam: float = _BEAM) -> list[Visit]:
        units, edges = viterbi(self.graph, scores, beam=beam).visits()
        opens = np.diff(self.node_of_unit, prepend=-1)[units] > 0
        spans = pairwise((offset + edges[np.r_[opens, True]]).tolist())
        return [Visit(node, *span) for node, span in zip(self.node_of_unit[units[opens]].tolist(), spans, strict=True)]

    def blocks(self, cepstra: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """The model's frames of one row, in stretches of up to 30 s, each with its first frame."""
        frames = self.model.front_end.frames(cepstra)
        return ((block.start, frames[block]) for block in quiet_blocks(level_of(cepstra)))

    def timed(self, visits: Sequence[Visit]) -> list[TimedPhone]:
        """The phones of these visits, without the pauses."""
        names = self.model.topology.phones
        return [
            TimedPhone(names[self.phones[node]], round(start * HOP, 2), round(end * HOP, 2))
            for node, start, end in visits
            if self.phones[node]
        ]


@dataclass(frozen=True, eq=False)
class PhoneDecoder:
    """Any phone may follow any other. An `adviser` with the same front end adds its log-posteriors."""

    search: Search
    adviser: "PhoneDecoder | None" = None

    @classmethod
    def create(cls, model: ArticulationModel) -> "PhoneDecoder":
        weight, bonus = _WEIGHTS[model.kind]
        phones = range(len(model.topology.phones))
        costs = (weight * model.bigram + bonus).tolist()
        links = [(before, after, costs[before][after]) for before in phones for after in phones if before or after]
        links += [(START, phone, costs[0][phone] if phone else 0.0) for phone in phones]
        links += [(phone, END, 0.0) for phone in phones]
        return cls(Search.create(model, phones, links))

    def decode(self, cepstra: np.ndarray) -> list[TimedPhone]:
        visits = []
        for start, block in self.search.blocks(cepstra):
            scores = self.search.model.mixtures.scores(block)
            if self.adviser is not None:
                advice = _ADVICE_WEIGHT * np.log(self.adviser._posteriors(block) + _LEAST_ADVICE)
                scores += advice.astype(np.float32)[:, self._phone_of_emission]
            visits += self.search.visits(scores, start)
        return self.search.timed(visits)

    @cached_property
    def _phone_of_emission(self) -> np.ndarray:
        graph = self.search.graph
        phones = np.zeros(self.search.model.topology.size, int)
        phones[graph.emissions] = self.search.node_of_unit[graph.units]
        return phones

    @cached_property
    def _softened(self) -> HmmGraph:
        graph = self.search.graph
        return replace(graph, weights=_ADVICE_SCALE * graph.weights, initial=_ADVICE_SCALE * graph.initial)

    def _posteriors(self, frames: np.ndarray) -> np.ndarray:
        """Frames × phones."""
        search = self.search
        scores = _ADVICE_SCALE * search.model.mixtures.scores(frames)
        found = forward_backward(self._softened, scores, beam=_ADVICE_SCALE * _BEAM)
        return found.pooled(search.node_of_unit[search.graph.units], len(search.phones))
