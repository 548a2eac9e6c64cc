"""Several phone recognisers in parallel, each followed by a language model for each class."""

from dataclasses import dataclass

from isogloss.systems.phone_ngrams import PhoneNgrams
from isogloss.systems.phonotactic import ParallelPhonotactic


@dataclass(kw_only=True)
class Pprlm(PhoneNgrams, ParallelPhonotactic):
    method = "parallel phone recognisers, each followed by Witten-Bell trigram models (PPRLM; Matějka et al. 2006)"
