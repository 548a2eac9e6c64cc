"""The look of every figure: sizes, colours that colour-blind readers can tell apart, and fonts for any script."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

COLUMN, PAGE = 3.4, 7.0
"""Widths in inches."""

# Okabe and Ito's palette without its yellow, which is faint on white, and then three of Paul Tol's.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255", "#999933")
BLUE, RED = COLOURS[:2]
INK, GREY, FAINT = "#1d2327", "#6b747b", "#e3e6e8"
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
DASHES = ("-", (0, (4, 1.6)), (0, (1, 1.4)), (0, (5, 1.4, 1, 1.4)))

_LONGEST_LABEL = 32
_BUNDLED = "DejaVu Sans"
_LIKELY_FALLBACKS = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei", "Arial Unicode MS", "Noto Sans")
_SETTINGS: dict[Any, Any] = {
    "font.sans-serif": ["Arial", "Liberation Sans", "Helvetica", _BUNDLED],
    "font.size": 8.5,
    "text.parse_math": False,
    "text.color": INK,
    "axes.titlesize": "medium",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "figure.labelsize": "medium",
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handlelength": 1.6,
    "legend.columnspacing": 1.4,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "svg.fonttype": "none",
    "svg.hashsalt": "isogloss",
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {"color": GREY, "labelcolor": INK, "labelsize": 8, "major.size": 2.5}.items()
    },
}


@contextmanager
def house_style(texts: Iterable[object] = ()) -> Iterator[None]:
    """Draw and save inside this block. `texts` are the users' words in the figure, for which fonts are found."""
    fallbacks = _fonts_for(frozenset(letter for text in texts for letter in str(text) if letter > "~"))
    # Publishers want TrueType in a PDF, which the PostScript outlines of most Chinese fonts cannot become.
    fonts: dict[Any, Any] = {
        "font.family": ["sans-serif", _BUNDLED, *fallbacks],
        "pdf.fonttype": 3 if fallbacks else 42,
    }
    chatter = logging.getLogger("matplotlib.font_manager")
    level = chatter.level
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({**_SETTINGS, **fonts})
        warnings.filterwarnings("ignore", "Glyph .* missing")  # In SVG, the reader's machine may still have it.
        chatter.setLevel(logging.ERROR)
        try:
            yield
        finally:
            chatter.setLevel(level)


@cache
def _fonts_for(letters: frozenset[str]) -> list[str]:
    """Installed families that have the letters which Matplotlib's own font lacks."""
    order = {name: position for position, name in enumerate((_BUNDLED, *_LIKELY_FALLBACKS))}
    fonts = [font for font in font_manager.fontManager.ttflist if font.style == "normal" and font.weight == 400]
    missing, families = {ord(letter) for letter in letters if letter.isprintable()}, []
    for font in sorted(fonts, key=lambda font: (order.get(font.name, len(order)), "Sans" not in font.name, font.name)):
        if not missing:
            break
        if "Last Resort" in font.name or not Path(font.fname).is_file():
            continue
        face = FT2Font(font.fname)
        if face.scalable and (found := set(filter(face.get_char_index, missing))):
            missing -= found
            families.append(font.name)
    return [family for family in families if family != _BUNDLED]


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def short(label: object) -> str:
    """A label on one line, with its middle left out if it would crowd the figure."""
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in str(label)).split())
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


def add_legend(figure: Figure, keys: Iterable[tuple[Any, object]]) -> None:
    """Put keys and their labels under the figure, which grows to hold them."""
    handles, labels = zip(*((handle, short(label)) for handle, label in keys), strict=True)
    width, height = figure.get_size_inches()
    columns = max(1, int(width / (0.5 + 0.062 * max(map(len, labels)))))
    lines = -(-len(labels) // columns)
    figure.set_size_inches(width, height + 0.1 + 0.17 * lines)
    figure.legend(handles, labels, loc="outside lower center", ncols=-(-len(labels) // lines))


def settle(figure: Figure) -> None:
    """Work out the layout once, so that every format and the page's click targets share it."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
