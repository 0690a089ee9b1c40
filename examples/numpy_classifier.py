"""From a photograph's pixels to its five likeliest labels, in one model.

`prepare` and `label` are plain NumPy, and run on arrays and on holders alike. Between them is
ResNet-50. Needs huggingface_hub, safetensors and matplotlib, and downloads 100 MB once.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from matplotlib import cbook, image
from safetensors.numpy import load_file

import graphwright as gw
from graphwright import TensorHolder, op

REPOSITORY = "microsoft/resnet-50"
REVISION = "34c2154c194f829b11125337b98c8f5f9965ff19"
SIDE = 224
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def resized(pixels: Any, axis: int, start: Any, length: Any) -> Any:
    """That stretch of the axis at `SIDE` pixels, by linear interpolation."""
    places = np.linspace(np.asarray(start, like=pixels), start + length - 1, SIDE)
    below, above = np.floor(places).astype(np.int64), np.ceil(places).astype(np.int64)
    way = np.reshape(np.mod(places, 1).astype(np.float32), [-1] + [1] * (pixels.ndim - axis - 1))
    return np.take(pixels, below, axis) * (1 - way) + np.take(pixels, above, axis) * way


def prepare(photos: Any) -> Any:
    """From uint8 photographs of any size to normalised squares of their middles, channels first."""
    pixels = photos.astype(np.float32) / 255
    sizes = np.asarray(photos.shape[1:3], like=photos)
    side = np.min(sizes)
    for axis in (1, 2):
        pixels = resized(pixels, axis, (sizes[axis - 1] - side) // 2, side)
    return np.moveaxis((pixels - MEAN) / DEVIATION, -1, 1)


def label(logits: Any, names: list[str], k: int = 5) -> dict[str, Any]:
    grown = np.exp(logits - logits.max(axis=-1, keepdims=True))
    chances = grown / grown.sum(axis=-1, keepdims=True)
    best = np.argsort(-chances, axis=-1)[:, :k]
    return {
        "labels": np.asarray(names, like=best)[best],
        "chances": np.take_along_axis(chances, best, axis=-1),
    }


def download(name: str) -> str:
    return hf_hub_download(REPOSITORY, name, revision=REVISION)


def resnet(x: TensorHolder) -> TensorHolder:
    """Its publisher has no ONNX file of it. With one, `gw.load` takes this function's place."""
    w = load_file(download("model.safetensors"))

    def convolved(x: TensorHolder, name: str, stride: int = 1) -> TensorHolder:
        kernel = w[f"{name}.convolution.weight"]
        x = op.Conv(x, kernel, strides=[stride] * 2, pads=[kernel.shape[-1] // 2] * 4)
        parts = ("weight", "bias", "running_mean", "running_var")
        scale, bias, mean, variance = (w[f"{name}.normalization.{part}"] for part in parts)
        return op.BatchNormalization(x, scale, bias, mean, variance)

    x = op.Relu(convolved(x, "resnet.embedder.embedder", 2))
    x = op.MaxPool(x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate((3, 4, 6, 3)):
        for place in range(depth):
            name = f"resnet.encoder.stages.{stage}.layers.{place}"
            stride = 2 if stage and not place else 1
            y = op.Relu(convolved(x, f"{name}.layer.0"))
            y = convolved(op.Relu(convolved(y, f"{name}.layer.1", stride)), f"{name}.layer.2")
            x = op.Relu(y + (x if place else convolved(x, f"{name}.shortcut", stride)))
    return x.mean((2, 3)) @ w["classifier.1.weight"].T + w["classifier.1.bias"]


classifier = gw.trace(resnet, {"x": (np.float32, ["n", 3, SIDE, SIDE])})
by_number = json.loads(Path(download("config.json")).read_bytes())["id2label"]
names = [by_number[str(number)] for number in range(len(by_number))]

b = gw.GraphBuilder("labeller")
photos = b.create_input(name="photos", data_type=np.uint8, shape=["n", "height", "width", 3])
(logits,) = b.call_model(classifier, [prepare(photos)], inline=True)
for name, result in label(logits, names).items():
    b.set_output(result, name=name)

photo = image.imread(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))[None]
found = b.run({"photos": photo})
(on_arrays,) = classifier.run({"x": prepare(photo)}).values()
expected = label(on_arrays, names)
for name, chance in zip(found["labels"][0], found["chances"][0], strict=True):
    print(f"{chance:6.1%} {name}")
assert found["labels"].tolist() == expected["labels"].tolist()
np.testing.assert_allclose(found["chances"], expected["chances"], atol=1e-5)
assert "military uniform" in found["labels"]
