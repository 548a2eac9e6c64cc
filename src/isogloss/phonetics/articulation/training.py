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
from isogloss.engines.vtln import choose_warps
from isogloss.phonetics.articulation.effects import LAST_STAGE
from isogloss.phonetics.articulation.featureset import SILENCE, FeatureSet
from isogloss.phonetics.articulation.front_end import FrontEnd
from isogloss.phonetics.articulation.model import MARGIN, ArticulationModel, Kind, number_phones
from isogloss.phonetics.articulation.overlap import OverlapTopology
from isogloss.phonetics.articulation.rules import Rule
from isogloss.phonetics.articulation.speech import Speech, level_of
from isogloss.phonetics.articulation.topology import StatePath, Topology
from isogloss.phonetics.articulation.triphones import TriphoneTopology
from isogloss.phonetics.recogniser.inventory import Inventory
from isogloss.runtime.parallel import parallel_map, parallel_sum
from isogloss.runtime.progress import track

_LEAST_TOKENS, _MOST_PHONES = 3, 80
# The stage of `effects`, and whether the states are chosen afresh. While means are crude, good states can lie unused.
_STAGES = ((0, True), (0, False), (1, False), (LAST_STAGE, True))
_FIRST_MARGIN = 1  # Crude states would drag the aligner's boundaries astray.
_REACH = 4
_OTHER_VOICES = (0, 1, -1)  # Mixtures hear each row under its neighbouring warps too, so that they can grow larger.
_MOST_PARAMETERS, _LEAST_FOR_TIMING = 5_000_000, 30_000
_MOVE_WEIGHT = 4.0  # Neighbouring frames repeat their evidence, which would drown the counted moves.
_GROWTH = (0.3, 0.6, 1.0, 1.0)
_STEPS_A_ROUND = 3
_VARIANCE_FLOOR, _VARIANCE_PRIOR = 0.01, 100
_GAUSSIANS_A_STATE = {"articulatory": 2, "triphone": 5, "monophone": 1}

Batch = tuple[Sequence[np.ndarray], Sequence[StatePath]]


