"""`identify --explain`: a TextGrid and a picture of the evidence in each recording."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from isogloss.corpus import decoding
from isogloss.corpus.annotation import Annotation, Interval, Tier
from isogloss.corpus.paths import relative_outputs
from isogloss.corpus.segment import Segment
from isogloss.corpus.textgrid import write_textgrid
from isogloss.features.excerpt import Excerpt
from isogloss.phonetics.alignment import Alignment
from isogloss.phonetics.sidecar import transcript_of
from isogloss.report.evidence import draw_evidence
from isogloss.runtime.errors import RowError
from isogloss.runtime.files import PathLike
from isogloss.runtime.progress import log, track
from isogloss.study.explanation import Explanation, explain_excerpt
from isogloss.study.model import Model
from isogloss.study.scoring import compute_features, find_excerpts


def explain(
    model: Model, segments: Sequence[Segment], folder: PathLike, *, language: str | None = None
) -> list[Explanation | RowError]:
    """Write `NAME.evidence.TextGrid` and `NAME.evidence.png` for each segment, at its relative path under `folder`.

    The evidence is given by word where a transcript in `language`, by default English, fits the speech. Further rows
    or channels of one recording get `NAME-2` and so on. Returns each segment's explanation, or why there is none.
    """
    systems = model.systems.values()
    found = find_excerpts(systems, segments)
    heard = {row: excerpt for row, excerpt in enumerate(found) if isinstance(excerpt, Excerpt)}
    results: dict[int, Explanation | RowError] = {
        row: error for row, error in enumerate(found) if isinstance(error, RowError)
    }
    rows = list(heard)
    results |= {rows[place]: error for place, error in compute_features(systems, list(heard.values())).items()}
    rows = [row for row in rows if row not in results]
    alignments = _align([segments[row] for row in rows], language or "en")
    stems = _stems(segments)
    for row in track(rows, "Explaining", len(rows)):
        try:
            results[row] = explanation = explain_excerpt(model, heard[row], alignments.get(segments[row]))
            write_textgrid(Path(folder, f"{stems[row]}.evidence.TextGrid"), _annotate(explanation))
            draw_evidence(explanation, Path(folder, f"{stems[row]}.evidence.png"))
        except RowError as error:
            results[row] = error
    return [results[row] for row in range(len(segments))]


def _stems(segments: Sequence[Segment]) -> list[Path]:
    """For each segment, a relative path of its own, without a suffix."""
    recordings = relative_outputs({segment.path: segment.name for segment in segments}, ".audio")
    names = {Path(str(row)): recordings[segment.path].as_posix() for row, segment in enumerate(segments)}
    return list(relative_outputs(names, "").values())


def _has_transcript(segment: Segment) -> bool:
    try:
        return bool(transcript_of(segment))
    except RowError:
        return False


def _align(segments: list[Segment], language: str) -> dict[Segment, Alignment]:
    transcribed = list(filter(_has_transcript, segments))
    if not transcribed:
        return {}
    from isogloss.phonetics.aligner import Aligner

    alignments = {}
    for segment, alignment in zip(transcribed, Aligner.create(language).align_all(transcribed), strict=True):
        if isinstance(alignment, RowError) or alignment.suspect:
            reason = alignment if isinstance(alignment, RowError) else f"its transcript does not fit as '{language}'"
            log.warning("%s is explained by stretch and not by word: %s.", segment.name, reason)
        else:
            alignments[segment] = alignment
    return alignments


def _annotate(explanation: Explanation) -> Annotation:
    stretches, segment = explanation.stretches, explanation.segment

    def tier(name: str, texts: Iterable[str]) -> Tier:
        return Tier(name, tuple(map(Interval, stretches["start"], stretches["end"], texts)))

    tiers = (
        Tier("answer", (Interval(stretches["start"].min(), stretches["end"].max(), explanation.answer),)),
        *([tier("words", stretches["word"])] if stretches["word"].any() else []),
        tier("evidence", (f"{value:+.3f}" for value in stretches["evidence"])),
        tier("favours", stretches["favours"]),
    )
    return Annotation(tiers, segment.start + decoding.duration_of(segment))
