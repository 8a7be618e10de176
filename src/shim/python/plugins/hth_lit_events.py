"""Reports each test of a lit run to the shim.

lit has no plugins, and writes its reports only at the end. So the shim names this directory as one
more input, whose configuration calls `attach` inside lit's own process.
"""

from __future__ import annotations

import os
from typing import Any

import lit.reports  # type: ignore[import-untyped]
import lit.run  # type: ignore[import-untyped]
import lit.Test  # type: ignore[import-untyped]
from hth_events import EVENTS_VARIABLE, MOST_TEXT, choose, result, send

VERDICTS = {
    "PASS": "passed",
    "FLAKYPASS": "passed",
    "XFAIL": "expected-failure",
    "UNSUPPORTED": "skipped",
    "TIMEOUT": "timed-out",
    "UNRESOLVED": "crashed",
}


class AnnouncingFormat:
    """Goes to lit's workers with each test, however they were started."""

    def __init__(self, inner: Any, events: str) -> None:
        self.inner = inner
        self.events = events

    def execute(self, test: Any, lit_config: Any) -> Any:
        send(self.events, "started", name=test.getFullName())
        test.config.test_format = self.inner
        return self.inner.execute(test, lit_config)


def report(events: str, test: Any) -> None:
    code, output = test.result.code, test.result.output or ""
    # A test format may define codes of its own.
    verdict = VERDICTS.get(code.name, "failed" if code.isFailure else "skipped")
    evidence: dict[str, object] = {}
    if code.isFailure:
        errors = [line.lstrip("#| ") for line in output.splitlines() if ": error: " in line]
        message = errors[0] if errors and code.name == "FAIL" else code.label
        evidence = {
            "message": message[:MOST_TEXT],
            "file": test.getSourcePath(),
            "output": output[-MOST_TEXT:],
        }
    elif verdict == "skipped":
        evidence = {"message": output[:MOST_TEXT].strip()}
    seconds = test.result.elapsed or 0
    send(events, "ended", result=result(test.getFullName(), verdict, seconds, evidence))


def keep_earlier_reports() -> None:
    for kind in vars(lit.reports).values():
        if hasattr(kind, "write_results"):
            kind.write_results = lambda *_: None


def attach() -> None:
    events = os.environ.pop(EVENTS_VARIABLE)
    if os.environ.pop("HTH_ATTEMPT") == "witness":
        keep_earlier_reports()
    execute = lit.run.Run.execute

    def execute_and_report(run: Any) -> None:
        chosen = choose(events, [test.getFullName() for test in run.tests])
        for test in run.tests:
            if test.getFullName() not in chosen:
                test.setResult(lit.Test.Result(lit.Test.EXCLUDED))
        run.tests[:] = [test for test in run.tests if test.result is None]
        for config in {test.config for test in run.tests}:
            config.test_format = AnnouncingFormat(config.test_format, events)
        display = run.progress_callback

        def progress(test: Any) -> None:
            report(events, test)
            display(test)

        run.progress_callback = progress
        execute(run)

    lit.run.Run.execute = execute_and_report
