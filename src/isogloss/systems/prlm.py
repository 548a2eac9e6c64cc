"""One phone recogniser followed by a language model for each class."""

from collections.abc import Sequence
from dataclasses import dataclass

from isogloss.systems.phone_ngrams import PhoneNgrams


@dataclass(kw_only=True)
class Prlm(PhoneNgrams):
    """`recogniser` is a shipped one, or a file that `phones train` wrote."""

    recogniser: str = "multi"

    method = "phone recognition followed by Witten-Bell trigram models (PRLM; Matějka et al. 2006)"
    _naming_option = "recogniser"

    def _sources(self) -> Sequence[str]:
        return [self.recogniser]
