"""A map of held-out rows in a system's own space: principal components, then t-SNE."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from isogloss.corpus.corpus import Corpus
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import RowError
from isogloss.study.exhibit import Exhibit
from isogloss.study.heldout import Fold, HeldOut
from isogloss.study.scoring import hear_rows, window_of
from isogloss.systems.protocol import Embeds

MOST_POINTS = 1000
FEWEST_POINTS = 10

_COMPONENTS = 30
_CAPTION = (
    "Rows that a system hears as alike lie together; distances between clusters mean little. Folds share no space, so "
    "this is one fold's model and {count:,} of the rows that it never heard. Right and wrong are the final model's."
)


def exhibits(held_out: HeldOut) -> list[Exhibit]:
    fold = max(held_out.folds, key=lambda fold: len(np.unique(fold.rows)))
    systems = {spec: system for spec, system in fold.systems.items() if isinstance(system, Embeds)}
    rows, first_windows = np.unique(fold.rows, return_index=True)
    if not systems or len(rows) < FEWEST_POINTS:
        return []
    shown = np.sort(np.random.default_rng(held_out.seed).permutation(len(rows))[:MOST_POINTS])
    rows, excerpts = rows[shown], [fold.test.excerpts[window] for window in first_windows[shown]]
    points = _places(held_out.corpus.take(rows)).assign(
        series=np.array(held_out.classes, object)[held_out.labels[rows]],
        style=np.where(held_out.scores[rows].argmax(axis=1) == held_out.labels[rows], "right", "wrong"),
    )
    examples, example_points, left_out = _prototypes(held_out, fold)
    points = pd.concat([points, example_points], ignore_index=True)
    panels = []
    for spec, system in systems.items():
        x, y = draw_map(system.embed(excerpts), system.embed(examples) if examples else None, held_out.seed).T
        panels.append(points.assign(x=x, y=y, panel=spec))
    caption = _CAPTION.format(count=len(rows))
    caption += " Prototypes are placed on the finished map, and do not move it." * bool(examples)
    return [Exhibit("map", "points", "Map of activations", caption, pd.concat(panels, ignore_index=True)), *left_out]


def draw_map(vectors: np.ndarray, extra: np.ndarray | None, seed: int) -> np.ndarray:
    """Places in two dimensions for `vectors`, and then for any `extra` ones, which leave the others where they were."""
    from openTSNE import TSNE

    mean = vectors.mean(axis=0)
    axes = np.linalg.svd(vectors - mean, full_matrices=False)[2][:_COMPONENTS].T
    perplexity = min(30, (len(vectors) - 1) / 3.01)
    reduced = (vectors - mean) @ axes
    if not reduced.any():
        return np.zeros((len(vectors) + (0 if extra is None else len(extra)), 2))
    embedding = TSNE(
        perplexity=perplexity,
        early_exaggeration_iter=100,
        n_iter=200,
        neighbors="exact",
        negative_gradient_method="bh",
        random_state=seed % (1 << 32),
    ).fit(reduced)
    places = np.array(embedding)
    if extra is None:
        return places
    placed = np.array(embedding.transform((extra - mean) @ axes, perplexity=min(5, perplexity), k=min(5, len(vectors))))
    # openTSNE centres the map before it places new points.
    return np.vstack([places, placed + (places - np.array(embedding)).mean(axis=0)])


def _places(corpus: Corpus) -> pd.DataFrame:
    records = [(segment.name, segment.start, segment.end) for segment in corpus.segments]
    return pd.DataFrame(records, columns=["path", "start", "end"]).astype({"end": float})


def _prototypes(held_out: HeldOut, fold: Fold) -> tuple[Sequence[Excerpt], pd.DataFrame | None, list[Exhibit]]:
    """The prototypes that the systems can hear, their points, and a table of any others."""
    corpus, systems = held_out.prototypes, fold.systems.values()
    if corpus is None:
        return [], None, []
    found = hear_rows(systems, corpus.segments)
    reasons = pd.Series([str(each) if isinstance(each, RowError) else "" for each in found])
    labelled = corpus.has(held_out.label_column) or corpus.labelled_by_folder
    points = _places(corpus).assign(series=corpus.column(held_out.label_column) if labelled else "", style="prototype")
    points["series"] = points["series"].replace("", "unlabelled")
    failed = pd.concat([_places(corpus).assign(reason=reasons)[reasons != ""], corpus.skipped[["path", "reason"]]])
    table = Exhibit("prototypes-left-out", "table", "Prototypes left out", "These have no place on the map.", failed)
    usable = [each.windows(window_of(systems))[0] for each in found if isinstance(each, Excerpt)]
    return usable, points[reasons == ""], [table] if len(failed) else []
