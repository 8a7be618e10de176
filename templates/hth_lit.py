"""A lit format whose tests are the entries of a tree. Copied here by hth.

The entries come from CTest's own listing and run through the same shim, so lit and CTest cannot
disagree. Parameters: hth_labels (all of them must match), hth_config, hth_verbose.
"""

import atexit
import copy
import json
import os
import re
import shlex
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import lit.formats  # type: ignore[import-untyped, import-not-found, unused-ignore]
import lit.Test  # type: ignore[import-untyped, import-not-found, unused-ignore]

RUN_VARIABLE = "HTH_RUN"
SKIPPED, UNPROVEN = 77, 3
# An entry with any other property, such as a fixture, needs CTest to start it.
PLAIN_PROPERTIES = {"LABELS", "WORKING_DIRECTORY", "SKIP_RETURN_CODE"}
# CTest's reasons for not starting a test.
UNSTARTED = re.compile(
    r"^(Failed test dependencies|Unable to find required file|Failed to change working"
    r"|Insufficient resources).*",
    re.MULTILINE,
)
# Those of llvm-test-suite's modules that measure a file without running it.
STATIC_MODULES = {"codesize", "compiletime", "hash", "stats"}


@dataclass(frozen=True)
class Tree:
    root: str
    shim: str
    results: str
    ctest: str


@dataclass(frozen=True)
class Entry:
    command: list[str]
    directory: str
    # Starts it instead, where only CTest can.
    through_ctest: "list[str] | None" = None


def configure(config: Any, lit_config: Any, tree: Tree) -> None:
    """Makes the entries the tests of this suite, or adds them to llvm-test-suite's."""
    labels = tuple(filter(None, lit_config.params.get("hth_labels", "").split(",")))
    config.test_format = Entries(tree, labels, lit_config.params.get("hth_config", ""), config.test_format)
    lit_config.parallelism_groups["hth-ctest"] = 1
    config.parallelism_group = parallelism_group
    if not os.environ.get(RUN_VARIABLE):
        run = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{uuid.uuid4().hex[:8]}-lit"
        os.environ[RUN_VARIABLE] = run
        atexit.register(summarise, tree, run, bool(labels) or config.test_format.host is None)


def parallelism_group(test: Any) -> "str | None":
    entry = getattr(test, "hth_entry", None)
    return "hth-ctest" if entry and entry.through_ctest else None


def summarise(tree: Tree, run: str, decides_status: bool) -> None:
    sys.stdout.flush()
    command = [tree.shim, "after-ctest", tree.results, run]
    status = subprocess.run(command, cwd=os.path.dirname(__file__), check=False).returncode
    if status != 0 and decides_status:
        # lit has chosen its status by now, and to lit a run that skipped everything is green.
        os._exit(status)


@cache
def list_entries(tree: Tree, labels: tuple[str, ...], configuration: str) -> dict[str, Entry]:
    ctest = [tree.ctest, *(["-C", configuration] if configuration else [])]
    selection = [word for label in ("hth", *labels) for word in ("-L", anchored(label))]
    try:
        listing = subprocess.check_output([*ctest, "--show-only=json-v1", *selection], cwd=tree.root)
    except subprocess.CalledProcessError:
        sys.exit(2)  # CTest has said why
    entries = {}
    for test in json.loads(listing)["tests"]:
        properties = {item["name"]: item["value"] for item in test["properties"]}
        if not {"hth", *labels} <= set(properties.get("LABELS", [])):
            continue  # a fixture that CTest has added
        name, command, directory = test["name"], test["command"], properties["WORKING_DIRECTORY"]
        if properties.get("DISABLED"):
            flags = ["--excluded=disabled in CTest", "--as-disabled"]
            entries[name] = Entry(with_flags(command, flags), tree.root)
        elif properties.keys() <= PLAIN_PROPERTIES and os.path.isdir(directory):
            entries[name] = Entry(command, directory)
        else:
            only = ["--output-on-failure", "--no-tests=error", "-R", anchored(name)]
            entries[name] = Entry(command, tree.root, [*ctest, *only])
    return entries


def with_flags(command: list[str], flags: list[str]) -> list[str]:
    return [*command[:2], *flags, *command[2:]]


def anchored(text: str) -> str:
    return "^" + re.sub(r"[][^$.()|*+?\\]", r"\\\g<0>", text) + "$"


