"""Audio as people have it."""

import os
import struct
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from isogloss.corpus import decoding
from isogloss.corpus.segment import Segment
from isogloss.runtime.errors import RowError
from tests.corpus.media import RATE, babble, encode

SPEECH = babble(6)
LOSSY = [
    ("a.mp3", "libmp3lame"),
    ("a.opus", "libopus"),
    ("a.m4a", "aac"),
    ("a.aac", "aac"),
    ("a.webm", "libopus"),
    ("a.mp4", "aac"),
    ("a.mkv", "aac"),
    ("a.wma", "wmav2"),
    ("a.ts", "mp2"),
]


def whole(path, **fields):
    return Segment(path, path.name, **fields)


def samples_of(path, **fields):
    return decoding.load(whole(path, **fields)).samples


def write(folder, name, codec, samples=SPEECH):
    return encode(folder / name, samples, codec, video=name.endswith((".mp4", ".mkv")), bits=32_000)


def sphere(path, data, count, *, coding="pcm", width=2, channels=1, order="01"):
    header = (
        f"NIST_1A\n   1024\nsample_count -i {count}\nsample_n_bytes -i {width}\nchannel_count -i {channels}\n"
        f"sample_byte_format -s{len(order)} {order}\nsample_rate -i {RATE}\nsample_coding -s{len(coding)} {coding}\n"
    )
    path.write_bytes(f"{header}end_head\n".ljust(1024).encode() + data)
    return path


def likeness(one, other):
    """The correlation at the best delay, and that delay in samples."""
    products = correlate(one, other)
    return products.max() / np.linalg.norm(one) / np.linalg.norm(other), products.argmax() - len(other) + 1


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *(("a.wav", f"pcm_{kind}le") for kind in ("s16", "s24", "s32", "f32", "f64")),
        ("a.flac", "flac"),
        ("a.aiff", "pcm_s16be"),
        ("a.au", "pcm_s16be"),
        ("a.caf", "pcm_s24le"),
        ("a.w64", "pcm_s16le"),
        ("a.m4a", "alac"),
        ("a.mkv", "flac"),
        ("take1:2.wav", "pcm_s16le"),
    ],
)
def test_every_lossless_form_gives_the_same_samples(tmp_path, name, codec):
    path = write(tmp_path, name, codec)
    assert np.array_equal(samples_of(path), SPEECH)
    assert np.array_equal(samples_of(path, start=5.01, end=5.5), SPEECH[80_160:88_000])
    assert decoding.probe(path).duration == pytest.approx(6, abs=0.03)


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_mulaw", "pcm_alaw"])
def test_eight_bit_forms_are_within_a_step(tmp_path, codec):
    assert np.abs(samples_of(write(tmp_path, "a.wav", codec)) - SPEECH).max() < 0.01


@pytest.mark.parametrize(("order", "kind"), [("01", "<i2"), ("10", ">i2")])
def test_sphere_in_either_byte_order(tmp_path, order, kind):
    path = sphere(tmp_path / "a.sph", (SPEECH * 32768).astype(kind).tobytes(), len(SPEECH), order=order)
    assert np.array_equal(samples_of(path), SPEECH)
    assert np.array_equal(samples_of(path, start=5), SPEECH[80_000:])
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(RowError, match="truncated"):
        decoding.probe(path)


def test_two_channel_mu_law_sphere(tmp_path):
    path = sphere(tmp_path / "a.sph", b"\x80\xff" * 800, 800, coding="ulaw", width=1, channels=2, order="1")
    assert set(samples_of(path, channel=1)) == {32124 / 32768}
    assert set(samples_of(path, channel=2)) == {0}


@pytest.mark.parametrize(("name", "codec"), LOSSY)
def test_lossy_forms_and_video_agree_however_they_are_read(tmp_path, name, codec):
    path = write(tmp_path, name, codec)
    audio = decoding.load(whole(path))
    assert likeness(audio.resampled(RATE).samples, SPEECH)[0] > 0.9
    assert decoding.probe(path).duration == pytest.approx(audio.duration, abs=0.15)
    part = whole(path, start=1.25, end=5.0)
    expected = audio.cut(1.25, 5.0).samples
    assert np.array_equal(decoding.load(part).samples, expected)
    assert np.array_equal(np.concatenate([block.samples for block in decoding.stream(part, 0.7)]), expected)
    for start, glimpse in zip((2.0, 0.0), decoding.glimpses(part, (2.0, 0.0), 1.0), strict=True):
        match, delay = likeness(glimpse.samples, audio.cut(1.25 + start, 2.25 + start).samples)
        assert match > 0.8
        assert abs(delay) < 0.15 * audio.rate


