"""Telling what kind of corpus a path is, and reading it with its annotations and its sheet of speakers."""

import os
from pathlib import Path

import pandas as pd

from isogloss.corpus import kaldi, lhotse
from isogloss.corpus.annotation import ANNOTATION_SUFFIXES
from isogloss.corpus.folders import list_recordings, read_folder
from isogloss.corpus.listing import Listing
from isogloss.corpus.manifests import common_voice_lists, list_table, read_common_voice, read_manifest
from isogloss.corpus.paths import AUDIO_SUFFIXES
from isogloss.corpus.speakers import SpeakerSheet
from isogloss.corpus.tables import as_text
from isogloss.corpus.turns import list_turns, recording_of
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike

_MANIFEST_NAMES = ("manifest.csv", "manifest.tsv", "manifest.xlsx")


def read_listing(
    source: PathLike | pd.DataFrame, speakers: PathLike | pd.DataFrame | None, tiers: list[str], every_turn: bool
) -> Listing:
    """The rows of any corpus. A folder's annotations are always consulted, a manifest's only if tiers are named."""
    if isinstance(source, pd.DataFrame):
        listing = list_table(as_text(source), "the table", [Path.cwd()])
    else:
        listing = _read_path(Path(source))
    sheet = None if speakers is None else SpeakerSheet.read(speakers)
    if tiers or listing.is_folder:
        listing = list_turns(listing, tiers, sheet, every_turn)
    return listing if sheet is None else sheet.join(listing)


def _read_path(path: Path) -> Listing:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists may raise.)
        raise IsoglossError(f"There is no file or folder {path}: check the path.")
    if path.is_dir():
        return _read_any_folder(path)
    if path.name == kaldi.RECORDING_LIST:
        return kaldi.read_kaldi(path.parent)
    if lhotse.is_manifest(path):
        return lhotse.read_lhotse([path])
    if path.suffix.lower() in ANNOTATION_SUFFIXES:
        path = recording_of(path)
    if path.suffix.lower() in AUDIO_SUFFIXES:
        return list_recordings(path.absolute().parent, [path.absolute()])
    return read_manifest(path)


def _read_any_folder(folder: Path) -> Listing:
    for name in _MANIFEST_NAMES:
        if (folder / name).is_file():
            return read_manifest(folder / name)
    if (folder / kaldi.RECORDING_LIST).is_file():
        return kaldi.read_kaldi(folder)
    if manifests := lhotse.manifests_in(folder):
        return lhotse.read_lhotse(manifests)
    if lists := common_voice_lists(folder):
        return read_common_voice(folder, lists)
    return read_folder(folder)