class Entries(lit.formats.TestFormat):  # type: ignore[misc]
    """`host` is llvm-test-suite's format, which keeps its own tests and measures ours."""

    def __init__(self, tree: Tree, labels: tuple[str, ...], configuration: str, host: Any) -> None:
        self.tree, self.labels, self.configuration, self.host = tree, labels, configuration, host
        self.suffix = ".test" if host else ""
        self.is_listed = False

    def getTestsInDirectory(
        self, suite: Any, path: tuple[str, ...], lit_config: Any, config: Any
    ) -> Iterator[Any]:
        if self.host and not self.labels:
            yield from map(self.adopt, self.host.getTestsInDirectory(suite, path, lit_config, config))
        elif not self.is_listed:
            # lit asks again for each subdirectory.
            self.is_listed = True
            for name in self.entries():
                yield self.adopt(lit.Test.Test(suite, (*path, name + self.suffix), config))

    def getTestsForPath(
        self, suite: Any, path: tuple[str, ...], lit_config: Any, config: Any
    ) -> Iterator[Any]:
        if self.host:
            yield from map(self.adopt, self.host.getTestsForPath(suite, path, lit_config, config))

    def entries(self) -> dict[str, Entry]:
        return list_entries(self.tree, self.labels, self.configuration)

    def adopt(self, test: Any) -> Any:
        test.hth_entry = self.entries().get(test.path_in_suite[-1].removesuffix(self.suffix))
        return test

    def execute(self, test: Any, lit_config: Any) -> Any:
        if test.hth_entry is None:
            return self.host.execute(test, lit_config)
        if lit_config.noExecute:
            return lit.Test.Result(lit.Test.UNSUPPORTED, "not run")
        flags = ["--verbose"] if lit_config.params.get("hth_verbose") else []
        if self.host is None or not os.path.exists(test.getSourcePath()):
            return run_entry(self.tree, test.hth_entry, flags)
        return self.execute_and_measure(test, lit_config, flags)

    def execute_and_measure(self, test: Any, lit_config: Any, flags: list[str]) -> Any:
        config = test.config
        if config.remote_host:
            return lit.Test.Result(
                lit.Test.UNRESOLVED, "hth cannot run on a remote host; install the tests there"
            )
        still = copy.copy(test)
        still.config = copy.copy(config)
        still.config.test_modules = [name for name in config.test_modules if name in STATIC_MODULES]
        measured = self.host.execute(still, lit_config)
        if not self.labels and (measured.code.name == "NOCHANGE" or "run" not in config.test_modules):
            return measured

        launcher = [f"--launcher={word}" for word in shlex.split(config.run_under)]
        before = os.times().children_user
        result = run_entry(self.tree, test.hth_entry, flags + launcher)
        directory, name = os.path.split(test.getExecPath())
        os.makedirs(os.path.join(directory, "Output"), exist_ok=True)
        with open(os.path.join(directory, "Output", name + ".out"), "w", encoding="utf-8") as output:
            output.write(result.output)
        if result.code == lit.Test.PASS:
            result.addMetric("exec_time", lit.Test.toMetricValue(os.times().children_user - before))
            for metric, value in measured.metrics.items():
                result.addMetric(metric, value)
        return result


def run_entry(tree: Tree, entry: Entry, flags: list[str]) -> Any:
    done = subprocess.run(
        entry.through_ctest or with_flags(entry.command, flags),
        cwd=entry.directory,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    output, status = done.stdout.decode(errors="replace"), done.returncode
    if entry.through_ctest and status == 0 and "The following tests did not run:" in output:
        status = SKIPPED
    elif entry.through_ctest and status != 0:
        # An entry that never started and a fixture of add_test leave no results of their own.
        if unstarted := UNSTARTED.search(output):
            run_entry(tree, Entry(entry.command, entry.directory), [f"--blocked={unstarted[0].strip()}"])
            status = UNPROVEN
        record = [tree.shim, "after-ctest", "--nested", tree.results, os.environ[RUN_VARIABLE]]
        subprocess.run(record, cwd=entry.directory, check=True)
    codes = {0: lit.Test.PASS, SKIPPED: lit.Test.UNSUPPORTED, UNPROVEN: lit.Test.UNRESOLVED}
    return lit.Test.Result(codes.get(status, lit.Test.FAIL), output)
