"""How a Python test runner talks to the shim: one JSON line per event, appended to one file."""

from __future__ import annotations

import functools
import json
import os
import time

EVENTS_VARIABLE = "HTH_EVENTS"
MOST_TEXT = 8000
ANSWER_SECONDS = 600

encode = json.JSONEncoder(ensure_ascii=False).encode


@functools.cache
def descriptor(events: str) -> int:
    return os.open(events, os.O_WRONLY | os.O_APPEND)


def send(events: str, event: str, **fields: object) -> None:
    """One write per line, since several workers append at once."""
    line = encode({event: {"process": os.getpid(), **fields}}) + "\n"
    os.write(descriptor(events), line.encode(errors="replace"))


def result(name: str, verdict: str, seconds: float, evidence: dict[str, object]) -> dict[str, object]:
    return {"name": name, "verdict": verdict, "seconds": seconds, "evidence": evidence or None}


def choose(events: str, names: list[str], **fields: object) -> dict[str, bool]:
    """Offers the names of the cases, and waits to hear which belong to the run, and if they run now.

    A process that only listed them would double the time of a short suite.
    """
    answer = f"{events}.{os.getpid()}.answer"
    send(events, "collected", names=names, answer=answer, **fields)
    deadline = time.monotonic() + ANSWER_SECONDS
    while not os.path.exists(answer):
        if time.monotonic() > deadline:
            raise SystemExit("hth did not say which cases to run")
        time.sleep(0.001)
    with open(answer, encoding="utf-8") as file:
        positions = json.load(file)
    os.remove(answer)
    return {names[position]: runs_now for position, runs_now in positions}
