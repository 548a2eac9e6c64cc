"""Aligning a corpus's transcripts for the analyses that can use them."""

import re
from collections.abc import Iterable

import numpy as np

from isogloss.phonetics.alignment import Alignment
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.progress import log
from isogloss.study.heldout import HeldOut

# Words that make up over a tenth of running English, and are rare in other languages.
_ENGLISH = re.compile("the|and|that|this|these|with|from|you|she|they|his|have|not|were|would|what|which|there|it")
_LEAST_ENGLISH = 0.05


def looks_english(texts: Iterable[str]) -> bool:
    words = [word for text in texts for word in re.findall(r"\w+", text.lower())]
    return sum(bool(_ENGLISH.fullmatch(word)) for word in words) > _LEAST_ENGLISH * len(words)


def align_rows(held_out: HeldOut) -> dict[int, Alignment]:
    """The alignments of the rows whose transcript fits. With no language given, there are none unless it is English."""
    segments = held_out.corpus.segments
    rows = np.flatnonzero([bool(segment.text) for segment in segments])
    labels = held_out.labels[rows]
    by_class = ((segments[row].text or "" for row in rows[labels == label].tolist()) for label in np.unique(labels))
    if not len(rows) or not (held_out.language or all(map(looks_english, by_class))):
        return {}
    from isogloss.phonetics.aligner import Aligner

    try:
        aligner = Aligner.create(held_out.language or "en")
    except IsoglossError as error:  # The figures are worth more than the analyses that would follow them.
        log.warning("Words and vowels are not analysed. %s", error)
        return {}
    alignments = aligner.align_all([segments[row] for row in rows.tolist()])
    return {
        int(row): alignment
        for row, alignment in zip(rows, alignments, strict=True)
        if not isinstance(alignment, RowError) and not alignment.suspect
    }
