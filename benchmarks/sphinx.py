"""PocketSphinx with its own English model, the rival in the benchmarks of alignment and phone recognition."""

from pathlib import Path

import numpy as np
from pocketsphinx import Decoder, get_model_path

from isogloss.phonetics import arpabet
from isogloss.phonetics.transcript import Pronouncer

DICTIONARY = Path(get_model_path("en-us/cmudict-en-us.dict"))


def _hear(decoder, audio):
    decoder.start_utt()
    decoder.process_raw(
        (np.clip(audio.resampled(16_000).samples, -1, 1) * 32767).astype("<i2").tobytes(), full_utt=True
    )
    decoder.end_utt()


class SphinxAligner:
    """Words that its dictionary lacks get eSpeak NG's pronunciation, before any clock starts."""

    def __init__(self, texts):
        self.decoder, english = Decoder(lm=None, bestpath=False, loglevel="FATAL"), Pronouncer.create("en")
        for word in {word for text in texts for word in text.lower().split()}:
            if self.decoder.lookup_word(word) is None:
                self.decoder.add_word(word, " ".join(map(arpabet.from_ipa, english.phones(word))))

    def align(self, audio, text):
        """Each word's start and end, after the second pass, which times the phones. `None` if it fails."""
        try:
            self.decoder.set_align_text(text.lower())
            _hear(self.decoder, audio)
            self.decoder.set_alignment()
            _hear(self.decoder, audio)
        except RuntimeError:
            return None
        words = [word for word in self.decoder.get_alignment() if word.name[0] not in "<["]
        return [(word.start / 100, (word.start + word.duration) / 100) for word in words]


class SphinxRecogniser:
    """With the settings that its documentation gives for phone recognition."""

    def __init__(self):
        grammar = get_model_path("en-us/en-us-phone.lm.bin")
        self.decoder = Decoder(allphone=grammar, lm=None, lw=2.0, beam=1e-20, pbeam=1e-20, loglevel="FATAL")

    def decode(self, audio):
        _hear(self.decoder, audio)
        return [arpabet.IPA_OF[part.word] for part in self.decoder.seg() if part.word in arpabet.IPA_OF]
