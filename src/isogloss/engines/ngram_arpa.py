"""N-gram models as ARPA text, which SRILM, KenLM, HTK and Kaldi read and write."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from isogloss.engines.ngram import BOUNDARY, Level, NgramModel, decode, encode
from isogloss.runtime.errors import IsoglossError

START, END = "<s>", "</s>"

_LN_10 = math.log(10)
_NEVER = -99.0
_DECLARATION = re.compile(r"ngram\s+(\d{1,2})\s*=\s*(\d{1,15})")
_SECTION = re.compile(r"\\(\d{1,2})-grams:")
_FIELD = re.compile(r"[^ \t]+")  # Other white space, such as a no-break space, may be part of a word.

_Entry = tuple[list[str], float, float]


def format_arpa(model: NgramModel, words: Sequence[str]) -> str:
    """The text of one model. `words` name its symbols; the first is the boundary, written as `<s>` and `</s>`."""
    if unfit := [word for word in words[1:] if word.split() != [word] or word in (START, END)]:
        raise IsoglossError(f"An ARPA file cannot hold the word '{unfit[0]}': rename it.")
    sections = [list(_format_level(model, words, length)) for length in range(1, model.order + 1)]
    lines = ["\\data\\", *(f"ngram {length}={len(section)}" for length, section in enumerate(sections, 1))]
    for length, section in enumerate(sections, 1):
        lines += ["", f"\\{length}-grams:", *section]
    return "\n".join([*lines, "", "\\end\\", ""])


def _format_level(model: NgramModel, words: Sequence[str], length: int) -> Iterator[str]:
    keys, logs = model.probabilities[length - 1]
    weights = model.backoffs[length - 1].find(keys)[1] if length < model.order else np.zeros(len(keys))
    grams = decode(keys, model.size, length).tolist()
    for gram, log, weight in zip(grams, (logs / _LN_10).tolist(), (weights / _LN_10).tolist(), strict=True):
        *history, last = gram
        names = [START if symbol == BOUNDARY else words[symbol] for symbol in history]
        tail = f"\t{weight:.6f}" if weight else ""
        if last != BOUNDARY:
            yield f"{log:.6f}\t{' '.join([*names, words[last]])}{tail}"
        else:
            yield f"{log:.6f}\t{' '.join([*names, END])}"
            if length == 1:
                yield f"{_NEVER:g}\t{START}{tail}"


def parse_arpa(text: str, source: str) -> tuple[NgramModel, tuple[str, ...]]:
    """A model and its words, of which the first is the boundary, "". `source` names the text in messages."""
    sections = _read_sections(text, source)
    words = ("", *dict.fromkeys(names[0] for names, _, _ in sections[0] if names[0] not in (START, END)))
    symbol_of = {word: symbol for symbol, word in enumerate(words)} | {START: BOUNDARY, END: BOUNDARY}
    if not any(names == [END] for names, _, _ in sections[0]):
        sections[0].append(([END], _NEVER, 0.0))

    def level(values: Sequence[tuple[list[str], float]], length: int) -> Level:
        try:
            grams = np.array([[symbol_of[name] for name in names] for names, _ in values], int).reshape(-1, length)
        except KeyError as error:
            raise IsoglossError(f"{source} has a {length}-gram with {error}, which is not among its 1-grams.") from None
        keys, first = np.unique(encode(grams, len(words)), return_index=True)
        return Level(keys, np.array([value for _, value in values], float)[first] * _LN_10)

    # The two marks share one symbol, so what is never asked for must go: a start predicted, an end in a history.
    probabilities, backoffs = [], []
    for length, section in enumerate(sections, 1):
        usable = [entry for entry in section if START not in entry[0][1:] and END not in entry[0][:-1]]
        probabilities.append(level([(names, log) for names, log, _ in usable if names != [START]], length))
        backoffs.append(level([(names, weight) for names, _, weight in usable if names[-1] != END], length))
    return NgramModel(probabilities, backoffs[:-1]), words


def _read_sections(text: str, source: str) -> list[list[_Entry]]:
    """The words, log-probability and back-off weight of each entry, by length."""
    lines = ((number, line.strip(" \t\r")) for number, line in enumerate(text.split("\n"), 1))
    if not any(line == "\\data\\" for _, line in lines):
        raise IsoglossError(f"{source} is not an ARPA language model: it has no \\data\\ line.")
    declared: list[int] = []
    sections: list[list[_Entry]] = []
    for number, line in lines:
        if line == "\\end\\":
            break
        if not sections and (match := _DECLARATION.fullmatch(line)):
            declared.append(int(match[2]))
        elif (match := _SECTION.fullmatch(line)) and int(match[1]) == len(sections) + 1:
            sections.append([])
        elif line:
            entry = _read_entry(_FIELD.findall(line), len(sections))
            if entry is None:
                raise IsoglossError(f"{source}, line {number}: expected a log-probability and its words, as in ARPA.")
            sections[-1].append(entry)
    else:
        raise IsoglossError(f"{source} is cut short: it has no \\end\\ line.")
    if not any(declared) or declared != list(map(len, sections)):
        raise IsoglossError(f"{source} does not hold the numbers of n-grams that its \\data\\ section declares.")
    return sections


def _read_entry(fields: list[str], length: int) -> _Entry | None:
    if not length or len(fields) - length not in (1, 2):
        return None
    try:
        log, weight = float(fields[0]), float(fields[-1]) if len(fields) > length + 1 else 0.0
    except ValueError:
        return None
    return (fields[1 : length + 1], max(log, _NEVER), max(weight, _NEVER)) if log <= 0 and weight < math.inf else None
