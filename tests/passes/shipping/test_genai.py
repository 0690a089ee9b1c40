"""Folders for onnxruntime-genai, which has the last word: it must generate the source's tokens."""

import json

import ml_dtypes
import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._passes.shipping.decoder import find_decoder, sampled_feeds
from graphwright._passes.shipping.genai import Genai
from testkit.generation import assert_generates_alike, genai_model, generator, greedy
from testkit.support import judge, session_of
from testkit.tiny_decoder import CONTEXT, build, write_checkpoint

PROMPTS = [[7, 3, 9], list(range(5, 25)), [11]]


def shipped(builder, tmp_path, **settings):
    """The source, the target, and its folder."""
    source = builder.to_onnx()
    builder.optimize(target="onnxruntime")
    target = Genai(builder._model, write_checkpoint(tmp_path / "checkpoint", **settings))
    target.adapt(builder._model)
    (folder := tmp_path / "out").mkdir()
    target.write(builder._model, folder, folder)
    return source, target, folder


def attentions(builder):
    return [node for node in builder._graph.nodes if node.op_type == "GroupQueryAttention"]


def test_roles_come_from_the_graph_and_not_from_names():
    builder = build()
    builder.rename({"input_ids": "position_ids", "position_ids": "attention_mask"} | {
        "attention_mask": "input_ids"
    })  # fmt: skip
    builder.optimize(opset=23)
    found = find_decoder(builder._model)
    roles = found.tokens, found.mask, found.positions, found.logits, found.vocabulary
    assert roles == ("position_ids", "input_ids", "attention_mask", "scores", 50)
    assert [(layer.heads, layer.kv_heads, layer.width) for layer in found.layers] == [
        (4, 2, 16)
    ] * 2
    names = found.cache_names()
    assert (names["old_2"], names["new_1"]) == ("past_key_values.1.key", "present.0.value")


def test_samples_are_texts_that_the_model_finds_likely():
    builder = build(head=lambda logits: logits * 1000)  # so sure that it samples greedily
    session = session_of(builder.to_onnx())
    builder.optimize(opset=23)
    sets = sampled_feeds(builder._model, find_decoder(builder._model))
    texts = np.concatenate([feeds["input_ids"] for feeds in sets])
    best = np.concatenate([session.run(None, feeds)[0].argmax(-1) for feeds in sets])
    assert len(set(texts[:, 0])) > 5 and (best[:, :-1] == texts[:, 1:]).mean() > 0.95


def test_divergence_ignores_padding_and_offsets_but_not_nan():
    (builder := build()).optimize(opset=23)
    decoder = find_decoder(builder._model)
    feed = decoder.feeds([3, 4], past=1) | {"attention_mask": np.array([[1, 1, 0]])}

    def divergence(real, padded):
        expected = np.array([[[0, 0, -np.inf], [0, 0, 0]]])
        return decoder.divergence(
            {"scores": expected}, {"scores": np.array([[real, padded]])}, feed
        )

    assert divergence([9, 9, -np.inf], [0, 50, np.nan]) == pytest.approx(0)
    assert divergence([0, np.log(3), -np.inf], [0, 0, 0]) == pytest.approx(np.log(4 / 3) / 2)
    assert divergence([0, np.nan, 0], [0, 0, 0]) == np.inf


# How it is built; whether the rotation moves inside; the window.
FITS = {
    "usual": ({}, True, None),
    "window": ({"sees": lambda ago: (ago >= 0) & (ago < 5)}, True, 5),
    "window of nearly all": ({"sees": lambda ago: (ago >= 0) & (ago < CONTEXT - 1)}, True, 47),
    "no positions or mask": ({"positions": False, "mask": False}, True, None),
    "scaled angles": ({"angles": lambda at: at / 4 + 2}, True, None),
    "narrow heads": ({"width": 8}, False, None),
    "table of positions": ({"angles": False}, False, None),
    "a head without axes": ({"head": lambda x: op.Reshape(x.ravel() * 2, op.Shape(x))}, True, None),
}


@pytest.mark.parametrize("case", FITS)
def test_genai_generates_the_tokens_of_the_source(case, tmp_path):
    options, is_inside, window = FITS[case]
    source, _, folder = shipped(builder := build(**options), tmp_path)
    for node in attentions(builder):
        assert bool(node.attributes.get("do_rotary")) == is_inside
        assert node.attributes.get("local_window_size") == window
    assert len(attentions(builder)) == 2 and builder.outputs[0].shape[1] == 1
    assert_generates_alike(source, folder, PROMPTS, 20)
    assert_generates_alike(source, folder, PROMPTS[:1], 20)


def test_angles_that_follow_the_length_stay_outside(tmp_path):
    def stretched(at):
        return at / op.Where(op.ReduceMax(at) > 30, np.float32(2), np.float32(1))

    source, _, folder = shipped(builder := build(angles=stretched), tmp_path)
    assert not any(node.attributes.get("do_rotary") for node in attentions(builder))
    assert_generates_alike(source, folder, PROMPTS[1:2], 20)


