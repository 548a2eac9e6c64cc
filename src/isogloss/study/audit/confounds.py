"""Labels that something other than the speech predicts: how the rows were recorded, or another column."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from isogloss.corpus.audio import Span
from isogloss.corpus.manifests import STANDARD_COLUMNS
from isogloss.corpus.text import fold
from isogloss.corpus.times import MISSING
from isogloss.study.audit.contrasts import Contrast, contrasts
from isogloss.study.audit.findings import Finding, counted
from isogloss.study.audit.people import speakers_cross_labels
from isogloss.study.audit.profile import BAND_EDGES, FRAME, HOP, Profile

_ALPHA = 0.005
"""The chance that any one measure or column raises a false alarm."""

_COMMONEST_VALUES = 30
_FEWEST_PAUSE_FRAMES = 6
_PAUSE_DEPTH_DB = 10
_SMALLEST_GAP_DB = 3.0


@dataclass(frozen=True)
class Design:
    """Labelled rows, and the unit within which they are not independent: the speaker, as a rule.

    Where each speaker produces every class, as with tones, the rows are the units and are compared within speakers.
    """

    label: str
    labels: pd.Series
    speakers: pd.Series | None

    @property
    def is_within_speakers(self) -> bool:
        return self.speakers is not None and speakers_cross_labels(self.speakers, self.labels)

    def units(self) -> pd.Series:
        rows = self.labels.index.to_series()
        if self.speakers is None or self.is_within_speakers:
            return rows
        return self.speakers.where(self.speakers != "", "\0" + rows.astype(str)).astype("category").cat.codes

    def by_unit(self, values: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
        """Each unit's median of every column, and the unit's label."""
        values = values.reindex(self.labels.index)
        if self.is_within_speakers:
            return values - values.groupby(self.speakers).transform("median") + values.median(), self.labels
        medians = values.groupby([self.units(), self.labels]).median()
        return medians, pd.Series(medians.index.get_level_values(1), medians.index)


@dataclass(frozen=True)
class _Measure:
    name: str
    of: Callable[[Profile], float]
    show: Callable[[float], str]
    smallest_gap: float
    advice: str


_RECORDING = "a system may learn how the classes were recorded"
_MEASURES = (
    _Measure(
        "Duration",
        lambda profile: np.log(profile.duration),
        lambda value: f"{np.exp(value):.3g} s",
        0.1,
        "compare the classes at one length, with --crop",
    ),
    _Measure(
        "Bandwidth",
        lambda profile: np.log(profile.bandwidth),
        lambda value: f"{np.exp(value) / 1000:.1f} kHz",
        0.2,
        _RECORDING,
    ),
    _Measure("Noise floor", lambda profile: profile.noise_floor, "{:.0f} dB".format, _SMALLEST_GAP_DB, _RECORDING),
    _Measure("Loudness", lambda profile: profile.loudness, "{:.0f} dB".format, _SMALLEST_GAP_DB, _RECORDING),
)


def report_recording(design: Design, profiles: Mapping[int, Profile]) -> Iterator[Finding]:
    """Labels that duration, bandwidth, noise floor or loudness alone predicts."""
    columns = {measure.name: [measure.of(profile) for profile in profiles.values()] for measure in _MEASURES}
    values, labels = design.by_unit(pd.DataFrame(columns, index=list(profiles), dtype=float))
    for measure in _MEASURES:
        found = [pair for pair in contrasts(values[measure.name], labels, _ALPHA) if pair.gap >= measure.smallest_gap]
        if found:
            yield _confound(measure.name, design, found, _medians(found[0], measure.show), measure.advice)


def report_pauses(
    design: Design, profiles: Mapping[int, Profile], speech: Mapping[int, tuple[Span, ...]]
) -> Iterator[Finding]:
    """Labels that the spectrum between the words predicts, apart from its level."""
    spectra = {row: _pause_spectrum(profiles[row], spans) for row, spans in speech.items() if row in profiles}
    if not spectra:
        return
    values, labels = design.by_unit(pd.DataFrame.from_dict(spectra, orient="index"))
    by_band = {band: contrasts(values[band], labels, _ALPHA / values.shape[1]) for band in values}
    found = [(band, pair) for band, pairs in by_band.items() for pair in pairs if pair.gap >= _SMALLEST_GAP_DB]
    if found:
        found.sort(key=lambda entry: (-entry[1].auc, -entry[1].gap))
        band, best = found[0]
        detail = f"the pauses of '{best.high}' have {best.gap:.0f} dB more than those of '{best.low}' at "
        detail += f"{BAND_EDGES[band]:.0f}–{BAND_EDGES[band + 1]:.0f} Hz"
        yield _confound("The non-speech", design, [pair for _, pair in found], detail, _RECORDING)


def _pause_spectrum(profile: Profile, speech: tuple[Span, ...]) -> np.ndarray:
    bands = profile.bands
    starts = np.arange(len(bands)) * HOP
    edges = np.array(speech).ravel()
    before, after = edges.searchsorted(starts), edges.searchsorted(starts + FRAME)
    levels = bands.max(axis=1)
    pauses = bands[(before == after) & (before % 2 == 0) & (levels < levels.max() - _PAUSE_DEPTH_DB)]
    if len(pauses) < _FEWEST_PAUSE_FRAMES:
        return np.full(bands.shape[1], np.nan)
    spectrum = np.median(pauses, axis=0)
    return spectrum - np.median(spectrum)


def report_columns(design: Design, table: pd.DataFrame) -> Iterator[Finding]:
    """Other columns that coincide with the label or predict it."""
    standard = {fold(name) for kind, names in STANDARD_COLUMNS.items() for name in names if kind != "text"}
    units = design.units()
    for name in table.columns:
        cells = table[name][design.labels.index]
        if fold(name) in standard | {"duration"} or cells.equals(design.labels):
            continue
        cells = cells[~cells.str.casefold().isin(MISSING)]
        # Transcripts belong to their language or tone. They are a confound only as the few passages that were read.
        if cells.nunique() < 2 or (
            fold(name) in STANDARD_COLUMNS["text"] and cells.nunique() > 2 * design.labels.nunique()
        ):
            continue
        numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
        is_shared = len(set(zip(cells, units[cells.index], strict=True))) >= 2 * cells.nunique()
        is_quantity = numbers.notna().mean() > 0.9 and cells.nunique() > 5
        if is_shared and _coincides(cells, design.labels):
            sentence = (
                f"The column '{name}' coincides with {design.label}: each of its values occurs in one class only, "
                "so the two cannot be told apart, and no result can say which of them is heard."
            )
            yield Finding("warning", "coincides", sentence)
        elif is_quantity:
            yield from _report_quantity(design, name, numbers)
        elif is_shared:
            yield from _report_category(design, name, cells)


def _coincides(cells: pd.Series, labels: pd.Series) -> bool:
    known = labels[cells.index]
    return len(cells) >= 0.8 * len(labels) and known.nunique() > 1 and known.groupby(cells).nunique().max() == 1


def _report_quantity(design: Design, name: str, numbers: pd.Series) -> Iterator[Finding]:
    values, labels = design.by_unit(numbers.replace([np.inf, -np.inf], np.nan).to_frame(name))
    if found := contrasts(values[name], labels, _ALPHA):
        detail = _medians(found[0], "{:.4g}".format)
        yield _confound(f"The column '{name}'", design, found, detail, "a system may be hearing that instead")


def _report_category(design: Design, name: str, cells: pd.Series) -> Iterator[Finding]:
    common = cells.value_counts().index[: 1 if cells.nunique() == 2 else _COMMONEST_VALUES]
    # Shares are compared as they are: within a speaker, a fact about that speaker would be nothing but zeros.
    plain = Design(design.label, design.labels, None if design.is_within_speakers else design.speakers)
    values, labels = plain.by_unit(pd.DataFrame({value: cells == value for value in common}, dtype=float))
    found = [
        (value, pair) for value in common for pair in contrasts(values[value].round(), labels, _ALPHA / len(common))
    ]
    if found:
        found.sort(key=lambda entry: -entry[1].auc)
        value, best = found[0]
        detail = f"it is '{value}' for {best.high_values.mean():.0%} of '{best.high}' "
        detail += f"and {best.low_values.mean():.0%} of '{best.low}'"
        pairs = [pair for _, pair in found]
        yield _confound(f"The column '{name}'", design, pairs, detail, "a system may be hearing that instead")


def _medians(pair: Contrast, show: Callable[[float], str]) -> str:
    high, low = (show(float(np.median(values))) for values in (pair.high_values, pair.low_values))
    return f"the median is {high} for '{pair.high}' and {low} for '{pair.low}'"


def _confound(what: str, design: Design, found: list[Contrast], detail: str, advice: str) -> Finding:
    others = len({frozenset((pair.high, pair.low)) for pair in found}) - 1
    more = f", and it separates {counted(others, 'other pair')} of classes" if others else ""
    sentence = f"{what} alone predicts {design.label} (AUC {found[0].auc:.2f}): {detail}{more}; {advice}."
    return Finding("warning", "confound", sentence)
