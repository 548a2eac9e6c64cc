"""Answers saved as they come, so that an interrupted run resumes. The journal lies in the cache, not by the output."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from isogloss.corpus.segment import Segment
from isogloss.runtime.cache import cache_folder, digest
from isogloss.runtime.files import write_text
from isogloss.runtime.modelfile import state_digest
from isogloss.runtime.progress import log
from isogloss.study.answer import Answer
from isogloss.study.identification import Channel
from isogloss.study.model import Model

Answerer = Callable[[Model, Sequence[Segment], Channel], Iterator[tuple[int, list[Answer]]]]


class Journal:
    """The answers so far of one model, asked one way, for one output file."""

    def __init__(self, output: Path, model: Model, channel: Channel, answerer: Answerer) -> None:
        self._model, self._channel, self._answerer = model, channel, answerer
        key = digest(output.resolve(), state_digest(model.state()), channel, answerer.__name__)
        self._path = cache_folder() / "journals" / key

    def answer_each(self, segments: Sequence[Segment]) -> Iterator[tuple[int, list[Answer]]]:
        """Each segment's position and answers. Unchanged inputs that were answered before are not heard again."""
        keys = list(map(_key, segments))
        saved = self._read()
        yield from ((position, saved[key]) for position, key in enumerate(keys) if key in saved)
        remaining = [position for position, key in enumerate(keys) if key not in saved]
        if len(remaining) < len(segments):
            log.info("Resuming: %d of %d inputs were already done.", len(segments) - len(remaining), len(segments))
        write_text(self._path, "".join(_line(key, answers) for key, answers in saved.items()))
        with self._path.open("a", encoding="utf-8", buffering=1) as file:
            for index, answers in self._answerer(self._model, [segments[row] for row in remaining], self._channel):
                if not any(answer.error for answer in answers):
                    file.write(_line(keys[remaining[index]], answers))
                yield remaining[index], answers

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def _read(self) -> dict[str, list[Answer]]:
        saved = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError):  # The last line may have been cut short.
                key, answers = json.loads(line)
                saved[key] = [Answer(**answer) for answer in answers]
        return saved


def _line(key: str, answers: list[Answer]) -> str:
    return json.dumps([key, list(map(asdict, answers))]) + "\n"


def _key(segment: Segment) -> str:
    with suppress(OSError):
        status = segment.path.stat()
        return digest(segment, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return digest(segment)
