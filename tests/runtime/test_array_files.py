"""Feeds from files and results to files, as `graphwright run` takes and gives them."""

import io
import random
import zipfile

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from typer.testing import CliRunner

import graphwright as gw
from graphwright._cli import load_commands
from graphwright._runtime.array_files import read_feed_sets
from testkit.support import open_text, parse

SUB = "g (float[n] a, float[n] b) => (float[n] y, float[n] z) { y = Sub(a, b)  z = Neg(a) }"
A, B = np.float32([5, 7]), np.float32([1, 2])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(parse(SUB), "m.onnx")
    np.savez("feeds.npz", a=A, b=B)
    return tmp_path


def read(*sources, text=SUB):
    (feeds,) = read_feed_sets(open_text(text)._graph, sources)
    return {name: np.asarray(feed).tolist() for name, feed in feeds.items()}


def run(*arguments):
    command = ["run", "m.onnx", *arguments]
    return CliRunner().invoke(load_commands(), command, catch_exceptions=False).stdout


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def pb(array, name=None):
    return numpy_helper.from_array(array, name).SerializeToString()


BOTH = {"a": [5, 7], "b": [1, 2]}


def test_test_data_goes_by_name_then_by_number(folder):
    (data := folder / "test_data_set_0").mkdir()
    for name, content in ("input_0.pb", pb(A)), ("INPUT_1.PB", pb(B)), ("output_0.pb", pb(A)):
        (data / name).write_bytes(content)
    (folder / "input_0.pb").write_bytes(pb(B, "b"))
    assert read(str(data)) == BOTH
    assert read(str(data / "INPUT_1.PB")) == read("input_0.pb") == {"b": [1, 2]}
    assert read("a=input_0.pb") == {"a": [1, 2]}
    with pytest.raises(gw.GraphError, match="holds no feeds"):
        (folder / "empty").mkdir()
        read("empty")


def test_a_sequence_is_read_as_its_input_says(folder):
    (folder / "input_0.pb").write_bytes(numpy_helper.from_list([A, B]).SerializeToString())
    text = "g (seq(float[n]) s) => (y) { y = SequenceLength(s) }"
    assert read("input_0.pb", text=text) == {"s": [[5, 7], [1, 2]]}


def test_a_feed_cannot_point_to_another_file(folder):
    tensor = onnx.TensorProto(dims=[2], data_type=1, data_location=1)
    tensor.external_data.add(key="location", value="feeds.npz")
    items = onnx.SequenceProto(elem_type=1, tensor_values=[tensor])
    (folder / "s.pb").write_bytes(items.SerializeToString())
    with pytest.raises(gw.GraphError, match=r"s\.pb .* external data"):
        read("s.pb", text="g (seq(float[n]) s) => (y) { y = SequenceLength(s) }")


@pytest.mark.parametrize("within", ["", "feeds/"])
def test_an_archive_that_was_packed_again_on_a_mac(within):
    with zipfile.ZipFile("MAC.NPZ", "w") as archive:
        archive.writestr(f"{within}a.npy", npy(A))
        archive.writestr(f"{within}b.NPY", npy(B))
        for litter in "__MACOSX/", f"__MACOSX/{within}._a.npy", f"{within}.DS_Store":
            archive.writestr(litter, b"")
    assert read("MAC.NPZ") == BOTH


def test_types_that_numpy_lacks_come_back():
    np.save("x.npy", np.array([1, 2], ml_dtypes.bfloat16))
    assert read("x.npy", text="g (bfloat16[2] x) => (y) { y = Identity(x) }") == {"x": [1, 2]}


@pytest.mark.filterwarnings("ignore")  # NumPy's, about odd headers
@pytest.mark.parametrize("suffix", [".npy", ".npz", ".pb"])
def test_a_damaged_file_is_read_or_named(folder, suffix):
    np.savez_compressed(packed := io.BytesIO(), a=A)
    whole = {".npy": npy(A), ".npz": packed.getvalue(), ".pb": pb(A, "a")}[suffix]
    graph, rng, refused = open_text(SUB)._graph, random.Random(0), 0
    for _ in range(300):
        data = bytearray(whole[: rng.choice([None, rng.randrange(1, len(whole))])])
        data[rng.randrange(len(data))] = rng.randrange(256)
        (folder / f"bad{suffix}").write_bytes(data)
        try:
            read_feed_sets(graph, [f"bad{suffix}"])
        except gw.GraphError as error:
            assert str(error).startswith(f"bad{suffix} ") and "\n" not in str(error)
            refused += 1
    assert refused > 150


