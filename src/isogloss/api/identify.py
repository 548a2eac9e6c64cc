"""`identify`: from the user's inputs to answers and the files that hold them."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Union

from isogloss.corpus.audio import Audio, Hertz
from isogloss.corpus.channels import choose_channels
from isogloss.corpus.inputs import find_segments
from isogloss.corpus.live import RawEncoding, decode_pipe
from isogloss.corpus.paths import relative_outputs
from isogloss.corpus.segment import Segment
from isogloss.report.answers import Format, format_for, render
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.files import PathLike, check_writable, write_text
from isogloss.runtime.progress import log
from isogloss.runtime.spreadsheet import write_csv
from isogloss.study.answer import Answer
from isogloss.study.identification import Channel, answer_audio, answer_each, pools_speakers
from isogloss.study.journal import Journal
from isogloss.study.model import Model
from isogloss.study.stream import Stream, Update

if TYPE_CHECKING:
    import pandas as pd

    from isogloss.corpus.corpus import Corpus, Where

Inputs = Union[PathLike, Sequence[PathLike], Audio, Sequence[Audio], "Corpus", "pd.DataFrame"]

_DRAWINGS = (".textgrid", ".png", ".svg", ".pdf")


def identify_answers(
    model: Model,
    inputs: Inputs,
    *,
    channel: Channel = None,
    timeline: bool = False,
    where: "Where" = None,
    speakers: PathLike | None = None,
    tier: Sequence[str] | None = None,
    explain: PathLike | None = None,
    language: str | None = None,
    output: PathLike | None = None,
    form: Format | None = None,
) -> list[Answer]:
    """Every input's answers, in order. With an `output`, an interrupted run resumes where it stopped."""
    given = [inputs] if isinstance(inputs, Audio | str | os.PathLike) else inputs
    if isinstance(given, Sequence) and any(isinstance(item, Audio) for item in given):
        if timeline or explain or output or not all(isinstance(item, Audio) for item in given):
            raise IsoglossError("Audio in memory cannot be mixed with files, nor given a timeline or output files.")
        return answer_audio(model, [item for item in given if isinstance(item, Audio)])
    if explain is not None:
        model.require_evidence()
    segments, sources = _find(given, where, speakers, tier)
    target = None if output is None else Path(output)
    if target:
        check_writable(target, inputs=sources)
        if target.suffix.lower() in _DRAWINGS and not (timeline and len({segment.path for segment in segments}) == 1):
            raise IsoglossError(f"{target.name} can hold only the --timeline of one recording: name a .csv file.")
    answer = _timelines if timeline else answer_each
    journal = Journal(target, model, channel, answer) if target and not pools_speakers(model, segments) else None
    by_input = dict(journal.answer_each(segments) if journal else answer(model, segments, channel))
    answers = [answer for position in range(len(segments)) for answer in by_input[position]]
    if target and timeline:
        _write_timelines(target, model.label, segments, by_input)
    if target and target.suffix.lower() not in _DRAWINGS:
        delimiter = "\t" if target.suffix.lower() == ".tsv" else ","
        write_text(target, render(answers, form or format_for(target), delimiter=delimiter))
    if journal:
        journal.discard()
    if explain is not None:
        _explain(model, [side for segment in segments for side in choose_channels(segment, channel)], explain, language)
    return answers


def follow_pipe(
    model: Model, source: BinaryIO, *, raw: RawEncoding | None, rate: Hertz, confidence: float
) -> Iterator[Update]:
    """An update for each second of audio, the last of them final."""
    stream = Stream(model, rate, confidence=confidence)
    for position, chunk in enumerate(decode_pipe(source, raw=raw, rate=rate)):
        if position == 0:
            stream = Stream(model, chunk.rate, confidence=confidence)
        yield from stream.feed(chunk.samples)
        if stream.answer.final:
            return
    yield stream.finish()


def to_frame(answers: Sequence[Answer]) -> "pd.DataFrame":
    import pandas as pd

    table = pd.DataFrame(map(asdict, answers), columns=[field.name for field in fields(Answer)])
    return table.astype({"channel": "Int64", "end": float, "probability": float})


def _find(
    inputs: object, where: "Where", speakers: PathLike | None, tier: Sequence[str] | None
) -> tuple[Sequence[Segment], list[PathLike]]:
    """The segments, and all the files that they came from."""
    if isinstance(inputs, Sequence):
        segments = find_segments(inputs, where=where, speakers=speakers, tier=tier)
        return segments, [*inputs, *filter(None, [speakers]), *(segment.path for segment in segments)]
    from isogloss.corpus.corpus import Corpus

    corpus = Corpus.read(inputs, where=where)
    skipped = corpus.skipped[["path", "reason"]].to_numpy()
    return [*corpus.segments, *(Segment(Path(path), path, fault=reason) for path, reason in skipped)], [*corpus.sources]


def _timelines(model: Model, segments: Sequence[Segment], channel: Channel) -> Iterator[tuple[int, list[Answer]]]:
    from isogloss.study.timeline import timeline

    for position, segment in enumerate(segments):
        yield position, [stretch for side in choose_channels(segment, channel) for stretch in timeline(model, side)]


def _write_timelines(target: Path, label: str, segments: Sequence[Segment], by_input: dict[int, list[Answer]]) -> None:
    """A TextGrid and a picture for each recording, and the minutes of each label, in a folder beside the table."""
    from isogloss.report.timeline import draw_timeline, minutes, write_timeline_textgrid

    recordings: dict[Path, list[Answer]] = defaultdict(list)
    for position, segment in enumerate(segments):
        if done := [answer for answer in by_input[position] if answer.label]:
            recordings[segment.path] += done
    folder = target.with_name(f"{target.stem}-timeline")
    grids = relative_outputs({segment.path: segment.name for segment in segments}, ".timeline.TextGrid")
    for path, stretches in recordings.items():
        both = [folder / grids[path], (folder / grids[path]).with_suffix(".png")]
        for file in [target] if target.suffix.lower() in _DRAWINGS else both:
            if file.suffix.lower() == ".textgrid":
                write_timeline_textgrid(file, stretches, label)
            else:
                draw_timeline(file, stretches)
    if target.suffix.lower() not in _DRAWINGS:
        write_csv(folder / "minutes.csv", minutes([answer for own in recordings.values() for answer in own]))
        log.info("TextGrids, pictures and the minutes of each label are in %s", folder)


def _explain(model: Model, segments: Sequence[Segment], folder: PathLike, language: str | None) -> None:
    from isogloss.api.explain import explain

    for segment, result in zip(segments, explain(model, segments, folder, language=language), strict=True):
        if isinstance(result, RowError):
            log.warning("No explanation for %s: %s.", segment.name, result)
