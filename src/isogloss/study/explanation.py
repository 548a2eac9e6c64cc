"""Why a model gave one recording its answer: how much each word, or each stretch of speech, added to it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from isogloss.corpus.audio import Seconds, Span
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.phonetics.alignment import Alignment
from isogloss.runtime.errors import RowError
from isogloss.study.model import Model
from isogloss.study.scoring import score_rows
from isogloss.study.stretches import frame_spans, gather

_STRETCH: Seconds = 0.3


@dataclass(frozen=True, eq=False)
class Explanation:
    """`best` is the model's answer and `rival` its second choice.

    `stretches` has `start` and `end` in the recording, the `word` if there is a transcript, the class that the stretch
    `favours`, and its `evidence`: its part of the log-likelihood ratio of `best` to `rival`.
    """

    segment: Segment
    best: str
    rival: str
    probability: float
    stretches: pd.DataFrame

    @property
    def answer(self) -> str:
        channel = f" on channel {self.segment.channel}" if self.segment.channel else ""
        return f"{self.best} (probability {self.probability:.3f}) rather than {self.rival}{channel}"


def explain_excerpt(model: Model, excerpt: Excerpt, alignment: Alignment | None = None) -> Explanation:
    """By word if there is an `alignment`, and otherwise in stretches of about 0.3 s."""
    (log_likelihoods,), decisions = model.decide(score_rows(model.systems.values(), [excerpt]))
    in_question = np.flatnonzero(model.policy.in_question(model.classes))
    best, others = decisions.best[0], in_question[in_question != decisions.best[0]]
    if not len(others):
        raise RowError("there is only one class in question, so there is nothing to explain")
    rival = others[log_likelihoods[others].argmax()]
    times, trace = model.evidence(excerpt)
    starts, ends = frame_spans(times)
    if alignment:
        spans = [(word.start, word.end) for word in alignment.words]
    else:
        spans = [part for span in excerpt.speech or [(max(starts[0], 0), ends[-1])] for part in _divide(span)]
    evidence, heard = gather(times, trace, spans)
    favoured = np.asarray(model.classes, object)[in_question[evidence[:, in_question].argmax(axis=1)]]
    stretches = pd.DataFrame(np.add(spans, excerpt.segment.start), columns=["start", "end"]).assign(
        word=[word.text for word in alignment.words] if alignment else "",
        favours=np.where(heard > 0, favoured, ""),
        evidence=(evidence[:, best] - evidence[:, rival]) * heard / (ends - starts).sum(),
    )
    return Explanation(excerpt.segment, model.classes[best], model.classes[rival], decisions.probability[0], stretches)


def _divide(span: Span) -> list[Span]:
    edges = np.linspace(*span, max(round((span[1] - span[0]) / _STRETCH), 1) + 1).tolist()
    return list(pairwise(edges))
