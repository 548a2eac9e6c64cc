"""The options of `train` and `evaluate`, from the many forms that a caller may give them in."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import pandas as pd

from isogloss.corpus.audio import Seconds
from isogloss.corpus.corpus import Corpus
from isogloss.runtime.files import PathLike
from isogloss.study.policy import Names, Policy, read_names
from isogloss.study.request import Request

Source: TypeAlias = Corpus | PathLike | pd.DataFrame


def read_request(
    label: str,
    systems: Sequence[str] | str,
    group: Names,
    policy: Policy,
    background: Source | None,
    prototypes: Source | None,
    crops: Sequence[Seconds] | Seconds = (),
    **plain: Any,
) -> Request:
    """The `plain` options have one form only, and are passed on as they are."""
    return Request(
        label=label,
        systems=[systems] if isinstance(systems, str) else list(systems),
        groups=read_names(group),
        crops=[float(crop) for crop in (crops if isinstance(crops, Sequence) else [crops])],
        policy=policy,
        background=None if background is None else Corpus.read(background),
        prototypes=None if prototypes is None else Corpus.read(prototypes),
        **plain,
    )
