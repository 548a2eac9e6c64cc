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
    "Burget, L., Matějka, P. and Černocký, J. (2006). Discriminative training techniques for acoustic language "
    "identification. Proceedings of ICASSP.",
    "Campbell, W. M., Campbell, J. P., Reynolds, D. A., Jones, D. A. and Leek, T. R. (2004). Phonetic speaker "
    "recognition with support vector machines. Advances in Neural Information Processing Systems 16.",
    "Campbell, W. M., Sturim, D. E., Reynolds, D. A. and Solomonoff, A. (2006). SVM based speaker verification using a "
    "GMM supervector kernel and NAP variability compensation. Proceedings of ICASSP.",
    "Clopper, C. J. and Pearson, E. S. (1934). The use of confidence or fiducial limits illustrated in the case of the "
    "binomial. Biometrika, 26, 404–413.",
    "Dehak, N., Kenny, P. J., Dehak, R., Dumouchel, P. and Ouellet, P. (2011). Front-end factor analysis for speaker "
    "verification. IEEE Transactions on Audio, Speech, and Language Processing, 19, 788–798.",
    "Deng, L. and Sun, D. X. (1994). A statistical approach to automatic speech recognition using the atomic speech "
    "units constructed from overlapping articulatory features. Journal of the Acoustical Society of America, 95, "
    "2702–2719.",
    "Efron, B. and Tibshirani, R. J. (1993). An Introduction to the Bootstrap. Chapman and Hall.",
    "Hochreiter, S. and Schmidhuber, J. (1997). Long short-term memory. Neural Computation, 9, 1735–1780.",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics, 6, "
    "65–70.",
    "Lu, S. and Zhu, L. (2019). Machine learning approach to accent classification. Term paper, SI671.",
    "Matějka, P., Burget, L., Schwarz, P. and Černocký, J. (2006). Brno University of Technology system for NIST 2005 "
    "language recognition evaluation. Proceedings of Odyssey.",
    "Navrátil, J. (2006). Recent advances in phonotactic language recognition using binary-decision trees. Proceedings "
    "of Interspeech.",
    "Ojala, M. and Garriga, G. C. (2010). Permutation tests for studying classifier performance. Journal of Machine "
    "Learning Research, 11, 1833–1863.",
    "Radford, A., Kim, J. W., Xu, T., Brockman, G., McLeavey, C. and Sutskever, I. (2023). Robust speech recognition "
    "via large-scale weak supervision. Proceedings of ICML.",
    "Suykens, J. A. K., Van Gestel, T., De Brabanter, J., De Moor, B. and Vandewalle, J. (2002). Least Squares Support "
    "Vector Machines. World Scientific.",
    "Torres-Carrasquillo, P. A., Singer, E., Kohler, M. A., Greene, R. J., Reynolds, D. A. and Deller, J. R. (2002). "
    "Approaches to language identification using Gaussian mixture models and shifted delta cepstral features. "
    "Proceedings of ICSLP.",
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
