"""A decoder of two layers with a cache, spelt as exporters spell one, and its checkpoint."""

import json

import numpy as np
import tokenizers

import graphwright as gw
from graphwright import op

VOCABULARY, CONTEXT, HEADS, KV_HEADS = 50, 48, 4, 2
LOWEST = np.finfo(np.float32).min


def causal(ago):
    return ago >= 0


def build(
    sees=causal,
    width=16,
    positions=True,
    mask=True,
    angles=None,
    bias=None,
    head=None,
    opset=18,
    cap=None,
):
    """`sees` and `bias` get how long ago each key was. `angles` gets the positions, as floats.

    With `angles=False` positions are looked up in a table. `head` gets the logits.
    """
    b, rng, hidden = gw.GraphBuilder(opset=opset), np.random.default_rng(0), HEADS * width

    def weights(*shape):
        return (rng.normal(size=shape) / np.sqrt(shape[0])).astype(np.float32)

    def integers(name, length):
        return b.create_input(name=name, shape=["batch", length], data_type=np.int64)

    def norm(x):
        return x / op.Sqrt(op.ReduceMean(x * x, [-1]) + 1e-5) * (1 + weights(hidden))

    def heads(x, count):
        y = x @ weights(hidden, count * width) + weights(count * width)
        return op.Reshape(y, [0, 0, count, width]).transpose(0, 2, 1, 3)

    def rotated(x):
        if angles is False:
            return x
        return x * cos + op.Concat(-x[..., width // 2 :], x[..., : width // 2], axis=-1) * sin

    def repeated(x):
        batch, _, total, _ = x.shape
        copies = op.Expand(x[:, :, None], [batch, KV_HEADS, HEADS // KV_HEADS, total, width])
        return copies.reshape(batch, HEADS, total, width)

    ids = integers("input_ids", "seq")
    real = integers("attention_mask", "past + seq") if mask else None
    given = integers("position_ids", "seq") if positions else None
    shape = ["batch", KV_HEADS, "past", width]
    pasts = [b.create_input(name=f"old_{i}", shape=shape, data_type=np.float32) for i in range(4)]
    past, total = pasts[0].shape[2], pasts[0].shape[2] + ids.shape[1]
    ago = b.op.Range(past, total, 1)[:, None] - b.op.Range(0, total, 1)
    seen = sees(ago) if real is None else sees(ago) & (real > 0)[:, None, None]
    places = b.op.Range(past, total, 1)[None] if given is None else given

    x = op.Gather(weights(VOCABULARY, hidden) * 7, ids)
    if angles is False:
        x = x + op.Gather(weights(CONTEXT, hidden) * 7, places)
    else:
        turns = (angles or (lambda at: at))(places.astype(np.float32))[:, None, :, None]
        turns = turns * np.geomspace(1, 0.01, width // 2, dtype=np.float32)
        cos, sin = (wave(op.Concat(turns, turns, axis=-1)) for wave in (op.Cos, op.Sin))
    presents = []
    for past_k, past_v in (pasts[:2], pasts[2:]):
        y = norm(x)
        q, k, v = rotated(heads(y, HEADS)), rotated(heads(y, KV_HEADS)), heads(y, KV_HEADS)
        presents += (cache := [op.Concat(past_k, k, axis=2), op.Concat(past_v, v, axis=2)])
        k, v = map(repeated, cache)
        scores = q @ k.transpose(0, 1, 3, 2) * width**-0.5
        scores = op.Tanh(scores / cap) * cap if cap else scores
        scores = scores + bias(ago.astype(np.float32)) if bias else scores
        y = op.Softmax(scores + op.Where(seen, np.float32(0), LOWEST)) @ v
        x = x + op.Reshape(y.transpose(0, 2, 1, 3), [0, 0, hidden]) @ weights(hidden, hidden)
        y = norm(x)
        gate, up = y @ weights(hidden, 96), y @ weights(hidden, 96)
        x = x + (gate * op.Sigmoid(gate) * up) @ weights(96, hidden)
    logits = norm(x) @ weights(hidden, VOCABULARY)
    b.set_output(head(logits) if head else logits, name="scores")
    for number, present in enumerate(presents):
        b.set_output(present, name=f"new_{number}")
    return b


def write_checkpoint(folder, vocabulary=VOCABULARY, **settings):
    """A tokenizer of numbers, and a configuration unless there is one."""
    folder.mkdir(exist_ok=True)
    words = {f"{number}": number for number in range(vocabulary)}
    tokenizers.Tokenizer(tokenizers.models.BPE(words, [])).save(str(folder / "tokenizer.json"))
    if not (file := folder / "config.json").exists():
        usual = {"vocab_size": vocabulary, "max_position_embeddings": CONTEXT, "eos_token_id": 0}
        file.write_text(json.dumps(usual | settings))
    return folder