@pytest.fixture(scope="module")
def flac(tmp_path_factory):
    return write(tmp_path_factory.mktemp("audio"), "a.flac", "flac")


@given(st.lists(st.tuples(st.integers(0, 95_000), st.integers(1, 40_000)), min_size=1, max_size=4))
def test_segments_in_any_order_and_overlap_get_their_own_samples(flac, spans):
    spans = [(first, min(first + length, len(SPEECH))) for first, length in spans]
    segments = [whole(flac, start=first / RATE, end=last / RATE) for first, last in spans]
    loaded = list(decoding.load_all(segments))
    assert len(loaded) == len(segments)
    for segment, (first, last) in zip(segments, spans, strict=True):
        assert np.array_equal(dict(loaded)[segment].samples, SPEECH[first:last])


def test_a_bad_segment_fails_alone(flac):
    reasons = {
        whole(flac, start=7.0): "starts at 7 s, but the recording lasts 6.00 s",
        whole(flac, start=1.0, end=9.0): "ends at 9 s",
        whole(flac, start=2.0, end=2.0): "not after its start",
        whole(flac, channel=2): "no channel 2",
        whole(flac, fault="line 3 has no path"): "line 3",
    }
    rounded_up = whole(flac, start=5.0, end=6.1)
    outcomes = dict(decoding.load_all([*reasons, rounded_up]))
    assert outcomes[rounded_up].duration == decoding.duration_of(rounded_up) == 1
    for segment, reason in reasons.items():
        assert reason in str(outcomes[segment])
        with pytest.raises(RowError, match=reason):
            list(decoding.stream(segment, 1))
        with pytest.raises(RowError, match=reason):
            decoding.duration_of(segment)


@pytest.mark.parametrize("length", [0, 1000, 2 * len(SPEECH) + 44, 2 * len(SPEECH) + 50_000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_wav_whose_header_lies_is_read_to_its_end(tmp_path, length):
    path = write(tmp_path, "a.wav", "pcm_s16le")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"data") + 4, length)
    path.write_bytes(data)
    assert np.array_equal(samples_of(path), SPEECH)
    assert decoding.probe(path).duration == 6
    assert np.array_equal(next(decoding.glimpses(whole(path), [4], 1)).samples, SPEECH[64_000:80_000])


def test_a_latin1_tag_after_the_samples_is_no_audio_and_no_error(tmp_path):
    path = write(tmp_path, "a.wav", "pcm_s16le")
    data = bytearray(path.read_bytes() + b"LIST\x14\0\0\0INFOINAM\x08\0\0\0G\xf6teb\xf8r\0")
    struct.pack_into("<I", data, 4, len(data) - 8)
    path.write_bytes(data)
    assert np.array_equal(samples_of(path), SPEECH)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.aiff", "pcm_s16be"), *LOSSY[:3], *LOSSY[4:7]],
)
def test_a_truncated_file_is_reported(tmp_path, name, codec):
    path = write(tmp_path, name, codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    for read in (decoding.load, decoding.duration_of, lambda segment: list(decoding.stream(segment, 1))):
        with pytest.raises(RowError, match="truncated"):
            read(whole(path))


def test_a_long_file_is_measured_from_its_last_packets(tmp_path):
    path = encode(tmp_path / "a.flac", np.tile(SPEECH, 3), "flac", rate=4000)
    assert decoding.probe(path).duration == 72
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(RowError, match=r"breaks off at 3\d\."):
        decoding.probe(path)


def test_joined_ogg_files_that_share_a_serial_number(tmp_path):
    path = encode(tmp_path / "a.opus", SPEECH[:RATE], "libopus")
    path.write_bytes(3 * path.read_bytes())
    assert decoding.probe(path).duration == pytest.approx(3, abs=0.1)


def test_glimpses_cover_a_long_mp3(tmp_path):
    steps = np.repeat(np.linspace(0.05, 0.5, 10), 61 * 8000) * np.sin(np.arange(610 * 8000))
    segment = whole(encode(tmp_path / "a.mp3", steps, "libmp3lame", 8000, bits=16_000))
    levels = [np.std(glimpse.samples) * 2**0.5 for glimpse in decoding.glimpses(segment, [580, 30, 275], 2)]
    assert levels == pytest.approx([0.5, 0.05, 0.25], rel=0.1)


def test_segments_before_the_break_are_kept(tmp_path):
    path = write(tmp_path, "a.wav", "pcm_s16le")
    path.write_bytes(path.read_bytes()[:100_000])
    early, late = whole(path, end=1.0), whole(path, start=3.0, end=5.0)
    outcomes = dict(decoding.load_all([late, early]))
    assert np.array_equal(outcomes[early].samples, SPEECH[:RATE])
    assert "truncated" in str(outcomes[late])
    assert decoding.duration_of(early) == 1


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [("a.mp3", "libmp3lame", 16_000), ("a.mp3", "libmp3lame", 44_100), ("a.opus", "libopus", 16_000)],
)
def test_joined_files_are_read_to_the_end(tmp_path, name, codec, rate):
    second = babble(3, seed=1, rate=rate)
    path = write(tmp_path, name, codec)
    path.write_bytes(path.read_bytes() + encode(tmp_path / f"b{name}", second, codec, rate).read_bytes())
    audio = decoding.load(whole(path))
    assert audio.duration == pytest.approx(9, abs=0.3)
    assert decoding.probe(path).duration == pytest.approx(9, abs=0.3)
    assert likeness(audio.cut(6).resampled(rate).samples, second)[0] > 0.9
    glimpse = next(decoding.glimpses(whole(path), [6.5], 2))
    assert likeness(glimpse.samples, audio.cut(6.5, 8.5).samples)[0] > 0.8


