import itertools
import multiprocessing
import os
import tracemalloc

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import graphwright as gw
from testkit.support import judge, open_text

N = 1 << 20
FEEDS = {"x": np.zeros(1, np.float32)}


def weighty(fill=1.0, size=N):
    builder = gw.GraphBuilder("g")
    x = builder.create_input(name="x", shape=[1])
    for name in "ab":
        x = x + builder.create_const(np.full(size, fill, np.float32), name=name)
    builder.set_output(x, name="y")
    return builder


def result(path):
    onnx.load(path)
    return float(judge(path, FEEDS)["y"][-1])


@pytest.mark.parametrize("external", [False, True])
def test_opening_leaves_weights_on_disk(external, tmp_path):
    weighty().save(tmp_path / "m.onnx", external_data=external)
    tracemalloc.start()
    builder = gw.load(tmp_path / "m.onnx")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < N
    for file in tmp_path.iterdir():
        file.unlink()
    assert builder.run(FEEDS)["y"][-1] == 2


def test_a_streamed_file_has_the_protos_bytes(tmp_path):
    model = weighty().to_onnx(annotate=False)
    numbers = np.arange(N, dtype=np.float32)
    typed = helper.make_tensor("typed", TensorProto.FLOAT, [N], numbers)
    model.graph.initializer.extend([typed, helper.make_tensor("ints", 7, [9999], range(9999))])
    constant = helper.make_node("Constant", [], ["c"], value=numpy_helper.from_array(numbers))
    model.graph.node.append(constant)
    onnx.save(model, tmp_path / "a.onnx")
    builder = gw.load(tmp_path / "a.onnx")
    builder.save(tmp_path / "b.onnx")
    assert (tmp_path / "b.onnx").read_bytes() == builder.to_onnx().SerializeToString()
    assert builder.to_onnx() == gw.GraphBuilder(model).to_onnx()
    builder.save(tmp_path / "c.onnx", external_data=True)
    values = gw.load(tmp_path / "c.onnx").run(FEEDS, ["typed", "c", "ints"])
    assert [array[-1] for array in values.values()] == [N - 1, N - 1, 9998]


def test_external_data_stays_external_aligned_and_beside_the_new_file(tmp_path):
    onnx.save(weighty(size=1001).to_onnx(), tmp_path / "a.onnx", save_as_external_data=True)
    (tmp_path / "out").mkdir()
    gw.load(tmp_path / "a.onnx").save(path := tmp_path / "out" / "b.onnx")
    assert sorted(os.listdir(path.parent)) == ["b.onnx", "b.onnx.data"]
    stored = onnx.load(path, load_external_data=False).graph.initializer
    assert [tensor.external_data[1].value for tensor in stored] == ["0", "4096"]
    assert onnx.load(path) == onnx.load(tmp_path / "a.onnx")


@pytest.mark.parametrize("external", [False, True])
def test_saving_over_the_source(external, tmp_path):
    weighty().save(path := tmp_path / "m.onnx", external_data=external)
    builder = gw.load(path)
    builder.replace_value("a", builder.create_const(np.full(N, 5, np.float32)))
    builder.save(path)
    first = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    builder.save(path)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == first
    assert len(first) == 1 + external
    assert result(path) == builder.run(FEEDS)["y"][-1] == 6


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize("step", ["open", "fsync", "replace"])
@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_save_that_stops_at_any_step_leaves_a_whole_model_and_nothing_else(
    error, step, external, tmp_path, monkeypatch
):
    path, real = tmp_path / "m.onnx", getattr(os, step)
    for failing in itertools.count():
        weighty(1, 500).save(path, external_data=external)
        before, calls = sorted(os.listdir(tmp_path)), itertools.count()

        def fail(*arguments, calls=calls, failing=failing, **keywords):
            assert result(path) in (2, 6)  # what a kill at this moment would leave
            is_due = next(calls) == failing and not os.path.isdir(arguments[0])
            if is_due and isinstance(error, OSError):
                raise error
            done = real(*arguments, **keywords)
            if is_due:  # a signal is heard once the call is over
                raise error
            return done

        with monkeypatch.context() as patch:
            patch.setattr(os, step, fail)
            try:
                weighty(3, 2000).save(path, external_data=external)
                break
            except type(error):
                assert result(path) in ((2, 6) if step == "replace" else (2,))
        assert sorted(os.listdir(tmp_path)) == before
    assert failing and result(path) == 6


