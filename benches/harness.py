"""What the benchmarks share: the workloads' names, timing a command, and Markdown tables."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

LIT_CONFIG = """import lit.formats
config.name, config.suffixes, config.test_format = "s", [".test"], lit.formats.ShTest()
"""


def load_environment(settings: Mapping[str, object]) -> dict[str, str]:
    """The environment, with the settings of workloads/load.h."""
    return os.environ | {f"LOAD_{key}": str(value) for key, value in settings.items()}


def case_name(framework: str, index: int) -> str:
    return f"{'Load.' if framework == 'gtest' else ''}Unit_hipSomeApi_Positive_{index:06}"


def write_discovered_tree(tree: Path, framework: str, executable: Path, cases: int) -> None:
    """An entry per case, as the framework's `*_discover_tests` writes them."""
    arguments = {
        "gtest": "--gtest_filter={} --gtest_also_run_disabled_tests",
        "doctest": "--test-case={}",
    }.get(framework, "{}")
    properties = r" SKIP_REGULAR_EXPRESSION [==[\[  SKIPPED \]]==]" if framework == "gtest" else ""
    with (tree / "CTestTestfile.cmake").open("w") as file:
        for index in range(cases):
            name = case_name(framework, index)
            file.write(
                f'add_test({name} "{executable}" {arguments.format(name)})\n'
                f'set_tests_properties({name} PROPERTIES WORKING_DIRECTORY "{tree}"{properties})\n'
            )


def write_pytest_file(file: Path, cases: int) -> None:
    file.write_text("".join(f"def test_{index}(): pass\n" for index in range(cases)))


def write_lit_suite(suite: Path, cases: int, line: str) -> None:
    suite.mkdir()
    (suite / "lit.cfg.py").write_text(LIT_CONFIG)
    for index in range(cases):
        (suite / f"{index}.test").write_text(f"RUN: {line}\n")


def seconds(
    command: Command,
    environment: Mapping[str, str] | None = None,
    directory: Path | str | None = None,
    check: bool = True,
) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=directory, env=environment, stdout=subprocess.DEVNULL, check=check)
    return time.perf_counter() - started


@dataclass
class Measured:
    seconds: float
    megabytes: float
    """The peak of the largest process, which may be the test executable."""
    status: int
    output_tail: str

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.megabytes:.0f} MB"


def end_group(group: int) -> None:
    """Waits for a terminated command's processes, which would slow the next measurement."""
    with contextlib.suppress(ProcessLookupError):
        for _ in range(20):
            os.killpg(group, 0)
            time.sleep(0.1)
        os.killpg(group, signal.SIGKILL)


def measure(
    command: Command,
    environment: Mapping[str, str] | None = None,
    directory: Path | None = None,
    limit: float = 3600,
) -> Measured | None:
    """None if the command is still running after `limit` seconds."""
    with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as peak:
        # GNU time stands between, since a child of Python starts with Python's own peak.
        timed: Command = ["time", "--format=%M", f"--output={peak.name}", *command]
        started = time.perf_counter()
        child = subprocess.Popen(
            timed, cwd=directory, env=environment, stdout=output, stderr=output, process_group=0
        )
        alarm = threading.Timer(limit, os.killpg, (child.pid, signal.SIGTERM))
        alarm.start()
        try:
            status = child.wait()
        finally:
            alarm.cancel()
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGTERM)
        seconds = time.perf_counter() - started
        if seconds >= limit:
            end_group(child.pid)
            return None
        output.seek(max(0, output.seek(0, os.SEEK_END) - 4000))
        tail = output.read().decode(errors="replace")
        return Measured(seconds, int(peak.read().split()[-1]) / 1024, status, tail)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))
