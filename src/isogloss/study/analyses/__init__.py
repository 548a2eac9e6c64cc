"""Explanations drawn from held-out scores. Each module's `exhibits` returns nothing where it does not apply."""

from importlib import import_module
from pkgutil import iter_modules

from isogloss.study.exhibit import Exhibit
from isogloss.study.heldout import HeldOut


def explain(held_out: HeldOut) -> list[Exhibit]:
    """The exhibits of every module here that offers any."""
    modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
    return [exhibit for module in modules if hasattr(module, "exhibits") for exhibit in module.exhibits(held_out)]
