"""Greedy generation: by a decoder's export in onnxruntime, and by a folder in onnxruntime-genai."""

import json

import numpy as np
import onnxruntime_genai as og

from testkit.support import session_of


def best(scores, ends):
    """The likeliest tokens that do not end the text."""
    return np.where(np.isin(np.arange(scores.shape[-1]), ends), -np.inf, scores).argmax(-1)


def empty_cache(session):
    shapes = [x.shape for x in session.get_inputs() if len(x.shape) == 4]
    return [np.zeros((1, heads, 0, width), np.float32) for _, heads, _, width in shapes]


def step_feeds(session, tokens, cache):
    """For one row. The inputs beside the cache have their usual names."""
    past, pasts = cache[0].shape[2], iter(cache)
    places = np.arange(past + len(tokens))[None]
    rows = {"input_ids": np.array([tokens], np.int64), "attention_mask": places * 0 + 1}
    rows["position_ids"] = places[:, past:]
    return {x.name: rows[x.name] if x.name in rows else next(pasts) for x in session.get_inputs()}


def greedy(session, prompt, count, ends=()):
    """The logits of each step."""
    cache, new, scores = empty_cache(session), prompt, []
    for _ in range(count):
        logits, *cache = session.run(None, step_feeds(session, new, cache))
        scores.append(logits[0, -1])
        new = [best(scores[-1], ends)]
    return np.array(scores)


def genai_model(folder):
    config = og.Config(str(folder))
    options = {"session_options": {"intra_op_num_threads": 1}}
    config.overlay(json.dumps({"model": {"decoder": options}}))
    return og.Model(config)


def generator(model, rows, length):
    """It does not stop at an end token."""
    parameters = og.GeneratorParams(model)
    parameters.set_search_options(batch_size=rows, max_length=length, min_length=length)
    return og.Generator(model, parameters)


def assert_generates_alike(source, folder, prompts, count, atol=1e-4):
    """The prompts run as one batch, and each row must give the tokens that it gives alone."""
    settings = json.loads((folder / "genai_config.json").read_text())["model"]
    pad, ends = settings["pad_token_id"], settings["eos_token_id"]
    width, session = max(map(len, prompts)), session_of(source)
    expected = np.stack([greedy(session, prompt, count, ends) for prompt in prompts], axis=1)
    steps = generator(genai_model(folder), len(prompts), width + count + 1)
    steps.append_tokens(np.array([[*row, *[pad] * (width - len(row))] for row in prompts]))
    for scores in expected:
        np.testing.assert_allclose(steps.get_logits()[:, 0], scores, atol=atol)
        steps.generate_next_token()
        assert list(steps.get_next_tokens()) == list(best(scores, ends))
