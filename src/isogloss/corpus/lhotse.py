"""Lhotse manifests: cuts, or recordings with their supervisions. Commands and URLs are refused."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from isogloss.corpus.listing import Listing
from isogloss.corpus.manifests import list_table
from isogloss.corpus.tables import as_text
from isogloss.corpus.text import read_text
from isogloss.runtime.errors import IsoglossError

Record = dict[str, Any]

_SUFFIX = re.compile(r"\.jsonl?(\.gz)?$", re.IGNORECASE)


def is_manifest(path: Path) -> bool:
    return bool(_SUFFIX.search(path.name))


def manifests_in(folder: Path) -> list[Path]:
    """A folder's manifests of supervisions, or failing those of cuts, or of recordings."""
    for kind in ("supervisions", "cuts", "recordings"):
        if found := sorted(filter(is_manifest, folder.glob(f"*{kind}*"))):
            return found
    return []


def read_lhotse(files: list[Path]) -> Listing:
    """A row for each supervision, and for each cut or recording that has none."""
    rows: list[Record] = []
    sources = []
    for file in files:
        recordings = file.with_name(file.name.replace("supervisions", "recordings"))
        supervisions = file.with_name(file.name.replace("recordings", "supervisions"))
        paired = recordings != supervisions and supervisions.is_file()
        sources += [recordings, supervisions] if paired else [file]
        try:
            rows += _supervised_rows(recordings, supervisions) if paired else _cut_rows(file)
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise IsoglossError(
                f"{file} is no Lhotse manifest of cuts, recordings or supervisions: give one of those, or a CSV table."
            ) from error
    if not rows:
        raise IsoglossError(f"{files[0]} is empty: it needs at least one recording.")
    roots = [Path.cwd(), *files[0].absolute().parents]
    return list_table(as_text(pd.DataFrame(rows, dtype=object)), str(files[0]), roots, tuple(sources))


def _records(file: Path) -> list[Record]:
    text = read_text(file).strip()
    return json.loads(text) if text.startswith("[") else [json.loads(line) for line in text.split("\n") if line.strip()]


def _supervised_rows(recordings: Path, supervisions: Path) -> Iterator[Record]:
    by_id = {recording["id"]: recording for recording in _records(recordings)}
    for supervision in _records(supervisions):
        yield _row(by_id[supervision["recording_id"]], {"channel": 0} | supervision, 0, recordings)


def _cut_rows(file: Path) -> Iterator[Record]:
    for record in _records(file):
        if "tracks" in record:
            raise IsoglossError(
                f"{file} holds the mixed cut '{record['id']}': export its audio with save_audios first."
            )
        if "sources" in record:
            yield _row(record, {"id": record["id"]}, 0, file)
            continue
        # A supervision's times count from the start of its cut.
        for supervision in record.get("supervisions") or [
            {"id": record["id"], "start": 0, "duration": record["duration"]}
        ]:
            inherited = {"channel": record.get("channel"), "custom": record.get("custom")}
            yield _row(record["recording"], inherited | supervision, record["start"], file)


def _row(recording: Record, supervision: Record, offset: float, file: Path) -> Record:
    channel = supervision.get("channel")
    wanted = [channel] if isinstance(channel, int) else channel or recording["sources"][0]["channels"]
    source = {number: source for source in recording["sources"] for number in source["channels"]}[wanted[0]]
    changes_time = any(transform["name"] in ("Speed", "Tempo") for transform in recording.get("transforms") or ())
    if source["type"] != "file" or changes_time:
        raise IsoglossError(
            f"In {file}, '{recording['id']}' is a command, a URL or changed in speed, and isogloss reads only plain "
            "files: export the audio with save_audios first."
        )
    row = {"path": source["source"], "id": supervision["id"]}
    if "start" in supervision:
        start = offset + supervision["start"]
        row |= {"start": round(start, 9), "end": round(start + supervision["duration"], 9)}
    if len(wanted) == 1 and len(source["channels"]) > 1:
        row["channel"] = source["channels"].index(wanted[0]) + 1
    named = {name: supervision.get(name) for name in ("speaker", "text", "language", "gender")}
    extra = (supervision.get("custom") or {}) | named
    return row | {
        name: value for name, value in extra.items() if name not in row and isinstance(value, str | int | float)
    }
