"""Full references for the works that a paragraph on methods may cite."""

import re

_REFERENCES = (
    "Bai, S., Kolter, J. Z. and Koltun, V. (2018). An empirical evaluation of generic convolutional and recurrent "
    "networks for sequence modeling. arXiv:1803.01271.",
    "Boersma, P. (1993). Accurate short-term analysis of the fundamental frequency and the harmonics-to-noise ratio of "
    "a sampled sound. Proceedings of the Institute of Phonetic Sciences, Amsterdam, 17, 97–110.",
    "Brümmer, N. and du Preez, J. (2006). Application-independent evaluation of speaker detection. Computer Speech and "
    "Language, 20, 230–275.",
    "Brümmer, N. and van Leeuwen, D. A. (2006). On calibration of language recognition scores. Proceedings of Odyssey.",
    "Clopper, C. J. and Pearson, E. S. (1934). The use of confidence or fiducial limits illustrated in the case of the "
    "binomial. Biometrika, 26, 404–413.",
    "Efron, B. and Tibshirani, R. J. (1993). An Introduction to the Bootstrap. Chapman and Hall.",
    "Hochreiter, S. and Schmidhuber, J. (1997). Long short-term memory. Neural Computation, 9, 1735–1780.",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics, 6, "
    "65–70.",
    "Lu, S. and Zhu, L. (2019). Machine learning approach to accent classification. Term paper, SI671.",
    "Ojala, M. and Garriga, G. C. (2010). Permutation tests for studying classifier performance. Journal of Machine "
    "Learning Research, 11, 1833–1863.",
    "Radford, A., Kim, J. W., Xu, T., Brockman, G., McLeavey, C. and Sutskever, I. (2023). Robust speech recognition "
    "via large-scale weak supervision. Proceedings of ICML.",
)


def cited_in(text: str) -> list[str]:
    """The works that the text names by their authors and year."""
    return [reference for reference in _REFERENCES if re.search(_citation(reference), text)]


def _citation(reference: str) -> str:
    """A pattern for `A 2000`, `A and B (2000)`, `A, B and C 2000` or `A et al. 2000`."""
    authors, _, rest = reference.partition(" (")
    surnames = re.split(r", (?:[A-Z]\.[ -]?)+(?:, |and |$)", authors)[:-1]
    in_full = "(?:, | and )".join(map(re.escape, surnames))
    return rf"(?:{in_full}|{re.escape(surnames[0])} et al\.) \(?{rest[:4]}"
