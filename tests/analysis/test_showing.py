import json
import sys

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

import graphwright as gw
import graphwright._cli.commands.analyse
from graphwright._cli.app import app
from testkit import models
from testkit.support import TRAPS, need_program, open_text, trap

HOSTILE = '</svg><img src=x onerror=alert(1)>[/bold]$\\x{$"\\N&amp;\x1b[2J'
SHOWN = HOSTILE.replace("\x1b", "\\x1b")


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), env={"COLUMNS": "250"})
    if result.exception:
        raise result.exception
    return result.stdout


@pytest.fixture
def hostile():
    b = gw.GraphBuilder(HOSTILE, opset={"": 21, "my": 1})
    x = b.create_input(name=f"x{HOSTILE}", shape=[f"n{HOSTILE}", 2])
    w = b.create_const(np.array([1, np.nan], np.float32), name=f"w{HOSTILE}")
    b.make_node("Mul", [x, w], [HOSTILE], name=f"{HOSTILE}/node")
    b.make_node("$\\x{$<b>", [HOSTILE], domain="my")
    b.make_output(HOSTILE)
    return b


@pytest.fixture(scope="module")
def browser():
    chromium = need_program("chromium")
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    with sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in quiet]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


def opened(browser, path):
    """The page, having checked that it loads in silence and asks for nothing else."""
    page, events = browser.new_page(offline=True), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: events.append(what))
    page.on("request", lambda request: events.append(request.url))
    page.goto(path.as_uri())
    assert events == [path.as_uri()]
    return page


@pytest.mark.models
def test_the_report_of_minilm_opens_offline(browser, tmp_path):
    sizes = ["--dim", "batch_size=8", "--dim", "sequence_length=256"]
    command("report", models.path("minilm"), "-o", tmp_path / "r.html", *sizes)
    page = opened(browser, tmp_path / "r.html")
    assert "peak 54.0 MiB" in page.text_content("#memory svg")
    assert "MatMul" in page.text_content("#costs svg")
    assert page.locator("#weights svg").count() == 20
    assert "Softmax" in page.text_content("#graph svg")
    assert page.locator("#graph .node").count() < 60


def test_names_stay_text_in_the_page_and_in_a_notebook(browser, hostile, tmp_path):
    hostile.report(tmp_path / "r.html", around=HOSTILE)
    page = opened(browser, tmp_path / "r.html")
    assert page.inner_text("h1") == SHOWN
    assert SHOWN[-30:] in page.text_content("#graph svg")
    assert page.locator("img, script, b").count() == 0
    cell = hostile._repr_html_() + hostile.value(HOSTILE)._repr_html_()
    (tmp_path / "cell.html").write_text(cell, encoding="utf-8")
    page = opened(browser, tmp_path / "cell.html")
    assert (page.locator("img").count(), page.locator("svg").count()) == (0, 1)
    assert page.inner_text("code b") == SHOWN


def test_names_stay_text_in_a_terminal(hostile, tmp_path):
    hostile.save(tmp_path / "m.onnx")
    for name in ("show", "inspect"):
        text = command(name, tmp_path / "m.onnx")
        assert SHOWN in text
        assert "\x1b" not in text
    assert "NaN or infinity" in text
    assert "unknown size" in text


def test_the_listing():
    b = open_text("""g (float[n] x, bool c) => (float[n] y) <float k = {0.1}> {
        a = Mul(x, k)
        b = Elu <alpha = 0.5> (a)
        y = If(c) <then_branch = yes () => (float[n] t) { t = Neg(b) },
                   else_branch = no () => (float[n] e) { e = Abs(b) }>
    }""")
    assert str(b).split("\n") == [
        "graph g  # opset 21",
        "  input x: float32[n]",
        "  input c: bool[]",
        "  const k: float32[] = 0.1",
        "  a: float32[n] = Mul(x, k)",
        "  b: float32[n] = Elu(a, alpha=0.5)",
        "  y: float32[n] = If(c)",
        "    then_branch: graph yes",
        "      t: float32[n] = Neg(b)",
        "      output t: float32[n]",
        "    else_branch: graph no",
        "      e: float32[n] = Abs(b)",
        "      output e: float32[n]",
        "  output y: float32[n]",
    ]
    line = "b: float32[n] <activation> = Elu(a, alpha=0.5)  # in place of a; releases a"
    assert line in b.build_and_reset().listing(tags=True, releases=True, inplace=True)


def test_work_in_progress_can_be_printed():
    b = gw.GraphBuilder()
    b.create_input(1, name="second")
    assert "input second" in str(b)


def test_inspect_as_json(tmp_path):
    path = tmp_path / "m.onnx"
    open_text("g (float[n,m] x) => (float[n,m] y) <float w = {2}> { y = Mul(x, w) }").save(path)
    found = json.loads(command("inspect", path, "--dim", "n=8", "--fit", "n=1KiB", "--json"))
    assert (found["sizes"], found["assumed"]) == ({"n": 8, "m": 1}, ["m"])
    assert (found["memory"]["peak_bytes"], found["memory"]["peak_expression"]) == (32, "4 * m * n")
    assert (found["costs"]["flops"], found["weights"][0]["mean"]) == (8, 2)
    assert found["largest_sizes"] == {"n": 127}
    with pytest.raises(gw.GraphError, match="no symbol 'nn'"):
        command("inspect", path, "--dim", "nn=8")
    with pytest.raises(gw.GraphError, match="overwrite"):
        command("report", path, "-o", path)


@pytest.mark.parametrize("name", sorted(path.stem for path in TRAPS.glob("*.onnxtxt")))
def test_odd_models_can_be_shown(name, tmp_path):
    b = gw.GraphBuilder(trap(name))
    b.save(tmp_path / "m.onnx")
    assert "Peak memory" in command("inspect", tmp_path / "m.onnx")
    assert "output" in command("show", tmp_path / "m.onnx", "--tags", "--releases", "--inplace")
    assert "<svg" in b._repr_html_()


def test_the_report_of_an_empty_graph_is_the_same_each_time(tmp_path):
    for name in "ab":
        gw.GraphBuilder().report(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.delitem(sys.modules, "graphwright._render.page", raising=False)
    monkeypatch.setitem(sys.modules, "jinja2", None)
    with pytest.raises(ImportError, match="'report' extra"):
        gw.GraphBuilder().report(tmp_path / "r.html")
