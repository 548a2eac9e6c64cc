"""Reading a `SPEC`: a system with options, such as `gmm-mmi:components=64|128,vtln=true`, or a preset."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from importlib import import_module
from itertools import product
from typing import Any, Literal, get_args, get_origin, get_type_hints

from isogloss.runtime.errors import IsoglossError
from isogloss.systems.protocol import System
from isogloss.systems.registry import PRESETS, SYSTEMS

MAX_CANDIDATES = 64

_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclasses.dataclass(frozen=True)
class Recipe:
    """A system's name and options, from which each fold makes its own."""

    name: str
    options: Mapping[str, Any]

    def make(self) -> System:
        return _system_class(self.name)(**self.options)

    @classmethod
    def of(cls, system: System) -> "Recipe":
        kind = type(system)
        place = f"{kind.__module__.rpartition('.')[2]}.{kind.__name__}"
        name = next(name for name, home in SYSTEMS.items() if home == place)
        return cls(name, system.options_to_save())


def read_specs(specs: Sequence[str], label: str) -> dict[str, list[Recipe]]:
    """Each system by its `SPEC`, with one recipe for each combination to search.

    With no `specs`, the preset named like the label column is used, or else `accent`.
    """
    chosen = [spec.strip() for spec in specs] or [label.lower() if label.lower() in PRESETS else "accent"]
    return {part: _read_spec(part) for spec in chosen for part in PRESETS.get(spec.lower(), (spec,))}


def _read_spec(spec: str) -> list[Recipe]:
    name, _, settings = spec.partition(":")
    name = name.strip().lower()
    if name in PRESETS:
        raise IsoglossError(
            f"The preset {name} takes no options: give them to its systems, {', '.join(PRESETS[name])}."
        )
    if name == "extension":
        raise IsoglossError("The system extension is not named directly: use train --extend MODEL.")
    types = _option_types(_system_class(name))
    spelling = {option.lower(): option for option in types}
    choices = {}
    for setting in filter(str.strip, settings.split(",")):
        key, _, values = setting.partition("=")
        option = spelling.get(key.strip().lower().replace("-", "_"))
        if option is None:
            raise IsoglossError(f"{name} has no option '{key.strip()}': it has {', '.join(types) or 'none'}.")
        choices[option] = [_convert(option, value.strip(), types[option]) for value in values.split("|")]
    if math.prod(map(len, choices.values())) > MAX_CANDIDATES:
        raise IsoglossError(f"{spec} asks for more than {MAX_CANDIDATES} combinations: search fewer values.")
    return [Recipe(name, dict(zip(choices, values, strict=True))) for values in product(*choices.values())]


def _system_class(name: str) -> type[System]:
    if name not in SYSTEMS:
        raise IsoglossError(f"There is no system '{name}': choose from {', '.join([*PRESETS, *SYSTEMS])}.")
    module, _, attribute = SYSTEMS[name].partition(".")
    kind: type[System] = getattr(import_module(f"isogloss.systems.{module}"), attribute)
    return kind


def _option_types(kind: Any) -> dict[str, Any]:
    options = [field for field in dataclasses.fields(kind) if field.init]
    hints = get_type_hints(kind) if any(isinstance(field.type, str) for field in options) else {}
    return {field.name: hints.get(field.name, field.type) for field in options}


def _convert(option: str, text: str, kind: Any) -> object:
    if kind is str and text:
        return text
    if kind is bool or get_origin(kind) is Literal:
        allowed = _TRUTH if kind is bool else {str(value).lower(): value for value in get_args(kind)}
        if text.lower() in allowed:
            return allowed[text.lower()]
        expected = "true or false" if kind is bool else " or ".join(allowed)
    else:
        expected = {int: "a whole number", float: "a number"}.get(kind, "given a value")
        try:
            if math.isfinite(number := kind(text)):
                return number
        except (ValueError, TypeError, OverflowError):
            pass
    raise IsoglossError(f"The option {option} must be {expected}, not '{text}'.")
