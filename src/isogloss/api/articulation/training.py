"""Training an articulatory model, or a conventional one, on a transcribed corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import pandas as pd

from isogloss.api.outcomes import outcome_table
from isogloss.corpus.corpus import Corpus, Where
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.articulation.featureset import DEFAULT_TABLE, FeatureSet
from isogloss.phonetics.articulation.model import ArticulationModel, Kind
from isogloss.phonetics.articulation.rules import read_rules
from isogloss.phonetics.articulation.speech import Speech
from isogloss.phonetics.articulation.training import Design, train_model
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import using


@dataclass(frozen=True, eq=False)
class TrainedArticulation:
    """The model, a table of the rows with any `error`, and the words that eSpeak NG pronounced."""

    model: ArticulationModel
    recordings: pd.DataFrame
    guessed: tuple[str, ...]


def train_articulation(
    corpus: PathLike | pd.DataFrame | Corpus,
    *,
    language: str,
    features: PathLike = DEFAULT_TABLE,
    rules: PathLike | None = None,
    lexicon: PathLike | None = None,
    kind: Kind = "articulatory",
    parameters: int | None = None,
    output: PathLike | None = None,
    where: Where = None,
    speakers: PathLike | pd.DataFrame | None = None,
    tier: str | Sequence[str] | None = None,
    jobs: int | None = None,
    seed: int = 0,
) -> TrainedArticulation:
    """Align the transcripts, and train from there. `parameters` by default grows with the amount of speech."""
    if kind not in get_args(Kind):
        raise IsoglossError(f"The kind of model is one of {', '.join(get_args(Kind))}, not '{kind}'.")
    design = read_design(kind, features, rules, parameters)
    rows = Corpus.read(corpus, where=where, speakers=speakers, tier=tier)
    if output is not None:
        rows.protect(output, beside=[features, rules, lexicon])
    aligner = Aligner.create(language, lexicon)
    with using(jobs):
        speech, _, failures = usable_speech(rows, aligner)
        model = train_model(speech, design, language=language, seed=seed)
        if kind == "articulatory":
            timing = train_model(speech, replace(design, for_timing=True), language=language, seed=seed)
            model = replace(model, timing=timing)
    if output is not None:
        model.save(output)
    return TrainedArticulation(model, outcome_table(rows, failures), tuple(sorted(aligner.pronouncer.guessed)))


def read_design(kind: Kind, features: PathLike, rules: PathLike | None, parameters: int | None = None) -> Design:
    table = FeatureSet.read(features)
    return Design(kind, table, () if rules is None else read_rules(rules, table.features), parameters)


def usable_speech(rows: Corpus, aligner: Aligner) -> tuple[Speech, list[int], dict[int, RowError]]:
    """`Speech.aligned`, which must find some."""
    speech, used, failures = Speech.aligned(rows.segments, aligner)
    if not used:
        raise IsoglossError(f"No row of {rows.name} can be used. {rows.segments[0].name}: {failures[0]}.")
    return speech, used, failures
