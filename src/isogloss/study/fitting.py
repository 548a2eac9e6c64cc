"""Fitting one system to rows: windows, augmented copies, and the search among its recipes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.features.excerpt import Excerpt
from isogloss.features.store import extract
from isogloss.study.fusion import Fusion
from isogloss.study.metrics import detection_figures
from isogloss.study.scoring import cut_windows, score_windows
from isogloss.systems.protocol import LabelledExcerpts, System
from isogloss.systems.spec import Recipe


def in_windows(rows: LabelledExcerpts, length: Seconds) -> tuple[LabelledExcerpts, np.ndarray]:
    """The rows cut into windows, which keep their labels and units, and the row of each window."""
    windows, row_of = cut_windows(rows.excerpts, length)
    return replace(rows, excerpts=windows, labels=rows.labels[row_of], units=rows.units[row_of]), row_of


class Fitter:
    """Fits systems to any subset of some windows, whose augmented copies it makes and caches once for all folds."""

    def __init__(self, recipes: Mapping[str, Sequence[Recipe]], windows: Sequence[Excerpt]) -> None:
        self._recipes = recipes
        systems = [recipe.make() for choices in recipes.values() for recipe in choices]
        wanted = [
            (features, replace(window, view=view))
            for system in systems
            for features in [system.features()]
            for view in system.training_views()
            for window in windows
        ]
        self._unusable = {wanted[position][1] for position in extract(wanted, description="Augmented copies")}

    def fit(self, data: LabelledExcerpts) -> dict[str, System]:
        return {spec: self._fit(self._search(choices, data), data) for spec, choices in self._recipes.items()}

    def _fit(self, recipe: Recipe, data: LabelledExcerpts) -> System:
        system = recipe.make()
        copies = [replace(excerpt, view=view) for view in system.training_views() for excerpt in data.excerpts]
        excerpts = [*data.excerpts, *copies]
        repeats = len(excerpts) // len(data)
        everything = replace(
            data, excerpts=excerpts, labels=np.tile(data.labels, repeats), units=np.tile(data.units, repeats)
        )
        system.fit(everything.take(np.array([excerpt not in self._unusable for excerpt in excerpts])))
        return system

    def _search(self, choices: Sequence[Recipe], data: LabelledExcerpts) -> Recipe:
        """The recipe with the least Cllr, once calibrated, on one inner split by unit."""
        split = data.inner_split() if len(choices) > 1 else None
        if split is None:
            return choices[0]
        training, check = map(data.take, split)

        def cost(recipe: Recipe) -> float:
            raw = score_windows([self._fit(recipe, training)], check.excerpts)
            calibrated = Fusion.fit(raw, check.labels, offsets=False)(raw)
            return float(detection_figures(check.labels, calibrated, np.ones((len(check), 1)))["cllr"][0])

        return min(choices, key=cost)
