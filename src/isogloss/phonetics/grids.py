"""Writing timed words and phones as TextGrids, beside the tiers that the user had."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from isogloss.corpus import decoding
from isogloss.corpus.annotation import Annotation, Interval, Tier, annotation_beside
from isogloss.corpus.corpus import Corpus
from isogloss.corpus.segment import Segment
from isogloss.corpus.textgrid import write_textgrid
from isogloss.corpus.turns import read_annotation, recording_of
from isogloss.phonetics.alignment import TimedPhone, TimedWord
from isogloss.runtime import cache
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.files import write_text

_LEDGER = ".isogloss-written"


@dataclass(frozen=True)
class Turn:
    """What was found in the row `index` of a corpus, with times from the row's start. `tiers` are further ones."""

    index: int
    words: Sequence[TimedWord]
    phones: Sequence[TimedPhone]
    tiers: Mapping[str, Sequence[TimedPhone]] = field(default_factory=dict)


@dataclass
class GridFolder:
    """A folder for one TextGrid a recording.

    People correct TextGrids by hand. So the folder keeps the digests of those that were written here, and any other
    is replaced only with `overwrite`.
    """

    corpus: Corpus
    folder: Path
    overwrite: bool = False
    paths: dict[Path, Path] = field(init=False)

    def __post_init__(self) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise IsoglossError(f"Cannot write into {self.folder}: it is a file, so give the name of a folder.")
        self.paths = {file: self.folder / path for file, path in self.corpus.output_paths(".TextGrid").items()}
        ledger = self.folder / _LEDGER
        self._ours = set(ledger.read_text(encoding="latin-1").split()) if ledger.is_file() else set()
        self._linked = dict(_linked_annotations(self.corpus.sources))
        self.corpus.protect(*self.paths.values())
        for path in self.paths.values():
            if not self.overwrite and path.is_file() and cache.file_digest(path) not in self._ours:
                raise IsoglossError(
                    f"{path} is yours, or was edited since it was written: choose another folder, or pass --overwrite."
                )

    def write(self, turns: Iterable[Turn]) -> dict[int, RowError]:
        """Write each recording's turns, and return the reason for each row whose TextGrid could not be made."""
        by_recording: dict[Path, list[Turn]] = {}
        for turn in turns:
            by_recording.setdefault(self.corpus.segments[turn.index].path, []).append(turn)
        failures: dict[int, RowError] = {}
        before = len(self._ours)
        try:
            for recording, its_turns in by_recording.items():
                try:
                    write_textgrid(self.paths[recording], self._annotation(recording, its_turns))
                    self._ours.add(cache.file_digest(self.paths[recording]))
                except IsoglossError as error:
                    failures |= {turn.index: RowError(f"its TextGrid was not written: {error}") for turn in its_turns}
        finally:
            if len(self._ours) > before:
                write_text(self.folder / _LEDGER, "".join(f"{digest}\n" for digest in sorted(self._ours)))
        return failures

    def _annotation(self, recording: Path, turns: Sequence[Turn]) -> Annotation:
        duration = decoding.probe(recording).duration
        file = annotation_beside(recording) or self._linked.get(recording)
        theirs = read_annotation(file) if file else Annotation((), duration)
        voices = self._voices(turns)
        ours = [
            Tier(f"{voice} - {kind}" if len(voices) > 1 else kind, tuple(intervals))
            for voice, tiers in voices.items()
            for kind, intervals in tiers.items()
        ]
        names = {tier.name for tier in ours}
        kept = [replace(tier, name=f"{tier.name} (original)") if tier.name in names else tier for tier in theirs.tiers]
        return replace(theirs, tiers=(*kept, *ours), end=max(theirs.end, duration))

    def _voices(self, turns: Sequence[Turn]) -> dict[str, dict[str, list[Interval]]]:
        """Each voice's tiers. A turn that overlaps an earlier one of the same voice opens a further set."""
        voices: dict[str, dict[str, list[Interval]]] = {}
        for turn in sorted(turns, key=lambda turn: self.corpus.segments[turn.index].start):
            row = self.corpus.segments[turn.index]
            voice = name = self._voice(turn.index)
            for number in count(2):
                earlier = voices.setdefault(name, {"words": [], "phones": []})["phones"]
                if not (earlier and turn.phones and earlier[-1].end > row.start + turn.phones[0].start + 1e-6):
                    break
                name = f"{voice} {number}"
            voices[name]["words"] += [_interval(row, word, word.text) for word in turn.words]
            for kind, timed in {"phones": turn.phones, **turn.tiers}.items():
                voices[name].setdefault(kind, []).extend(_interval(row, phone, phone.label) for phone in timed)
        return voices

    def _voice(self, index: int) -> str:
        row = self.corpus.segments[index]
        tier = self.corpus.table["tier"][index] if "tier" in self.corpus.table else None
        return row.speaker or tier or (f"channel {row.channel}" if row.channel else "speaker")


def _interval(row: Segment, timed: TimedWord | TimedPhone, text: str) -> Interval:
    return Interval(row.start + timed.start, row.start + timed.end, text)


def _linked_annotations(sources: Iterable[Path]) -> Iterator[tuple[Path, Path]]:
    """The recording of each ELAN file, which need not bear its name."""
    for file in sources:
        if file.suffix.lower() == ".eaf":
            with suppress(IsoglossError):
                yield recording_of(file), file
