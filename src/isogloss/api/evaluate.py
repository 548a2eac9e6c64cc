"""`evaluate`: figures for systems, by cross-validation, or for a given model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from isogloss.api.load import Classifier, Weights
from isogloss.api.request import Source, read_request
from isogloss.corpus.audio import Seconds
from isogloss.corpus.corpus import Corpus, Where
from isogloss.report.outputs import output_files, write_outputs
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import using
from isogloss.study.policy import Names, Policy
from isogloss.study.pretrained import open_model
from isogloss.study.results import Results
from isogloss.study.testing import assess_model
from isogloss.study.validation import Validation


def evaluate(
    corpus: Source,
    label: str,
    *,
    systems: Sequence[str] | str = (),
    model: Classifier | PathLike | None = None,
    group: Names = None,
    crops: Sequence[Seconds] | Seconds = (),
    among: Names = None,
    priors: Weights = None,
    costs: Weights = None,
    dialect: str | None = None,
    background: Source | None = None,
    prototypes: Source | None = None,
    language: str | None = None,
    folds: int = 5,
    permutations: int | None = None,
    where: Where = None,
    output: PathLike | None = None,
    audio: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Results:
    """Cross-validate `systems` by speaker, or test `model`. The options are those of the command.

    With an `output` folder, `results.json`, `scores.csv` and `report.html` are written there.
    """
    if model is not None and (systems or background is not None or permutations):
        raise IsoglossError("--model tests a finished model: drop --system, --background and --permutations.")
    rows = Corpus.read(corpus, where=where)
    request = read_request(
        label, systems, group, Policy.read(among, priors, costs), background, prototypes, crops,
        dialect=dialect, folds=folds, seed=seed, permutations=permutations, language=language,
    )  # fmt: skip
    if output is not None:
        rows.protect(*output_files(Path(output)), beside=[*request.sources, model])
    with using(jobs):
        if model is None:
            results = Validation.run(rows, request).results()
        else:
            given = model.model if isinstance(model, Classifier) else open_model(model)
            results = assess_model(given, rows, request)
            results = replace(results, settings={**results.settings, "model": str(model)})
        if output is not None:
            write_outputs(results, Path(output), audio=audio)
    return results
