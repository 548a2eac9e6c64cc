"""The rows of a study: those that have a label, a unit and usable audio. The others keep their reasons."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from isogloss.corpus.audio import Seconds
from isogloss.corpus.corpus import Corpus
from isogloss.features.excerpt import Excerpt
from isogloss.runtime import cache
from isogloss.runtime.errors import IsoglossError, NoSpeechError, RowError
from isogloss.study.policy import NO_SPEECH, UNKNOWN
from isogloss.study.scoring import compute_features, find_excerpts
from isogloss.systems.protocol import LabelledExcerpts, System


@dataclass(frozen=True, eq=False)
class Sample:
    """`labels`, `units` and `excerpts` have an entry for each row of `corpus`; the last two once they are known.

    `failures` counts the rows that were left out because their audio or their line of the manifest is at fault.
    """

    corpus: Corpus
    labels: np.ndarray
    units: np.ndarray
    excerpts: Sequence[Excerpt] = ()
    failures: int = 0

    @classmethod
    def of(cls, corpus: Corpus, labels: pd.Series) -> "Sample":
        return cls(corpus, labels.to_numpy(object), np.full(len(corpus), None))

    def __len__(self) -> int:
        return len(self.corpus)

    def take(self, mask: np.ndarray) -> "Sample":
        excerpts = [excerpt for excerpt, kept in zip(self.excerpts, mask, strict=False) if kept]
        return Sample(self.corpus.take(mask), self.labels[mask], self.units[mask], excerpts, self.failures)

    def without(self, reasons: Mapping[int, str | RowError]) -> "Sample":
        """Move rows to the corpus's `skipped`."""
        if not reasons:
            return self
        rows = sorted(reasons)
        left_out = self.corpus.table.iloc[rows].assign(reason=[str(reasons[row]) for row in rows])
        if len(rows) == len(self):
            path, reason = left_out[["path", "reason"]].to_numpy()[0]
            raise IsoglossError(f"No row of {self.corpus.name} can be used; the first is {path}: {reason}.")
        kept = self.take(~np.isin(np.arange(len(self)), rows))
        skipped = pd.concat([self.corpus.skipped, left_out], ignore_index=True).fillna("")
        failed = sum(isinstance(why, RowError) and not isinstance(why, NoSpeechError) for why in reasons.values())
        return replace(kept, corpus=replace(kept.corpus, skipped=skipped), failures=self.failures + failed)

    def unlabelled(self) -> dict[int, str]:
        """Rows with no label, or with one that is an answer of ours rather than a class."""
        return {
            row: f"is labelled '{label}', which is not a class" if label else "has no label"
            for row, label in enumerate(self.labels)
            if label.casefold() in ("", UNKNOWN, NO_SPEECH)
        }

    def heard_by(self, systems: Collection[System], *, whole: bool, crops: Sequence[Seconds]) -> "Sample":
        """The rows whose speech is found and whose features, of the whole and of each crop, are now in the cache."""
        found = find_excerpts(systems, self.corpus.segments)
        sample = self.without({row: error for row, error in enumerate(found) if isinstance(error, RowError)})
        sample = replace(sample, excerpts=[excerpt for excerpt in found if not isinstance(excerpt, RowError)])
        lengths = [None] * whole + list(crops)
        failures = compute_features(systems, [part for length in lengths for part in sample.cropped(length)])
        return sample.without({position % len(sample): error for position, error in failures.items()})

    def cropped(self, crop: Seconds | None) -> list[Excerpt]:
        """Each row's first `crop` seconds of speech, or all of it."""
        return [excerpt if crop is None else excerpt.between(0, crop) for excerpt in self.excerpts]

    def labelled(self, seed: int) -> LabelledExcerpts:
        """Classes are in alphabetical order, with any background last."""
        classes = sorted(set(self.labels), key=lambda name: (name == UNKNOWN, name))
        index = {name: position for position, name in enumerate(classes)}
        labels = np.array([index[name] for name in self.labels])
        return LabelledExcerpts(self.excerpts, labels, np.unique(self.units, return_inverse=True)[1], classes, seed)

    @property
    def heard(self) -> list[str]:
        """What a model that is trained on these rows keeps of them."""
        return sorted({digest for row in self.fingerprints() for digest in row})

    def fingerprints(self) -> list[tuple[str, ...]]:
        """For each row, short digests of its audio and its speaker, which tell them again but do not name them."""
        return [
            (
                Excerpt(segment).source_key[:12],
                *([cache.digest(segment.speaker.casefold())[:12]] if segment.speaker else []),
            )
            for segment in self.corpus.segments
        ]
