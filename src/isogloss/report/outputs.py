"""The files that a study leaves in its folder."""

import json
from pathlib import Path

from isogloss.corpus.corpus import Corpus
from isogloss.report.folder import FIGURES
from isogloss.runtime.files import check_writable, write_text
from isogloss.runtime.spreadsheet import write_csv
from isogloss.study.results import Results


def check_outputs(folder: Path, corpus: Corpus) -> None:
    """Refuse a folder that cannot take the files, before the work is done."""
    for name in ("results.json", "scores.csv", "report.html", f"{FIGURES}/systems.csv"):
        check_writable(folder / name, inputs=corpus.sources)


def write_outputs(results: Results, folder: Path, *, audio: bool = False) -> None:
    """The numbers are written first, so that they outlive any failure to draw them."""
    from isogloss.report.chapters import study_page

    write_text(folder / "results.json", json.dumps(results.to_json(), indent=1, ensure_ascii=False) + "\n")
    write_csv(folder / "scores.csv", results.scores())
    study_page(results).write(folder / "report.html", inputs=results.corpus.sources, audio=audio)
