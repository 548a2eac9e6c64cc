"""ELAN's annotation files."""

from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from isogloss.corpus.annotation import Annotation, Interval, Tier
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike


def read_elan(path: PathLike) -> Annotation:
    """Every tier of an ELAN file, in the time of its first sound file. Symbolic ones take their parents' times."""
    from pympi.Elan import Eaf

    if not Path(path).is_file():
        raise IsoglossError(f"There is no file {path}: check the path.")
    try:
        document = Eaf(str(path), suppress_version_warning=True)
        media = sorted(document.media_descriptors, key=lambda link: not link.get("MIME_TYPE", "").startswith("audio"))
        origin = int(media[0].get("TIME_ORIGIN") or 0) if media else 0
        tiers = tuple(_read_tier(document, name, origin) for name in document.tiers)
    except Exception as error:  # pympi raises a bare Exception for bad XML, and KeyError for a missing attribute.
        raise IsoglossError(f"{path} is damaged or no ELAN file: open it in ELAN and save it again.") from error
    links = (link.get("RELATIVE_MEDIA_URL") or link.get("MEDIA_URL") or "" for link in media)
    names = tuple(PurePosixPath(unquote(link).replace("\\", "/")).name for link in links)
    return Annotation(
        tiers, max((interval.end for tier in tiers for interval in tier.intervals), default=0.0), 0.0, names
    )


def _read_tier(document: Any, name: str, origin: int) -> Tier:
    aligned, symbolic, attributes, _ = document.tiers[name]
    spans = [(first, last, text) for first, last, text, _ in aligned.values()]
    spans += [(*_slots(document, parent), text) for parent, text, _, _ in symbolic.values()]
    # A subdivision may leave inner boundaries without a time. Such annotations join, up to the next boundary with one.
    following = {first: (last, text) for first, last, text in spans}
    intervals = []
    for first, last, text in spans:
        if document.timeslots[first] is None:
            continue
        while document.timeslots[last] is None and last in following:
            last, more = following.pop(last)
            text = f"{text or ''} {more or ''}".strip()
        if document.timeslots[last] is not None:
            start, end = ((document.timeslots[slot] + origin) / 1000 for slot in (first, last))
            intervals.append(Interval(start, end, text or ""))
    intervals.sort(key=lambda interval: interval.start)
    return Tier(name, tuple(intervals), False, attributes.get("PARTICIPANT") or None, attributes.get("PARENT_REF"))


def _slots(document: Any, annotation: str) -> tuple[str, str]:
    aligned, symbolic, _, _ = document.tiers[document.annotations[annotation]]
    return aligned[annotation][:2] if annotation in aligned else _slots(document, symbolic[annotation][0])
