"""A pytest plugin that reports each case to the shim. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
from collections.abc import Generator
from typing import Any

import pytest
from hth_events import EVENTS_VARIABLE, MOST_TEXT, choose, result, send

NOTHING_COLLECTED = 5


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    """A later process runs a few cases, and must not replace the reports of the first."""
    attempt = os.environ.get("HTH_ATTEMPT")
    if EVENTS_VARIABLE not in os.environ or attempt in (None, "first"):
        return
    options = early_config.known_args_namespace
    extra = ["--junitxml="] if hasattr(options, "xmlpath") else []
    if os.path.exists(unfinished := unfinished_coverage(early_config, os.environ[EVENTS_VARIABLE])):
        os.environ["COVERAGE_FILE"] = unfinished
        options.cov_append, options.cov_report, options.no_cov_on_fail = True, {"term": None}, False
    elif hasattr(options, "no_cov"):
        options.no_cov = True
        extra += ["--no-cov"]
    if "coverage" in sys.modules and (outer := sys.modules["coverage"].Coverage.current()):
        # `coverage run` erases a data file that it has not read. No public call reads it this late.
        outer._data.read()
    if attempt == "known":
        extra += ["--maxfail=0"]
    elif attempt in ("recheck", "witness"):
        extra += ["--maxfail=1"] + (["-n0"] if hasattr(options, "numprocesses") else [])
    end = args.index("--") if "--" in args else len(args)
    args[end:end] = extra


def unfinished_coverage(config: pytest.Config, events: str) -> str:
    """Where this command's data waits for its known failures. One entry may run several commands."""
    command = repr((config.invocation_params.args, config.rootpath, os.environ.get("HTH_CASE_SUFFIX")))
    return f"{events}.{hashlib.sha256(command.encode()).hexdigest()}.coverage"


def pytest_configure(config: pytest.Config) -> None:
    events = getattr(config, "workerinput", os.environ).get(EVENTS_VARIABLE)
    if events:
        # One module that cannot be imported must not hide the others.
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(Reporter(config, events))


