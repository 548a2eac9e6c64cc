"""Loss and accuracy after each epoch, for the systems that train a network."""

import pandas as pd

from isogloss.study.exhibit import Exhibit
from isogloss.study.heldout import HeldOut
from isogloss.systems.curves import LearnsByEpoch

_CAPTION = (
    "The line is the mean of the folds that reached each epoch, and the band their range. Training figures are taken "
    "with dropout and augmentation on. Check figures, where the system stops early, come from training speakers that "
    "were set aside, never from the test speakers."
)


def exhibits(held_out: HeldOut) -> list[Exhibit]:
    records = [
        (spec, part, number, loss, accuracy)
        for fold in held_out.folds
        for spec, system in fold.systems.items()
        if isinstance(system, LearnsByEpoch)
        for number, epoch in enumerate(system.history(), 1)
        for part, loss, accuracy in (("training", *epoch[:2]), ("check", *epoch[2:]))
        if loss is not None
    ]
    epochs = pd.DataFrame(records, columns=["panel", "series", "x", "loss", "accuracy"])
    return [
        Exhibit(
            f"{measure}-curves",
            "lines",
            f"{measure.capitalize()} in training",
            _CAPTION,
            epochs.groupby(["panel", "series", "x"], sort=False)[measure]
            .agg(y="mean", low="min", high="max")
            .reset_index(),
            x_label="Epoch",
            y_label=label,
        )
        for measure, label in (("loss", "Cross-entropy"), ("accuracy", "Balanced accuracy"))
        if records
    ]
