#!/usr/bin/env python3
"""Measures what staging costs with nothing to do, and on Linux the proof of the runtime."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from harness import seconds

DLLS = ("amd_comgr0700", "amdhip64_7", "hiprtc0700", "hiprtc-builtins0700", "rocm_kpack")
OTHER_FILES = 200
REPEATS = 500
ROUNDS = 11


def extra_seconds(base: list[str], command: list[str], directory: Path) -> float:
    """The median difference, with the two run in turn."""
    return statistics.median(
        seconds(command, directory=directory) - seconds(base, directory=directory) for _ in range(ROUNDS)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hth", type=os.path.abspath)
    parser.add_argument("--emulator", nargs=1, default=[], help="wine, for hth.exe")
    options = parser.parse_args()
    hth = [*options.emulator, options.hth]

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "rocm/bin").mkdir(parents=True)
        for dll in (*DLLS, *(f"other{number}" for number in range(OTHER_FILES))):
            (scratch / f"rocm/bin/{dll}.dll").write_bytes(bytes(20 << 20 if dll in DLLS else 1))
        # Starting a process varies by more than a staging takes, so one process stages many times.
        stage = [*hth, "stage", "--rocm-path=rocm", "bin"]
        each = extra_seconds(stage, [*stage, *["bin"] * REPEATS], scratch) / REPEATS
        print(f"staging with nothing to do: {each * 1000:.2f} ms")
        if not options.emulator:
            plain = [*hth, "exec", "--", "true"]
            proof = extra_seconds(plain, [*hth, "exec", "--rocm-path=rocm", "--", "true"], scratch)
            print(f"asking the loader, when no runtime was seen: {proof * 1000:.2f} ms")


if __name__ == "__main__":
    main()
