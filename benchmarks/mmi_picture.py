"""Two overlapping classes in the plane: maximum likelihood covers each class, and MMI models their boundary.

Give the name of an image file to draw it, as in docs/mmi.png.
"""

import sys
from dataclasses import dataclass

import numpy as np

from benchmarks.harness import print_table
from isogloss.engines.discriminative import Objective, train_discriminatively
from isogloss.engines.em import train_gmm
from isogloss.engines.gmm import GmmBank

COLOURS = ("#0072b2", "#d55e00")


def boundary(across):
    return 0.9 * np.sin(1.5 * across)


def draw_classes(frames, seed):
    """The classes mingle along a wavy boundary, and each has far clusters that no one would mistake."""
    random = np.random.default_rng(seed)
    classes = []
    for side in (-1, 1):
        across = random.uniform(-3.2, 3.2, frames)
        points = np.column_stack([across, boundary(across) + side * random.normal(0.55, 0.3, frames)])
        far = random.random(frames) < 0.6
        points[far] = random.normal(0, 0.4, (far.sum(), 2))
        points[far] += np.column_stack([random.choice([-2.5, 0, 2.5], far.sum()), np.full(far.sum(), side * 3.5)])
        classes.append(points.astype(np.float32))
    return classes


@dataclass
class Outcome:
    """`error` is on new frames, and `distance` is the Gaussians' median distance from the boundary."""

    name: str
    bank: GmmBank
    error: float
    distance: float


def compare():
    training, test = draw_classes(3000, 0), draw_classes(10_000, 1)
    start = [train_gmm([points], 4, passes=30) for points in training]
    objective = Objective("mmi", scale=1.0, segment=1, smoothing=0.0, equalise=True)
    trained, _ = train_discriminatively(start, training, np.arange(2), objective, iterations=40)

    def outcome(name, mixtures):
        bank, means = GmmBank(mixtures), np.vstack([gmm.means for gmm in mixtures])
        wrong = [bank.log_likelihoods(points).argmax(axis=1) != label for label, points in enumerate(test)]
        return Outcome(name, bank, np.mean(wrong), np.median(np.abs(means[:, 1] - boundary(means[:, 0]))))

    return outcome("Maximum likelihood", start), outcome("Maximum mutual information", trained)


def draw(outcomes, path):
    from matplotlib.figure import Figure
    from matplotlib.patches import Ellipse

    figure = Figure(figsize=(9, 5), layout="constrained")
    grid = np.stack(np.meshgrid(np.linspace(-4, 4, 200), np.linspace(-5, 5, 200)), axis=2)
    for axes, outcome in zip(figure.subplots(1, 2), outcomes, strict=True):
        lead = np.diff(outcome.bank.log_likelihoods(grid.reshape(-1, 2))).reshape(grid.shape[:2])
        axes.contour(grid[..., 0], grid[..., 1], lead, [0], colors="black", linewidths=1.2)
        for points, gmm, colour in zip(draw_classes(1500, 1), outcome.bank.mixtures, COLOURS, strict=True):
            axes.scatter(*points.T, s=3, color=colour, alpha=0.3, linewidths=0)
            for mean, variance in zip(gmm.means, gmm.variances, strict=True):
                axes.add_patch(Ellipse(mean, *3 * np.sqrt(variance), fill=False, color=colour, linewidth=1.8))
        axes.set(title=f"{outcome.name}: {outcome.error:.1%} errors", xticks=[], yticks=[], xlim=(-4, 4), ylim=(-5, 5))
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    outcomes = compare()
    rows = [(outcome.name, f"{outcome.error:.1%}", f"{outcome.distance:.2f}") for outcome in outcomes]
    print_table(["training", "frames misjudged", "Gaussians' median distance from the boundary"], rows)
    if sys.argv[1:]:
        draw(outcomes, sys.argv[1])