@dataclass(frozen=True)
class Design:
    """What to train. `parameters` is by default 55 × frames ^ ¾, and 5 million at most.

    A model that recognises hears 40 ms to either side of a frame, and gives the counted moves more weight. Both would
    lengthen the overlaps, so a model `for_timing` does neither. It needs a fifteenth of the parameters.
    """

    kind: Kind
    table: FeatureSet
    rules: Sequence[Rule] = ()
    parameters: int | None = None
    for_timing: bool = False

    def topology(self, phones: Sequence[str]) -> Topology:
        if self.kind != "articulatory":
            return TriphoneTopology.create(phones, uses_context=self.kind == "triphone")
        topology = OverlapTopology.create(phones, self.table, self.rules)
        return topology if self.for_timing else replace(topology, move_weight=_MOVE_WEIGHT)

    def budget(self, frames: int) -> int:
        budget = self.parameters or min(round(55 * frames**0.75), _MOST_PARAMETERS)
        return max(budget // 15, _LEAST_FOR_TIMING) if self.for_timing else budget


def inventory_of(speech: Speech) -> tuple[str, ...]:
    """Silence, and the phones that are common enough to learn. The others count as the nearest of these."""
    counts = Counter(phone for transcription in speech.transcriptions for phone in transcription.spoken)
    return SILENCE, *Inventory.commonest(counts, least=_LEAST_TOKENS, most=_MOST_PHONES).phones[1:]


def train_model(speech: Speech, design: Design, *, language: str, seed: int = 0) -> ArticulationModel:
    phones = inventory_of(speech)
    topology = design.topology(phones)
    strings = [number_phones(transcription.phones, phones) for transcription in speech.transcriptions]
    paths = [
        topology.bootstrap(string, transcription.edges, level_of(cepstra), seed=seed + row)
        for row, (string, transcription, cepstra) in enumerate(
            zip(strings, speech.transcriptions, speech.cepstra, strict=True)
        )
    ]
    front_end = FrontEnd.fit(speech, 0 if design.for_timing else _REACH, seed)
    warps = choose_warps(front_end.warp_model, speech.cepstra)
    frames, dimensions = front_end.over(speech.cepstra, warps), front_end.projection.shape[1]
    budget, cost = design.budget(speech.frame_count), 1 + 2 * dimensions
    pairs = np.concatenate([np.column_stack([string[:-1], string[1:]]) for string in strings])
    bigram = NgramModel.fit(pairs, np.ones(len(pairs)), len(phones)).table(2)

    for stage, chooses in track(_STAGES, "Choosing states", len(_STAGES)):
        if chooses:
            topology = topology.tied(paths, frames, int(budget / cost / _GAUSSIANS_A_STATE[design.kind]))
        flat = MixtureSet.of([Gmm.single(np.zeros(dimensions), np.ones(dimensions))] * topology.size)
        model = ArticulationModel(language, front_end, topology, flat, np.zeros(topology.size), bigram)
        model = _reestimated(model, frames, paths, steps=1, stage=stage)
        paths = _realigned(model, frames, paths, _FIRST_MARGIN)
    shifts = (0,) if design.for_timing else _OTHER_VOICES
    voices = front_end.over(speech.cepstra, warps, shifts)
    for round_number, share in enumerate(track(_GROWTH, "Growing mixtures", len(_GROWTH))):
        paths = _realigned(model, frames, paths, MARGIN) if round_number else paths
        gaussians = len(model.mixtures.components) + (budget - model.parameters) // cost
        target = len(model.mixtures) + round(share * (gaussians - len(model.mixtures)))
        model = _reestimated(model, voices, paths, steps=_STEPS_A_ROUND, gaussians=target, copies=len(shifts))
    return model


def _reestimated(
    model: ArticulationModel,
    frames: Sequence[np.ndarray],
    paths: Sequence[StatePath],
    *,
    steps: int,
    stage: int = LAST_STAGE,
    gaussians: int = 0,
    copies: int = 1,
) -> ArticulationModel:
    """Count transitions along the paths, split up to `gaussians`, and take `steps` of EM with the paths held still.

    Each row of `frames` goes through its path `copies` times.
    """
    emissions = [model.topology.emissions(path).astype(np.int32) for path in paths]
    size = model.topology.size
    occupancy = np.bincount(np.concatenate(emissions), minlength=size)
    visits = np.bincount(
        np.concatenate([row[path.run_starts] for row, path in zip(emissions, paths, strict=True)]), minlength=size
    )
    mixtures = model.mixtures.grown(gaussians, copies * occupancy)
    tasks = [(frames[batch], emissions[batch]) for batch in batches(len(paths))]
    for _ in range(steps):
        mixtures = mixtures.updated(
            parallel_sum(partial(_statistics, mixtures, copies), tasks), _VARIANCE_FLOOR, _VARIANCE_PRIOR
        )
    mixtures = mixtures.moved_to(model.topology.smoothed_means(copies * occupancy, mixtures.means, stage))
    stay = (occupancy - visits + 1) / (occupancy + 2)
    return replace(model, topology=model.topology.with_branches(paths), mixtures=mixtures, stay=stay)


def _statistics(
    mixtures: MixtureSet, copies: int, task: tuple[Sequence[np.ndarray], Sequence[np.ndarray]]
) -> Statistics:
    frames, emissions = task
    return mixtures.statistics(
        np.concatenate(list(frames)), np.concatenate([np.tile(row, copies) for row in emissions])
    )


def _realigned(
    model: ArticulationModel, frames: Sequence[np.ndarray], paths: Sequence[StatePath], margin: int
) -> list[StatePath]:
    tasks = [(frames[batch], paths[batch]) for batch in batches(len(paths))]
    return [path for found in parallel_map(partial(_realign_batch, model, margin), tasks) for path in found]


def _realign_batch(model: ArticulationModel, margin: int, batch: Batch) -> list[StatePath]:
    return list(map(partial(model.realign, margin=margin), *batch))
