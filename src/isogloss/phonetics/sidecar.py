"""Where a row's transcript is: in the manifest, or in a file beside the recording."""

from isogloss.corpus import tiers
from isogloss.corpus.annotation import annotation_beside
from isogloss.corpus.segment import Segment
from isogloss.corpus.text import read_text
from isogloss.runtime.errors import IsoglossError, RowError, attempt

_TOLERANCE = 0.01


def transcript_of(segment: Segment) -> str:
    """A row's `text`, or else that of a `.lab`, `.txt`, TextGrid or ELAN file named like its recording."""
    if segment.text and segment.text.strip():
        return segment.text
    try:
        text = _from_text_file(segment) or _from_annotation(segment)
    except RowError:
        raise
    except IsoglossError as error:
        raise RowError(f"its transcript cannot be read: {str(error).rstrip('.')}") from error
    if not text:
        raise RowError("it has no transcript: add a text column, or a .lab, .txt or TextGrid file beside the recording")
    return text


def has_transcript(segment: Segment) -> bool:
    return not isinstance(attempt(transcript_of, segment), RowError)


def _from_text_file(segment: Segment) -> str:
    from isogloss.corpus.folders import text_beside

    if (file := text_beside(segment.path)) is None:
        return ""
    if segment.start > 0 or segment.end is not None:
        raise RowError(f"it is part of a recording, but {file.name} transcribes the whole: give the row a text")
    return read_text(file).strip()


def _from_annotation(segment: Segment) -> str:
    """The turns of the only speaker, or else the words. A turn that reaches outside the row cannot be used."""
    from isogloss.corpus.turns import read_annotation

    if (file := annotation_beside(segment.path)) is None:
        return ""
    annotation = read_annotation(file)
    chosen = tiers.speech_tiers(annotation) or [
        tier for tier in annotation.tiers if tier.name.casefold() in ("word", "words")
    ]
    end = segment.end or float("inf")
    heard = [
        [turn for turn in tiers.turns(tier) if turn.end > segment.start + _TOLERANCE and turn.start < end - _TOLERANCE]
        for tier in chosen
    ]
    heard = [turns for turns in heard if turns]
    if len(heard) > 1:
        raise RowError(f"several tiers of {file.name} transcribe it: choose with --tier")
    turns = heard[0] if heard else []
    if any(max(turn.start, 0) < segment.start - _TOLERANCE or turn.end > end + _TOLERANCE for turn in turns):
        raise RowError(f"it holds only part of a turn in {file.name}, so its words are unknown")
    return " ".join(turn.text for turn in turns).strip()
