"""How far features spread in each class, for the systems that measure that."""

import numpy as np

from isogloss.study.exhibit import Exhibit
from isogloss.study.heldout import HeldOut
from isogloss.systems.overlaps import MeasuresOverlaps

_MOST_ROWS_A_CLASS = 8
"""In each fold. The controls cost ten times as much as scoring."""

_CAPTION = (
    "Inferred from the sound of held-out speakers, not measured on the tongue. The control is what the model finds "
    "where the neighbour has nothing to spread. Slower speech has longer overlaps and longer controls, so compare "
    "the classes by the excess of one over the other."
)


def exhibits(held_out: HeldOut) -> list[Exhibit]:
    measured = []
    features: tuple[str, ...] = ()
    for fold in held_out.folds:
        system = next((system for system in fold.systems.values() if isinstance(system, MeasuresOverlaps)), None)
        if system is None:
            return []
        order = np.random.default_rng(held_out.seed).permutation(len(fold.test))
        for label, name in enumerate(held_out.classes):
            excerpts = [fold.test.excerpts[at] for at in order[fold.test.labels[order] == label][:_MOST_ROWS_A_CLASS]]
            measured += [
                (one.segment, name, found) for one, found in zip(excerpts, system.overlaps(excerpts), strict=True)
            ]
        features = system.overlapping_features
    if not measured:
        return []
    from isogloss.phonetics.articulation.tidy import overlap_table
    from isogloss.study import coarticulation

    table = coarticulation.with_contexts(overlap_table(features, measured))
    cases = coarticulation.contrasts(table, held_out.seed)
    summary = coarticulation.summarise(table, ["feature", "side", "into"], held_out.seed)
    found = [
        coarticulation.bars_beside_controls(
            "coarticulation", "Coarticulation by class", _CAPTION, cases, cases["group"], cases["contrast"]
        ),
        Exhibit("overlaps", "table", "Overlaps by class", _CAPTION, summary.rename(columns={"group": "class"})),
    ]
    return [exhibit for exhibit in found if not exhibit.data.empty]