class Reporter:
    def __init__(self, config: pytest.Config, events: str) -> None:
        self.config = config
        self.events = events
        self.suffix = os.environ.get("HTH_CASE_SUFFIX", "")
        self.skipped_modules: list[pytest.CollectReport] = []
        self.reports: list[pytest.TestReport] = []
        # Under xdist the workers collect and report, and the controller does neither.
        self.collects = False
        self.hidden: dict[str, str] = {}
        self.has_deselected = False
        self.has_postponed = False

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[EVENTS_VARIABLE] = self.events

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if omissions := getattr(node, "workeroutput", {}).get("hth_omissions"):
            self.note_omissions(*omissions)

    def note_omissions(self, is_narrowed: bool, has_postponed: bool) -> None:
        getattr(self.config, "workeroutput", {})["hth_omissions"] = (is_narrowed, has_postponed)
        self.has_postponed = has_postponed
        if is_narrowed and (coverage := self.config.pluginmanager.get_plugin("_cov")):
            # A shard or a filter cannot reach the coverage that is asked of the whole suite.
            coverage.options.cov_fail_under = 0

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, None, None]:
        """Leaves a missed threshold to the shim, since the known failures may still reach it."""
        yield
        coverage: Any = self.config.pluginmanager.get_plugin("_cov")
        if getattr(coverage, "cov_total", None) is None:
            return
        from coverage.results import display_covered, should_fail_under

        total, least = coverage.cov_total, coverage.options.cov_fail_under or 0
        precision = coverage.options.cov_precision
        unfinished = unfinished_coverage(self.config, self.events)
        is_continued = os.environ.get("COVERAGE_FILE") == unfinished
        if should_fail_under(total, least, precision) and (is_continued or self.has_postponed):
            session.testsfailed -= 1
            if not is_continued:
                shutil.copyfile(coverage.cov_controller.cov.get_data().data_filename(), unfinished)
            shortfall = f"coverage is {display_covered(total, precision)}%, and must be at least {least}%"
            send(self.events, "coverage", command=unfinished, shortfall=shortfall)
        elif is_continued:
            os.remove(unfinished)
            send(self.events, "coverage", command=unfinished, shortfall=None)

    def pytest_collectstart(self) -> None:
        if self.collects:
            return
        self.collects = True
        # A test that starts pytest itself is one case, whatever that pytest finds.
        self.hidden = {
            name: os.environ.pop(name) for name in (EVENTS_VARIABLE, "PYTEST_PLUGINS") if name in os.environ
        }
        plugins = [
            name for name in self.hidden.get("PYTEST_PLUGINS", "").split(",") if name not in ("", __name__)
        ]
        if plugins:
            os.environ["PYTEST_PLUGINS"] = ",".join(plugins)

    def pytest_unconfigure(self) -> None:
        os.environ.update(self.hidden)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if self.collects and report.failed:
            send(
                self.events,
                "fault",
                message=f"cannot collect {report.nodeid}",
                output=report.longreprtext[-MOST_TEXT:],
            )
        elif report.skipped:
            self.skipped_modules.append(report)

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self.has_deselected |= bool(items)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        yield
        if self.has_deselected and not items:
            # A mistyped marker must not pass for a skip.
            self.skipped_modules.clear()
        names = [item.nodeid + self.suffix for item in items]
        names += [module.nodeid + self.suffix for module in self.skipped_modules]
        # Under tox the shim's command is not pytest's.
        root = None if "HTH_CASE_SUFFIX" in os.environ else str(config.rootpath)
        kept = choose(self.events, names, root=root, inputs=config.args)
        if os.environ.get("HTH_ATTEMPT") == "first":
            self.note_omissions(is_narrowed=len(kept) < len(set(names)), has_postponed=not all(kept.values()))
        chosen = {name for name, runs_now in kept.items() if runs_now}
        config.hook.pytest_deselected(
            items=[item for item in items if item.nodeid + self.suffix not in chosen]
        )
        items[:] = [item for item in items if item.nodeid + self.suffix in chosen]
        for module in self.skipped_modules:
            if module.nodeid + self.suffix in chosen:
                self.end(module.nodeid, "skipped", 0, **evidence(module))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if self.collects:
            self.reports = []
            send(self.events, "started", name=nodeid + self.suffix)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.collects:
            self.reports.append(report)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport) -> None:
        self.end(crashitem, "crashed", 0, message=report.longreprtext)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        seconds = sum(report.duration for report in self.reports)
        failures = [report for report in self.reports if report.failed]
        # Subtests report before the case that holds them.
        outcomes = [report for report in self.reports if report.when == "call" or report.skipped]
        if failures:
            captured = "".join(f"\n--- {title}\n{text}" for title, text in self.reports[-1].sections)
            output = (failures[0].longreprtext + captured)[-MOST_TEXT:]
            self.end(nodeid, "failed", seconds, output=output, **evidence(failures[0]))
        elif outcomes and outcomes[-1].passed:
            self.end(nodeid, "passed", seconds)
        elif outcomes and hasattr(outcomes[-1], "wasxfail"):
            self.end(nodeid, "expected-failure", seconds, message=outcomes[-1].wasxfail)
        elif outcomes and outcomes[-1].skipped:
            self.end(nodeid, "skipped", seconds, **evidence(outcomes[-1]))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # The shim judges an empty selection. pytest's status for one would stop tox.
        if session.exitstatus == NOTHING_COLLECTED:
            session.exitstatus = 0

    def end(self, nodeid: str, verdict: str, seconds: float, **evidence: object) -> None:
        send(self.events, "ended", result=result(nodeid + self.suffix, verdict, seconds, evidence))


def evidence(report: pytest.TestReport | pytest.CollectReport) -> dict[str, object]:
    if isinstance(report.longrepr, tuple):
        file, line, message = report.longrepr
    elif crash := getattr(report.longrepr, "reprcrash", None):
        file, line, message = crash.path, crash.lineno, crash.message
    else:
        return {"message": report.longreprtext[-MOST_TEXT:]}
    return {"file": str(file), "line": line, "message": message[:MOST_TEXT]}