@pytest.mark.parametrize("name", ["list.wav", "list.m3u8", "list.ffconcat"])
def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "other.mp3", "libmp3lame")
    for text in (
        "ffconcat version 1.0\nfile other.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\nother.mp3\n#EXT-X-ENDLIST\n",
    ):
        (tmp_path / name).write_text(text)
        with pytest.raises(RowError, match="not audio"):
            samples_of(tmp_path / name)


def test_each_unusable_file_names_its_cause(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("These are my notes.\n" * 50)
    (tmp_path / "folder.wav").mkdir()
    os.mkfifo(tmp_path / "pipe.wav")
    encode(tmp_path / "mute.mp4", SPEECH, None, video=True)
    encode(tmp_path / "nan.wav", np.full(100, np.nan), "pcm_f32le")
    sphere(tmp_path / "header.sph", b"", 0)
    causes = {
        "absent.wav": "not found",
        "empty.wav": "empty",
        "text.wav": "not audio",
        "folder.wav": "folder",
        "pipe.wav": "device",
        "mute.mp4": "no audio track",
        "nan.wav": "not finite",
        "header.sph": "empty",
    }
    for name, cause in causes.items():
        with pytest.raises(RowError, match=cause):
            samples_of(tmp_path / name)


@pytest.fixture(scope="module")
def small_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    return [
        write(folder, name, codec, SPEECH[:8000])
        for name, codec in [("a.wav", "pcm_s16le"), ("a.flac", "flac"), *LOSSY[:3]]
    ]


@given(st.integers(0, 4), st.integers(0, 200), st.binary(max_size=6), st.integers(1, 20_000))
def test_damage_gives_audio_or_a_reason(small_files, which, place, noise, length):
    data = small_files[which].read_bytes()
    path = small_files[which].with_stem("damaged")
    path.write_bytes((data[:place] + noise + data[place + len(noise) :])[:length])
    ((_, outcome),) = decoding.load_all([whole(path)])
    assert isinstance(outcome, RowError) or np.isfinite(outcome.samples).all()


@pytest.mark.parametrize(("sides", "gain"), [((1, 1), 1), ((1, -1), 1), ((1, 0), 0.5), ((0, 1), 0.5), ((1,) * 8, 1)])
def test_the_mix_survives_an_inverted_or_silent_side(tmp_path, sides, gain):
    path = encode(tmp_path / "a.wav", np.outer(sides, SPEECH))
    assert np.array_equal(samples_of(path), gain * SPEECH)
    assert np.array_equal(next(decoding.stream(whole(path, start=1.0), 1)).samples, gain * SPEECH[RATE : 2 * RATE])
    assert np.array_equal(samples_of(path, channel=2), sides[1] * SPEECH)


def test_a_very_quiet_recording_keeps_its_detail(tmp_path):
    assert np.array_equal(samples_of(encode(tmp_path / "a.wav", SPEECH / 256, "pcm_s24le")) * 256, SPEECH)


def test_memory_does_not_grow_with_the_recording(tmp_path):
    segment = whole(encode(tmp_path / "a.wav", np.tile(SPEECH, 50)))
    tracemalloc.start()
    assert sum(block.duration for block in decoding.stream(segment, 2)) == 300
    assert len(list(decoding.load_all([replace(segment, start=at, end=at + 1) for at in (0.0, 298.0)]))) == 2
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e6  # The samples take 19 MB.


def test_listing_and_decoding_files_imports_nothing_heavy(flac):
    script = (
        "import sys; from isogloss.corpus import channels, decoding, inputs;"
        "decoding.load(*channels.choose_channels(*inputs.find_segments(sys.argv[1:])));"
        "print(sorted({'pandas', 'scipy', 'bs4', 'parselmouth'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, flac.parent], text=True).strip() == "[]"
