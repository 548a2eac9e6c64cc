"""What the sections of a study's report share: its rows, as the reader may list them, and its words for them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from isogloss.report.catalogue import Catalogue
from isogloss.report.formats import brief_path
from isogloss.study.audit.findings import counted
from isogloss.study.policy import UNKNOWN
from isogloss.study.results import Results
from isogloss.study.statistics.speakers import speakers_of


@dataclass(frozen=True)
class Context:
    results: Results
    catalogue: Catalogue

    @cached_property
    def speakers(self) -> np.ndarray:
        return speakers_of(self.results)

    @cached_property
    def person(self) -> str:
        """What each of `speakers` is."""
        column = self.results.grouped_by[0]
        is_noun = column.isascii() and column.isalpha() and not column.endswith(("s", "y"))
        return "recording" if column == "path" else column.lower() if is_noun else "group"

    @cached_property
    def unit(self) -> str:
        """What the split keeps whole, which may be several speakers."""
        is_joined = len(set(self.speakers)) > len(set(self.results.overall.units))
        return f"{self.person} group" if is_joined else self.person

    @property
    def model(self) -> str:
        """The finished model that was tested."""
        name = self.results.settings.get("model")
        return f"the model {brief_path(name)}" if name else "a finished model"

    def units(self) -> str:
        """Such as `40 speakers`."""
        return counted(self.results.overall.unit_count, self.unit)

    @cached_property
    def class_count(self) -> int:
        """The classes that the figures count."""
        trials = self.results.overall
        return len(np.unique(trials.labels[trials.known]))

    @cached_property
    def _sheet(self) -> int:
        results, decisions = self.results, self.results.overall.decisions
        table = results.corpus.table
        best = pd.Series(np.array(results.overall.classes, object)[decisions.best])
        answers = {
            "truth": results.labels,
            "answer": best.where(~decisions.unknown, best + f" (called {UNKNOWN})"),
            "probability": [f"{probability:.2f}" for probability in decisions.probability],
        }
        place = table[[name for name in ("speaker", "path", "start", "end", "channel") if name in table]]
        text = {"text": table["text"].str.replace(r"(?s)^(.{60}).{2,}", r"\1…", regex=True)} if "text" in table else {}
        sheet = pd.DataFrame(answers).join(place).assign(**text)
        return self.catalogue.sheet(sheet, self.catalogue.sounds(results.corpus.segments))

    @cached_property
    def _rank(self) -> np.ndarray:
        trials = self.results.overall
        return 2 * trials.right - trials.decisions.probability

    def pick(self, rows: np.ndarray, title: str, *, share: float = 0.0) -> int:
        """Errors come first, and the surest answers before the others."""
        return self.catalogue.pick(self._sheet, rows[np.argsort(self._rank[rows], kind="stable")], title, share=share)
