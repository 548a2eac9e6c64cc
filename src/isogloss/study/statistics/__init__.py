"""What a reviewer asks of the figures: whether they beat chance and each other, and for whom they hold."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from isogloss.study.policy import Policy
from isogloss.study.results import Results
from isogloss.study.statistics.paired import compare_systems
from isogloss.study.statistics.permutation import permute_and_refit, permute_labels
from isogloss.study.statistics.speakers import decide_speakers, speakers_of, summarise_decisions

if TYPE_CHECKING:
    from isogloss.study.validation import Validation


def with_validation_statistics(results: Results, validation: "Validation") -> Results:
    """The results of a cross-validation, with further members for `results.json`."""
    return _extended(results, validation.policy, permute_and_refit(validation, speakers_of(results)))


def with_model_statistics(results: Results, policy: Policy) -> Results:
    """The same for the test of a finished model."""
    return _extended(results, policy, permute_labels(results.overall, speakers_of(results)))


def _extended(results: Results, policy: Policy, permutation_test: dict[str, Any] | None) -> Results:
    extras = {
        "permutation_test": permutation_test,
        "comparisons": compare_systems(results),
        "speaker_decisions": summarise_decisions(decide_speakers(results, policy)),
    }
    return replace(results, extras={**results.extras, **extras})
