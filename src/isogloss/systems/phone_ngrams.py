"""Phone recognition followed by language models: what `prlm` and `pprlm` share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from isogloss.engines.lattice_counts import ORDER, Trigrams, stack_counts
from isogloss.engines.ngram import decode
from isogloss.engines.ngram_classes import ClassNgrams, Training
from isogloss.engines.score_weights import ScoreWeights
from isogloss.engines.splits import NO_FOLD
from isogloss.phonetics.phonotactics import Tokeniser
from isogloss.runtime.modelfile import State
from isogloss.systems.phonotactic import Phonotactic
from isogloss.systems.protocol import LabelledExcerpts


@dataclass(kw_only=True)
class PhoneNgrams(Phonotactic):
    """A trigram for each class and recogniser, with `anti`-models. Held-out scores decide each recogniser's weight."""

    anti: bool = True

    def fit(self, data: LabelledExcerpts) -> None:
        fold_of = data.inner_folds()
        self.ngrams: list[ClassNgrams] = []
        scores, lengths = [], []
        for tokeniser in self.tokenisers:
            grams, counts = stack_counts([tokeniser.trigrams(excerpt) for excerpt in data.excerpts], tokeniser.size)
            training = Training(grams, counts, tokeniser.size, data.labels, fold_of)
            ngrams, held_out = ClassNgrams.fit(training, anti=self.anti)
            self.ngrams.append(ngrams)
            scores.append(held_out)
            lengths.append(training.lengths)
        checked = (fold_of != NO_FOLD) & data.is_original
        fusion = ScoreWeights.fit(np.array(scores)[:, checked], data.labels[checked], np.mean(lengths, axis=0)[checked])
        # Each fold's scores must keep one scale, since one calibration serves them all.
        total = fusion.weights.sum()
        self._fusion = ScoreWeights(fusion.weights / total, fusion.offsets / total)

    def _weigh(self, index: int, trigrams: Trigrams) -> np.ndarray:
        logs = self.ngrams[index].weights(decode(trigrams.keys, self.tokenisers[index].size, ORDER))
        return np.asarray(self._fusion.weights[index] * logs + self._fusion.offsets / len(self.ngrams))

    def language_models(self) -> Iterator[tuple[Tokeniser, ClassNgrams, float]]:
        """Each recogniser's models, and its weight in the score."""
        return zip(self.tokenisers, self.ngrams, self._fusion.weights.tolist(), strict=True)

    def state(self) -> State:
        return super().state() | {"ngrams": [ngrams.state() for ngrams in self.ngrams], "fusion": self._fusion.state()}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.ngrams = [ClassNgrams.restore(ngrams) for ngrams in state["ngrams"]]
        self._fusion = ScoreWeights.restore(state["fusion"])
