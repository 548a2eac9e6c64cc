"""The answer for one recording, segment or channel."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from isogloss.corpus.audio import Seconds
from isogloss.corpus.segment import Segment
from isogloss.runtime.errors import NoSpeechError, RowError
from isogloss.study.model import Model
from isogloss.study.policy import NO_SPEECH, UNKNOWN
from isogloss.study.scoring import RawScores

COLUMNS = ("path", "channel", "start", "end", "label", "best", "probability", "error")


@dataclass(frozen=True)
class Answer:
    """`label` is a class, `unknown` or `no-speech`, and `None` if there is an `error`.

    `best` is the top class whenever there was speech, and `probability` is that class's. `votes` are each system's
    own top class. `speech_seconds` is how much speech was heard before the answer was settled.
    """

    path: str
    channel: int | None
    start: Seconds
    end: Seconds | None
    label: str | None = None
    best: str | None = None
    probability: float | None = None
    error: str | None = None
    speech_seconds: Seconds = 0.0
    probabilities: Mapping[str, float] = field(default_factory=dict)
    votes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_failure(cls, segment: Segment, error: RowError) -> "Answer":
        place = (segment.name, segment.channel, segment.start, segment.end)
        return cls(*place, label=NO_SPEECH) if isinstance(error, NoSpeechError) else cls(*place, error=str(error))

    @classmethod
    def of_scores(cls, segment: Segment, model: Model, raw: RawScores) -> "Answer":
        """From the scores of one row."""
        _, decisions = model.decide(raw)
        best, inside = model.classes[decisions.best[0]], model.policy.in_question(model.classes)
        voters = map(model.system_alone, range(len(model.systems))) if len(model.systems) > 1 else [model]
        votes = [voter.decide(raw.of_system(index))[1].best[0] for index, voter in enumerate(voters)]
        chances = zip(model.classes, decisions.probabilities[0].tolist(), inside, strict=True)
        return cls(
            path=segment.name,
            channel=segment.channel,
            start=segment.start,
            end=segment.end,
            label=UNKNOWN if decisions.unknown[0] else best,
            best=best,
            probability=round(float(decisions.probability[0]), 6),
            speech_seconds=round(float(raw.durations[0]), 3),
            probabilities={name: round(chance, 6) for name, chance, asked in chances if asked},
            votes={spec: model.classes[vote] for spec, vote in zip(model.systems, votes, strict=True)},
        )
