import numpy as np
import pytest
import torch
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

import isogloss
from isogloss.features.encoder.graph import quantise_weights
from isogloss.features.encoder.network import run_encoder, whisper_log_mel
from isogloss.features.encoder.weights import find_checkpoint
from isogloss.phonetics.espeak import synthesise
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.inference import onnxruntime, open_session


@pytest.fixture(scope="module")
def speech():
    return synthesise("Heute Abend fahren wir mit dem Zug nach Hause.", "de").resampled(16_000)


def test_log_mel_agrees_with_transformers(speech):
    padded = np.pad(speech.samples, (0, 480_000 - len(speech.samples)))
    theirs = WhisperFeatureExtractor()(padded, sampling_rate=16_000).input_features[0]
    np.testing.assert_allclose(whisper_log_mel(padded, 80), theirs, atol=2e-3)


def test_both_graphs_agree_with_transformers_on_unpadded_audio(speech):
    checkpoint = find_checkpoint("whisper-tiny")
    mel = whisper_log_mel(np.pad(speech.samples, (0, 64_000))[:64_000], 80)[None]
    model = WhisperForConditionalGeneration.from_pretrained(checkpoint.folder)
    encoder = model.model.encoder
    encoder.config.max_source_positions = 200
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(encoder.embed_positions.weight[:200])
    with torch.no_grad():
        theirs = model(torch.from_numpy(mel), decoder_input_ids=torch.tensor([[checkpoint.start_token]]))
    logits = theirs.logits[0, 0, list(checkpoint.language_tokens)].numpy()

    exact, layer = open_session(checkpoint.graph(int8=False)).run(["logits", "frames"], {"mel": mel})
    np.testing.assert_allclose(exact, logits, atol=0.01)
    np.testing.assert_allclose(layer, theirs.encoder_last_hidden_state, atol=0.01)
    (rounded,) = open_session(checkpoint.graph(int8=True)).run(["logits"], {"mel": mel})
    assert np.corrcoef(rounded, logits)[0, 1] > 0.99


def test_no_two_neighbouring_weights_can_saturate_sixteen_bits():
    matrix = np.random.default_rng(0).uniform(-1, 1, (64, 500)).astype("f4")
    weights, scale = quantise_weights(matrix)
    assert 255 * np.abs(weights[0::2].astype(int) + weights[1::2]).max() < 2**15
    assert (np.abs(weights * scale - matrix) <= 0.501 * scale).all()


def test_a_folder_of_weights_is_the_same_encoder_and_is_found_again_by_its_digest(tmp_path):
    published = find_checkpoint("whisper-tiny")
    copied = find_checkpoint(str(published.folder))
    assert repr(copied) == repr(published)
    assert find_checkpoint(copied.name).folder == published.folder
    with pytest.raises(IsoglossError, match="must hold"):
        find_checkpoint(str(tmp_path))


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="there may be a GPU")
def test_cuda_without_a_gpu_is_one_sentence(speech):
    with pytest.raises(IsoglossError, match="needs an NVIDIA GPU"), isogloss.using(device="cuda"):
        run_encoder(find_checkpoint("whisper-tiny"), speech, ["logits"])
