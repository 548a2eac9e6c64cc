"""The sequences of phones that most favour each class in held-out speech, and where to hear them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from isogloss.features.excerpt import Excerpt
from isogloss.phonetics.phonotactics import Tokeniser
from isogloss.runtime.parallel import parallel_map
from isogloss.study.exhibit import Exhibit
from isogloss.study.heldout import HeldOut
from isogloss.study.sequences import phones_of, sequence_system, tally
from isogloss.systems.protocol import LabelledExcerpts
from isogloss.systems.sequences import WeighsSequences

_SEQUENCES_A_LENGTH = 4
_EXAMPLES = 5
_FEWEST_SPEAKERS = 3
_LEAST_RATIO = 1.5
_DECIMALS = {"count": 1, "rate": 3, "rate_elsewhere": 3, "evidence": 6}
_HEARD = 0.1  # The expected count from which a speaker is taken to have said a sequence.

_CAPTION = (
    "The pairs and triples that add most to each class's score under {spec}, in speech that the system had not heard; "
    "# is a pause. Counts are expected values over all that a recogniser may have heard, and rates are per 1,000 "
    "phones. Each is listed only if it is {ratio} times as common as in the other classes. A recogniser writes the "
    "nearest of its own phones, so listen before you take a sequence for a transcription."
)


@dataclass(frozen=True)
class _Heard:
    """One recogniser's sequences, as excerpts × their numbers. `evidence` is for each excerpt's own class."""

    tokeniser: Tokeniser
    counts: csr_array
    evidence: csr_array


def exhibits(held_out: HeldOut) -> list[Exhibit]:
    chosen = [(*found, fold.test) for fold in held_out.folds if (found := sequence_system(fold.systems))]
    if not chosen:
        return []
    by_fold = parallel_map(_hear_fold, chosen, description="Phone sequences")
    heard = [
        _Heard(parts[0].tokeniser, vstack([part.counts for part in parts]), vstack([part.evidence for part in parts]))
        for parts in zip(*by_fold, strict=True)
    ]
    excerpts = [excerpt for fold in held_out.folds for excerpt in fold.test.excerpts]
    rows = np.concatenate([fold.rows for fold in held_out.folds])
    labels, units = held_out.labels[rows], held_out.units[rows]
    candidates = pd.DataFrame(
        {"source": source} | record for source, own in enumerate(heard) for record in _candidates(own, labels, units)
    )
    if candidates.empty:
        return []
    ranked = candidates.sort_values(["label", "evidence"], ascending=[True, False], kind="stable")
    sequences, places = [], []
    for record in ranked.groupby(["label", "length"]).head(_SEQUENCES_A_LENGTH).to_dict("records"):
        own, number, label = heard[record.pop("source")], record.pop("number"), record.pop("label")
        phones = phones_of(number, own.tokeniser.size)
        names = {
            "class": held_out.classes[label],
            "sequence": own.tokeniser.spell(phones),
            "recogniser": own.tokeniser.name,
        }
        examples = _examples(own.tokeniser, phones, [excerpts[row] for row in record.pop("clearest")])
        sequences.append(names | record | (examples[0] if examples else {}))
        places += [names | example for example in examples]
    caption = _CAPTION.format(spec=chosen[0][0], ratio=_LEAST_RATIO)
    table = pd.DataFrame(sequences).drop(columns=["length", "posterior"], errors="ignore")
    table = table.astype({"count": float, "evidence": float}).round(_DECIMALS)
    return [
        Exhibit("phone-sequences", "table", "The phone sequences that favour each class", caption, table),
        Exhibit(
            "phone-sequence-places",
            "table",
            "Where those sequences occur",
            f"The likeliest place in each of up to {_EXAMPLES} speakers' recordings, with the recogniser's posterior.",
            pd.DataFrame(places),
        ),
    ]


def _hear_fold(fold: tuple[str, WeighsSequences, LabelledExcerpts]) -> list[_Heard]:
    _, system, test = fold
    columns: dict[Tokeniser, list[tuple[np.ndarray, np.ndarray, np.ndarray]]] = {}
    for excerpt, label in zip(test.excerpts, test.labels, strict=True):
        for found in tally(system, excerpt):
            # Copies, or every class's evidence would stay in memory.
            own = found.numbers, found.counts.copy(), found.evidence[:, label].copy()
            columns.setdefault(found.tokeniser, []).append(own)
    heard = []
    for tokeniser, rows in columns.items():
        numbers, *values = map(np.concatenate, zip(*rows, strict=True))
        starts = np.cumsum([0, *(len(row[0]) for row in rows)])
        shape = len(rows), tokeniser.size**2 + tokeniser.size**3
        heard.append(_Heard(tokeniser, *(csr_array((own, numbers, starts), shape) for own in values)))
    return heard


def _candidates(heard: _Heard, labels: np.ndarray, units: np.ndarray) -> Iterator[dict[str, object]]:
    """Each class's best pairs and triples from one recogniser, with the rows in which they are clearest."""
    pairs = heard.tokeniser.size**2
    everywhere = heard.counts.sum(axis=0, dtype=float)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        own = heard.counts[rows].tocsc()
        counts, evidence = own.sum(axis=0, dtype=float), heard.evidence[rows].sum(axis=0) / len(rows)
        rates, elsewhere = (1000 * part / max(part[:pairs].sum(), 1) for part in (counts, everywhere - counts))
        marked = np.flatnonzero((evidence > 0) & (rates > _LEAST_RATIO * elsewhere))
        needed = min(_FEWEST_SPEAKERS, len(set(units[rows])))
        for length, numbers in ((2, marked[marked < pairs]), (3, marked[marked >= pairs])):
            for number in numbers[np.argsort(-evidence[numbers], kind="stable")[: 2 * _SEQUENCES_A_LENGTH]]:
                by_row = pd.Series(own[:, [number]].toarray().ravel(), rows)
                by_speaker = by_row.groupby(units[rows])
                speakers = int((by_speaker.sum() >= _HEARD).sum())
                if speakers >= needed:
                    yield {
                        "label": label,
                        "number": number,
                        "length": length,
                        "count": counts[number],
                        "speakers": speakers,
                        "rate": rates[number],
                        "rate_elsewhere": max(elsewhere[number], 0),
                        "evidence": evidence[number],
                        "clearest": by_row[by_speaker.idxmax()].nlargest(_EXAMPLES).index.tolist(),
                    }


def _examples(tokeniser: Tokeniser, phones: Sequence[int], excerpts: Sequence[Excerpt]) -> list[dict[str, object]]:
    """The likeliest place in each excerpt, the likeliest of them first."""
    found = [(excerpt.segment.name, tokeniser.find(excerpt, phones)) for excerpt in excerpts]
    best = [(name, *places[places[:, 2].argmax()]) for name, places in found if len(places)]
    return [
        dict(zip(("path", "start", "end", "posterior"), place, strict=True))
        for place in sorted(best, key=lambda place: place[-1], reverse=True)
    ]
