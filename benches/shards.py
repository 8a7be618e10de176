#!/usr/bin/env python3
"""Measures what a shard of a very large run costs beyond its cases, and how well shards balance.

    shards.py LOAD_GTEST_EXE [--hth PATH] [--shards 256] [--sample 8]

The tree has a million cases in 1,000 executables of very different sizes. Their timings are drawn
at random: 0.1 s a case on average, and 0.2 s to start a process. The sampled shards really run,
with cases that take no time; a shard's load is the sum of the timings of what it ran.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ENTRIES, CASES, MEAN_CASE_S, START_UP_S = 1000, 1_000_000, 0.1, 0.2

Timings = dict[str, dict[str, float]]


def draw_timings() -> Timings:
    draw = random.Random(1).lognormvariate
    weights = [draw(0, 1.5) for _ in range(ENTRIES)]
    sizes = [max(1, round(weight * CASES / sum(weights))) for weight in weights]
    scale = MEAN_CASE_S / statistics.fmean(draw(0, 1.5) for _ in range(100_000))
    return {
        f"entry{entry}": {
            f"Load.Unit_hipSomeApi_Positive_{case:06}": scale * draw(0, 1.5) for case in range(size)
        }
        for entry, size in enumerate(sizes)
    }


def write_tree(tree: Path, exe: Path, timings: Timings) -> None:
    tests = (
        f'add_test({name} "{exe}")\n'
        f"set_tests_properties({name} PROPERTIES ENVIRONMENT LOAD_CASES={len(cases)})\n"
        for name, cases in timings.items()
    )
    (tree / "CTestTestfile.cmake").write_text("".join(tests))
    report = {
        "entries": [
            {"name": name, "seconds": START_UP_S + sum(cases.values())} for name, cases in timings.items()
        ],
        "cases": [
            {"entry": name, "name": case, "seconds": seconds}
            for name, cases in timings.items()
            for case, seconds in cases.items()
        ],
    }
    (tree / "timings.json").write_text(json.dumps(report))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exe", type=Path)
    parser.add_argument("--hth", default="hth")
    parser.add_argument("--shards", type=int, default=256)
    parser.add_argument("--sample", type=int, default=8)
    args = parser.parse_args()

    timings = draw_timings()
    work = sum(sum(cases.values()) for cases in timings.values())
    print(f"ideal load: {work / args.shards:.0f} s\n")
    print("| timings | own cost | processes | loads | longest / ideal |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch)
        write_tree(tree, args.exe.resolve(), timings)
        for name, options in {"shared": [f"--timings={tree}/timings.json"], "none": []}.items():
            costs, starts, loads = [], [], []
            for index in range(1, args.shards + 1, max(1, args.shards // args.sample)):
                command = [
                    args.hth,
                    "run",
                    "-B",
                    scratch,
                    "-j1",
                    f"--shard={index}/{args.shards}",
                    *options,
                ]
                started = time.perf_counter()
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
                costs.append(time.perf_counter() - started)
                run = tree / "hth/results/runs" / (tree / "hth/results/runs.txt").read_text().split()[-1]
                starts.append(len(list(run.glob("*@*.log"))))
                summary = subprocess.run(
                    [args.hth, "summary", scratch, "--format=json"], stdout=subprocess.PIPE
                )
                cases = json.loads(summary.stdout)["cases"]
                loads.append(sum(timings[case["entry"]][case["name"]] for case in cases))
            print(
                f"| {name} | {statistics.median(costs):.1f} s | {statistics.median(starts):.0f} "
                f"| {min(loads):.0f} to {max(loads):.0f} s "
                f"| {max(loads) * args.shards / work:.2f} |"
            )


if __name__ == "__main__":
    main()
