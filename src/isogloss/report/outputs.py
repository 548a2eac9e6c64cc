"""The files that a study leaves in its folder."""

import json
from pathlib import Path

from isogloss.report.folder import FIGURES
from isogloss.runtime.files import write_text
from isogloss.runtime.spreadsheet import write_csv
from isogloss.study.results import Results


def output_files(folder: Path) -> list[Path]:
    """What must be writable, which is checked before the work is done."""
    return [folder / name for name in ("results.json", "scores.csv", "report.html", f"{FIGURES}/systems.csv")]


def write_outputs(results: Results, folder: Path, *, audio: bool = False) -> None:
    """The numbers are written first, so that they outlive any failure to draw them."""
    from isogloss.report.chapters import study_page

    write_text(folder / "results.json", json.dumps(results.to_json(), indent=1, ensure_ascii=False) + "\n")
    write_csv(folder / "scores.csv", results.scores())
    study_page(results).write(folder / "report.html", inputs=results.corpus.sources, audio=audio)
