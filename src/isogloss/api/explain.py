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
from isogloss.phonetics.sidecar import has_transcript
from isogloss.report.evidence import draw_evidence
from isogloss.runtime.errors import RowError, attempt
from isogloss.runtime.files import PathLike
from isogloss.runtime.progress import log, track
from isogloss.study.explanation import Explanation, explain_excerpt
from isogloss.study.model import Model
from isogloss.study.scoring import hear_rows


def explain(
    model: Model, segments: Sequence[Segment], folder: PathLike, *, language: str | None = None
) -> list[Explanation | RowError]:
    """Write `NAME.evidence.TextGrid` and `NAME.evidence.png` for each segment, at its relative path under `folder`.

    The evidence is given by word where a transcript in `language`, by default English, fits the speech. Further rows
    or channels of one recording get `NAME-2` and so on. Returns each segment's explanation, or why there is none.
    """
    found = hear_rows(model.systems.values(), segments)
    alignments = _align([excerpt.segment for excerpt in found if isinstance(excerpt, Excerpt)], language or "en")

    def draw(excerpt: Excerpt, stem: Path) -> Explanation:
        explanation = explain_excerpt(model, excerpt, alignments.get(excerpt.segment))
        write_textgrid(Path(folder, f"{stem}.evidence.TextGrid"), _annotate(explanation))
        draw_evidence(explanation, Path(folder, f"{stem}.evidence.png"))
        return explanation

    rows = track(zip(found, _stems(segments), strict=True), "Explaining", len(found))
    return [heard if isinstance(heard, RowError) else attempt(draw, heard, stem) for heard, stem in rows]


def _stems(segments: Sequence[Segment]) -> list[Path]:
    """For each segment, a relative path of its own, without a suffix."""
    recordings = relative_outputs({segment.path: segment.name for segment in segments}, ".audio")
    names = {Path(str(row)): recordings[segment.path].as_posix() for row, segment in enumerate(segments)}
    return list(relative_outputs(names, "").values())


def _align(segments: list[Segment], language: str) -> dict[Segment, Alignment]:
    transcribed = list(filter(has_transcript, segments))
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
