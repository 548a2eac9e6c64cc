"""Which phones follow which in a recording, as a recogniser hears them."""

from isogloss.phonetics.phonotactics.tokeniser import Counting, Tokeniser

__all__ = ["Counting", "Tokeniser"]
