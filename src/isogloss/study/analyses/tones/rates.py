"""How often a tone can be identified, and how often it is the lexicon's, by speaker, word and other columns."""

import pandas as pd

from isogloss.study.exhibit import Exhibit

AGREES, MISPRONOUNCED, NEUTRAL, BAD_AUDIO = KINDS = ("agrees", "mispronounced", "neutral", "bad audio")
MOST_VALUES = 200

_PLACES = ("path", "start", "end", "speaker", "text")
_CAPTION = (
    "Identifiable is the share of tokens that clearly have some tone. Agreement is the share of those whose tone is "
    "the one in their label. Tokens with no contour count as bad audio."
)


def rate_exhibits(table: pd.DataFrame, kinds: pd.Series, label: str) -> list[Exhibit]:
    """`table` holds the corpus's columns. Those with over `MOST_VALUES`, or with few repeats, are left out."""
    others = [name for name in table if name not in (*_PLACES, label)]
    columns = [label, *(name for name in others if 1 < table[name].nunique() <= min(MOST_VALUES, len(table) / 2))]
    parts = [("all", pd.Series("", table.index)), *((name, table[name]) for name in columns)]
    by_column = pd.concat([_rates(values, kinds, "value") for _, values in parts], keys=[name for name, _ in parts])
    by_column = by_column.rename_axis(["column", None]).reset_index("column").reset_index(drop=True)
    exhibits = [Exhibit("tone-rates", "table", "Identifiable tones, by column", _CAPTION, by_column)]
    for column, unit in (("speaker", "speaker"), ("text", "word")):
        if column in table:
            rates = _rates(table[column].str.lower() if column == "text" else table[column], kinds, unit)
            rates = rates.sort_values([MISPRONOUNCED, "tokens"], ascending=False, kind="stable", ignore_index=True)
            exhibits.append(
                Exhibit(f"tone-rates-by-{unit}", "table", f"Identifiable tones, by {unit}", _CAPTION, rates)
            )
    return exhibits


def _rates(values: pd.Series, kinds: pd.Series, name: str) -> pd.DataFrame:
    counts = pd.get_dummies(pd.Categorical(kinds, KINDS), dtype=int).groupby(values.to_numpy()).sum()
    counts.columns = list(KINDS)
    total, clear = counts.sum(axis=1), counts[AGREES] + counts[MISPRONOUNCED]
    shares = pd.DataFrame({"tokens": total, "identifiable": clear / total, "agreement": counts[AGREES] / clear})
    return shares.join(counts).rename_axis(name).reset_index()
