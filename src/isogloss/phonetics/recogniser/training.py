"""From transcribed recordings to a recogniser: a flat start aligns them, and the networks learn that alignment."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio, Seconds
from isogloss.corpus.segment import Segment
from isogloss.engines.network import Examples, Network, Schedule, train_network
from isogloss.features.augment import noise, telephone
from isogloss.features.excerpt import Excerpt, View
from isogloss.features.level import SPEECH_RATE
from isogloss.features.store import Feature, extract
from isogloss.phonetics.recogniser.bootstrap import flat_start, frame_labels, utterances
from isogloss.phonetics.recogniser.context import REACH, STEP, hidden_layers
from isogloss.phonetics.recogniser.distortion import MARGIN, DistortedContexts
from isogloss.phonetics.recogniser.errors import classify, edit_distance
from isogloss.phonetics.recogniser.grammar import count_trigrams
from isogloss.phonetics.recogniser.inventory import STATES, Inventory, require_time
from isogloss.phonetics.recogniser.model import MOST_PHONES, Recogniser
from isogloss.phonetics.recogniser.spectra import SPECTRA, spectra_of
from isogloss.phonetics.transcript import Word
from isogloss.runtime.cache import Arrays, digest
from isogloss.runtime.errors import IsoglossError, RowError, import_extra
from isogloss.runtime.progress import log

Transcribed = tuple[Segment, Sequence[Word]]

LONGEST_ROW: Seconds = 60.0

_LEAST_TOKENS, _LEAST_SHARE = 20, 0.005  # A phone that reaches either gets states of its own.
_MOST_FRAMES = 10_000_000
_LINES = ((telephone,), (noise,), (noise, telephone))


@dataclass(frozen=True)
class HeldOutErrors:
    """Errors on the `units` (speakers, or rows where there are not two speakers) that training never heard."""

    unit: str
    units: int
    phones: int
    phone_errors: int
    misclassified: int

    @property
    def phone_error(self) -> float:
        """Substitutions, insertions and deletions, as a share of the transcripts' phones."""
        return self.phone_errors / self.phones

    @property
    def classification_error(self) -> float:
        """The share of phones that are named wrongly when their edges are given."""
        return self.misclassified / self.phones


@dataclass(frozen=True)
class Trained:
    """A recogniser, its errors if anything was held out, and the reason for each row that could not be used."""

    recogniser: Recogniser
    errors: HeldOutErrors | None
    skipped: dict[int, RowError]


def degraded_spectra(audio: Audio) -> Arrays:
    """The spectra through a telephone, noise or both: which of them, the samples decide."""
    audio = audio.resampled(SPEECH_RATE)
    return {"spectra": spectra_of(View(_LINES[zlib.crc32(audio.samples.tobytes()) % len(_LINES)]).apply(audio))}


DEGRADED = Feature(degraded_spectra, scope="row")


