"""`np.fft` in the programs that it is for. `testkit/numpy_cases.py` has each of its arguments."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import graphwright as gw

RANDOM = np.random.default_rng(0)


def mel_filters(rate=16000, n_fft=400, count=80):
    """Slaney's: triangles of equal area, evenly spaced to 1 kHz and logarithmically above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(rate / 2000) / step, count + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bins = np.fft.rfftfreq(n_fft, 1 / rate)
    rows = [np.interp(bins, edges[i : i + 3], [0, 1, 0]) for i in range(count)]
    return (rows * (2 / (edges[2:] - edges[:-2]))[:, None]).astype(np.float32)


def log_mel(audio):
    """Whisper's front end."""
    window = np.hanning(401)[:-1].astype(np.float32)
    frames = sliding_window_view(np.pad(audio, 200, mode="reflect"), 400)[::160]
    power = np.abs(np.fft.rfft(frames * window)[:-1]) ** 2
    log = np.log10(np.maximum(mel_filters() @ power.T, 1e-10))
    return (np.maximum(log, log.max() - 8.0) + 4.0) / 4.0


def test_whispers_log_mel():
    b = gw.trace(log_mel, {"audio": (np.float32, ["samples"])})
    assert b.outputs[0].shape[0] == 80 and b.outputs[0].shape[1].evaluate({"samples": 1600}) == 10
    for is_optimized in (False, True):
        if is_optimized:
            assert "DFT" not in b.optimize().after
        sizes = [node.outputs[0].shape for node in b.nodes]
        assert "(samples + 1, 400)" not in map(str, sizes)  # only the frames that are kept
        for length in (160, 1601, 16000):
            audio = np.sin(np.arange(length) ** 1.2 / 9) + RANDOM.normal(0, 0.01, length)
            audio = audio.astype(np.float32)
            got = b.run({"audio": audio})["output_0"]
            np.testing.assert_allclose(got, log_mel(audio), atol=2e-4, strict=True)


def test_a_welch_spectrum():
    def welch(x):
        frames = sliding_window_view(x, 16)[::8] * np.hanning(16).astype(np.float32)
        return (np.abs(np.fft.rfft(frames)) ** 2).mean(0)

    x = RANDOM.standard_normal(64, np.float32)
    got = gw.trace(welch, {"x": x}).run({"x": x})["output_0"]
    np.testing.assert_allclose(got, welch(x), 1e-5, strict=True)


@pytest.mark.parametrize("opset", [17, 23])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-6), (np.float64, 2e-12)])
@pytest.mark.parametrize(("length", "size"), [(1023, 1023), (1024, 1024), (3000, 3000), (9, "n")])
def test_long_transforms_keep_their_precision(length, size, dtype, tolerance, opset):
    def program(x):
        half, turned = np.fft.rfft(x), np.fft.ifft(x * (1 + 2j))
        return half.real, half.imag, np.fft.irfft(half, x.shape[1]), turned.real, turned.imag

    b = gw.GraphBuilder(opset=opset)
    results = program(b.create_input(name="x", data_type=dtype, shape=["rows", size]))
    for rows in (0, 2):
        x = RANDOM.standard_normal((rows, length), dtype)
        for got, wanted in zip(b.run({"x": x}, results).values(), program(x), strict=True):
            assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
            assert np.linalg.norm(got - wanted) <= tolerance * np.linalg.norm(wanted)


@pytest.mark.parametrize("size", [6, "n"])
def test_a_real_coefficient_has_numpys_angle(b, size):
    x = np.array([-3, 1, -2, 0.3, -5, 1.7], np.float32)
    angles = np.angle(np.fft.rfft(b.create_input(name="x", shape=[size])))
    np.testing.assert_allclose(*b.run({"x": x}, [angles]).values(), np.angle(np.fft.rfft(x)), 1e-5)


def test_frequencies_of_a_symbolic_length(b):
    x = b.create_input(name="x", shape=["n"])
    fft = x.__array_namespace__().fft
    results = [fft.fftfreq(x.shape[0], d=0.5), fft.rfftfreq(x.shape[0], dtype=np.float32)]
    for n in (1, 4, 7):
        whole, half = b.run({"x": np.zeros(n, np.float32)}, results).values()
        np.testing.assert_allclose(whole, np.fft.fftfreq(n, 0.5), 1e-15, strict=True)
        np.testing.assert_allclose(half, np.fft.rfftfreq(n).astype(np.float32), strict=True)


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda x: np.fft.fft(x.astype(str)), TypeError, "text"),
        (lambda x: np.fft.fft(x, 0), gw.ShapeError, "at least one point"),
        (lambda x: np.fft.irfft(x[:, :1]), gw.ShapeError, "at least one point"),
        (lambda x: np.fft.fft(x, norm="unit"), TypeError, "norm='unit'"),
        (lambda x: np.fft.fft2(x, (2, 2, 2)), gw.ShapeError, "an axis for each size"),
        (lambda x: np.fft.fft(x, axis=2), np.exceptions.AxisError, "out of bounds"),
    ],
)
def test_bad_arguments(b, refused, call, error, text):
    x = b.create_input(shape=["n", 4])
    with refused(b, error, text), b.transaction():
        call(x)
