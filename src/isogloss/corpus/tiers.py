"""Which tiers of an annotation hold someone's turns, and which parts of those turns no one else speaks over."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from isogloss.corpus.annotation import Annotation, Interval, Tier
from isogloss.corpus.audio import Span
from isogloss.corpus.text import tidy

_NOT_TURNS = re.compile(
    r"(?:^|[\W_])(words?|phones?|phonemes?|segments?|syllables?|tones?|notes?|comments?|topics?|gloss(es)?|"
    r"translations?|gestures?|noises?|events?|mau|kan)\d*(?:$|[\W_])"
)
_ROLE = re.compile(
    r"(speakers?|spk|sp|informant|inf|interviewee|interviewer|participant|respondent|subject|consultant|child|chi|"
    r"utterances?|utt|sentences?|turns?|speech|text|transcript|transcription|ortho\w*|ort|default|silences)[\W_]*[\da-d]?"
    r"|[a-d]|"
)
_PAUSE = re.compile(r"|sil|sp|silent|silence|<p:?>|<sil>|<eps>|\(\.+\)|[#_.-]")
# A tier that accompanies more than this share of another's turns describes them; no one talks over that much.
_MOST_OVERLAP = 0.9


def turns(tier: Tier) -> list[Interval]:
    """The intervals in which someone speaks. An ELAN tier has no intervals for pauses, and may have no text at all."""
    spoken = [interval for interval in tier.intervals if not _PAUSE.fullmatch(interval.text.strip().casefold())]
    has_gaps = any(one.end < other.start for one, other in pairwise(tier.intervals))
    untranscribed = has_gaps and not any(interval.text for interval in tier.intervals)
    return [] if tier.is_points else list(tier.intervals) if untranscribed else spoken


def speech_tiers(annotation: Annotation) -> list[Tier]:
    """The tiers that seem to hold a speaker's turns, and not words, phones or notes."""
    independent = (tier for tier in annotation.tiers if not tier.parent)
    return [tier for tier in independent if not _NOT_TURNS.search(tier.name.casefold()) and turns(tier)]


def named_tiers(annotation: Annotation, patterns: Sequence[str]) -> list[Tier]:
    """The tiers whose name or participant fits a pattern. `!NAME` leaves a tier out; alone, it means all the others."""
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")] or ["*"]
    unwanted = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    speech = speech_tiers(annotation)

    def fits(tier: Tier, pattern: str) -> bool:
        # Only its exact name picks a tier that does not look like speech.
        name, participant, pattern = (tidy(text).casefold() for text in (tier.name, tier.participant or "", pattern))
        loosely = pattern == participant or fnmatchcase(name, pattern) or fnmatchcase(participant or name, pattern)
        return name == pattern or (loosely and any(tier is other for other in speech))

    chosen = [tier for tier in annotation.tiers if any(fits(tier, pattern) for pattern in wanted)]
    return [tier for tier in chosen if not any(fits(tier, pattern) for pattern in unwanted)]


def voice(tier: Tier) -> str:
    """What the annotation calls the person who speaks on a tier."""
    return tidy(tier.participant or re.sub(r"^.*@| - (words|phones)$", "", tier.name))


def is_role(name: str) -> bool:
    """Whether a name such as `informant` or `A` stands for another person in each recording."""
    return bool(_ROLE.fullmatch(name.casefold()) or _NOT_TURNS.fullmatch(name.casefold()))


def other_speech(tier: Tier, annotation: Annotation) -> list[Span]:
    """When anyone but the speaker of `tier` speaks, as disjoint spans in order."""
    own = turns(tier)
    spans: list[Span] = []
    for other in speech_tiers(annotation):
        if other is tier or other.name == tier.parent or voice(other) == voice(tier):
            continue
        theirs = _merge((start, end) for start, end, _ in turns(other))
        clear = sum(end - start for turn in own for start, end in subtract((turn.start, turn.end), theirs))
        two_people = tier.participant and other.participant
        if two_people or clear > (1 - _MOST_OVERLAP) * sum(turn.end - turn.start for turn in own):
            spans += theirs
    return _merge(spans)


def subtract(span: Span, holes: Sequence[Span]) -> list[Span]:
    """What is left of a span without `holes`, which are disjoint and in order."""
    start, end = span
    left = []
    for index in range(bisect_right(holes, start, key=lambda hole: hole[1]), len(holes)):
        if holes[index][0] >= end:
            break
        if holes[index][0] > start:
            left.append((start, holes[index][0]))
        start = holes[index][1]
    return [*left, (start, end)] if start < end else left


def _merge(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
