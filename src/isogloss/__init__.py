"""Tell languages, accents and tones apart in recorded speech, and see why."""

from importlib import import_module
from typing import Any

from isogloss.runtime.version import __version__

# Each name is imported on first use, so that `import isogloss` costs nothing.
_HOMES = {
    "Audio": "corpus.audio",
    "Corpus": "corpus.corpus",
    "IsoglossError": "runtime.errors",
    "align": "api.align",
    "articulation_stats": "api.articulation",
    "check": "api.check",
    "compare_articulation": "api.articulation",
    "decode_articulation": "api.articulation",
    "decode_phones": "api.phones",
    "draw_articulation": "api.articulation",
    "evaluate": "api.evaluate",
    "export_arpa": "api.phonotactics",
    "export_features": "api.features",
    "load": "api.load",
    "phone_sequences": "api.phonotactics",
    "tokens": "api.tokens",
    "train": "api.train",
    "train_articulation": "api.articulation",
    "train_phones": "api.phones",
    "using": "runtime.parallel",
}

__all__ = ["__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'isogloss' has no attribute {name!r}")
    return getattr(import_module(f"isogloss.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
