"""Forced alignment of any language, with a phone recogniser's networks and the one HMM engine."""

from isogloss.phonetics.aligner.model import Aligner

__all__ = ["Aligner"]
