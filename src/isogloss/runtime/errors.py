"""Errors that a user can act on. Each message is one sentence that says what to do."""

import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

Result = TypeVar("Result")


class IsoglossError(Exception):
    """A problem with the user's input or set-up, shown without a traceback."""


class RowError(IsoglossError):
    """One recording or segment cannot be used; the others go on, and its row gives this reason."""


class NoSpeechError(RowError):
    """The audio is readable but holds nothing to judge."""


def attempt(function: Callable[..., Result], *arguments: Any) -> Result | RowError:
    """The result, or the row's reason for none. That keeps no traceback, which would hold on to the row's audio."""
    try:
        return function(*arguments)
    except RowError as error:
        return error.with_traceback(None)


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise IsoglossError(
            f"{purpose} needs the package {module}: in the isogloss checkout, run pip install '.[{extra}]'."
        ) from error
