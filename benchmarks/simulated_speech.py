"""Frames with known overlaps, to check what an articulatory model recovers.

A frame is the sum of a vector for each feature's present value, one for the phone, and noise. Overlaps have Poisson
lengths and phones have a steady middle, whereas the model's durations are geometric. The phones' edges are given to
training with an error of up to two frames, as an aligner would give them.
"""

import numpy as np

from isogloss.phonetics.articulation.featureset import FeatureSet
from isogloss.phonetics.articulation.speech import Speech, Transcription
from isogloss.phonetics.articulation.spreading import Gauge
from isogloss.phonetics.articulation.training import Design, train_model

TABLE = FeatureSet.read("gestures")
CONSONANTS, VOWELS = ("m", "n", "s", "z", "f", "v"), ("i", "a", "u")
MEAN_FRAMES = np.array([[1, 3, 2, 5, 2], [4, 1, 3, 0, 1]])
"""Side × feature."""


def simulate(rows, *, noise, seed=0, syllables=20, dimensions=14):
    """The speech, and each row's true overlaps in frames: phone × side × feature, NaN where nothing can spread."""
    random = np.random.default_rng(seed)
    features = np.arange(len(TABLE.features))
    sound_of_value = random.normal(size=(len(features), 60, dimensions)) / 3
    sound_of_phone = {phone: random.normal(size=dimensions) / 3 for phone in ("sil", *CONSONANTS, *VOWELS)}
    frames, transcriptions, truths = [], [], []
    for _ in range(rows):
        phones = ["sil", *(str(random.choice(kind)) for kind in (CONSONANTS, VOWELS) * syllables), "sil"]
        own = np.array([TABLE.units_of(phone)[0].values for phone in phones])
        theirs = np.stack([np.roll(own, 1, axis=0), np.roll(own, -1, axis=0)], axis=1)
        spreads = (theirs != 0) & (theirs != own[:, None])
        overlaps = random.poisson(MEAN_FRAMES, theirs.shape) * spreads
        lengths = overlaps.max(axis=2).sum(axis=1) + random.integers(5, 9, len(phones))
        pieces = []
        for phone, length, targets, (left, right), (early, late) in zip(
            phones, lengths, own, theirs, overlaps, strict=True
        ):
            time = np.arange(length)[:, None]
            values = np.where(time < early, left, np.where(time >= length - late, right, targets))
            pieces.append(sound_of_value[features, values].sum(axis=1) + sound_of_phone[phone])
        frames.append(random.normal(np.vstack(pieces), noise).astype(np.float32)[None])
        edges = np.r_[0, lengths.cumsum()]
        edges[1:-1] += random.integers(-2, 3, len(phones) - 1)
        transcriptions.append(Transcription(tuple(phones), edges))
        truths.append(np.where(spreads, overlaps, np.nan))
    return Speech(frames, transcriptions), truths


def recovered(rows, *, noise):
    """Mean overlaps in ms, side × feature: true, measured and control, on rows that were not trained on."""
    speech, truths = simulate(rows, noise=noise)
    cut = rows * 4 // 5
    gauge = Gauge.of(train_model(speech[:cut], Design("articulatory", TABLE, for_timing=True), language="ipa"))
    found = list(map(gauge.measure, speech.cepstra[cut:], speech.transcriptions[cut:]))
    true = np.concatenate([truth[1:-1] for truth in truths[cut:]])
    measured, control = (np.concatenate([getattr(row, name)[1:-1] for row in found]) for name in ("frames", "control"))
    tables = true, np.where(np.isnan(true), np.nan, measured), control
    return [10 * np.ma.masked_invalid(table).mean(axis=0).filled(np.nan) for table in tables]