def test_a_model_keeps_its_spare_data_if_the_renames_cannot_be_finished(tmp_path, monkeypatch):
    weighty(1, 500).save(path := tmp_path / "m.onnx", external_data=True)
    real, calls = os.replace, itertools.count()
    monkeypatch.setattr(
        os, "replace", lambda *given: real(*given) if not next(calls) else real("", "")
    )
    with pytest.raises(OSError):
        weighty(3, 2000).save(path, external_data=True)
    assert result(path) == 6


def test_a_renamed_source_keeps_its_data(tmp_path):
    weighty(size=500).save(tmp_path / "m.onnx", external_data=True)
    old = (tmp_path / "m.onnx").rename(tmp_path / "old.onnx")
    builder = gw.load(old)
    builder.replace_value("a", builder.create_const(np.full(500, 5, np.float32)))
    builder.optimize()
    builder.save(tmp_path / "m.onnx")
    assert (result(old), result(tmp_path / "m.onnx")) == (2, 6)


def test_a_source_overwritten_in_place_is_an_error(tmp_path):
    weighty().save(path := tmp_path / "m.onnx")
    builder = gw.load(path)
    onnx.save(weighty(2, N + 1).to_onnx(), path)
    with pytest.raises(gw.GraphError, match="overwritten"):
        builder.to_onnx()


def test_the_hugging_face_cache_opens(tmp_path):
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots" / "main"
    blobs.mkdir(), snapshot.mkdir(parents=True)
    weighty(size=500).save(snapshot / "m.onnx", external_data=True)
    for index, file in enumerate(list(snapshot.iterdir())):
        file.symlink_to(file.rename(blobs / str(index)))
    assert gw.load(snapshot / "m.onnx").run(FEEDS)["y"][-1] == 2


def test_past_2_gb_a_proto_is_refused(tmp_path):
    builder = gw.GraphBuilder("g")
    builder.set_output(builder.create_const(np.broadcast_to(np.float32(0), (1 << 29,))))
    for export in (
        builder.to_onnx,
        lambda: builder.to_onnx("graph"),
        lambda: builder.save(tmp_path / "m.onnx", external_data=False),
    ):
        with pytest.raises(gw.GraphError, match=r"2 GB: call save\(path\)"):
            export()


def test_past_the_limit_saving_goes_external_and_runs(tmp_path, monkeypatch):
    monkeypatch.setattr("graphwright._serde.streaming.LARGEST_PROTO", 10_000)
    monkeypatch.setattr("graphwright._runtime.session._LARGEST_IN_MEMORY", 10_000)
    weighty(size=2000).save(tmp_path / "m.onnx")
    assert (tmp_path / "m.onnx.data").exists()
    assert gw.load(tmp_path / "m.onnx").run(FEEDS)["y"][-1] == 2


def test_a_proto_without_its_data_keeps_the_references(tmp_path):
    weighty(size=500).save(tmp_path / "m.onnx", external_data=True, annotate=False)
    model = onnx.load(tmp_path / "m.onnx", load_external_data=False)
    assert gw.infer_shapes(model) == model
    with pytest.raises(gw.GraphError, match=r"load\(path\)"):
        gw.GraphBuilder(model).save(tmp_path / "n.onnx")


@pytest.mark.parametrize("dtype", [dtype for dtype in gw.DataType if dtype], ids=lambda t: t.name)
def test_every_element_type_is_saved(dtype, tmp_path):
    array = (np.arange(5001) % 2 + 1).astype(str if dtype.numpy.kind == "O" else dtype.numpy)
    builder = gw.GraphBuilder("g")
    builder.set_output(builder.create_const(array, name="w"))
    builder.save(tmp_path / "m.onnx", external_data=True)
    for model in onnx.load(tmp_path / "m.onnx"), gw.load(tmp_path / "m.onnx").to_onnx():
        assert numpy_helper.to_array(model.graph.initializer[0]).tolist() == array.tolist()


