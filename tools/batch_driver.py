"""A driver that runs many models for one request, with the driver whose file is its first option.

A request for each would spend most of its time waking the two processes.
"""

import os
import pickle
import runpy
import signal
from functools import lru_cache

_driver = lru_cache(None)(runpy.run_path)

_PATIENCE = 1.5  # seconds of CPU time for one model, after which the process ends


def _start_clock():
    signal.setitimer(signal.ITIMER_VIRTUAL, _PATIENCE)


def describe(file, *options):
    return _driver(file)["describe"](*options)


def load(_, file, *options):
    def answer(path, feeds):
        _start_clock()
        try:
            return _driver(file)["load"](path, *options)(feeds)
        except Exception as error:  # the runtimes' exceptions have no common base
            return f"error: {error}".replace(path, "the file")

    if "openvino" in _driver(file) and not options:
        return lambda given: {"answers": _in_openvino(_driver(file), given["jobs"], answer)}
    return lambda given: {"answers": _in_forks(given["jobs"], answer)}


def _in_forks(jobs, alone):
    """So that a crash costs no new interpreter, and harms no later batch."""
    answers = []
    while len(answers) < len(jobs):
        source, sink = os.pipe()
        if (child := os.fork()) == 0:
            try:
                with open(sink, "wb") as pipe:
                    for job in jobs[len(answers) :]:
                        pipe.write(pickle.dumps(alone(*job)))
                        pipe.flush()
            finally:
                os._exit(0)
        os.close(sink)
        with open(source, "rb") as pipe:
            while pipe.peek(1):
                answers.append(pickle.load(pipe))
        status = os.waitpid(child, 0)[1]
        answers += [f"crash: status {status}"] * (len(answers) < len(jobs))
    return answers


def _in_openvino(driver, jobs, alone):
    """It takes ten times as long to compile any model as to read one, so they are joined."""
    core, answers, read = driver["CORE"], {}, []
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": "1"}
    for at, (path, feeds) in enumerate(jobs):
        _start_clock()
        try:
            model = core.read_model(path)
        except Exception as error:
            answers[at] = f"error: {error}".replace(path, "the file")
            continue
        read.append((at, model, driver["in_order"](model, feeds)))
        for port in (*model.inputs, *model.outputs):
            port.get_tensor().set_names({f"{at} {name}" for name in port.get_names()})
    groups = [read]
    while groups:
        if len(group := groups.pop()) < 2:
            answers.update((at, alone(*jobs[at])) for at, _, _ in group)
            continue
        _start_clock()
        try:
            results = [each for _, model, _ in group for each in model.get_results()]
            inputs = [each for _, model, _ in group for each in model.get_parameters()]
            joined = core.compile_model(driver["openvino"].Model(results, inputs), "CPU", settings)
            found = joined([x for _, _, arrays in group for x in arrays])
            arrays = iter([found[port] for port in joined.outputs])
        except Exception:  # one of them is at fault
            groups += [group[start::4] for start in range(4)]
            continue
        answers.update((at, [next(arrays) for _ in model.outputs]) for at, model, _ in group)
    return [answers[at] for at in range(len(jobs))]
