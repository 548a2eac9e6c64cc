"""Pictures of a word's overlap pattern and networks."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from isogloss.api.articulation.training import read_design
from isogloss.phonetics.articulation.featureset import DEFAULT_TABLE
from isogloss.phonetics.articulation.sketch import Sketch, sketch
from isogloss.phonetics.transcript import Pronouncer
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.files import PathLike, check_writable
from isogloss.runtime.spreadsheet import write_csv

MAX_PHONES = 20


def draw_articulation(
    words: str | Sequence[str],
    *,
    language: str,
    features: PathLike = DEFAULT_TABLE,
    rules: PathLike | None = None,
    lexicon: PathLike | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """The states of each unit of each word or phrase, with the name of its `picture`. No model is needed.

    `output` gets that table as `states.csv`, and a PNG and an SVG for each pronunciation of a word, or for the first
    of a phrase.
    """
    design = read_design("articulatory", features, rules)
    pronouncer = Pronouncer.create(language, lexicon)
    pictures: dict[str, tuple[str, tuple[str, ...], list[Sketch]]] = {}
    for text in dict.fromkeys([words] if isinstance(words, str) else words):
        stem = re.sub(r"\W+", "-", text.lower()).strip("-")[:40] or "word"
        for phones in _pronunciations(text, pronouncer):
            name = next(
                name for name in (stem, *(f"{stem}-{n}" for n in range(2, len(pictures) + 3))) if name not in pictures
            )
            pictures[name] = text, phones, sketch(phones, design.table, design.rules)
    table = pd.DataFrame(
        [
            (text, name, position, unit.name, state.letter, *state.values)
            for name, (text, _, units) in pictures.items()
            for position, unit in enumerate(units, 1)
            for state in unit.states
        ],
        columns=["word", "picture", "position", "unit", "state", *design.table.features],
    )
    if output is not None:
        from isogloss.report.articulation_networks import draw_word

        check_writable(Path(output) / "states.csv", inputs=filter(None, (features, rules, lexicon)))
        for name, (text, phones, units) in pictures.items():
            files = [Path(output) / f"{name}.{suffix}" for suffix in ("png", "svg")]
            draw_word(files, f"{text}  /{' '.join(phones)}/", design.table.features, units)
        write_csv(Path(output) / "states.csv", table)
    return table


def _pronunciations(text: str, pronouncer: Pronouncer) -> list[tuple[str, ...]]:
    try:
        words = pronouncer.words(text)
    except RowError as error:
        raise IsoglossError(f"Cannot draw '{text}': {error}.") from error
    found = [variant.phones for variant in words[0].variants] if len(words) == 1 else [tuple(pronouncer.phones(text))]
    if max(map(len, found)) > MAX_PHONES:
        raise IsoglossError(f"'{text}' has more than the {MAX_PHONES} phones that fit a picture: draw it in parts.")
    return list(dict.fromkeys(found))