def test_pieces_of_a_packed_tensor(tmp_path):
    array = (np.arange(N + 3) % 7).astype(ml_dtypes.int4)
    builder = gw.GraphBuilder("g")
    builder.set_output(builder.create_const(array, name="w"))
    builder.save(tmp_path / "m.onnx", external_data=True)
    pieces = list(gw.load(tmp_path / "m.onnx").value("w")._value.tensor.pieces())
    assert len(pieces) == 2 and np.array_equal(np.concatenate(pieces), array)


def test_forked_workers_that_share_a_model_save_the_right_weights(tmp_path):
    builder = gw.GraphBuilder("g")
    for index in range(600):
        builder.set_output(builder.create_const(np.full(300, index, np.float32)))
    builder.save(tmp_path / "m.onnx", external_data=True)
    opened, fork = gw.load(tmp_path / "m.onnx"), multiprocessing.get_context("fork")
    paths = [tmp_path / f"{name}.onnx" for name in "abcc"]
    workers = [fork.Process(target=opened.save, args=[path]) for path in paths]
    for step in ("start", "join"):
        for worker in workers:
            getattr(worker, step)()
    assert [worker.exitcode for worker in workers] == [0] * 4
    assert all(onnx.load(path) == onnx.load(tmp_path / "m.onnx") for path in paths)
    assert not list(tmp_path.glob("*.tmp"))


def test_reading_does_not_move_the_position_that_forks_share(tmp_path):
    weighty(size=500).save(tmp_path / "m.onnx", external_data=True)
    tensor = gw.load(tmp_path / "m.onnx").value("b")._value.tensor
    assert tensor.numpy().sum() == 500 and os.lseek(tensor.file.fileno(), 0, os.SEEK_CUR) == 0


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_killed_save_leaves_a_whole_model_that_can_be_saved_again(step, tmp_path):
    path, real = tmp_path / "m.onnx", getattr(os, step)

    def save_until(last):
        calls = itertools.count()
        setattr(os, step, lambda *given: os._exit(9) if next(calls) == last else real(*given))
        weighty(3, 600).save(path, external_data=True)

    for last in range(3):
        weighty(1, 500).save(path, external_data=True)
        worker = multiprocessing.get_context("fork").Process(target=save_until, args=[last])
        worker.start(), worker.join()
        assert worker.exitcode == 9 and result(path) in (2, 6)
        gw.load(path).save(path)
        for stray in tmp_path.glob("*.tmp"):
            stray.unlink()
        assert result(path) in (2, 6)


def test_weights_are_as_private_as_their_model(tmp_path):
    weighty(size=500).save(path := tmp_path / "m.onnx")
    path.chmod(0o600)
    gw.load(path).save(tmp_path / "copy.onnx", external_data=True)
    weighty(size=500).save(path, external_data=True)
    assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [0o600] * 4
    (data := tmp_path / "m.onnx.data").chmod(0o644)
    gw.load(path).save(path)
    assert data.stat().st_mode & 0o777 == 0o600


LENGTHS = f"int64[130] s = {{{','.join('1' * 130)}}}"
PIECES = ",".join(f"o{index}" for index in range(130))
SPLITS = [
    f"<{LENGTHS}> {{ {PIECES} = Split(x, s) }}",
    f"{{ s = Constant <value = {LENGTHS.replace('s =', '')}> () {PIECES} = Split(x, s) }}",
    f"<{LENGTHS}, int64 i = {{0}}> {{ q = SplitToSequence(x, s) o0 = SequenceAt(q, i) }}",
    f"""<{LENGTHS}> {{ o0 = f.First(x, s) }} <domain: "f", opset_import: ["": 21]>
        First (a, lengths) => (o0) {{ {PIECES} = Split(a, lengths) }}""",
]


@pytest.mark.parametrize("rest", SPLITS, ids=["Split", "Constant", "SplitToSequence", "function"])
def test_operands_that_shapes_depend_on_stay_inline(rest, tmp_path):
    header = '<ir_version: 10, opset_import: ["": 21, "f": 1]>'
    builder = open_text(f"{header} g (float[130] x) => (float[1] o0) {rest}")
    builder.create_const(np.arange(130), name="other")
    builder.save(tmp_path / "m.onnx", external_data=True)
    assert judge(tmp_path / "m.onnx", {"x": np.full(130, 7, np.float32)})["o0"] == [7]
    assert (tmp_path / "m.onnx.data").stat().st_size == 130 * 8
