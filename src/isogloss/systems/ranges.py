"""Refusing a system's options before any work is done."""

from isogloss.runtime.errors import IsoglossError


def check_ranges(system: object, **ranges: tuple[float, float]) -> None:
    """Each keyword names an option, and gives its lowest and highest value."""
    for option, (low, high) in ranges.items():
        if not low <= getattr(system, option) <= high:
            raise IsoglossError(f"The option {option} must be from {low:g} to {high:g}, not {getattr(system, option)}.")
