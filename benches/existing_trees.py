#!/usr/bin/env python3
"""Times `hth run` beside plain CTest on trees that do not use hth, in one run.

    existing_trees.py --hth PATH --load LOAD_GTEST_EXE [--jobs 2] [--runs 3] [--only NAME ...]
    existing_trees.py --hth PATH --tree BUILD_DIR [--exclude RE]

The first form makes its trees, with entries as gtest_discover_tests writes them. The second times
--fold on a real tree. Folded verdicts are checked against CTest's; the others must all be passes.
"""

import argparse
import json
import subprocess
import tempfile
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass
from pathlib import Path

import harness


@dataclass
class Workload:
    cases: int
    fold: bool
    start_up_ms: int = 0


# Without --fold the entries run `true`, which leaves the runners' own cost the largest share.
WORKLOADS = {
    "100-entries": Workload(100, fold=False),
    "10000-entries": Workload(10_000, fold=False),
    "fold-200-device": Workload(200, fold=True, start_up_ms=200),
    "fold-5000-host": Workload(5000, fold=True),
}
LONGEST_WORTH_REPEATING_S = 15
CTEST_VERDICTS = {"run": "passed", "fail": "red", "disabled": "disabled", "notrun": "skipped"}


def compare(
    name: str, tree: Path, flags: list[str], settings: dict[str, object], args: argparse.Namespace
) -> None:
    with tempfile.TemporaryDirectory() as results:
        shared = [f"-j{args.jobs}", *(["-E", args.exclude] if args.exclude else [])]
        # CTest's report would slow it, so it writes one only where that is lost in the ratio.
        junit = Path(results, "ctest.xml")
        report = ["--output-junit", str(junit)] if flags else []
        commands = {
            "ctest": ["ctest", "--test-dir", str(tree), *shared, *report],
            "hth": [
                args.hth,
                "run",
                "-B",
                str(tree),
                "--no-build",
                "--results",
                results,
                *shared,
                *flags,
            ],
        }
        environment = harness.load_environment(settings)
        times: dict[str, list[float]] = {runner: [] for runner in commands}
        for _ in range(args.runs):
            for runner, command in commands.items():
                if sum(times[runner]) < LONGEST_WORTH_REPEATING_S:
                    times[runner].append(harness.seconds(command, environment, check=False))
        summary = subprocess.run(
            [args.hth, "summary", results, "--format", "json"], capture_output=True, check=False
        )
        ours = sorted(
            (case["name"], case["verdict"] if case["verdict"] in CTEST_VERDICTS.values() else "red")
            for case in json.loads(summary.stdout)["cases"]
        )
        theirs = [(case, "passed") for case, _ in ours]
        if report:
            cases = ElementTree.parse(junit).iter("testcase")
            theirs = sorted((case.attrib["name"], CTEST_VERDICTS[case.attrib["status"]]) for case in cases)
    ctest, hth = min(times["ctest"]), min(times["hth"])
    agreement = "equal" if ours == theirs else f"DIFFER: {sorted(set(ours) ^ set(theirs))[:6]}"
    timing = f"ctest {ctest:.3f} s, hth {hth:.3f} s, {ctest / hth:.2f}x"
    print(f"{name}: {len(theirs)} entries, {timing}, verdicts {agreement}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--hth", default="hth")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--load", type=Path, help="a build of workloads/load_gtest.cc")
    source.add_argument("--tree", type=Path)
    parser.add_argument("--exclude")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    args = parser.parse_args()
    if args.tree:
        compare(args.tree.name, args.tree, ["--fold"], {}, args)
        return
    for name in args.only:
        workload = WORKLOADS[name]
        with tempfile.TemporaryDirectory() as tree:
            executable = args.load.resolve() if workload.fold else Path("/bin/true")
            harness.write_discovered_tree(Path(tree), "gtest", executable, workload.cases)
            settings = {
                "CASES": workload.cases,
                "INIT_MS": workload.start_up_ms,
                "LOCK": f"{tree}/device.lock",
            }
            compare(name, Path(tree), ["--fold"] if workload.fold else [], settings, args)


if __name__ == "__main__":
    main()
