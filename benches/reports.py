#!/usr/bin/env python3
"""Times each report format beside the bare executable that ran the cases, in one run.

    reports.py LOAD_GTEST_EXE [--hth PATH] [--cases 100000 1000000] [--runs 3]

The results come from real runs of 100,000 cases each. `skipped` is the same journal with every case
skipped for a reason, as on a machine without a GPU, and `failed` has one case in ten failed with
twenty lines of output. Times are medians; memory is the peak.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import harness

FORMATS = ["text", "json", "junit", "markdown", "annotations", "html"]
CASES_PER_ENTRY = 100_000
EVIDENCE = {
    "skipped": (1, {"message": "no HIP device"}),
    "failed": (
        10,
        {"message": "1 == 2", "file": "a.cc", "line": 7, "output": "a[0] <= b[0] is false\n" * 20},
    ),
}


def measure(command: list[str], runs: int, cases: int = 0) -> tuple[float, float]:
    """Seconds, and megabytes."""
    measured = []
    for _ in range(runs):
        run = harness.measure(command, harness.load_environment({"CASES": cases}))
        if run is None or run.status not in (0, 1, 3):
            raise SystemExit(f"{command} failed")
        measured.append(run)
    return statistics.median(run.seconds for run in measured), max(run.megabytes for run in measured)


def with_verdict(source: Path, verdict: str) -> Path:
    copy = Path(shutil.copytree(source, source.with_name(verdict), ignore=shutil.ignore_patterns("*.log")))
    every, evidence = EVIDENCE[verdict]
    ending = f',"evidence":{json.dumps(evidence)}}}}}\n'
    for journal in copy.rglob("*.jsonl"):
        with (source / journal.relative_to(copy)).open() as lines, journal.open("w") as out:
            for number, line in enumerate(lines):
                changes = line.startswith('{"case"') and number % every == 0
                out.write(line[:-3].replace('"passed"', f'"{verdict}"') + ending if changes else line)
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exe", type=Path)
    parser.add_argument("--hth", default="hth")
    parser.add_argument("--cases", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    bare, _ = measure([args.exe], args.runs, CASES_PER_ENTRY)
    print(f"bare executable, 100,000 cases: {bare:.2f} s\n")
    harness.print_heading("cases", "results", *FORMATS)
    for cases in args.cases:
        with tempfile.TemporaryDirectory() as scratch:
            passed = Path(scratch) / "passed"
            for entry in range(cases // CASES_PER_ENTRY):
                command = [
                    args.hth,
                    "exec",
                    f"--name=load{entry}",
                    f"--results={passed}",
                    "--",
                    args.exe,
                ]
                variables = {**os.environ, "HTH_RUN": "run", "LOAD_CASES": str(CASES_PER_ENTRY)}
                subprocess.run(command, env=variables, check=True, stdout=subprocess.DEVNULL)
            inputs = {
                "passed": [passed],
                **{verdict: [with_verdict(passed, verdict)] for verdict in EVIDENCE},
            }
            inputs["failed, with a baseline"] = [*inputs["failed"], Path("--baseline"), passed]
            for name, words in inputs.items():
                summary = [args.hth, "summary", *map(str, words), "--format"]
                figures = (measure([*summary, layout], args.runs) for layout in FORMATS)
                cells = (f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in figures)
                harness.print_row(f"{cases:,}", name, *cells)


if __name__ == "__main__":
    main()
