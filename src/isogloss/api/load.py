"""`load`: a model, ready to identify recordings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from isogloss.api.identify import Inputs, identify_answers, to_frame
from isogloss.corpus.audio import Hertz
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import using
from isogloss.study.identification import Channel
from isogloss.study.model import Model
from isogloss.study.policy import UNKNOWN, Names, Policy
from isogloss.study.pretrained import open_model
from isogloss.study.stream import Stream

if TYPE_CHECKING:
    import pandas as pd

    from isogloss.corpus.corpus import Where
    from isogloss.study.results import Results

Weights = Mapping[str, float] | Names


@dataclass(frozen=True, repr=False)
class Classifier:
    """A model. If it has just been trained, `results` holds its cross-validation."""

    model: Model
    results: "Results | None" = None

    @property
    def classes(self) -> list[str]:
        return [name for name in self.model.classes if name != UNKNOWN]

    def __repr__(self) -> str:
        return f"<Classifier of {self.model.label}: {len(self.classes)} classes, by {' + '.join(self.model.systems)}>"

    def save(self, path: PathLike) -> None:
        self.model.save(path)

    def identify(
        self,
        inputs: Inputs,
        *,
        among: Names = None,
        priors: Weights = None,
        costs: Weights = None,
        channel: Channel = None,
        timeline: bool = False,
        where: "Where" = None,
        explain: PathLike | None = None,
        language: str | None = None,
        output: PathLike | None = None,
        jobs: int | None = None,
    ) -> "pd.DataFrame":
        """A row for each of the files, folders' recordings, manifests' or corpus's rows, or `Audio` objects.

        The columns are those of the command's CSV, then `speech_seconds`, `probabilities` and `votes`. With
        `timeline` there is a row for each stretch. `output` is a file to write too, and `explain` a folder.
        """
        with using(jobs):
            answers = identify_answers(
                self.model.asking(Policy.read(among, priors, costs)),
                inputs,
                channel=channel,
                timeline=timeline,
                where=where,
                explain=explain,
                language=language,
                output=output,
            )
        return to_frame(answers)

    def stream(self, rate: Hertz, *, confidence: float = 0.95, among: Names = None, priors: Weights = None) -> Stream:
        """An object to `feed` with samples as they arrive."""
        return Stream(self.model.asking(Policy.read(among, priors)), rate, confidence=confidence)


def load(name: PathLike = "whisper-small") -> Classifier:
    """A file that `train` wrote, a pretrained name (fetched on first use), or a folder of Whisper weights."""
    return Classifier(open_model(name))
