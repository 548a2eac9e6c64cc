"""Features on request: each is computed once, cached, and shared by systems and folds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio, Seconds
from isogloss.corpus.batches import by_recording
from isogloss.corpus.recording import unreadable
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.level import SPEECH_RATE, join_speech
from isogloss.runtime import cache
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import NoSpeechError, RowError, attempt
from isogloss.runtime.lazy import Lazy
from isogloss.runtime.parallel import parallel_map

Scope = Literal["speech", "span", "row"]

FEWEST_TO_SHARE = 200
_FEW_BYTES = 2_000_000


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
            whole = self.scope == "row" or not excerpt.speech
            audio = excerpt.audio if whole else excerpt.audio.cut(excerpt.speech[0][0], excerpt.speech[-1][1])
            return excerpt.remembered(self.key, partial(self.compute, excerpt, audio))
        key = self.key_for(excerpt)
        arrays = cache.get(key)
        if arrays is None:
            arrays = self.compute(excerpt, decoding.load(self.source(excerpt)))
            cache.put(key, arrays)
        return arrays

    def keep(self, excerpt: Excerpt, audio: Audio) -> None:
        """Bring the feature into the cache, given the audio of `source(excerpt)`. A refusal is kept too, and raised."""
        if cache.has(key := self.key_for(excerpt)):
            return
        try:
            cache.put(key, self.compute(excerpt, audio))
        except RowError as error:
            reason = np.frombuffer(str(error).encode(errors="replace"), np.uint8)
            cache.put(_refusal_key(key), {"reason": reason, "no_speech": np.array(isinstance(error, NoSpeechError))})
            raise

    def over(self, excerpts: Sequence[Excerpt], name: str) -> Lazy[np.ndarray]:
        """The array called `name` for each excerpt, which stays in the cache until it is asked for."""
        return Lazy(partial(self._array, name), excerpts)

    def _array(self, name: str, excerpt: Excerpt) -> np.ndarray:
        return self.of(excerpt)[name]


def _refusal_key(key: str) -> str:
    return cache.digest("refusal", key)


def _refusal(key: str) -> RowError | None:
    """Why the feature could not be computed when that was last tried."""
    if (kept := cache.get(_refusal_key(key))) is None:
        return None
    return (NoSpeechError if kept["no_speech"] else RowError)(kept["reason"].tobytes().decode())


@dataclass(frozen=True)
class _Request:
    position: int
    feature: Feature
    excerpt: Excerpt


def extract(
    wanted: Iterable[tuple[Sequence[Feature], Excerpt]], *, description: str | None = "Features"
) -> dict[int, RowError]:
    """Bring the given features of each excerpt into the cache. Those of one recording share its decoding.

    Returns the reason for each position in `wanted` that failed.
    """
    failures: dict[int, RowError] = {}
    missing: list[_Request] = []
    for position, (features, excerpt) in enumerate(wanted):
        try:
            for feature in {feature.key: feature for feature in features}.values():
                for part in feature.parts(excerpt):
                    if cache.has(key := feature.key_for(part)):
                        continue
                    if refusal := _refusal(key):
                        failures[position] = refusal
                    else:
                        missing.append(_Request(position, feature, part))
        except OSError as error:
            failures[position] = unreadable(error)
    batches = by_recording(missing, lambda request: request.excerpt.segment, fewest=FEWEST_TO_SHARE)
    holds_gil = any(request.feature.holds_gil for request in missing) and _repays_processes(batches)
    for failed in parallel_map(_extract_recording, batches, description=description, holds_gil=holds_gil):
        failures |= failed
    return failures


def _repays_processes(batches: list[list[_Request]]) -> bool:
    """Starting a process takes as long as measuring the pitch of a few minutes of speech."""
    recordings = {batch[0].excerpt.segment.path for batch in batches}
    return sum(map(len, batches)) > FEWEST_TO_SHARE or sum(path.stat().st_size for path in recordings) > _FEW_BYTES


def _extract_recording(requests: list[_Request]) -> dict[int, RowError]:
    by_source: dict[Segment, list[_Request]] = defaultdict(list)
    for request in requests:
        by_source[request.feature.source(request.excerpt)].append(request)
    failures = {}
    for source, audio in decoding.load_all(list(by_source)):
        for request in by_source[source]:
            failure = audio if isinstance(audio, RowError) else attempt(request.feature.keep, request.excerpt, audio)
            if failure is not None:
                failures[request.position] = failure
    return failures
