import numpy as np
import pytest

from benchmarks.simulated_speech import simulate
from isogloss.corpus.audio import Audio
from isogloss.phonetics.articulation.front_end import FrontEnd
from isogloss.phonetics.articulation.speech import articulation_cepstra, is_loud


def sweep_and_pause(pause):
    random, time = np.random.default_rng(0), np.arange(32_000) / 16_000
    sound = np.sin(2 * np.pi * 900 * time**2) + np.sin(3 * time) * random.normal(size=len(time)) / 3
    return Audio(np.r_[sound / 4, random.normal(size=round(16_000 * pause)) / 1e4].astype(np.float32), 16_000)


def test_a_longer_pause_leaves_the_cepstra_of_the_speech_alone():
    short, long = (articulation_cepstra(sweep_and_pause(pause))["cepstra"][:, :190] for pause in (0.5, 6))
    assert np.abs(short - long).mean() < 0.02


@pytest.mark.parametrize("seconds", [0.04, 0.2])
def test_a_click_in_a_short_row_gives_cepstra_of_ordinary_size(seconds):
    samples = np.zeros(round(16_000 * seconds), np.float32)
    samples[-20] = 1
    assert np.abs(articulation_cepstra(Audio(samples, 16_000))["cepstra"]).max() < 10


def test_a_long_row_from_another_channel_gets_the_covariance_of_training():
    speech = simulate(12, noise=0.5)[0]
    front_end = FrontEnd.fit(speech, 0, seed=0)
    mixing = np.eye(14) + np.random.default_rng(0).normal(size=(14, 14)) / 4
    row = (np.concatenate(list(speech.cepstra) * 30, axis=1) @ mixing).astype(np.float32)
    heard = front_end.frames(row)[is_loud(row)]
    assert np.abs(np.corrcoef((row[0] @ front_end.projection).T) - front_end.covariance).max() > 0.3
    assert np.abs(np.cov(heard.T) - front_end.covariance).max() < 0.1
