"""Features on request: each is computed once, cached, and shared by systems and folds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio, Seconds
from isogloss.corpus.recording import unreadable
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.level import SPEECH_RATE, join_speech
from isogloss.runtime import cache
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import RowError
from isogloss.runtime.lazy import Lazy
from isogloss.runtime.parallel import parallel_map

Scope = Literal["speech", "span", "row"]


@dataclass(frozen=True, eq=False)
class Feature:
    """A pure function `function(audio, **options)` that returns named arrays, or raises `RowError`.

    `scope` says which audio it gets:

    - `speech`: the excerpt's stretches of speech, joined, at 16 kHz and a normalised level;
    - `span`: from the excerpt's first speech to its last, pauses included, as recorded;
    - `row`: the whole segment, as recorded.

    With `uses_text` it also gets the transcript, as `text`. The cache key holds the `repr` of each option, so an
    option that carries weights must show their digest there. Raise `revision` when the function's values change.
    A feature with a `window` is computed for each of an excerpt's `parts`, which crops of one row have in common.
    Each part takes in a `margin` of the pauses around it.
    """

    function: Callable[..., Arrays]
    options: Mapping[str, Any] = field(default_factory=dict)
    scope: Scope = "speech"
    uses_text: bool = False
    holds_gil: bool = False
    revision: int = 1
    window: Seconds | None = None
    margin: Seconds = 0.0

    @cached_property
    def key(self) -> str:
        return cache.digest(self.function.__qualname__, sorted(self.options.items()), self.scope, self.revision)

    def key_for(self, excerpt: Excerpt) -> str:
        speech = () if self.scope == "row" else excerpt.speech
        text = excerpt.segment.text if self.uses_text else None
        return cache.digest(self.key, excerpt.source_key, speech, excerpt.view.key, text)

    def parts(self, excerpt: Excerpt) -> list[Excerpt]:
        return [part.widened(self.margin) for part in excerpt.windows(self.window)] if self.window else [excerpt]

    def source(self, excerpt: Excerpt) -> Segment:
        """The part of the recording that must be decoded."""
        if self.scope == "row" or not excerpt.speech:
            return excerpt.segment
        return excerpt.segment.part(excerpt.speech[0][0], excerpt.speech[-1][1])

    def compute(self, excerpt: Excerpt, audio: Audio) -> Arrays:
        """Run the function, given the audio of `source(excerpt)`."""
        if self.scope == "speech":
            speech = excerpt.speech or ((0.0, audio.duration),)
            onset = speech[0][0]
            audio = join_speech(audio.resampled(SPEECH_RATE), [(start - onset, end - onset) for start, end in speech])
        text = {"text": excerpt.segment.text} if self.uses_text else {}
        return self.function(excerpt.view.apply(audio), **self.options, **text)

    def of(self, excerpt: Excerpt) -> Arrays:
        """This feature of one excerpt, from the cache if it is there. Treat the arrays as read-only."""
        if excerpt.audio is not None:
            if self.key not in excerpt.computed:
                whole = self.scope == "row" or not excerpt.speech
                audio = excerpt.audio if whole else excerpt.audio.cut(excerpt.speech[0][0], excerpt.speech[-1][1])
                excerpt.computed[self.key] = self.compute(excerpt, audio)
            return excerpt.computed[self.key]
        key = self.key_for(excerpt)
        arrays = cache.get(key)
        if arrays is None:
            arrays = self.compute(excerpt, decoding.load(self.source(excerpt)))
            cache.put(key, arrays)
        return arrays

    def over(self, excerpts: Sequence[Excerpt], name: str) -> Lazy[np.ndarray]:
        """The array called `name` for each excerpt, which stays in the cache until it is asked for."""
        return Lazy(partial(self._array, name), excerpts)

    def _array(self, name: str, excerpt: Excerpt) -> np.ndarray:
        return self.of(excerpt)[name]


@dataclass(frozen=True)
class _Request:
    position: int
    feature: Feature
    excerpt: Excerpt


def extract(
    wanted: Iterable[tuple[Sequence[Feature], Excerpt]], *, description: str | None = "Features"
) -> dict[int, RowError]:
    """Bring the given features of each excerpt into the cache, decoding each recording at most once.

    Returns the reason for each position in `wanted` that failed.
    """
    failures: dict[int, RowError] = {}
    missing: dict[Path, list[_Request]] = defaultdict(list)
    for position, (features, excerpt) in enumerate(wanted):
        try:
            for feature in {feature.key: feature for feature in features}.values():
                for part in feature.parts(excerpt):
                    if not cache.has(feature.key_for(part)):
                        missing[part.segment.path].append(_Request(position, feature, part))
        except OSError as error:
            failures[position] = unreadable(error)
    recordings = list(missing.values())
    holds_gil = any(request.feature.holds_gil for requests in recordings for request in requests)
    for failed in parallel_map(_extract_recording, recordings, description=description, holds_gil=holds_gil):
        failures |= failed
    return failures


def _extract_recording(requests: list[_Request]) -> dict[int, RowError]:
    by_source: dict[Segment, list[_Request]] = defaultdict(list)
    for request in requests:
        by_source[request.feature.source(request.excerpt)].append(request)
    failures = {}
    for source, audio in decoding.load_all(list(by_source)):
        for request in by_source[source]:
            try:
                if isinstance(audio, RowError):
                    raise audio
                key = request.feature.key_for(request.excerpt)
                if not cache.has(key):
                    cache.put(key, request.feature.compute(request.excerpt, audio))
            except RowError as error:
                failures[request.position] = error.with_traceback(None)
    return failures
