"""A system that tells classes apart by how far their articulatory features overlap."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.engines.classifiers import Linear, Scaler
from isogloss.features.cepstra import HOP
from isogloss.features.excerpt import Excerpt
from isogloss.features.store import Feature
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.articulation.featureset import DEFAULT_TABLE, FeatureSet
from isogloss.phonetics.articulation.model import ArticulationModel, number_phones
from isogloss.phonetics.articulation.speech import Speech, Transcription, articulation_cepstra
from isogloss.phonetics.articulation.spreading import Gauge, Spreading
from isogloss.phonetics.articulation.training import Design, train_model
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import RowError
from isogloss.runtime.modelfile import State
from isogloss.runtime.parallel import parallel_map
from isogloss.runtime.ranges import positive
from isogloss.systems.protocol import LabelledExcerpts, System

_PRIOR_TOKENS = 3


@dataclass(frozen=True, repr=False)
class _KeyedAligner:
    """An aligner whose `repr` says all that the cache must know of it."""

    aligner: Aligner

    def __repr__(self) -> str:
        return f"{self.aligner.pronouncer.language} {self.aligner.hearing.digest}"


def aligned_cepstra(audio: Audio, *, text: str | None, keyed: _KeyedAligner) -> Arrays:
    if not text:
        raise RowError("it has no text, which the system articulation needs")
    cepstra = articulation_cepstra(audio)["cepstra"]
    found = Transcription.of(keyed.aligner.align(audio, text), cepstra.shape[1])
    return {
        "cepstra": cepstra,
        "edges": found.edges,
        "phones": np.frombuffer(json.dumps(found.phones).encode(), np.uint8),
    }


def _heard(feature: Feature, excerpt: Excerpt) -> tuple[np.ndarray, Transcription]:
    """The cepstra and phones from the excerpt's first speech to its last."""
    arrays = feature.of(excerpt)
    phones, edges = json.loads(arrays["phones"].tobytes()), arrays["edges"]
    first, end = 0, len(phones)
    if excerpt.speech:
        first = min(int(np.searchsorted(edges[1:], excerpt.speech[0][0] / HOP, side="right")), end - 1)
        end = max(int(np.searchsorted(edges[:-1], excerpt.speech[-1][1] / HOP)), first + 1)
    transcription = Transcription(tuple(phones[first:end]), edges[first : end + 1] - edges[first])
    return arrays["cepstra"][:, edges[first] : edges[end]], transcription


def _measure(gauge: Gauge, feature: Feature, controls: bool, excerpt: Excerpt) -> Spreading:
    return gauge.measure(*_heard(feature, excerpt), controls=controls)


@dataclass(kw_only=True)
class Articulation(System):
    """Logistic regression, with the cost `C`, on the share of each phone that each feature overlaps from each side.

    Rows need a `text` in `language`. The overlaps come from an articulatory HMM over the feature set `table`, trained
    on up to `minutes` of the training rows whatever their class, or else from the file `model`.
    """

    language: str = "en"
    table: str = DEFAULT_TABLE
    model: str = ""
    minutes: float = 15.0
    C: float = 0.03

    method = "logistic regression on the overlaps of articulatory features in an HMM (Deng and Sun 1994)"

    def __post_init__(self) -> None:
        positive("minutes", self.minutes)
        positive("C", self.C)

    @cached_property
    def _feature(self) -> Feature:
        options = {"keyed": _KeyedAligner(Aligner.create(self.language))}
        return Feature(aligned_cepstra, options, scope="row", uses_text=True)

    def features(self) -> Sequence[Feature]:
        return [self._feature]

    def fit(self, data: LabelledExcerpts) -> None:
        self._gauge = Gauge.of(ArticulationModel.load(self.model) if self.model else self._trained(data))
        sums, counts = self._shares(data.excerpts)
        self._usual = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
        measures = self._measures(sums, counts)
        self._scaler = Scaler.fit(measures)
        self._classifier = Linear.fit_logistic(self._scaler(measures), data.labels, cost=self.C)

    def _trained(self, data: LabelledExcerpts) -> ArticulationModel:
        design = Design("articulatory", FeatureSet.read(self.table), for_timing=True)
        cepstra, transcriptions, seconds = [], [], 0.0
        for index in np.random.default_rng(data.seed).permutation(len(data)):
            heard, transcription = _heard(self._feature, data.excerpts[index])
            cepstra.append(heard.copy())  # Or a window would keep its whole row in memory.
            transcriptions.append(transcription)
            seconds += HOP * heard.shape[1]
            if seconds >= 60 * self.minutes:
                break
        return train_model(Speech(cepstra, transcriptions), design, language=self.language, seed=data.seed)

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return self._classifier.scores(self._scaler(self._measures(*self._shares(excerpts))))

    @property
    def overlapping_features(self) -> tuple[str, ...]:
        return self._gauge.features

    def overlaps(self, excerpts: Sequence[Excerpt], *, controls: bool = True) -> list[Spreading]:
        return list(parallel_map(partial(_measure, self._gauge, self._feature, controls), excerpts))

    def _shares(self, excerpts: Sequence[Excerpt]) -> tuple[np.ndarray, np.ndarray]:
        """Sums and counts of overlaps by phone, side and feature: excerpts × measures.

        An overlap counts as a share of its phone, so that slow speech does not look more coarticulated.
        """
        known = self._gauge.topology.phones
        sums, counts = np.zeros((2, len(excerpts), len(known), 2, len(self._gauge.features)))
        for row, found in enumerate(self.overlaps(excerpts, controls=False)):
            phones = number_phones(found.transcription.phones, known)
            counted = found.possible & (phones > 0)[:, None, None]
            np.add.at(sums[row], phones, counted * found.frames / np.diff(found.edges)[:, None, None])
            np.add.at(counts[row], phones, counted)
        return sums.reshape(len(excerpts), -1), counts.reshape(len(excerpts), -1)

    def _measures(self, sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Each mean less the usual one, drawn toward zero where there are few tokens."""
        return (sums - counts * self._usual) / (counts + _PRIOR_TOKENS)

    def state(self) -> State:
        fitted = {"scaler": self._scaler.state(), "classifier": self._classifier.state()}
        return {"model": self._gauge.model.state(), "usual": self._usual, **fitted}

    def restore(self, state: State) -> None:
        self._gauge, self._usual = Gauge.of(ArticulationModel.restore(state["model"])), state["usual"]
        self._scaler, self._classifier = Scaler.restore(state["scaler"]), Linear.restore(state["classifier"])
