"""OpenCV's dnn module."""

from __future__ import annotations

import os
from typing import Any

import cv2


def describe(*options: str) -> str:
    if options:
        raise ValueError("it has no options")
    return f"OpenCV {cv2.__version__}"


def load(path: str) -> Any:
    cv2.setNumThreads(int(os.environ.get("OMP_NUM_THREADS") or -1))
    net = cv2.dnn.readNetFromONNX(path)
    names = net.getUnconnectedOutLayersNames()

    def run(feeds: dict[str, Any]) -> dict[str, Any]:
        for name, feed in feeds.items():
            # Otherwise the last axis of three is taken for an image's channels.
            net.setInput(cv2.Mat(feed, wrap_channels=False), name)
        results = net.forward(names)
        return {name: results[slot] for slot, name in enumerate(names)}

    return run