def test_a_conversation_goes_on_with_several_tokens(tmp_path):
    source, _, folder = shipped(builder := build(), tmp_path)
    steps = generator(genai_model(folder), 1, CONTEXT)
    for tokens in PROMPTS[:2]:
        steps.append_tokens(np.array([tokens]))
    expected = greedy(session_of(source), PROMPTS[0] + PROMPTS[1], 1)
    np.testing.assert_allclose(steps.get_logits()[0], expected, atol=1e-4)
    assert all(node.inputs[1] is None for node in attentions(builder))
    products = [node for node in builder._graph.nodes if node.op_type == "MatMul"]
    assert [node.output.shape[1] == 1 for node in products] == [False] * 6 + [True] * 5


def test_feeds_with_any_padding_map_to_rows_with_the_same_logits(tmp_path):
    source, target, folder = shipped(build(), tmp_path)
    rng = np.random.default_rng(0)
    mask = np.array([[0, 0, 1, 1, 1, 1], [1, 0, 1, 1, 1, 0], [1, 1, 1, 0, 0, 0]])
    feeds = {f"old_{i}": rng.normal(size=(3, 2, 3, 16)).astype(np.float32) for i in range(4)}
    feeds |= {"input_ids": rng.integers(0, 50, (3, 3)), "attention_mask": mask}
    feeds["position_ids"] = mask.cumsum(1)[:, 3:] - 1
    padded, rows = judge(source, feeds)["scores"], target.rows(feeds)
    for row, last in zip(rows, (padded[0, 2], padded[1, 1]), strict=True):
        found = judge(folder / "model.onnx", target.feeds(row))
        np.testing.assert_allclose(found["scores"][0, 0], last, atol=1e-4)
        np.testing.assert_allclose(found["present.1.key"], judge(source, row)["new_2"], atol=1e-4)


MISFITS = {
    "neither causal nor": {"sees": lambda ago: ago > -CONTEXT},
    "is neither causal nor": {"sees": lambda ago: (ago >= 0) & (ago % 20 != 19)},
    "adds a bias to its scores": {"bias": lambda ago: ago * -0.25},
    "size 12, which is no multiple of 8": {"width": 12},
    "export the model with position_ids": {"positions": False, "angles": False},
    "its length must be free": {"head": lambda x: op.ReduceMax(x, [1])},
    "one output of .batch, tokens": {"head": lambda x: x[:, -1]},
}


@pytest.mark.parametrize("reason", MISFITS)
def test_a_model_that_does_not_fit_is_told_why(reason, tmp_path):
    with pytest.raises(gw.GraphError, match=reason):
        shipped(build(**MISFITS[reason]), tmp_path)


def test_a_mask_that_reads_the_tokens_is_refused(tmp_path):
    def sees(ago):
        return (ago >= 0) & (ago.get_owner_builder().inputs[0] != 49)[:, None, :, None]

    with pytest.raises(gw.GraphError, match="depends on the tokens"):
        shipped(build(sees), tmp_path)


def test_a_model_without_a_cache_is_no_decoder():
    builder = build()
    builder.cut(outputs="scores")
    builder.optimize(opset=23)
    with pytest.raises(gw.GraphError, match="not a decoder with a cache: no Attention takes"):
        find_decoder(builder._model)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"vocab_size": 9}, "is for 9 tokens"), ({"eos_token_id": None}, "must give eos_token_id")],
)
def test_a_checkpoint_that_does_not_fit_is_refused(settings, reason, tmp_path):
    with pytest.raises(gw.GraphError, match=reason):
        shipped(build(), tmp_path, **settings)


def test_the_folder_has_the_tokenizer_and_the_checkpoint_s_tokens(tmp_path):
    *_, folder = shipped(build(), tmp_path, eos_token_id=[4, 2], bos_token_id=1)
    files = {file.name for file in folder.iterdir()}
    assert files == {"model.onnx", "genai_config.json", "tokenizer.json", "tokenizer_config.json"}
    model = json.loads((folder / "genai_config.json").read_text())["model"]
    assert [model[f"{kind}_token_id"] for kind in ("bos", "eos", "pad")] == [1, [4, 2], 4]


def test_half_floats_are_refused_before_they_are_tried(tmp_path):
    options = {"target": "onnxruntime-genai", "checkpoint": write_checkpoint(tmp_path / "c")}
    with pytest.raises(gw.GraphError, match="float16 would put Casts around"):
        gw.ship(build(), tmp_path / "out", to="float16", **options)


def test_the_mask_s_width_is_no_row_s_length(tmp_path):
    """In a padded batch it counts the padding too."""

    def head(logits):
        mask = logits.get_owner_builder().inputs[1]
        return logits * op.Cast(op.Shape(mask, start=1), to=np.float32)

    with pytest.raises(gw.GraphError, match="needs the length of the past"):
        shipped(build(head=head), tmp_path)


def test_the_rounding_of_onnxruntime_s_int4_fusion_is_not_blamed_on_adapting(tmp_path):
    def head(logits):
        weights = np.random.default_rng(0).integers(-8, 8, (50, 50)).astype(ml_dtypes.int4)
        stored = logits.get_owner_builder().create_const(weights)
        return logits @ op.DequantizeLinear(stored, np.ones((2, 50), "f"), axis=0, block_size=32)

    options = {"target": "onnxruntime-genai", "checkpoint": write_checkpoint(tmp_path / "c")}
    report = gw.ship(build(head=head, opset=21), tmp_path / "out", **options)
    assert (report.after["DequantizeLinear"], report.after["GatherND"]) == (1, 2)
