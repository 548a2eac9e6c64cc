"""From a transcribed or annotated corpus to a manifest of tokens with their tones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from isogloss.api.align import align
from isogloss.corpus.corpus import Corpus, Where
from isogloss.corpus.segment import Segment
from isogloss.corpus.turns import WHOLE_RECORDINGS
from isogloss.phonetics.lexicon import Lexicon
from isogloss.phonetics.tokens.annotated import WORD_TIERS, Annotations, MissingTierError
from isogloss.phonetics.tokens.selection import Selection
from isogloss.phonetics.tokens.stretches import Stretch
from isogloss.phonetics.tokens.table import Tokens, left_out_path, tabulate, with_clips, write_tokens
from isogloss.runtime.errors import IsoglossError, RowError, attempt
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import using


def tokens(
    corpus: PathLike | pd.DataFrame | Corpus,
    *,
    lexicon: PathLike | None = None,
    pos: str | Sequence[str] = (),
    syllables: int | Sequence[int] = (),
    stress: int | Sequence[int] = (),
    alignments: PathLike | None = None,
    word_tier: str | None = None,
    language: str | None = None,
    clips: PathLike | None = None,
    output: PathLike | None = None,
    where: Where = None,
    speakers: PathLike | pd.DataFrame | None = None,
    tier: str | Sequence[str] | None = None,
    jobs: int | None = None,
    seed: int = 0,
) -> Tokens:
    """Find the words that have a tone in the `lexicon`; or, without one, take the labels of `tier` as tones.

    Words get their times from the annotations in `alignments`, else from a word tier beside the recording, and else
    from the aligner. `output` gets the manifest, and a table beside it says what was left out. Nothing is drawn at
    random, whatever the `seed`.
    """
    tags = [tag.strip() for each in ([pos] if isinstance(pos, str) else pos) for tag in each.split(",") if tag.strip()]
    counts, stresses = ([each] if isinstance(each, int) else list(each) for each in (syllables, stress))
    if lexicon is None and (tags or counts or stresses):
        raise IsoglossError("--pos, --syllables and --stress choose words from a lexicon: give one with --lexicon.")
    if lexicon is None and not tier:
        raise IsoglossError("Say where the tones are: in a --lexicon FILE, or in the labels of a --tier NAME.")
    turns = tier if lexicon else None if isinstance(corpus, Corpus) else WHOLE_RECORDINGS
    # Where only the tiers name the speakers, the sheet and the conditions must wait for the tokens.
    later = lexicon is None and not Corpus.read(corpus, tier=turns).has("speaker")
    rows = Corpus.read(corpus, tier=turns, where=None if later else where, speakers=None if later else speakers)
    annotations = Annotations(rows, None if alignments is None else Path(alignments))
    if output is not None:
        rows.protect(output, left_out_path(output), beside=[*annotations.files.values(), lexicon, speakers])
    word_tiers = [word_tier] if word_tier else WORD_TIERS
    with using(jobs):
        if lexicon is None:
            names = [tier] if isinstance(tier, str) else list(tier or ())
            result = tabulate(rows, _each(rows, partial(annotations.labels, names=names, words=word_tiers)), None)
        else:
            selection = Selection(Lexicon.read(Path(lexicon)), tags, counts, stresses)
            found = _each(rows, partial(annotations.words, names=word_tiers))
            untimed = [index for index, each in found.items() if isinstance(each, MissingTierError)]
            if untimed and alignments is None and word_tier is None:
                found |= zip(untimed, _aligned(rows.take(untimed), language, lexicon), strict=True)
            result = tabulate(rows, found, selection)
            selection.check_tags()
        if later and len(result.table):
            result = replace(result, table=Corpus.read(result.table, where=where, speakers=speakers).table)
        if clips is not None:
            result = with_clips(result, rows, Path(clips))
    if output is not None:
        write_tokens(result, Path(output))
    return result


def _each(rows: Corpus, stretches_of: Callable[[Segment], list[Stretch]]) -> dict[int, list[Stretch] | RowError]:
    return {index: attempt(stretches_of, row) for index, row in enumerate(rows.segments)}


def _aligned(rows: Corpus, language: str | None, lexicon: PathLike | None) -> Iterator[list[Stretch] | RowError]:
    aligned = align(rows, language=language, lexicon=lexicon, recogniser="multi")
    words = aligned.words.itertuples()
    for row in aligned.recordings.iloc[: len(rows)].itertuples():
        if row.error:
            yield RowError(row.error)
            continue
        doubt = "is in a transcript that fits its recording badly" if row.suspect else ""
        yield [
            Stretch(word.word, None, None, doubt="was not found in the recording")
            if pd.isna(word.start)
            else Stretch(word.word, word.start, word.end, word.confidence, doubt=doubt)
            for _, word in zip(range(row.words + row.missing), words, strict=False)
        ]
