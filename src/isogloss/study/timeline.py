"""A long recording divided into stretches by class, with `no-speech` between them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio, Seconds, Span
from isogloss.corpus.segment import Segment
from isogloss.engines.hmm import viterbi
from isogloss.engines.hmm_graphs import loop_graph
from isogloss.features.excerpt import Excerpt
from isogloss.features.speech import BLOCK, detect_speech_in_blocks
from isogloss.runtime.errors import NoSpeechError, RowError
from isogloss.runtime.parallel import parallel_map, resources
from isogloss.runtime.progress import track
from isogloss.study.answer import Answer
from isogloss.study.model import Model
from isogloss.study.scoring import RawScores, score_windows

_PIECE: Seconds = 5.0
_MARGIN: Seconds = 0.25
_SHORTEST_SILENCE: Seconds = 2.0
_SWITCH_COST, _SWITCH_COST_IN_SILENCE = 5.0, 3.2
_MOST_EVIDENCE = 6.0
_PIECES_A_JOB = 16


def timeline(model: Model, segment: Segment) -> list[Answer]:
    """Stretches that cover the segment, with times in its recording. Memory holds a few pieces at a time.

    Speech is cut at its pauses into pieces of a few seconds, each is scored, and the best path through a hidden
    Markov model with a state for each class smooths them. Each stretch is then judged on all of its pieces.
    """
    try:
        duration = decoding.duration_of(segment)
        speech = detect_speech_in_blocks(decoding.stream(segment, BLOCK))
        pieces, raw = _score_pieces(model, segment, _pieces(speech, duration))
    except NoSpeechError as error:
        return [Answer.of_failure(segment.part(0, duration), error)]
    except RowError as error:
        return [Answer.of_failure(segment, error)]
    return list(_stretches(model, segment, duration, pieces, raw))


def _pieces(speech: Sequence[Span], duration: Seconds) -> list[Span]:
    """Each stretch with a margin of its pauses, and in equal parts if it is long. No piece spans a pause."""
    middles = [0.0, *((before[1] + after[0]) / 2 for before, after in pairwise(speech)), duration]
    pieces: list[Span] = []
    for (start, end), (earliest, latest) in zip(speech, pairwise(middles), strict=False):
        opens, closes = max(start - _MARGIN, earliest), min(end + _MARGIN, latest)
        pieces += pairwise(np.linspace(opens, closes, math.ceil((end - start) / _PIECE) + 1).round(3).tolist())
    return pieces


def _score_pieces(model: Model, segment: Segment, pieces: list[Span]) -> tuple[list[Span], RawScores]:
    """The pieces that could be scored, in order, and their scores."""
    span_of = {segment.part(*piece): piece for piece in pieces}
    loaded = track(decoding.load_all(list(span_of)), "Timeline", len(span_of))
    scored = {}
    while batch := list(islice(loaded, _PIECES_A_JOB * resources().width)):
        for (part, _), raw in zip(batch, parallel_map(partial(_score_piece, model), batch), strict=True):
            if raw is not None:
                scored[span_of[part]] = raw
    if not scored:
        raise NoSpeechError("no speech")
    return sorted(scored), RawScores.join([scored[piece] for piece in sorted(scored)])


def _score_piece(model: Model, piece: tuple[Segment, Audio | RowError]) -> RawScores | None:
    part, audio = piece
    if isinstance(audio, RowError):
        raise audio
    try:
        return score_windows(model.systems.values(), [Excerpt(part, ((0.0, audio.duration),), audio=audio)])
    except RowError:
        return None


def smooth(log_likelihoods: np.ndarray, follows_silence: np.ndarray) -> np.ndarray:
    """The class of each piece on the best path. No one piece can pay for a switch there and back.

    A silence is a frame of its own. Only there is one more state open, through which a switch costs less.
    """
    count = log_likelihoods.shape[1]
    evidence = np.logaddexp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True), -_MOST_EVIDENCE)
    places = np.arange(len(evidence)) + np.cumsum(follows_silence)
    frames = np.zeros((places[-1] + 1, count + 1))
    frames[places] = np.pad(evidence, ((0, 0), (0, 1)), constant_values=-np.inf)
    switches = np.pad(np.full((count, count), -_SWITCH_COST), (0, 1), constant_values=-_SWITCH_COST_IN_SILENCE / 2)
    np.fill_diagonal(switches, -np.inf)
    return np.asarray(viterbi(loop_graph([[state] for state in range(count + 1)], switches), frames).emissions[places])


def _stretches(
    model: Model, segment: Segment, duration: Seconds, pieces: list[Span], raw: RawScores
) -> Iterator[Answer]:
    starts, ends = np.array(pieces).T
    silent = np.append(starts, duration) - np.append(0.0, ends) >= _SHORTEST_SILENCE
    run = np.cumsum(np.diff(smooth(model.usual_scores(raw), silent[:-1]), prepend=-1) != 0) - 1
    runs = raw.pooled(run)
    # A short pause is shared between the pieces on either side of it.
    middles = np.concatenate([[0.0], (ends[:-1] + starts[1:]) / 2, [duration]])
    opens, closes = np.where(silent[:-1], starts, middles[:-1]), np.where(silent[1:], ends, middles[1:])
    firsts = np.flatnonzero(silent[:-1] | (np.diff(run, prepend=-1) != 0))

    def part(start: Seconds, end: Seconds) -> Segment:
        return replace(segment, start=round(segment.start + float(start), 3), end=round(segment.start + float(end), 3))

    reached = 0.0
    for first, stop in pairwise([*firsts, len(pieces)]):
        if opens[first] > reached:
            yield Answer.of_failure(part(reached, opens[first]), NoSpeechError())
        reached = closes[stop - 1]
        answer = Answer.of_scores(part(opens[first], reached), model, runs.take(run[[first]]))
        yield replace(answer, speech_seconds=round(float(raw.durations[first:stop].sum()), 3))
    if reached < duration:
        yield Answer.of_failure(part(reached, duration), NoSpeechError())
