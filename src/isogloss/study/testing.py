"""A study that trains nothing: a given model, tested on a labelled corpus."""

from dataclasses import replace

import numpy as np

from isogloss.corpus.corpus import Corpus
from isogloss.study.analyses import explain
from isogloss.study.dialects import with_dialects
from isogloss.study.exhibit import Exhibit
from isogloss.study.fitting import in_windows
from isogloss.study.heldout import Fold, HeldOut
from isogloss.study.model import Model
from isogloss.study.policy import find_class
from isogloss.study.request import Request, open_study
from isogloss.study.results import Condition, Results
from isogloss.study.sample import Sample
from isogloss.study.scoring import RawScores, score_rows, window_of
from isogloss.study.statistics import with_model_statistics
from isogloss.study.trials import UNSEEN, Trials
from isogloss.systems.protocol import LabelledExcerpts


def assess_model(model: Model, corpus: Corpus, request: Request) -> Results:
    """Rows of classes that the model lacks, or that are not in question, count only in the open-set figures."""
    model = model.asking(request.policy)
    systems = model.systems.values()
    opening = open_study(corpus, request, systems, for_split=False)
    sample = opening.sample.heard_by(systems, whole=not request.crops, crops=request.crops)
    inside = model.policy.in_question(model.classes)
    found = {name: find_class(name, model.classes) for name in set(sample.labels)}
    index = {name: UNSEEN if position is None or not inside[position] else position for name, position in found.items()}
    labels = np.array([index[name] for name in sample.labels])

    def trials(judge: Model, raw: RawScores) -> Trials:
        return Trials(model.classes, labels, sample.units, raw.durations, *judge.decide(raw), request.seed)

    conditions = {}
    for length in request.lengths:
        raw = score_rows(systems, sample.cropped(length))
        overall = trials(model, raw)
        alone = {
            spec: overall if len(systems) == 1 else trials(model.system_alone(position), raw.of_system(position))
            for position, spec in enumerate(model.systems)
        }
        conditions[length] = Condition(overall, alone)
    unseen = sorted(name for name, position in index.items() if position == UNSEEN)
    results = Results(
        corpus=sample.corpus,
        label=corpus.column_name(request.label),
        labels=sample.labels,
        conditions=conditions,
        folds=None,
        grouped_by=opening.grouping.columns,
        settings=replace(request, policy=model.policy).settings(corpus) | {"systems": list(model.systems), "folds": 0},
        methods={spec: system.method for spec, system in model.systems.items()},
        notes=[*_overlap_notes(model, sample), *opening.notes, *_unseen_notes(model, unseen, len(index))],
        findings=opening.findings,
        exhibits=_exhibits(model, sample, conditions[request.lengths[0]].overall, request),
        failures=sample.failures,
    )
    results = with_model_statistics(results, model.policy)
    return with_dialects(results) if request.dialect else results


def _exhibits(model: Model, sample: Sample, trials: Trials, request: Request) -> list[Exhibit]:
    """The analyses of a trained model, as one fold. They need rows of every class, which a pretrained one never has."""
    if len(np.unique(trials.labels[trials.known])) < len(model.classes):
        return []
    known, labels = sample.take(trials.known), trials.labels[trials.known]
    units = np.unique(known.units, return_inverse=True)[1]
    rows = LabelledExcerpts(known.cropped(request.lengths[0]), labels, units, model.classes, request.seed)
    test, row_of = in_windows(rows, window_of(model.systems.values()))
    fold = Fold(dict(model.systems), test.take(np.zeros(len(test), bool)), test, row_of, model.fusion)
    return explain(HeldOut.of(known.corpus, request, rows, trials.log_likelihoods[trials.known], [fold]))


def _overlap_notes(model: Model, sample: Sample) -> list[str]:
    heard = set(model.heard)
    shared = sum(not heard.isdisjoint(digests) for digests in sample.fingerprints())
    sentence = (
        f"The model was trained on the recording, or on a speaker of the same name, of {shared:,} of these "
        f"{len(sample):,} rows: the figures do not show how it does on new speakers."
    )
    return [sentence] if shared else []


def _unseen_notes(model: Model, unseen: list[str], total: int) -> list[str]:
    sentence = f"The model has no class in question for {', '.join(unseen)}: those rows count in the open set only."
    if len(unseen) == total:
        sentence += f" Its classes are {', '.join(model.classes)}."
    return [sentence] if unseen else []
