"""One HTML file that needs nothing else, and its figures as files beside it."""

import base64
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import resources
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from isogloss.corpus.corpus import Corpus
from isogloss.report.blocks import Plate, Prose, Section, Table, words_in
from isogloss.report.catalogue import Catalogue
from isogloss.report.exhibits import present
from isogloss.report.folder import FIGURES, FigureFolder
from isogloss.report.formats import brief_path
from isogloss.report.plots.style import house_style, settle
from isogloss.runtime.files import PathLike, check_writable, write_text
from isogloss.runtime.spreadsheet import write_csv
from isogloss.runtime.version import __version__
from isogloss.study.exhibit import Exhibit

_RASTER_DPI = 250


def write_page(
    path: PathLike,
    title: str,
    introduction: str | Sequence[str],
    exhibits: Sequence[Exhibit],
    *,
    corpus: Corpus | None = None,
    audio: bool = False,
) -> None:
    """A page of paragraphs and exhibits. Rows of `corpus` can be heard, and with `audio` some are embedded."""
    catalogue = Catalogue(corpus)
    paragraphs = [introduction] if isinstance(introduction, str) else introduction
    blocks = [*map(Prose, paragraphs), *(present(exhibit, catalogue) for exhibit in exhibits)]
    page = Page(title, brief_path(corpus.name) if corpus else "", [Section("", blocks)], catalogue)
    page.write(Path(path), inputs=corpus.sources if corpus else (), audio=audio)


@dataclass(frozen=True)
class _Files:
    """A block's files by format, and its picture for the page: SVG in base 64, and its size in inches."""

    paths: dict[str, Path]
    picture: str = ""
    size: Sequence[float] = ()

    @property
    def anchor(self) -> str:
        return f"figure-{self.paths['csv'].stem}"

    @property
    def links(self) -> dict[str, str]:
        return {suffix.upper(): f"{FIGURES}/{path.name}" for suffix, path in self.paths.items()}


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    sections: Sequence[Section]
    catalogue: Catalogue

    def write(self, path: Path, *, inputs: Sequence[Path], audio: bool) -> None:
        check_writable(path, inputs=inputs)
        folder = FigureFolder(path, inputs)
        sections = [section for section in self.sections if section.blocks]
        blocks = [block for section in sections for block in section.blocks if isinstance(block, Table | Plate)]
        files = {block: _save(block, folder) for block in blocks}
        data = self.catalogue.to_json(path.parent, audio=audio)
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("isogloss.report", "template"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters["with_options"] = _with_options
        html = templates.get_template("page.html").render(
            page=self,
            sections=sections,
            files=files,
            # Within a script element, only `<` can end the data early.
            data=Markup(json.dumps(data, separators=(",", ":")).replace("<", r"\u003c")),
            clips=len(data["clips"]),
            has_sounds=bool(data["sounds"]),
            style=_asset("page.css"),
            script=_asset("page.js"),
            version=__version__,
        )
        write_text(path, html)


def _with_options(text: str) -> Markup:
    """Set options such as `--crop` as code, in which no line breaks."""
    return Markup(re.sub(r"(?<= )--[a-z]+\b", r"<code>\g<0></code>", str(escape(text))))


def _asset(name: str) -> Markup:
    return Markup(resources.files("isogloss.report").joinpath("template", name).read_text("utf-8"))


def _save(block: Table | Plate, folder: FigureFolder) -> _Files:
    writers: dict[str, Callable[[Path], object]] = {"csv": partial(write_csv, table=block.data)}
    if block.figure is None:
        return _Files(folder.add(block.name, writers))
    with house_style(words_in(block.data)):
        figure = block.figure()
        settle(figure)
        save = partial(figure.savefig, dpi=_RASTER_DPI)
        # Without dates, the same results give the same bytes.
        drawings = {
            "svg": partial(save, metadata={"Date": None}),
            "pdf": partial(save, metadata={"CreationDate": None}),
        }
        files = folder.add(block.name, {**drawings, **writers})
    return _Files(files, base64.b64encode(files["svg"].read_bytes()).decode(), figure.get_size_inches().tolist())
