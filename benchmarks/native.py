"""What the C SDK costs, beside the same work in Python: `python -m benchmarks.native`."""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 5
# Each prints CPU seconds: at the first builder, and for 20,000 calls; then KiB: resident after
# the first builder, and the growth over 10,000 builders that follow 2,000.
C_PROGRAM = r"""
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include "es_all_ops_c.h"

static double now(void) { return (double)clock() / CLOCKS_PER_SEC; }

static long resident_after(int builders) {
    for (int i = 0; i < builders; ++i) {
        EsCGraphBuilder *b = EsCreateGraphBuilder("g");
        EsSetOutput(EsAdd(EsCreateInput(b, 0), EsCreateInput(b, 1)), 0);
        EsDestroyGraphBuilder(b);
    }
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (fscanf(file, "%*d %ld", &pages) != 1) pages = 0;
    fclose(file);
    return pages * sysconf(_SC_PAGESIZE) / 1024;
}

int main(void) {
    long resident = resident_after(1);
    double started = now();
    long settled = resident_after(2000), growth = resident_after(10000) - settled;
    const char *dims[] = {"n", "s", "8"};
    EsCGraphBuilder *b = EsCreateGraphBuilder("g");
    EsCTensorHolder *x = EsCreateSymbolicInput(b, 0, "x", C_DT_FLOAT, C_FORMAT_ND, dims, 3), *y = x;
    double before = now();
    for (int i = 0; i < 10000; ++i) y = EsRelu(EsAdd(y, x));
    printf("%f %f %ld %ld\n", started, now() - before, resident, growth);
    return EsLastStatus();
}
"""
PYTHON_PROGRAM = """
import os
from time import process_time as now
import graphwright as gw
from graphwright import op

def resident_after(builders):
    for _ in range(builders):
        b = gw.GraphBuilder("g")
        b.set_output(op.Add(*b.create_inputs(2)), 0)
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGESIZE") // 1024

resident = resident_after(1)
started = now()
settled = resident_after(2000)
growth = resident_after(10000) - settled
x = y = gw.GraphBuilder("g").create_input(name="x", shape=["n", "s", 8])
before = now()
for _ in range(10000):
    y = op.Relu(op.Add(y, x))
print(started, now() - before, resident, growth)
"""
ROWS = {
    "Start-up to the first node, CPU s": 1,
    "An operator call, CPU µs": 1e6 / 20000,
    "Resident after start-up, MiB": 1 / 1024,
    "Growth over 10,000 builders, MiB": 1 / 1024,
}


def output_of(*command: str | Path, **options) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output_of(sys.executable, "-m", "graphwright", "sdk", folder)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        env = os.environ | {"PKG_CONFIG_PATH": str(folder / "lib/pkgconfig")}
        flags = shlex.split(output_of("pkg-config", "--cflags", "--libs", "graphwright", env=env))
        (folder / "main.c").write_text(C_PROGRAM)
        output_of("cc", "-O2", folder / "main.c", "-o", folder / "main", *flags)
        commands = [folder / "main"], [sys.executable, "-c", PYTHON_PROGRAM]
        runs = [[output_of(*command).split() for command in commands] for _ in range(RUNS)]

    print(f"graphwright sdk: {usage.ru_utime + usage.ru_stime:.1f} CPU s\n")
    print("| | C | Python |\n|---|---|---|")
    for column, (title, scale) in enumerate(ROWS.items()):
        best = (min(float(run[side][column]) for run in runs) * scale for side in (0, 1))
        print(f"| {title} | {' | '.join(f'{figure:.2f}' for figure in best)} |")


if __name__ == "__main__":
    main()