def train_recogniser(
    rows: Sequence[Transcribed],
    *,
    epochs: int,
    hold_out: float = 0.05,
    most_phones: int = MOST_PHONES,
    start: Recogniser | None = None,
    seed: int = 0,
) -> Trained:
    """Train on all but about `hold_out` of the speakers, from the hidden layers of `start` if it is given."""
    import_extra("torch", "train", "Training a recogniser")
    schedule = Schedule(epochs=epochs, batch=512, rate=2e-3 if start else 3e-3, decay=0.05)
    skipped = _prepare(rows)
    usable = [index for index in range(len(rows)) if index not in skipped]
    if not usable:
        raise IsoglossError(f"No row can be used for training. The first: {next(iter(skipped.values()))}.")
    excerpts, transcripts = [Excerpt(rows[index][0]) for index in usable], [rows[index][1] for index in usable]
    unit, units, held = _hold_out([excerpt.segment for excerpt in excerpts], hold_out, seed)
    heard = np.flatnonzero(~held)

    counts = Counter(phone for row in heard for word in transcripts[row] for phone in word.variants[0].phones)
    inventory = Inventory.commonest(
        counts, least=min(_LEAST_TOKENS, int(_LEAST_SHARE * counts.total())), most=most_phones
    )
    log.info("Aligning %d rows with %d phones from a flat start.", len(usable), len(inventory.phones) - 1)
    spectra = SPECTRA.over([excerpts[row] for row in heard], "spectra")
    mixtures = flat_start(inventory, [transcripts[row] for row in heard], spectra)
    labels = frame_labels(mixtures, utterances(inventory, transcripts, SPECTRA.over(excerpts, "spectra")))
    learnt, tested = ([(excerpts[row], labels[row]) for row in part] for part in (heard, np.flatnonzero(held)))

    examples = _examples(learnt, seed)
    log.info("Training the networks on %d frames.", len(examples.labels))
    network = train_network(
        start.network.layers[:-1] if start else hidden_layers(),
        inventory.emissions,
        examples,
        schedule,
        start=start.network if start else None,
        seed=seed,
        description="Training",
    )
    frequencies = np.bincount(examples.labels[:, STEP // 2], minlength=inventory.emissions) + 1
    recogniser = Recogniser(
        inventory,
        _halved(network),
        np.log(frequencies / frequencies.sum()).astype(np.float32),
        mixtures.stay,
        count_trigrams(_phone_spans(emissions)[0] for _, emissions in learnt),
    )
    return Trained(recogniser, HeldOutErrors(unit, units, *_errors(recogniser, tested)) if tested else None, skipped)


def _prepare(rows: Sequence[Transcribed]) -> dict[int, RowError]:
    """Bring both copies of each row's spectra into the cache, and return why each unusable row is so."""
    skipped = {}
    for index, (segment, _) in enumerate(rows):
        try:
            if decoding.duration_of(segment) > LONGEST_ROW:
                raise RowError(f"it lasts over {LONGEST_ROW:g} s: cut it into rows, at the pauses that `align` finds")
        except RowError as error:
            skipped[index] = error
    wanted = (([] if index in skipped else [SPECTRA, DEGRADED], Excerpt(row)) for index, (row, _) in enumerate(rows))
    skipped |= extract(wanted)
    for index, (segment, words) in enumerate(rows):
        try:
            if index not in skipped:
                require_time(words, len(SPECTRA.of(Excerpt(segment))["spectra"]))
        except RowError as error:
            skipped[index] = error
    return skipped


def _hold_out(segments: Sequence[Segment], share: float, seed: int) -> tuple[str, int, np.ndarray]:
    """What is held out, how many of those, and which rows.

    A name alone decides its lot, so a recogniser and the one that it starts from hold out the same speakers.
    """
    by_speaker = len({segment.speaker for segment in segments} - {None}) > 1
    names = [(by_speaker and row.speaker) or f"{row.name}{row.start or ''}" for row in segments]
    lots = np.array([int(digest(seed, name), 16) % 10**6 / 10**6 for name in names])
    held = ((lots < share) | (lots == lots.min())) & (lots < lots.max()) & (share > 0)
    return "speaker" if by_speaker else "row", len(set(lots[held])), held


def _examples(rows: Sequence[tuple[Excerpt, np.ndarray]], seed: int) -> Examples:
    """Every frame near speech and a quarter of those deep in pauses, from an even sample of 28 hours at most."""
    rows = rows[:: 1 + sum(len(emissions) for _, emissions in rows) // _MOST_FRAMES]
    spectra, labels, chosen = [], [], []
    for excerpt, emissions in rows:
        copies = np.stack([feature.of(excerpt)["spectra"] for feature in (SPECTRA, DEGRADED)])
        spectra.append(np.pad(copies, ((0, 0), (MARGIN, MARGIN), (0, 0)), mode="edge"))
        labels.append(np.pad(emissions, MARGIN, mode="edge"))
        near_speech = np.convolve(emissions >= STATES, np.ones(2 * REACH + 1))[REACH:-REACH] > 0
        chosen.append(np.pad(near_speech | (np.arange(len(emissions)) % 4 == 0), MARGIN))
    centres = np.flatnonzero(np.concatenate(chosen))
    targets = np.concatenate(labels)[centres[:, None] + np.arange(STEP) - STEP // 2]
    return Examples(DistortedContexts(np.concatenate(spectra, axis=1), centres, seed), targets)


def _halved(network: Network) -> Network:
    """The network with its matrices in float16, which halves the file."""
    weights = [
        {name: array.astype(np.float16) if array.ndim > 1 else array for name, array in layer.items()}
        for layer in network.weights
    ]
    return replace(network, weights=weights)


def _phone_spans(emissions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The phones of a labelling, and the frames at their edges."""
    starts = np.flatnonzero((emissions % STATES == 0) & (np.diff(emissions, prepend=-1) != 0))
    return emissions[starts] // STATES, np.append(starts, len(emissions))


def _errors(recogniser: Recogniser, rows: Sequence[tuple[Excerpt, np.ndarray]]) -> tuple[int, int, int]:
    """The phones that the flat start aligned, the errors in decoding them, and the errors in classifying them."""
    total = errors = misclassified = 0
    for excerpt, emissions in rows:
        spectra = SPECTRA.of(excerpt)["spectra"]
        phones, edges = _phone_spans(emissions)
        spoken = np.flatnonzero(phones)
        heard = [phone.label for phone in recogniser.decode_spectra(spectra)]
        named = classify(recogniser.log_posteriors(spectra), edges[spoken], edges[spoken + 1])
        total += len(spoken)
        errors += edit_distance([recogniser.phones[phone] for phone in phones[spoken]], heard)
        misclassified += int(np.sum(named != phones[spoken]))
    return total, errors, misclassified
