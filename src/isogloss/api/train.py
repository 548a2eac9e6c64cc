"""`train`: cross-validate, calibrate on the held-out scores, and fit on everything."""

from collections.abc import Sequence
from pathlib import Path

from isogloss.api.load import Classifier, Weights
from isogloss.api.request import Source, read_request
from isogloss.corpus.corpus import Corpus, Where
from isogloss.report.outputs import output_files, write_outputs
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import using
from isogloss.study.extending import Extending
from isogloss.study.policy import Names, Policy
from isogloss.study.pretrained import open_model
from isogloss.study.validation import Validation


def train(
    corpus: Source,
    label: str,
    *,
    systems: Sequence[str] | str = (),
    extend: PathLike | None = None,
    group: Names = None,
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
    report: PathLike | None = None,
    audio: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Classifier:
    """A classifier whose `results` are its cross-validation. The options are those of the command.

    The model is saved to `output`, and the results are written to the folder `report`, where those are given.
    A language that `extend` adds from one speaker cannot be tested, and there are then no results.
    """
    if extend is not None and (systems or background is not None or dialect):
        raise IsoglossError("--extend adds languages to a pretrained model: drop --system, --background and --dialect.")
    rows = Corpus.read(corpus, where=where)
    request = read_request(
        label, systems, group, Policy.read(None, priors, costs), background, prototypes,
        dialect=dialect, folds=folds, seed=seed, permutations=permutations, language=language,
    )  # fmt: skip
    if output is not None:
        rows.protect(output, beside=request.sources)
    if report is not None:
        rows.protect(*output_files(Path(report)), beside=request.sources)
    with using(jobs):
        study = Validation.run(rows, request) if extend is None else Extending.run(open_model(extend), rows, request)
        model = study.model()
        if output is not None:
            model.save(output)
        results = study.results()
        if report is not None and results is not None:
            write_outputs(results, Path(report), audio=audio)
    return Classifier(model, results)
