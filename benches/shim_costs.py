#!/usr/bin/env python3
"""Measures what `hth exec` adds at one job: time beside the bare executable, and memory."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import load_environment
from workloads.compare import WORKLOADS

START_UP_WORKLOADS = ("one-file", "unit", "library", "skewed")


def shimmed(hth: Path, *words: str | Path) -> list[str]:
    return [str(hth), "exec", "--results", "results", *map(str, words)]


def seconds(command: list[str], settings: dict[str, int]) -> float:
    with tempfile.TemporaryDirectory() as scratch, open(Path(scratch, "log"), "w") as log:
        variables = load_environment(settings)
        start = time.perf_counter()
        subprocess.run(command, cwd=scratch, env=variables, stdout=log, check=True)
        return time.perf_counter() - start


def peak_megabytes(command: list[str], settings: dict[str, int]) -> float:
    """Of the shim alone: `getrusage` would count the test executable too."""
    peak = 0
    with tempfile.TemporaryDirectory() as scratch:
        variables = load_environment(settings)
        shim = subprocess.Popen(command, cwd=scratch, env=variables, stdout=subprocess.DEVNULL)
        while shim.poll() is None:
            for line in Path(f"/proc/{shim.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak = int(line.split()[1])
            time.sleep(0.001)
    return peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hth", type=os.path.abspath)
    parser.add_argument("load", type=os.path.abspath, nargs="+", help="GoogleTest's first")
    args = parser.parse_args()

    for load in args.load:
        for name in START_UP_WORKLOADS:
            commands = [load], shimmed(args.hth, "--", load)
            rounds = [[seconds(each, WORKLOADS[name]) for each in commands] for _ in range(3)]
            bare, hth = map(min, zip(*rounds, strict=True))
            print(f"{Path(load).name} {name}: {bare:.3f} s bare, {hth:.3f} s, {hth / bare:.2f}x")

    plain = shimmed(args.hth, "--", "/bin/true")
    added = statistics.median(seconds(plain, {}) - seconds(["/bin/true"], {}) for _ in range(300))
    print(f"a plain command: {1000 * added:.1f} ms added")

    for jobs in "12":
        command = shimmed(args.hth, "--jobs", jobs, "--", args.load[0])
        print(f"100,000 cases, {jobs} jobs: {peak_megabytes(command, {'CASES': 100_000}):.0f} MB")
    loud = shimmed(args.hth, "--", "sh", "-c", "yes 'a line of output' | head -c 1000000000")
    print(f"1 GB of output: {peak_megabytes(loud, {}):.0f} MB")


if __name__ == "__main__":
    main()
