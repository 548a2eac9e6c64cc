"""Turning annotated recordings into a row for each turn."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from isogloss.corpus import tiers
from isogloss.corpus.annotation import Annotation, Tier, annotation_beside
from isogloss.corpus.audio import Seconds, Span
from isogloss.corpus.elan import read_elan
from isogloss.corpus.listing import Listing, stack
from isogloss.corpus.paths import AUDIO_SUFFIXES
from isogloss.corpus.speakers import SpeakerSheet
from isogloss.corpus.tables import listed
from isogloss.corpus.text import tidy
from isogloss.corpus.textgrid import read_textgrid
from isogloss.corpus.times import format_time
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike

WHOLE_RECORDINGS = "none"
OVERLAP_REASON = "overlaps the speech of another speaker"

Row = dict[str, str]

_SHORTEST_REMNANT: Seconds = 0.3


def read_annotation(path: PathLike) -> Annotation:
    """An ELAN file or a TextGrid, as its name says."""
    return read_elan(path) if Path(path).suffix.lower() == ".eaf" else read_textgrid(path)


def recording_of(annotation: Path) -> Path:
    """The recording in an annotation's folder that bears its name, or else that it links."""
    beside = sorted((file for file in annotation.parent.iterdir() if file.suffix.lower() in AUDIO_SUFFIXES), key=_rank)
    named = [file for file in beside if tidy(file.stem) == tidy(annotation.stem)]
    media = () if named else read_annotation(annotation).media
    if found := named or [file for name in media for file in beside if tidy(file.name) == tidy(name)]:
        return found[0]
    raise IsoglossError(f"There is no recording for {annotation}: put it in the same folder, under the same name.")


def _rank(recording: Path) -> int:
    suffix = recording.suffix.lower()
    return AUDIO_SUFFIXES.index(suffix) if suffix in AUDIO_SUFFIXES else len(AUDIO_SUFFIXES)


def list_turns(listing: Listing, patterns: list[str], sheet: SpeakerSheet | None, every_turn: bool) -> Listing:
    """Replace each annotated recording's row with its turns on the tiers that count."""
    if patterns == [WHOLE_RECORDINGS]:
        return listing
    files = _annotation_files(set(listing.files.values()))
    if not files:
        if patterns:
            raise IsoglossError("--tier needs a TextGrid or ELAN file beside each recording, with the same name.")
        return listing
    annotations = {file: _read_or_explain(file) for file in dict.fromkeys(files.values())}
    readable = {file: annotation for file, annotation in annotations.items() if isinstance(annotation, Annotation)}
    chosen = {file: _choose(file, annotation, patterns, sheet, every_turn) for file, annotation in readable.items()}
    listing = replace(listing, sources=(*listing.sources, *annotations))
    if readable and not any(chosen.values()):
        if patterns:
            names = dict.fromkeys(tier.name for annotation in readable.values() for tier in annotation.tiers)
            raise IsoglossError(f"No annotation has the tier {listed(patterns)}: their tiers are {listed(names, 20)}.")
        return listing
    main = {files[recording]: recording for recording in sorted(files, key=_rank, reverse=True)}
    rows: list[Row] = []
    for row in listing.table.to_dict("records"):
        recording = listing.files[row["path"]]
        file = files.get(recording)
        if file is None or (file in chosen and not chosen[file]):
            reason = f"{file.name} has no tier that counts" if file else "has no TextGrid or ELAN file beside it"
            rows.append(row if every_turn and not patterns else row | {"reason": reason})
        elif file not in readable:
            rows.append(row | {"reason": str(annotations[file])})
        elif listing.is_folder and main[file] != recording:
            rows.append(row | {"reason": f"{file.name} is read with {main[file].name} instead"})
        else:
            found = [
                turn | {"speaker": _speaker(row, tier, len(chosen[file]) == 1, sheet, every_turn)}
                for tier in chosen[file]
                for turn in _turn_rows(row, tier, [] if every_turn else tiers.other_speech(tier, readable[file]))
            ]
            rows += sorted(found, key=lambda turn: float(turn["start"])) or [row | {"reason": "its tier has no turns"}]
    table = stack(pd.DataFrame(rows, dtype=str))
    if "speaker" in table and not table["speaker"].any():
        del table["speaker"]
    reasons = table.pop("reason") if "reason" in table else pd.Series("", table.index)
    return replace(listing, table=table).without(reasons)


def _annotation_files(recordings: set[Path]) -> dict[Path, Path]:
    files = {recording: file for recording in sorted(recordings) if (file := annotation_beside(recording))}
    claimed = set(files.values())
    for folder in sorted({recording.parent for recording in recordings - files.keys()}):
        for file in sorted(set(folder.glob("[!.]*.eaf")) - claimed):
            try:
                files.setdefault(recording_of(file), file)
            except IsoglossError:
                continue  # A template, or the annotation of a recording that is not here.
    return {recording: file for recording, file in files.items() if recording in recordings}


def _read_or_explain(file: Path) -> Annotation | IsoglossError:
    try:
        return read_annotation(file)
    except IsoglossError as error:
        return error


def _choose(
    file: Path, annotation: Annotation, patterns: list[str], sheet: SpeakerSheet | None, every_turn: bool
) -> list[Tier]:
    if patterns:
        names = {tier.name for tier in annotation.tiers}
        split = [part for pattern in patterns for part in ([pattern] if pattern in names else pattern.split(","))]
        return tiers.named_tiers(annotation, [pattern.strip() for pattern in split])
    speech = tiers.speech_tiers(annotation)
    in_sheet = [tier for tier in speech if sheet and sheet.find(tiers.voice(tier))]
    if every_turn or len(speech) < 2:
        return speech
    if len(in_sheet) == 1:
        return in_sheet
    raise IsoglossError(
        f"{file} has the tiers {listed(tier.name for tier in speech)}: say whose turns count with --tier NAME, "
        f"--tier '!NAME' for all but one, --tier '*' for all, or --tier {WHOLE_RECORDINGS} for whole recordings."
    )


def _speaker(row: Row, tier: Tier, alone: bool, sheet: SpeakerSheet | None, every_turn: bool) -> str:
    """Who speaks on a tier, or `""` if all that is known is a role such as `informant`."""
    voice = tiers.voice(tier)
    if sheet and sheet.find(voice):
        return voice
    known = row.get("speaker") or (sheet and sheet.speaker_of(row["path"]))
    if alone and known:
        return known
    return "" if tiers.is_role(voice) and (alone or not every_turn) else voice


def _turn_rows(row: Row, tier: Tier, others: list[Span]) -> Iterator[Row]:
    """A tier's turns within the row's own times. A turn that loses a part to overlap loses its transcript too."""
    first, last = float(row.get("start") or 0), float(row.get("end") or math.inf)
    for turn in tiers.turns(tier):
        span = (max(turn.start, first), min(turn.end, last))
        if span[0] >= span[1]:
            continue
        clear = tiers.subtract(span, others)
        if clear != [span]:
            clear = [(start, end) for start, end in clear if end - start >= _SHORTEST_REMNANT]
        whole = clear == [(max(turn.start, 0), turn.end)]
        base = row | {"tier": tier.name, "text": " ".join(tidy(turn.text).split()) if whole else ""}
        for start, end in clear:
            yield base | {"start": format_time(start), "end": format_time(end)}
        for start, end in tiers.subtract(span, clear):
            yield base | {"start": format_time(start), "end": format_time(end), "reason": OVERLAP_REASON}
