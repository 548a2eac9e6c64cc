"""Refusing options that are out of range, before any work is done."""

from isogloss.runtime.errors import IsoglossError


def positive(option: str, value: float, *, most: float = 1e9) -> float:
    """The value of a user's option, if it is in range."""
    if not 0 < value <= most:
        raise IsoglossError(f"The option {option} must be above 0 and at most {most:g}, not {value}.")
    return value


def check_ranges(system: object, **ranges: tuple[float, float]) -> None:
    """Each keyword names an option, and gives its lowest and highest value."""
    for option, (low, high) in ranges.items():
        if not low <= getattr(system, option) <= high:
            raise IsoglossError(f"The option {option} must be from {low:g} to {high:g}, not {getattr(system, option)}.")
