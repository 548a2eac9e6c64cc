"""Numbers and names as a reader expects to see them."""

from pathlib import PurePath

import numpy as np
import pandas as pd

NOTHING = "–"
FIGURE_NAMES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "eer": "EER",
    "cavg": "Cavg",
    "cllr": "Cllr",
}


def percent(share: float | None) -> str:
    """To one decimal, which never makes a few errors look like none."""
    if share is None or np.isnan(share):
        return NOTHING
    return ">99.9%" if 0.9995 <= share < 1 else "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def figure(name: str, value: float | None) -> str:
    """Cllr is in bits, and the other figures are rates."""
    return f"{value:.3f}" if name == "cllr" and value is not None else percent(value)


def figure_range(name: str, low: float, high: float) -> str:
    return f"{low:.3f}–{high:.3f}" if name == "cllr" else f"{100 * low:.1f}–{100 * high:.1f}"


def difference(name: str, value: float) -> str:
    """Rates differ by percentage points."""
    return (f"{value:+z.3f}" if name == "cllr" else f"{100 * value:+z.1f}").replace("-", "−")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def p_statement(p: float) -> str:
    """With spaces that keep it on one line."""
    return ("p < 0.001" if p < 0.001 else f"p = {p_value(p)}").replace(" ", "\N{NO-BREAK SPACE}")


def joined(names: list[str]) -> str:
    """Such as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def brief_path(name: str) -> str:
    """A file with its folder, and nothing above that, such as a user's name."""
    path = PurePath(name)
    return "/".join(path.relative_to(path.anchor).parts[-2:]) or name


def heading(column: object) -> str:
    return str(column).replace("_", " ")


def is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def as_text(column: pd.Series) -> list[str]:
    """A column's cells. Its numbers share their decimals, so that they line up."""
    if pd.api.types.is_bool_dtype(column):
        column = column.map({True: "yes", False: "no"})
    if not pd.api.types.is_float_dtype(column):
        return list(map(str, column.astype(object).where(column.notna(), "")))
    values = column.to_numpy(float, na_value=np.nan)
    if column.name == "p" or str(column.name).startswith("p_"):
        return ["" if np.isnan(value) else p_value(value) for value in values]
    decimals = 2 if column.name in ("start", "end") else _decimals(np.abs(values[np.isfinite(values)]))
    return ["" if np.isnan(value) else f"{value:z.{decimals}f}".replace("-", "−") for value in values.tolist()]


def _decimals(sizes: np.ndarray) -> int:
    """Enough for three digits of the larger values."""
    if (sizes % 1 == 0).all():
        return 0
    return int(np.clip(2 - np.floor(np.log10(np.quantile(sizes[sizes > 0], 0.75))), 3 * (sizes.max() <= 1), 6))
