#!/usr/bin/env python3
"""Times declarations, category files, and pytest and lit entries, each beside its baseline.

pytest and lit must be on PATH. Each figure is the least of several alternating runs.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import harness

MODULES = Path(__file__).resolve().parents[1] / "cmake"
TIERS = "test_categories:\n" + "".join(
    f"  {tier}: {{test_patterns: ['*']}}\n" for tier in ("quick", "standard", "comprehensive", "full")
)
PLACED = "hip_test_add(t{n} COMMAND true COMPONENT c{part} SCOPE unit GROUPS smoke g{part}"
DECLARATIONS = {
    "add_test": "add_test(NAME t{n} COMMAND true)",
    "plain": PLACED + ")",
    "archs+categories": PLACED + " ARCHS gfx9 CATEGORIES c.yaml)",
}


def least_seconds(commands: list[list[str]], directory: Path, runs: int) -> list[float]:
    least = [float("inf")] * len(commands)
    for _ in range(runs):
        for index, command in enumerate(commands):
            shutil.rmtree(directory / "out", ignore_errors=True)
            least[index] = min(least[index], harness.seconds(command, directory=directory))
    return least


def configure(hth: str, directory: Path, runs: int) -> None:
    def command(kind: str, count: int) -> list[str]:
        source = directory / f"{kind}-{count}"
        source.mkdir()
        head = "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\nenable_testing()\n"
        head += "" if kind == "add_test" else "include(HipTestHierarchy)\n"
        calls = (DECLARATIONS[kind].format(n=n, part=n // 100) for n in range(count))
        (source / "CMakeLists.txt").write_text(head + "\n".join(calls) + "\n")
        (source / "c.yaml").write_text(TIERS)
        options = [
            f"-DCMAKE_MODULE_PATH={MODULES}",
            f"-DHTH_EXECUTABLE={hth}",
            "-DGPU_TARGETS=gfx942",
        ]
        return [
            "cmake",
            "--no-warn-unused-cli",
            "-GNinja",
            "-S",
            str(source),
            "-B",
            "out",
            *options,
        ]

    empty = command("add_test", 0)
    for count in (2000, 20_000):
        commands = [empty, *(command(kind, count) for kind in DECLARATIONS)]
        base, *times = least_seconds(commands, directory, runs if count == 2000 else 1)
        added = ", ".join(
            f"{kind} +{seconds - base:.2f} s" for kind, seconds in zip(DECLARATIONS, times, strict=True)
        )
        print(f"configure {count}: {added}", flush=True)


def runners(hth: str, directory: Path, runs: int) -> None:
    for count in (20, 2000):
        harness.write_pytest_file(directory / f"test_{count}.py", count)
    working = "".join(f"def test_{n}(): sum(range(300_000))\n" for n in range(200))
    (directory / "test_work.py").write_text(working)
    for count in (10, 300):
        harness.write_lit_suite(directory / f"lit-{count}", count, "echo x | grep x")
    for line in (
        "pytest test_20.py",
        "pytest test_2000.py",
        "pytest test_work.py",
        "pytest -n2 test_2000.py",
        "lit lit-10",
        "lit lit-300",
    ):
        shimmed = [hth, "exec", "--results", "out", "--", *line.split()]
        bare, ours = least_seconds([line.split(), shimmed], directory, runs)
        print(f"{line}: bare {bare:.3f} s, hth {ours:.3f} s, {ours / bare:.2f}x", flush=True)


def categories(hth: str, directory: Path, runs: int, load: str) -> None:
    patterns = [f"*Other{n}*" for n in range(150)] + ["*0"]
    (directory / "c.yaml").write_text(f"test_categories: {{quick: {{test_patterns: {patterns}}}}}")
    for count in (10_000, 100_000):
        os.environ["LOAD_CASES"] = str(count)
        commands = [
            [load, "--gtest_filter=" + ":".join(patterns)],
            [
                hth,
                "exec",
                "--results",
                "out",
                "--categories",
                "c.yaml",
                "--category",
                "quick",
                "--",
                load,
            ],
            ["sh", "-c", '"$0" lint c.yaml -- "$1"; test $? = 1', hth, load],
        ]
        bare, ours, lint = least_seconds(commands, directory, runs)
        print(
            f"{count} cases, 151 patterns: bare {bare:.2f} s, hth {ours:.2f} s, lint {lint:.2f} s",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hth", type=os.path.abspath)
    parser.add_argument("part", choices=["configure", "runners", "categories"])
    parser.add_argument("--load", type=os.path.abspath, help="the GoogleTest workload, for categories")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.part == "categories":
            categories(options.hth, Path(scratch), options.runs, options.load)
        else:
            (configure if options.part == "configure" else runners)(options.hth, Path(scratch), options.runs)


if __name__ == "__main__":
    main()
