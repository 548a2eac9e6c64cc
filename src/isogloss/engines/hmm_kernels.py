"""The compiled inner loops of the HMM engine.

A token is a state that is alive at a frame. Tokens lie in flat arrays, frame after frame, and `first[t]` is where
those of frame t begin. Time and memory therefore follow the beam, not the size of the graph.
"""

import numpy as np
from numba import njit

Array = np.ndarray

UNREACHABLE = np.iinfo(np.int32).max
# Probabilities are rescaled at every frame. This is the smallest share whose inverse is still far from overflow.
_SMALLEST_SHARE = 1e-290


@njit(cache=True, nogil=True)
def with_room(array: Array, size: int) -> Array:
    """The array, or a longer copy if it holds fewer than `size` values."""
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    for index in range(len(array)):
        larger[index] = array[index]
    return larger


@njit(cache=True, nogil=True)
def _starting(allowed: Array) -> tuple[Array, int]:
    """A list with room for every state, which begins with the allowed ones; and their number."""
    states, count = np.empty(len(allowed), np.int32), 0
    for state in range(len(allowed)):
        if allowed[state]:
            states[count] = state
            count += 1
    return states, count


@njit(cache=True, nogil=True)
def steps_from(seeds: Array, offsets: Array, neighbours: Array) -> Array:
    """The fewest arcs from any seed to each state, by breadth-first search."""
    steps = np.full(len(offsets) - 1, UNREACHABLE, np.int32)
    queue = np.empty(len(steps), np.int32)
    head = tail = 0
    for seed in seeds:
        steps[seed] = 0
        queue[tail] = seed
        tail += 1
    while head < tail:
        state = queue[head]
        head += 1
        for arc in range(offsets[state], offsets[state + 1]):
            if steps[neighbours[arc]] == UNREACHABLE:
                steps[neighbours[arc]] = steps[state] + 1
                queue[tail] = neighbours[arc]
                tail += 1
    return steps


@njit(cache=True, nogil=True)
def best_path(
    offsets: Array,
    targets: Array,
    weights: Array,
    initial: Array,
    final: Array,
    steps_to_end: Array,
    emissions: Array,
    scores: Array,
    beam: float,
) -> tuple[Array, float]:
    """The best state for each frame, and that path's score: minus infinity if no path survives."""
    frames = len(scores)
    path = np.zeros(frames, np.int32)
    states, parents = np.empty(32 * frames, np.int32), np.empty(32 * frames, np.int32)
    alive = np.empty(len(initial))
    offer, offered_by = initial.copy(), np.full(len(initial), -1, np.int32)
    reached, count = _starting(initial > -np.inf)
    begin = end = 0
    for frame in range(frames):
        for token in range(begin, end):
            for arc in range(offsets[states[token]], offsets[states[token] + 1]):
                target, score = targets[arc], alive[token - begin] + weights[arc]
                if score > offer[target]:
                    if offer[target] == -np.inf:
                        reached[count] = target
                        count += 1
                    offer[target], offered_by[target] = score, token
        best = -np.inf
        for state in reached[:count]:
            in_time = steps_to_end[state] < frames - frame
            offer[state] = offer[state] + scores[frame, emissions[state]] if in_time else -np.inf
            best = max(best, offer[state])
        if best == -np.inf:
            return path, -np.inf
        states, parents = with_room(states, end + count), with_room(parents, end + count)
        begin = end
        floor = best - beam if frame < frames - 1 else -np.inf
        for state in reached[:count]:
            if offer[state] > floor:
                states[end], parents[end], alive[end - begin] = state, offered_by[state], offer[state]
                end += 1
            offer[state] = -np.inf
        count = 0
    total, token = -np.inf, begin
    for last in range(begin, end):
        if alive[last - begin] + final[states[last]] > total:
            total, token = alive[last - begin] + final[states[last]], last
    for frame in range(frames - 1, -1, -1):
        path[frame], token = states[token], parents[token]
    return path, total


@njit(cache=True, nogil=True)
def forward(
    offsets: Array,
    targets: Array,
    probabilities: Array,
    initial: Array,
    steps_to_end: Array,
    emissions: Array,
    scores: Array,
    beam: float,
) -> tuple[Array, Array, Array, Array, float]:
    """`first`, and each token's state and probability before and after its frame is heard; then the log scale."""
    frames = len(scores)
    first = np.zeros(frames + 1, np.int64)
    states, before, after = np.empty(32 * frames, np.int32), np.empty(32 * frames), np.empty(32 * frames)
    inflow, heard = initial.copy(), np.empty(len(initial))
    reached, count = _starting(initial > 0)
    share = max(np.exp(-beam), _SMALLEST_SHARE)
    log_scale, end = 0.0, 0
    for frame in range(frames):
        for token in range(first[max(frame - 1, 0)], end):
            for arc in range(offsets[states[token]], offsets[states[token] + 1]):
                target, flow = targets[arc], after[token] * probabilities[arc]
                if inflow[target] == 0 and flow > 0:
                    reached[count] = target
                    count += 1
                inflow[target] += flow
        loudest = -np.inf
        for state in reached[:count]:
            if steps_to_end[state] < frames - frame and inflow[state] > _SMALLEST_SHARE:
                loudest = max(loudest, scores[frame, emissions[state]])
            else:
                inflow[state] = 0
        if loudest == -np.inf:
            return first, states[:0], before[:0], after[:0], -np.inf
        best = 0.0
        for state in reached[:count]:
            heard[state] = inflow[state] * np.exp(scores[frame, emissions[state]] - loudest) if inflow[state] else 0
            best = max(best, float(heard[state]))
        log_scale += loudest + np.log(best)
        states = with_room(states, end + count)
        before, after = with_room(before, end + count), with_room(after, end + count)
        for state in reached[:count]:
            if heard[state] > best * share:
                states[end], before[end], after[end] = state, inflow[state], heard[state] / best
                end += 1
            inflow[state] = 0
        first[frame + 1], count = end, 0
    return first, states[:end], before[:end], after[:end], log_scale


@njit(cache=True, nogil=True)
def backward(
    offsets: Array,
    targets: Array,
    probabilities: Array,
    first: Array,
    states: Array,
    before: Array,
    after: Array,
    ending: Array,
) -> tuple[Array, Array]:
    """Each token's posterior and each arc's expected count, given the posteriors of the last frame's tokens."""
    posteriors, counts = np.empty(len(states)), np.zeros(len(targets))
    for last in range(len(ending)):
        posteriors[first[-2] + last] = ending[last]
    gain = np.zeros(len(offsets) - 1)
    for frame in range(len(first) - 2, 0, -1):
        for token in range(first[frame], first[frame + 1]):
            gain[states[token]] = posteriors[token] / before[token]
        for token in range(first[frame - 1], first[frame]):
            total = 0.0
            for arc in range(offsets[states[token]], offsets[states[token] + 1]):
                flow = gain[targets[arc]] * after[token] * probabilities[arc]
                counts[arc] += flow
                total += flow
            posteriors[token] = total
        for token in range(first[frame], first[frame + 1]):
            gain[states[token]] = 0
    return posteriors, counts
