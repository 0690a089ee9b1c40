"""Attention and rotary embeddings in plain NumPy, on [batch, heads, seq, size]."""

import numpy as np


def attended(q, k, v, bias, scale=None):
    """A query that sees no key gives zeros."""
    k, v = (np.repeat(np.float64(x), q.shape[1] // x.shape[1], axis=1) for x in (k, v))
    scores = q @ k.mT * (scale or q.shape[3] ** -0.5) + bias
    grown = np.exp(scores - scores.max(-1, keepdims=True, initial=-1e30))
    return grown / np.maximum(grown.sum(-1, keepdims=True), 1) @ v


def rotated(x, positions, frequencies):
    """The two halves of a head are the parts of complex numbers."""
    real, imaginary = np.split(x, 2, axis=3)
    turned = (real + 1j * imaginary) * np.exp(1j * positions[..., None, :, None] * frequencies)
    return np.concatenate([turned.real, turned.imag], axis=3)
