#!/usr/bin/env python3
"""Times every door at every size for each framework, beside what a user would otherwise run.

Cases take no time and start no device, so the figures are the runners' own costs. A cell is the
least time of its runs, and the peak memory of the largest process. Each run is checked to have
passed every case. Sizes run from small to large, and whatever the budget leaves out is marked.
Needs scripts/install-tools and GNU time.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import harness
from harness import Command, Measured

WORKLOADS = Path(__file__).resolve().parent / "workloads"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TOOLS = Path(os.environ.get("HTH_TOOLS", CACHE / "hth-tools"))
CURRENT = TOOLS / "frameworks"

# A process per case, and Python's runners, take minutes at 100,000 cases.
MOST_SLOW_CASES = 1000
MOST_RUNS, WORTH_REPEATING_S = 3, 0.25


@dataclass
class Compiled:
    source: str
    libraries: list[str]
    discovery: str
    flags: tuple[str, ...] = ()
    category: str = "test_patterns: ['*']"


CATCH_DISCOVERY = "include({}/lib/cmake/Catch2/Catch.cmake)\ncatch_discover_tests(load)"
COMPILED = {
    "gtest": Compiled(
        "load_gtest.cc",
        ["-lgtest_main", "-lgtest", "-pthread"],
        "include(GoogleTest)\ngtest_discover_tests(load DISCOVERY_TIMEOUT 60)",
    ),
    "catch2-v2": Compiled(
        "load_catch2.cc",
        ["-lCatch2WithMain"],
        CATCH_DISCOVERY.format("/usr"),
        category="test_tags: ['[load]']",
    ),
    "catch2-v3": Compiled(
        "load_catch2.cc",
        [f"-L{CURRENT}/lib", f"-Wl,-rpath,{CURRENT}/lib", "-lCatch2Main", "-lCatch2"],
        CATCH_DISCOVERY.format(CURRENT),
        flags=(f"-I{CURRENT}/include",),
        category="test_tags: ['[load]']",
    ),
    "doctest": Compiled(
        "load_doctest.cc",
        [],
        "include(/usr/lib/cmake/doctest/doctest.cmake)\ndoctest_discover_tests(load)",
    ),
}
INTERPRETED = ["pytest", "lit"]


@dataclass
class Step:
    """A command, a text that its output must hold, and what to remove so that it starts cold."""

    name: str
    command: Command
    says: str = ""
    removes: str = ""


# One row of the table: ours, and the alternative.
Door = tuple[Step, Step | None]


def cached_object(framework: str, cache: Path) -> Path:
    built, source = cache / f"{framework}.o", WORKLOADS / COMPILED[framework].source
    text = source.read_text() + (WORKLOADS / "load.h").read_text()
    stamp = built.with_suffix(".source")
    if not stamp.exists() or stamp.read_text() != text:
        flags = ["-O1", "-std=c++17", *COMPILED[framework].flags]
        subprocess.run(["c++", *flags, "-c", source, "-o", built], check=True)
        stamp.write_text(text)
    return built


def write_project(source: Path, language: str, body: str) -> None:
    source.mkdir()
    head = f"cmake_minimum_required(VERSION 3.22)\nproject(p {language})\nenable_testing()\n"
    (source / "CMakeLists.txt").write_text(f"{head}{body}\n")


def declaration(command: str) -> str:
    module = "include(../modules/HipTestHierarchy.cmake)"
    return f"{module}\nhip_test_add({command} COMPONENT c SCOPE unit)"


def configure(name: str, project: str) -> Step:
    tree = f"{project}-tree"
    return Step(name, ["cmake", "-GNinja", "-S", project, "-B", tree], removes=tree)


def tree_doors(hth: str, cases: int, alternative: Step | None) -> Iterator[Door]:
    runs: dict[str, Command] = {
        "`ninja c-unit-check`": ["ninja", "-C", "ours-tree", "c-unit-check"],
        "`ctest`": ["ctest", "--test-dir", "ours-tree"],
        "`lit`": ["lit", "-s", "ours-tree/hth/lit"],
        "`hth run`": [hth, "run", "-B", "ours-tree"],
    }
    passed = f"Passed: {cases}\n"
    for name, command in runs.items():
        yield Step(name, command, passed, "ours-tree/hth/results"), alternative
    yield Step("`hth summary`", [hth, "summary", "ours-tree"], passed), None


def compiled_doors(framework: str, cases: int, work: Path, hth: str, cache: Path) -> Iterator[Door]:
    facts, load = COMPILED[framework], work / "ours-tree/load"
    target = (
        f'add_executable(load "{cached_object(framework, cache)}")\n'
        "set_target_properties(load PROPERTIES LINKER_LANGUAGE CXX)\n"
        f"target_link_libraries(load {' '.join(facts.libraries)})\n"
    )
    write_project(work / "ours", "CXX", target + declaration("load"))
    write_project(work / "stock", "CXX", target + facts.discovery)
    (work / "folded").mkdir()
    harness.write_discovered_tree(work / "folded", framework, load, cases)
    (work / "c.yaml").write_text(f"test_categories: {{quick: {{{facts.category}}}}}\n")

    def if_in_reach(step: Step) -> Step | None:
        return step if cases <= MOST_SLOW_CASES else None

    ctest = ["ctest", "--test-dir", "stock-tree", f"-j{os.cpu_count()}"]
    per_case = if_in_reach(Step("`ctest`, a process per case", ctest, f"failed out of {cases}\n"))
    bare = Step("the executable alone", [load])
    passed = f"Passed: {cases}\n"

    yield configure("configure", "ours"), if_in_reach(configure("with discovery", "stock"))
    yield (
        Step("build", ["ninja", "-C", "ours-tree"], removes="ours-tree/load"),
        if_in_reach(Step("with discovery", ["ninja", "-C", "stock-tree"], "", "stock-tree/load")),
    )
    yield from tree_doors(hth, cases, per_case or bare)
    for layout in ("json", "junit", "markdown", "html"):
        command = [hth, "summary", "ours-tree", "--format", layout]
        yield Step(f"`hth summary --format {layout}`", command), None
    yield (
        Step("`hth list`", [hth, "list", "-B", "ours-tree"], f"_{cases - 1:06}"),
        if_in_reach(Step("`ctest -N`", [*ctest, "-N"], f"Total Tests: {cases}\n")),
    )
    yield Step("`hth lint`", [hth, "lint", "c.yaml", "--", load]), None
    shim = [hth, "exec", "--results=out"]
    yield Step("`hth exec`", [*shim, "--", load], passed, "out"), bare
    tier = ["--categories=c.yaml", "--category=quick"]
    yield Step("`hth exec --category`", [*shim, *tier, "--", load], passed, "out"), bare
    run = [hth, "run", "--results=out", "--no-build", "-B"]
    yield Step("`hth run --shard 1/2`", [*run, "ours-tree", "--shard=1/2"], "Passed", "out"), None
    yield Step("`hth run --fold`", [*run, "folded", "--fold"], passed, "out"), per_case or bare


def interpreted_doors(runner: str, cases: int, work: Path, hth: str) -> Iterator[Door]:
    if runner == "pytest":
        suite = work / "test_load.py"
        harness.write_pytest_file(suite, cases)
    else:
        suite = work / "suite"
        harness.write_lit_suite(suite, cases, ":")
    write_project(work / "ours", "NONE", declaration(f'load COMMAND {runner} "{suite}"'))
    yield configure("configure", "ours"), None
    yield from tree_doors(hth, cases, Step(f"`{runner}` alone", [runner, suite]))
    yield Step("`hth list`", [hth, "list", "-B", "ours-tree"]), None


@dataclass
class Timer:
    work: Path
    cases: int
    limit: float
    deadline: float

    def cell(self, step: Step) -> Measured | str:
        runs: list[Measured] = []
        while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < WORTH_REPEATING_S:
            limit = min(self.limit, self.deadline - time.monotonic())
            if limit < 1:
                return "not run: out of budget"
            if step.removes:
                remove(self.work / step.removes)
            environment = harness.load_environment({"CASES": self.cases})
            run = harness.measure(step.command, environment, self.work, limit)
            if run is None:
                return f"over {limit:.0f} s"
            if run.status != 0 or step.says not in run.output_tail:
                print(f"{step.command} exited {run.status}:\n{run.output_tail}", file=sys.stderr)
                return "WRONG"
            runs.append(run)
        return min(runs, key=lambda run: run.seconds)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def print_rows(framework: str, doors: Iterator[Door], timer: Timer, too_slow: set[str]) -> bool:
    """Returns whether every result was right. `too_slow` has the doors that ran past the limit."""
    alternatives: dict[tuple[str | Path, ...], Measured | str] = {}
    right = True
    for step, alternative in doors:
        ours = "not run: too slow above" if step.name in too_slow else timer.cell(step)
        if str(ours).startswith("over"):
            too_slow.add(step.name)
        name, ratio = "", ""
        theirs: Measured | str = ""
        if alternative:
            name, key = alternative.name, tuple(alternative.command)
            theirs = alternatives[key] = alternatives.get(key) or timer.cell(alternative)
        if isinstance(ours, Measured) and isinstance(theirs, Measured):
            ratio = f"{theirs.seconds / ours.seconds:.2f}"
        harness.print_row(framework, f"{timer.cases:,}", step.name, ours, name, theirs, ratio)
        right &= "WRONG" not in (ours, theirs)
    return right


def main() -> None:
    frameworks = [*COMPILED, *INTERPRETED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hth", type=os.path.abspath)
    parser.add_argument("cache", type=Path, help="a directory that keeps the C++ builds")
    parser.add_argument("--cases", type=int, nargs="+", default=[10, 1000, 100_000])
    parser.add_argument("--only", nargs="+", choices=frameworks, default=frameworks)
    parser.add_argument("--limit", type=float, default=20, help="seconds for one command")
    parser.add_argument("--budget", type=float, default=230, help="seconds for all of them")
    args = parser.parse_args()

    os.environ["PATH"] = f"{TOOLS}/python/bin{os.pathsep}{os.environ['PATH']}"
    cache = args.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    for framework in COMPILED.keys() & args.only:
        cached_object(framework, cache)

    deadline = time.monotonic() + args.budget
    too_slow: set[str] = set()
    right = True
    harness.print_heading("framework", "cases", "door", "hth", "otherwise", "takes", "lead")
    for cases in sorted(args.cases):
        for framework in args.only:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                work = Path(scratch)
                subprocess.run([args.hth, "modules", work / "modules"], check=True, stdout=subprocess.DEVNULL)
                if framework in COMPILED:
                    doors = compiled_doors(framework, cases, work, args.hth, cache)
                elif cases <= MOST_SLOW_CASES:
                    doors = interpreted_doors(framework, cases, work, args.hth)
                else:
                    continue
                timer = Timer(work, cases, args.limit, deadline)
                right &= print_rows(framework, doors, timer, too_slow)
    sys.exit(0 if right else 1)


if __name__ == "__main__":
    main()
