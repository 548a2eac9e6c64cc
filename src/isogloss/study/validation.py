"""A study that trains: cross-validate the systems, and fit the final model on everything."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.corpus.corpus import Corpus
from isogloss.engines.splits import NO_FOLD
from isogloss.runtime.errors import IsoglossError
from isogloss.study.analyses import explain
from isogloss.study.crossvalidation import UNVALIDATED, Tests, calibrate, calibrate_out_of_fold, plan_folds, score_folds
from isogloss.study.dialects import with_dialects
from isogloss.study.fitting import Fitter, in_windows
from isogloss.study.fusion import Fusion
from isogloss.study.heldout import Fold, HeldOut
from isogloss.study.model import Model
from isogloss.study.policy import UNKNOWN, Policy, find_class
from isogloss.study.request import Opening, Request, open_study
from isogloss.study.results import Condition, Results
from isogloss.study.sample import Sample
from isogloss.study.scoring import RawScores, compute_features, window_of
from isogloss.study.statistics import with_validation_statistics
from isogloss.study.stopping import Stopping
from isogloss.study.trials import UNSEEN, Trials
from isogloss.systems.protocol import LabelledExcerpts, System
from isogloss.systems.spec import Recipe, read_specs

# Rows three times as long are also scored at these lengths, so that calibration knows what a short score is worth.
_PREFIXES: tuple[Seconds, ...] = (6.0, 2.0)


def _plan(sample: Sample, request: Request, columns: Sequence[str]) -> np.ndarray:
    data = sample.labelled(request.seed)
    fold_of = plan_folds(data.labels, data.units, request.folds, request.seed)
    if len(set(sample.labels) - {UNKNOWN}) < 2:
        raise IsoglossError(f"Every usable row has the {request.label} '{data.classes[0]}': two classes are needed.")
    if len(set(sample.labels[fold_of != NO_FOLD]) - {UNKNOWN}) < 2:
        unit = f"values of {columns[0]}" if columns[0] != "speaker" else "speakers"
        shared = f" that share no {' or '.join(columns[1:])}" if len(columns) > 1 else ""
        raise IsoglossError(
            f"Nothing can be tested on unseen {unit}: at least two classes need two {unit} each{shared}, "
            "with no recording in common."
        )
    return fold_of


def _tests(sample: Sample, request: Request, systems: Collection[System]) -> Tests:
    rows = [np.arange(len(sample)) for _ in request.lengths]
    excerpts = [sample.cropped(length) for length in request.lengths]
    for prefix in () if request.crops else _PREFIXES:
        long = [row for row, excerpt in enumerate(sample.excerpts) if excerpt.speech_duration >= 3 * prefix]
        parts = [sample.excerpts[row].between(0, prefix) for row in long]
        failed = compute_features(systems, parts)
        rows.append(np.delete(np.array(long, int), list(failed)))
        excerpts.append([part for position, part in enumerate(parts) if position not in failed])
    return Tests(rows, excerpts)


@dataclass(frozen=True)
class Validation:
    """The held-out scores of `tested`, which is `everything` less the classes that cannot be validated."""

    request: Request
    opening: Opening
    recipes: Mapping[str, Sequence[Recipe]]
    fitter: Fitter
    window: Seconds
    everything: Sample
    tested: Sample
    fold_of: np.ndarray
    tests: Tests
    folds: Sequence[Fold]
    raw: RawScores

    @classmethod
    def run(cls, corpus: Corpus, request: Request) -> "Validation":
        recipes = read_specs(request.systems, request.label)
        systems = [recipe.make() for choices in recipes.values() for recipe in choices]
        opening = open_study(corpus, request, systems, for_split=True)
        request.policy.check(sorted(set(opening.sample.labels)))
        _plan(opening.sample, request, opening.grouping.columns)
        everything = opening.sample.heard_by(systems, whole=True, crops=request.crops)
        fold_of = _plan(everything, request, opening.grouping.columns)
        alone = np.flatnonzero(fold_of == NO_FOLD).tolist()
        tested = everything.without(dict.fromkeys(alone, UNVALIDATED))
        fold_of, window = fold_of[fold_of != NO_FOLD], window_of(systems)
        fitter = Fitter(recipes, in_windows(everything.labelled(request.seed), window)[0].excerpts)
        tests = _tests(tested, request, systems)
        folds, raw = score_folds(fitter, tested.labelled(request.seed), fold_of, tests, window)
        return cls(request, opening, recipes, fitter, window, everything, tested, fold_of, tests, folds, raw)

    @cached_property
    def data(self) -> LabelledExcerpts:
        return self.tested.labelled(self.request.seed)

    @property
    def background(self) -> int | None:
        return find_class(UNKNOWN, self.data.classes)

    @cached_property
    def policy(self) -> Policy:
        """The user's policy, less the classes that are not validated."""
        return self.request.policy.within(self.data.classes)

    def _trials(self, raw: RawScores) -> list[Trials]:
        """One for each crop of `tests`."""
        data, row_of = self.data, self.tests.row_of
        calibrated, novel = calibrate_out_of_fold(raw, data.labels[row_of], self.fold_of[row_of], self.background)
        labels = np.where(self.policy.in_question(data.classes)[data.labels], data.labels, UNSEEN)
        trials = []
        for index, rows in enumerate(self.tests.rows):
            own = self.tests.positions(index)
            decisions = self.policy.decide(data.classes, calibrated[own], novel[own])
            units, durations = self.tested.units[rows], raw.durations[own]
            trials.append(Trials(data.classes, labels[rows], units, durations, calibrated[own], decisions, data.seed))
        return trials

    @cached_property
    def overall(self) -> list[Trials]:
        return self._trials(self.raw)

    def results(self) -> Results:
        request, corpus, fitted = self.request, self.tested.corpus, self.folds[0].systems
        alone = {
            spec: self.overall if len(fitted) == 1 else self._trials(self.raw.of_system(index))
            for index, spec in enumerate(fitted)
        }
        conditions = {
            length: Condition(self.overall[index], {spec: trials[index] for spec, trials in alone.items()})
            for index, length in enumerate(request.lengths)
        }
        held_out = HeldOut.of(corpus, request, self.data, self.overall[0].log_likelihoods, self.calibrated_folds)
        results = Results(
            corpus=corpus,
            label=held_out.label_column,
            labels=self.tested.labels,
            conditions=conditions,
            folds=self.fold_of + 1,
            grouped_by=self.opening.grouping.columns,
            settings=request.settings(corpus) | {"systems": list(fitted), "options": self._options()},
            methods={spec: system.method for spec, system in fitted.items()},
            notes=self._notes(),
            findings=self.opening.findings,
            exhibits=explain(held_out),
            failures=self.tested.failures,
        )
        results = with_validation_statistics(results, self)
        return with_dialects(results) if request.dialect else results

    @property
    def calibrated_folds(self) -> list[Fold]:
        """Each fold with the fusion that the other folds' scores give."""
        labels = self.data.labels[self.tests.row_of]
        masks = [~np.isin(self.tests.row_of, fold.rows) for fold in self.folds]
        fusions = [Fusion.fit(self.raw.take(others), labels[others]) for others in masks]
        return [replace(fold, fusion=fusion) for fold, fusion in zip(self.folds, fusions, strict=True)]

    def _options(self) -> dict[str, object]:
        """Each system's options; where they were searched, a list of each fold's choice."""
        chosen = {spec: [dict(Recipe.of(fold.systems[spec]).options) for fold in self.folds] for spec in self.recipes}
        return {spec: options if len(self.recipes[spec]) > 1 else options[0] for spec, options in chosen.items()}

    def _notes(self) -> list[str]:
        notes = self.opening.notes
        if untested := sorted(set(self.everything.labels) - set(self.data.classes)):
            notes.append(
                f"Too few speakers to validate {', '.join(untested)}: a trained model learns such a class, but no "
                "figure counts it."
            )
        if len(self.folds) < self.request.folds:
            notes.append(f"There are only {len(self.folds)} units to split, and so only {len(self.folds)} folds.")
        return notes

    def model(self) -> Model:
        """The systems fitted on every row, with the calibration and thresholds of the held-out scores."""
        data = self.everything.labelled(self.request.seed)
        labels = self.data.labels[self.tests.row_of]
        fusion, novelty = calibrate(self.raw, labels, self.background)
        alone = [Fusion.fit(self.raw.of_system(index), labels) for index in range(len(self.recipes))]

        def for_all_classes(fitted: Fusion) -> Fusion:
            offsets = np.zeros(len(data.classes))
            offsets[np.isin(data.classes, self.data.classes)] = fitted.offsets
            return replace(fitted, offsets=offsets)

        return Model(
            label=self.request.label,
            classes=data.classes,
            systems=self.fitter.fit(in_windows(data, self.window)[0]),
            fusion=for_all_classes(fusion),
            alone=list(map(for_all_classes, alone)),
            novelty=novelty,
            stopping=self._stopping(),
            policy=self.request.policy,
            heard=self.everything.heard,
        )

    def _stopping(self) -> Stopping:
        probabilities, right = np.zeros((2, len(self.tested), len(self.overall)))
        for look, (rows, trials) in enumerate(zip(self.tests.rows[::-1], self.overall[::-1], strict=True)):
            probabilities[rows, look] = trials.decisions.probability * ~trials.decisions.unknown
            right[rows, look] = trials.right
        return Stopping.fit(probabilities, right > 0)
