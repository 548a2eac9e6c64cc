"""A study that adds a corpus's languages to a pretrained model, and tests them on held-out speakers."""

from dataclasses import dataclass, replace

import numpy as np

from isogloss.corpus.corpus import Corpus
from isogloss.engines.splits import NO_FOLD
from isogloss.runtime.errors import IsoglossError
from isogloss.study.crossvalidation import UNVALIDATED, plan_folds
from isogloss.study.fitting import in_windows
from isogloss.study.model import Model
from isogloss.study.policy import find_class
from isogloss.study.request import Opening, Request, open_study
from isogloss.study.results import Condition, Results
from isogloss.study.sample import Sample
from isogloss.study.scoring import RawScores, score_rows
from isogloss.study.statistics import with_model_statistics
from isogloss.study.trials import Trials
from isogloss.systems.extension import Extension, Reference
from isogloss.systems.whisper import Whisper

_SPEC = "extension"
_NOTE = (
    "Only the added languages were tested. To see what they take from their neighbours, run evaluate --model on "
    "recordings of those."
)


@dataclass(frozen=True)
class Extending:
    """The `base` model's calibration and thresholds are kept, so one speaker is enough."""

    base: Model
    encoder: str
    request: Request
    opening: Opening
    sample: Sample

    @classmethod
    def run(cls, base: Model, corpus: Corpus, request: Request) -> "Extending":
        head, *others = base.systems.values()
        if others or type(head) is not Whisper or tuple(base.classes) != head.checkpoint.languages:
            raise IsoglossError("--extend takes a pretrained model, such as whisper-small: add all languages at once.")
        Reference.shipped(head.checkpoint)
        opening = open_study(corpus, request, [head], for_split=False)
        known = {
            row: f"is in {label}, which the model knows already"
            for row, label in enumerate(opening.sample.labels)
            if find_class(label, base.classes) is not None
        }
        sample = opening.sample.without(known).heard_by([head], whole=True, crops=())
        return cls(base, head.encoder, request, opening, sample)

    def _fitted(self, sample: Sample) -> Model:
        system, rows = Extension(self.encoder), sample.labelled(self.request.seed)
        system.fit(in_windows(rows, system.window)[0])
        classes = [*self.base.classes, *rows.classes]
        fusion = replace(self.base.fusion, offsets=np.zeros(len(classes)))
        return replace(self.base, label=self.request.label, classes=classes, systems={_SPEC: system}, fusion=fusion)

    def model(self) -> Model:
        return replace(self._fitted(self.sample), heard=self.sample.heard).asking(self.request.policy)

    def results(self) -> Results | None:
        """`None` if no language has two named speakers, or groups."""
        request, rows = self.request, self.sample.labelled(self.request.seed)
        fold_of = plan_folds(rows.labels, rows.units, request.folds, request.seed)
        if (fold_of == NO_FOLD).all() or (self.opening.grouping.columns == ("path",) and not request.groups):
            return None
        tested = self.sample.without(dict.fromkeys(np.flatnonzero(fold_of == NO_FOLD).tolist(), UNVALIDATED))
        fold_of, parts = fold_of[fold_of != NO_FOLD], []
        for fold in np.unique(fold_of):
            model = self._fitted(tested.take(fold_of != fold))
            parts.append(score_rows(model.systems.values(), tested.take(fold_of == fold).excerpts))
        raw = RawScores.join(parts).take(np.argsort(np.argsort(fold_of, kind="stable")))
        model = model.asking(request.policy.within(model.classes))
        labels = np.array([model.classes.index(label) for label in tested.labels])
        trials = Trials(model.classes, labels, tested.units, raw.durations, *model.decide(raw), request.seed)
        results = Results(
            corpus=tested.corpus,
            label=tested.corpus.column_name(request.label),
            labels=tested.labels,
            conditions={None: Condition(trials, {_SPEC: trials})},
            folds=fold_of + 1,
            grouped_by=self.opening.grouping.columns,
            settings=request.settings(tested.corpus) | {"systems": [_SPEC], "extend": self.encoder},
            methods={_SPEC: Extension.method},
            notes=[*self.opening.notes, _NOTE],
            findings=self.opening.findings,
            failures=tested.failures,
        )
        return with_model_statistics(results, model.policy)
