"""MFCCs beside librosa, one step of EM beside scikit-learn, and the memory that training takes. One core."""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import cpu_time, data_path, print_table
from isogloss import Corpus, using
from isogloss.corpus import decoding
from isogloss.engines.em import accumulate, train_gmm
from isogloss.features.cepstra import mfcc
from isogloss.features.front_end import FrontEnd
from isogloss.features.level import SPEECH_RATE
from isogloss.study.scoring import compute_features, find_excerpts
from isogloss.systems.gmm_ml import GmmMl
from isogloss.systems.gmm_mmi import GmmMmi
from isogloss.systems.protocol import LabelledExcerpts

RECORDINGS = 16


def accents():
    return Corpus.read(data_path("corpora", "saa", "manifest.csv"))


def fastest(*calls, rounds=4):
    """Each call's least CPU time. They take turns, so that all meet the same machine."""
    return np.min([[cpu_time(call)[0] for call in calls] for _ in range(rounds)], axis=0)


def cepstra_row(clips):
    import librosa

    settings = {"sr": SPEECH_RATE, "n_mfcc": 13, "n_fft": 512, "win_length": 400, "hop_length": 160, "n_mels": 40}
    ours, theirs = fastest(
        lambda: [mfcc(clip) for clip in clips],
        lambda: [librosa.feature.mfcc(y=clip.samples, fmin=20, htk=True, **settings) for clip in clips],
    )
    seconds = sum(clip.duration for clip in clips)
    return (
        "13 MFCCs, × real time",
        f"{seconds / ours:,.0f}",
        f"librosa {seconds / theirs:,.0f}",
        f"{theirs / ours:.1f}×",
    )


def em_rows(clips):
    """scikit-learn's `fit` adds work to its steps, so one step is the difference between three and one, halved."""
    from sklearn.mixture import GaussianMixture

    utterances = [FrontEnd().frames(mfcc(clip, count=7)) for clip in clips]
    frames, gmm = np.concatenate(utterances), train_gmm(utterances, 256, passes=0)
    start = {"weights_init": gmm.weights, "means_init": gmm.means, "precisions_init": 1 / gmm.variances}
    start = {name: values.astype(np.float32) for name, values in start.items()}
    coefficients, powers = np.ones((256, 113), np.float32), np.ones((512, 113), np.float32)

    def peer(steps):
        mixture = GaussianMixture(256, covariance_type="diag", max_iter=steps, tol=0, **start)
        with warnings.catch_warnings(action="ignore"):
            mixture.fit(frames)

    ours, one, three, products = fastest(
        lambda: gmm.updated(accumulate(gmm, utterances), 0.01),
        lambda: peer(1),
        lambda: peer(3),
        lambda: [coefficients @ powers.T @ powers for _ in range(len(frames) // 512)],
        rounds=3,
    )
    for name, seconds in (("scikit-learn, float32", (three - one) / 2), ("its two matrix products alone", products)):
        speeds = f"{len(frames) / ours:,.0f}", f"{name} {len(frames) / seconds:,.0f}"
        yield "one EM step, 256 × 56, frames a second", *speeds, f"{seconds / ours:.2f}×"


def peak_megabytes(system, excerpts):
    """The most memory that a fresh process holds while it trains. Two classes are enough to show any growth."""
    labels = np.arange(len(excerpts)) % 2
    with using(1):
        system.fit(LabelledExcerpts(excerpts, labels, np.arange(len(labels)), "ab"))
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def memory_rows():
    excerpts = find_excerpts([GmmMl()], accents().segments[:400])
    compute_features([GmmMl()], excerpts)
    for name, system in (("gmm-ml", GmmMl()), ("gmm-mmi", GmmMmi(iterations=1))):
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
            small, large = fresh.map(peak_megabytes, [system] * 2, [excerpts[:40], excerpts])
        yield f"`{name}`", f"{small:.0f} MB", f"{large:.0f} MB", f"{large / small:.2f}×"


if __name__ == "__main__":
    with using(1), threadpool_limits(1):
        clips = [decoding.load(row).resampled(SPEECH_RATE) for row in accents().segments[:RECORDINGS]]
        print_table(["job", "isogloss", "beside", "ratio"], [cepstra_row(clips), *em_rows(clips)])
        if sys.platform == "linux":
            print_table(["peak memory of training", "40 recordings", "400 recordings", "ratio"], memory_rows())
