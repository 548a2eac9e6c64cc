"""The pretrained models: ordinary models whose one system is Whisper's language head."""

from pathlib import Path

import numpy as np

from isogloss.features.encoder.weights import DOWNLOAD_MEGABYTES
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike
from isogloss.runtime.progress import log
from isogloss.study.fusion import Fusion
from isogloss.study.model import Model
from isogloss.study.novelty import Novelty
from isogloss.study.stopping import Stopping
from isogloss.systems.whisper import Whisper, shipped_calibration


def open_model(name: PathLike) -> Model:
    """A file that `train` wrote, a published name, or a folder of Whisper weights."""
    if Path(name).is_file():
        return Model.load(name)
    if str(name) in DOWNLOAD_MEGABYTES or Path(name).is_dir():
        return pretrained_model(str(name))
    raise IsoglossError(
        f"There is no model '{name}': give a file that train wrote, a folder of Whisper weights, or one of "
        f"{', '.join(DOWNLOAD_MEGABYTES)}."
    )


def pretrained_model(encoder: str) -> Model:
    head = Whisper(encoder)
    languages = head.checkpoint.languages
    head.choose(languages)
    fitted = shipped_calibration(head.checkpoint)
    if fitted["digest"] is None:
        log.warning("These weights have no calibration of their own, so their probabilities use whisper-small's.")
    return Model(
        label="language",
        classes=languages,
        systems={"whisper": head},
        fusion=Fusion(
            np.array([fitted["weight"]]), np.array([fitted["growth"]]), np.zeros(len(languages)), fitted["longest"]
        ),
        novelty=Novelty(**fitted["novelty"]),
        stopping=Stopping(**fitted["stopping"]),
        base_rates={language: rate for language, rate in fitted["base_rates"].items() if language in languages},
    )
