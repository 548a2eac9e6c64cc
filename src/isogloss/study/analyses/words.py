"""The words and phones in which the held-out evidence best separates the classes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from isogloss.phonetics.alignment import Alignment
from isogloss.runtime.parallel import parallel_map
from isogloss.study.contrasts import FEWEST_SPEAKERS, contrast, speaker_means
from isogloss.study.exhibit import Exhibit
from isogloss.study.heldout import Fold, HeldOut
from isogloss.study.stretches import gather
from isogloss.study.transcripts import align_rows
from isogloss.systems.protocol import Traces

_BARS, _ROWS, _ROWS_A_CLASS = 15, 100, 3
_LEAST_HEARD = 0.5


def exhibits(held_out: HeldOut) -> list[Exhibit]:
    if not any(isinstance(system, Traces) for fold in held_out.folds for system in fold.systems.values()):
        return []
    if not (alignments := align_rows(held_out)):
        return []
    folds = parallel_map(partial(_fold_tokens, alignments), held_out.folds, description="Evidence")
    parts = [part for fold in folds for part in fold]
    if not parts:
        return []
    tokens = pd.concat(parts, ignore_index=True)
    tokens["label"], tokens["unit"] = held_out.labels[tokens["row"]], held_out.units[tokens["row"]]
    return [
        exhibit
        for kind in ("word", "phone")
        for exhibit in _describe(kind, tokens[tokens["kind"] == kind].reset_index(drop=True), held_out)
    ]


def _fold_tokens(alignments: dict[int, Alignment], fold: Fold) -> list[pd.DataFrame]:
    """The words and phones that were heard, with the mean evidence for each class in a column of its number."""
    parts = []
    for excerpt, row in zip(fold.test.excerpts, fold.rows, strict=True):
        if row not in alignments or (trace := fold.evidence(excerpt)) is None:
            continue
        records = []
        for word in alignments[row].words:
            records.append(("word", word.text.casefold(), word.text, word.start, word.end))
            records += [("phone", phone.label, word.text, phone.start, phone.end) for phone in word.phones]
        tokens = pd.DataFrame(records, columns=["kind", "item", "word", "start", "end"]).assign(row=row)
        evidence, heard = gather(*trace, tokens[["start", "end"]].to_numpy())
        tokens = tokens.join(pd.DataFrame(evidence - evidence.mean(axis=1, keepdims=True)))
        parts.append(tokens[heard > _LEAST_HEARD * (tokens["end"] - tokens["start"])])
    return parts


def _describe(kind: str, tokens: pd.DataFrame, held_out: HeldOut) -> Iterator[Exhibit]:
    evidence = tokens[list(range(len(held_out.classes)))].to_numpy()
    means = speaker_means(evidence, *(tokens[key].to_numpy() for key in ("item", "label", "unit")))
    if means.empty:
        return
    tokens = tokens.assign(own=evidence[np.arange(len(tokens)), tokens["label"]])
    ranked, classes = contrast(means), means.index.unique("label").sort_values()
    assured = (ranked["low"] > 0).sum() or "None"
    caption = (
        f"Separation is how much more held-out evidence for a class its own speakers give in a {kind} than other "
        f"speakers do, in log-likelihood. {len(ranked)} {kind}s had {FEWEST_SPEAKERS} or more speakers in each of "
        f"{len(classes)} classes, and the 95% intervals and p-values allow for all those comparisons. {assured} had an "
        "interval above zero; the others' order may be chance. Times come from automatic alignment, and a system also "
        f"hears what surrounds a {kind}."
    )
    bars = ranked.head(_BARS).rename_axis("x").reset_index().rename(columns={"separation": "y"})
    title = f"The {kind}s that best separate the classes"
    yield Exhibit(
        f"top-{kind}s", "bars", title, caption, bars[["x", "y", "low", "high"]], kind.capitalize(), "Separation"
    )
    table = _with_examples(kind, ranked.head(_ROWS), tokens, held_out)
    yield Exhibit(f"{kind}s", "table", f"{kind.capitalize()}s, each with its clearest example", caption, table)
    if len(classes) > 2:
        tables = [
            _with_examples(
                kind,
                contrast(means, label, families=len(classes)).head(_ROWS_A_CLASS),
                tokens[tokens["label"] == label],
                held_out,
            )
            for label in classes
        ]
        table = pd.concat(tables, ignore_index=True)
        table.insert(0, "class", table.pop("example_class"))
        yield Exhibit(f"{kind}s-by-class", "table", f"The {kind}s that mark each class", caption, table)


def _with_examples(kind: str, ranked: pd.DataFrame, tokens: pd.DataFrame, held_out: HeldOut) -> pd.DataFrame:
    """Beside each item, the token that gives the most evidence for its own class, with times in its recording."""
    best = tokens.loc[tokens.groupby("item")["own"].idxmax()[ranked.index]]
    segments = [held_out.corpus.segments[row] for row in best["row"]]
    offsets = np.array([segment.start for segment in segments])
    table = ranked.rename_axis(kind).reset_index()
    if kind == "phone":
        table["example_word"] = best["word"].to_numpy()
    return table.assign(
        example_class=[held_out.classes[label] for label in best["label"]],
        path=[segment.name for segment in segments],
        start=(best["start"].to_numpy() + offsets).round(3),
        end=(best["end"].to_numpy() + offsets).round(3),
    )
