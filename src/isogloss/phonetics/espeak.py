"""eSpeak NG, for the pronunciation of words that no lexicon holds and for synthetic speech."""

import ctypes
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import espeakng_loader
import numpy as np

from isogloss.corpus.audio import Audio, Hertz
from isogloss.runtime.errors import IsoglossError

# Codes that mean another voice, or none, to eSpeak. Its own `en` is British.
VOICE_OF_LANGUAGE = {"en": "en-us", "zh": "cmn", "zh-cn": "cmn", "zh-tw": "cmn", "zh-hk": "yue", "no": "nb"}

# From speak_lib.h.
_SYNCHRONOUS, _DO_NOT_EXIT, _UTF8, _IPA, _CHARACTER_POSITION, _RATE = 2, 0x8000, 1, 2, 1, 1
_LONGEST_DATA_PATH = 159
_LANGUAGE_FLAG = re.compile(r"\([^()]*\)")
_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p)

_lock = threading.Lock()  # The library keeps one voice for the whole process.


class _VoiceQuery(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("languages", ctypes.c_char_p),
        ("identifier", ctypes.c_char_p),
        ("gender_age_variant_reserved", ctypes.c_ubyte * 4),
        ("score", ctypes.c_int),
        ("spare", ctypes.c_void_p),
    )


class _Engine:
    def __init__(self) -> None:
        data = os.fsencode(espeakng_loader.get_data_path())
        if len(data) > _LONGEST_DATA_PATH:
            raise IsoglossError(
                f"eSpeak NG cannot run from a path of over {_LONGEST_DATA_PATH} bytes: install it in a shorter one."
            )
        self.library = ctypes.CDLL(espeakng_loader.get_library_path())
        self.rate: Hertz = self.library.espeak_Initialize(_SYNCHRONOUS, 0, data, _DO_NOT_EXIT)
        self.library.espeak_TextToPhonemes.restype = ctypes.c_char_p
        self.library.espeak_ListVoices.restype = ctypes.POINTER(ctypes.POINTER(_VoiceQuery))
        self.voice = ""
        self.blocks: list[bytes] = []
        self.callback = _Callback(self._collect)
        self.library.espeak_SetSynthCallback(self.callback)
        self.files = self._voice_files()

    def _collect(self, samples: "ctypes._Pointer[ctypes.c_short]", count: int, _events: int) -> int:
        if count > 0:
            self.blocks.append(ctypes.string_at(samples, 2 * count))
        return 0

    def _voice_files(self) -> dict[str, bytes]:
        """The preferred voice file of each language code. A voice lists pairs of a priority byte and a code."""
        offers = []
        for voice in self.library.espeak_ListVoices(None):
            if not voice:
                break
            address = ctypes.c_void_p.from_buffer(voice.contents, _VoiceQuery.languages.offset).value or 0
            while pair := ctypes.string_at(address):
                offers.append((pair[0], pair[1:].decode().lower(), voice.contents.identifier))
                address += len(pair) + 1
        return {code: file for _, code, file in sorted(offers, reverse=True)}

    def code_of(self, language: str) -> str | None:
        code = language.lower().replace("_", "-")
        candidates = (VOICE_OF_LANGUAGE.get(name, name) for name in (code, code.partition("-")[0]))
        return next((candidate for candidate in candidates if candidate in self.files), None)

    def select(self, voice: str) -> None:
        if voice == self.voice:
            return
        language, plus, variant = voice.partition("+")
        code = self.code_of(language)
        self.voice = ""
        if code is None or (plus and not variant.isalnum()):
            raise _no_voice(voice)
        if self.library.espeak_SetVoiceByName(self.files[code] + f"{plus}{variant}".encode()):
            raise _no_voice(voice)
        self.voice = voice


def _no_voice(name: str) -> IsoglossError:
    return IsoglossError(
        f"eSpeak NG has no voice for '{name}': give a code such as en, nl or sv, a --lexicon, or --language ipa."
    )


_engine = cache(_Engine)


@contextmanager
def _speaking(voice: str) -> Iterator[_Engine]:
    with _lock:
        engine = _engine()
        engine.select(voice)
        yield engine


def is_english(language: str) -> bool:
    return language.lower().replace("_", "-").partition("-")[0] == "en"


def speaks(language: str) -> bool:
    """Whether there is a voice for a code such as `nl`, `en-GB` or `sv-SE`."""
    with _lock:
        return _engine().code_of(language) is not None


def voice_code(language: str) -> str:
    """eSpeak's own code for a language: `cmn` for `zh`, `sv` for `sv-SE`."""
    with _lock:
        code = _engine().code_of(language)
    if code is None:
        raise _no_voice(language)
    return code


def phonemes(text: str, language: str) -> list[str]:
    """eSpeak's phonemes for `text`, in IPA. Stress marks stay attached to their vowels; numbers are read out."""
    buffer = ctypes.create_string_buffer(text.encode(errors="replace"))
    position = ctypes.c_void_p(ctypes.addressof(buffer))
    clauses = []
    with _speaking(language) as engine:
        while position.value:
            clause = engine.library.espeak_TextToPhonemes(ctypes.byref(position), _UTF8, _IPA | ord(" ") << 8)
            clauses.append((clause or b"").decode(errors="ignore"))
    return _LANGUAGE_FLAG.sub(" ", " ".join(clauses)).split()


def synthesise(text: str, voice: str, *, words_per_minute: int = 175) -> Audio:
    """Speak `text`. `voice` is a language, perhaps with a variant: `sv`, `en+f3`, `nl+m2` (`m1`-`m8`, `f1`-`f5`).

    The samples differ a little from call to call.
    """
    encoded = text.encode(errors="replace")
    with _speaking(voice) as engine:
        engine.blocks.clear()
        engine.library.espeak_SetParameter(_RATE, words_per_minute, 0)
        size = ctypes.c_size_t(len(encoded) + 1)
        engine.library.espeak_Synth(encoded, size, 0, _CHARACTER_POSITION, 0, _UTF8, None, None)
        return Audio(np.frombuffer(b"".join(engine.blocks), np.int16) / np.float32(32768), engine.rate)
