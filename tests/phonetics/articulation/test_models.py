from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated_speech import TABLE, recovered, simulate
from isogloss.engines.ngram_arpa import format_arpa
from isogloss.phonetics.articulation.comparison import errors_by_row, shuffled
from isogloss.phonetics.articulation.decoding import PhoneDecoder
from isogloss.phonetics.articulation.model import ArticulationModel
from isogloss.phonetics.articulation.rules import Rule
from isogloss.phonetics.articulation.spreading import Gauge
from isogloss.phonetics.articulation.training import Design, inventory_of, train_model
from isogloss.phonetics.articulation.words import WordDecoder, read_language_model
from isogloss.phonetics.transcript import Pronouncer
from isogloss.runtime.parallel import using

PARAMETERS = 20_000


@pytest.fixture(scope="module")
def speech():
    return simulate(18, noise=0.3)[0]


def trained(speech, kind="articulatory", rules=()):
    return train_model(speech[2:], Design(kind, TABLE, rules, PARAMETERS), language="ipa")


@pytest.fixture(scope="module")
def models(speech):
    return {kind: trained(speech, kind) for kind in ("articulatory", "triphone", "monophone")}


def test_simulated_overlaps_are_recovered_and_controls_stay_short():
    true, measured, control = recovered(40, noise=0.5)
    assert np.abs(measured - true).max() < 15
    assert np.nanmax(control) < 15


def test_all_kinds_get_the_same_number_of_parameters_and_recognise_phones(speech, models):
    decoders = [PhoneDecoder.create(model) for model in models.values()]
    for decoder in [*decoders, replace(decoders[1], adviser=decoders[0])]:
        assert decoder.search.model.parameters == pytest.approx(PARAMETERS, rel=0.02)
        assert errors_by_row(decoder, speech[:2]).sum() <= 4


def test_a_saved_model_decodes_alike(speech, models, tmp_path):
    for model in models.values():
        model.save(tmp_path / "model")
        first, second = (PhoneDecoder.create(one) for one in (model, ArticulationModel.load(tmp_path / "model")))
        assert first.decode(speech.cepstra[0]) == second.decode(speech.cepstra[0])


def test_overlaps_are_measured_by_the_companion_that_a_file_carries(speech, models, tmp_path):
    timing = train_model(speech[2:], Design("articulatory", TABLE, for_timing=True), language="ipa")
    replace(models["articulatory"], timing=timing).save(tmp_path / "model")
    gauge = Gauge.of(ArticulationModel.load(tmp_path / "model"))
    assert (gauge.model.front_end.reach, gauge.topology.move_weight) == (0, 1)


def test_rules_hold_in_the_statistics(speech):
    rules = [Rule(("*",), "left", ("*",), "lips"), Rule(("*",), "left", ("*",), "velum", "tongue_tip")]
    with using(1):
        found = Gauge.of(trained(speech, rules=rules)).measure(speech.cepstra[0], speech.transcriptions[0])
    lips, tip, _, velum, _ = found.frames[:, 0].T
    after_n = np.roll(np.array(found.transcription.phones) == "n", 1)
    assert not lips.any()
    assert velum[after_n].any()
    assert (velum <= tip)[after_n].all()


def test_a_control_exists_only_where_nothing_can_spread(speech, models):
    found = Gauge.of(models["articulatory"]).measure(speech.cepstra[0], speech.transcriptions[0])
    assert np.isnan(found.control[found.possible]).all()
    assert not found.frames[~found.possible].any()
    assert np.isfinite(found.control).any()


def test_shuffling_keeps_the_rows_but_not_their_owners(speech):
    phones = inventory_of(speech)
    real, dealt = (
        [table.units_of(phone)[0].values for phone in phones] for table in (TABLE, shuffled(TABLE, phones, 1))
    )
    assert real != dealt
    assert sorted(real) == sorted(dealt)


@pytest.mark.parametrize("kind", ["articulatory", "triphone"])
def test_words_are_recognised_through_variants_and_homophones(speech, models, tmp_path, kind):
    phones = speech.transcriptions[0].spoken
    edges = [0, 1, 4, 6, 11, 15, 20, 24, 29, 33, 36, 40]
    said = {f"w{chr(97 + at)}": " ".join(phones[edges[at] : edges[at + 1]]) for at in range(len(edges) - 1)}
    entries = [*(f"{word}\tz i z i" for word in said), *(f"{word}\t{text}" for word, text in said.items())]
    (tmp_path / "lexicon").write_text("\n".join([*entries, f"twin\t{said['wd']}"]))
    # The twin is the commoner word, so only the bigram can choose wd. Some words follow only by backing off.
    (tmp_path / "text").write_text("\n".join(["twin"] * 9 + ["wc wd we"] * 3 + [" ".join(reversed(said))]))
    (tmp_path / "arpa").write_text(format_arpa(*read_language_model(tmp_path / "text")))
    for name in ("text", "arpa"):
        pronouncer = Pronouncer.create("en", tmp_path / "lexicon")
        decoder = WordDecoder.create(models[kind], *read_language_model(tmp_path / name), pronouncer)
        assert [word.text for word in decoder.decode(speech.cepstra[0])] == list(said)