def test_results_are_written_in_the_form_that_the_name_says():
    run("feeds.npz", "-o", "Y.NPY", "--value", "y")
    run("feeds.npz", "-o", "y.pb", "--value", "y")
    run("feeds.npz", "-o", "all.npz")
    assert np.load("Y.NPY").tolist() == [4, 5]
    assert numpy_helper.to_array(onnx.load_tensor("y.pb")).tolist() == [4, 5]
    assert {k: v.tolist() for k, v in np.load("all.npz").items()} == {"y": [4, 5], "z": [-5, -7]}


def test_several_results_do_not_go_into_one_array(folder):
    with pytest.raises(gw.GraphError, match=r"one array, but there are 2(.|\n)*--value y"):
        run("-o", "y.npy")
    assert not (folder / "y.npy").exists()


def test_a_feed_is_not_overwritten():
    with pytest.raises(gw.GraphError, match="overwrite an input"):
        run("a=feeds.npz", "-o", "feeds.npz")
    assert read("feeds.npz") == BOTH


def test_no_feed_is_made_up_for_what_is_not_needed():
    shown = run("--value", "z")
    assert "random a" in shown and "random b" not in shown


def sets_of(*sources):
    found = read_feed_sets(open_text(SUB)._graph, sources)
    return [{name: feed.tolist() for name, feed in feeds.items()} for feeds in found]


def test_folders_hold_sets_in_the_order_of_their_numbers(folder):
    for number in 10, 2, 1:
        a, b = np.float32([number]), np.float32([-number])
        files = {f"as/{number}.npy": npy(a), f"bs/{number}.NPY": npy(b), "as/._1.npy": b""}
        files |= {f"named/{number}/a.npy": npy(a), f"named/{number}/b.npy": npy(b)}
        for name, array in ("input_0", a), ("input_1", b), ("output_0", a):
            files[f"onnx/test_data_set_{number}/{name}.pb"] = pb(array)
        for name, content in (files | {"archives/notes.txt": b""}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        np.savez(f"archives/set{number}.npz", a=a, b=b)
    for sources in ["archives"], [folder / "named"], ["onnx"], ["a=as", "b=bs"]:
        assert sets_of(*sources) == [{"a": [n], "b": [-n]} for n in (1, 2, 10)]
    with pytest.raises(gw.GraphError, match="does not say which input"):
        sets_of("as")
    with pytest.raises(gw.GraphError, match="3 sets of feeds, but 'b' is in only 1"):
        sets_of("a=as", "bs/1.NPY")


def test_each_set_is_run():
    np.savez("more.npz", a=B, b=B)
    shown = run("feeds.npz", "--feed", "more.npz")
    assert shown.index("[4.0, 5.0]") < shown.index("Feeds 2 of 2") < shown.index("[0.0, 0.0]")
    with pytest.raises(gw.GraphError, match="one set of feeds, but there are 2"):
        run("feeds.npz", "more.npz", "-o", "out.npz")


@pytest.mark.parametrize(
    ("files", "sources", "outcome"),
    [
        ("c/0/a c/0/b c/0/y c/1/a c/1/b", ["c"], [{"a": [0], "b": [1]}, {"a": [3], "b": [4]}]),
        ("c/0/a c/1/a c/1/b c/2/b", ["c"], "3 sets of feeds, but 'a' is in only 2"),
        ("c/a c/b c/labels", ["c"], "labels.npy does not say which input"),
        ("a0 a1 b0 b1", ["a0.npy", "a1.npy", "b0.npy", "b1.npy"], "b0.npy does not say which"),
    ],
)
def test_no_pairing_is_guessed(files, sources, outcome, folder):
    for number, name in enumerate(files.split()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(name, np.float32([number]))
    if isinstance(outcome, list):
        assert sets_of(*sources) == outcome
    else:
        with pytest.raises(gw.GraphError, match=outcome):
            sets_of(*sources)
