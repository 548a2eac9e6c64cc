"""The LC-RC phone recogniser: what it hears, its networks, its decoder and its training."""

from isogloss.phonetics.recogniser.model import SHIPPED, Recogniser

__all__ = ["SHIPPED", "Recogniser"]
