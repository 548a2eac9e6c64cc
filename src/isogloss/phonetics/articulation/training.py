"""Viterbi training, the same for articulatory and conventional models.

The aligner's phones give the first paths. Single Gaussians then settle which states there are, and mixtures grow to
the budget of parameters. Each pass maps batches of rows to paths or to additive statistics.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from isogloss.engines.em import batches
from isogloss.engines.gmm import Gmm, Statistics
from isogloss.engines.mixture_set import MixtureSet
from isogloss.engines.ngram import NgramModel
from isogloss.phonetics.articulation.featureset import SILENCE, FeatureSet
from isogloss.phonetics.articulation.model import MARGIN, ArticulationModel, Kind, number_phones
from isogloss.phonetics.articulation.overlap import OverlapTopology
from isogloss.phonetics.articulation.rules import Rule
from isogloss.phonetics.articulation.speech import Speech
from isogloss.phonetics.articulation.topology import StatePath, Topology
from isogloss.phonetics.articulation.triphones import TriphoneTopology
from isogloss.phonetics.recogniser.inventory import Inventory
from isogloss.runtime.parallel import parallel_map, parallel_sum
from isogloss.runtime.progress import track

_LEAST_TOKENS, _MOST_PHONES = 3, 80
# The stage of `effects`, and whether the states are chosen afresh. While means are crude, good states can lie unused.
_STAGES = ((0, True), (0, False), (1, False), (2, True))
_FIRST_MARGIN = 1  # Crude states would drag the aligner's boundaries astray.
_GROWTH = (0.3, 0.6, 1.0, 1.0)
_STEPS_A_ROUND = 3
_VARIANCE_FLOOR, _VARIANCE_PRIOR = 0.01, 100
_GAUSSIANS_A_STATE = {"articulatory": 3, "triphone": 5, "monophone": 1}

Batch = tuple[Sequence[np.ndarray], Sequence[StatePath]]


@dataclass(frozen=True)
class Design:
    """What to train. `parameters` is by default 500 times the square root of the number of frames."""

    kind: Kind
    table: FeatureSet
    rules: Sequence[Rule] = ()
    parameters: int | None = None

    def topology(self, phones: Sequence[str]) -> Topology:
        if self.kind == "articulatory":
            return OverlapTopology.create(phones, self.table, self.rules)
        return TriphoneTopology.create(phones, uses_context=self.kind == "triphone")


def inventory_of(speech: Speech) -> tuple[str, ...]:
    """Silence, and the phones that are common enough to learn. The others count as the nearest of these."""
    counts = Counter(phone for transcription in speech.transcriptions for phone in transcription.spoken)
    return SILENCE, *Inventory.commonest(counts, least=_LEAST_TOKENS, most=_MOST_PHONES).phones[1:]


def train_model(speech: Speech, design: Design, *, language: str, seed: int = 0) -> ArticulationModel:
    phones = inventory_of(speech)
    topology = design.topology(phones)
    strings = [number_phones(transcription.phones, phones) for transcription in speech.transcriptions]
    paths = [
        topology.bootstrap(string, transcription.edges, frames, seed=seed + row)
        for row, (string, transcription, frames) in enumerate(
            zip(strings, speech.transcriptions, speech.frames, strict=True)
        )
    ]
    dimensions = speech.frames[0].shape[1]
    budget, cost = design.parameters or round(500 * speech.frame_count**0.5), 1 + 2 * dimensions
    pairs = np.concatenate([np.column_stack([string[:-1], string[1:]]) for string in strings])
    bigram = NgramModel.fit(pairs, np.ones(len(pairs)), len(phones)).table(2)

    for stage, chooses in track(_STAGES, "Choosing states", len(_STAGES)):
        if chooses:
            topology = topology.tied(paths, speech.frames, int(budget / cost / _GAUSSIANS_A_STATE[design.kind]))
        flat = MixtureSet.of([Gmm.single(np.zeros(dimensions), np.ones(dimensions))] * topology.size)
        model = ArticulationModel(language, topology, flat, np.zeros(topology.size), bigram)
        model = _reestimated(model, speech.frames, paths, steps=1)
        single = model.mixtures.components
        counts = np.bincount(np.concatenate([topology.emissions(path) for path in paths]), minlength=topology.size)
        single = replace(single, means=topology.first_means(counts, single.means, stage))
        model = replace(model, mixtures=replace(model.mixtures, components=single))
        paths = _realigned(model, speech.frames, paths, _FIRST_MARGIN)
    for round_number, share in enumerate(track(_GROWTH, "Growing mixtures", len(_GROWTH))):
        paths = _realigned(model, speech.frames, paths, MARGIN) if round_number else paths
        gaussians = len(model.mixtures.components) + (budget - model.parameters) // cost
        target = len(model.mixtures) + round(share * (gaussians - len(model.mixtures)))
        model = _reestimated(model, speech.frames, paths, steps=_STEPS_A_ROUND, gaussians=target)
    return model


def _reestimated(
    model: ArticulationModel,
    frames: Sequence[np.ndarray],
    paths: Sequence[StatePath],
    *,
    steps: int,
    gaussians: int = 0,
) -> ArticulationModel:
    """Count transitions along the paths, split up to `gaussians`, and take `steps` of EM with the paths held still."""
    emissions = [model.topology.emissions(path).astype(np.int32) for path in paths]
    size = model.topology.size
    occupancy = np.bincount(np.concatenate(emissions), minlength=size)
    visits = np.bincount(
        np.concatenate([row[path.run_starts] for row, path in zip(emissions, paths, strict=True)]), minlength=size
    )
    mixtures = model.mixtures.grown(gaussians, occupancy)
    tasks = [(frames[batch], emissions[batch]) for batch in batches(len(paths))]
    for _ in range(steps):
        mixtures = mixtures.updated(
            parallel_sum(partial(_statistics, mixtures), tasks), _VARIANCE_FLOOR, _VARIANCE_PRIOR
        )
    stay = (occupancy - visits + 1) / (occupancy + 2)
    return replace(model, topology=model.topology.with_branches(paths), mixtures=mixtures, stay=stay)


def _statistics(mixtures: MixtureSet, task: tuple[Sequence[np.ndarray], Sequence[np.ndarray]]) -> Statistics:
    return mixtures.statistics(*(np.concatenate(list(rows)) for rows in task))


def _realigned(
    model: ArticulationModel, frames: Sequence[np.ndarray], paths: Sequence[StatePath], margin: int
) -> list[StatePath]:
    tasks = [(frames[batch], paths[batch]) for batch in batches(len(paths))]
    return [path for found in parallel_map(partial(_realign_batch, model, margin), tasks) for path in found]


def _realign_batch(model: ArticulationModel, margin: int, batch: Batch) -> list[StatePath]:
    return list(map(partial(model.realign, margin=margin), *batch))
