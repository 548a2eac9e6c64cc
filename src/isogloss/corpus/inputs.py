"""The inputs of `identify`: files, folders and manifests, in the order given."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.corpus.paths import is_recording, printable, walk
from isogloss.corpus.segment import Segment
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike

if TYPE_CHECKING:
    from isogloss.corpus.corpus import Where

_MANIFEST = re.compile(r"(\.(csv|tsv|tab|xlsx|xlsm|xls|ods|jsonl|eaf|textgrid)(\.gz)?|^wav\.scp)$", re.IGNORECASE)


def find_segments(
    inputs: PathLike | Sequence[PathLike],
    *,
    where: "Where" = None,
    speakers: PathLike | None = None,
    tier: Sequence[str] | None = None,
) -> list[Segment]:
    """A segment for each file, each recording under a folder, and each row of a manifest.

    A missing file, an empty folder or a bad row gets a segment too, which fails with its reason when it is loaded.
    With `where`, `speakers` or `tier`, a folder is read as a corpus.
    """
    as_corpus = bool(where or speakers or tier)
    segments: list[Segment] = []
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        path, name = Path(given), printable(os.fspath(given))
        is_folder = os.path.isdir(path)  # noqa: PTH112 (Path.is_dir may raise.)
        if as_corpus or (os.path.isfile(path.absolute() / "wav.scp") if is_folder else _MANIFEST.search(path.name)):  # noqa: PTH113
            segments += _corpus_segments(path, name, where, speakers, tier)
        elif is_folder:
            found = [Segment(file.absolute(), printable(file)) for file in walk(path) if is_recording(file)]
            segments += found or [Segment(path.absolute(), name, fault="is a folder with no recordings in it")]
        else:
            segments.append(Segment(path.absolute(), name))
    return segments


def _corpus_segments(
    path: Path, name: str, where: "Where", speakers: PathLike | None, tier: Sequence[str] | None
) -> list[Segment]:
    from isogloss.corpus.corpus import Corpus
    from isogloss.corpus.turns import OVERLAP_REASON

    try:
        corpus = Corpus.read(path, where=where, speakers=speakers, tier=tier)
    except IsoglossError as error:
        return [Segment(path.absolute(), name, fault=str(error))]
    skipped = zip(corpus.skipped["path"], corpus.skipped["reason"], strict=True)
    faults = [
        Segment(path.absolute(), row or name, fault=reason) for row, reason in skipped if reason != OVERLAP_REASON
    ]
    return [*corpus.segments, *faults]
