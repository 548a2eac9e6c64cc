"""Tell languages, accents and tones apart in recorded speech, and see why."""

from importlib import import_module
from typing import Any

from isogloss.runtime.version import __version__

# Each name is imported on first use, so that `import isogloss` costs nothing.
_HOMES = {
    "Audio": "corpus.audio",
    "Corpus": "corpus.corpus",
    "IsoglossError": "runtime.errors",
    "using": "runtime.parallel",
}

__all__ = ["__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'isogloss' has no attribute {name!r}")
    return getattr(import_module(f"isogloss.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
