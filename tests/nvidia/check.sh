#!/usr/bin/env bash
# check.sh HTH [CMAKE_OPTION...]: GPU scheduling on a real NVIDIA GPU, which CI does not have.
# It fills the memory of the first GPU for some seconds, so that GPU must be yours alone.
set -euo pipefail
hth=$(realpath "$1") source=$(realpath "$(dirname "$0")") build=$(mktemp -d)
"$hth" modules "$build/modules"
cmake -GNinja -S "$source" -B "$build" -DCMAKE_MODULE_PATH="$build/modules" -DHTH_EXECUTABLE="$hth" \
  -DCMAKE_CUDA_ARCHITECTURES=native "${@:2}" >/dev/null
cd "$build"
ninja >/dev/null

# expect TEXT COMMAND...
expect() {
  "${@:2}" >output.txt 2>&1 || true
  grep -F -- "$1" output.txt || { cat output.txt; echo "FAILED: ${*:2} did not say '$1'"; exit 1; }
}

most_at_once() {
  "$hth" summary . --format json | python3 -c '
import json, sys
spans = [(entry["started"], entry["started"] + entry["seconds"]) for entry in json.load(sys.stdin)["entries"]]
print("at once:", max(sum(start <= time < end for start, end in spans) for time, _ in spans))'
}

expect "0: NVIDIA" "$hth" gpus
expect "Passed: 4" ctest -j8 -L whole
export CUDA_VISIBLE_DEVICES=$(nvidia-smi --query-gpu=uuid --format=csv,noheader --id=0) CTEST_PARALLEL_LEVEL=8
expect "Passed: 4" ninja whole
expect "at once: 1" most_at_once
expect "Passed: 4" "$hth" run -L shared
expect "at once: 4" most_at_once
expect "needs 64 GPUs, and 1 is visible" ninja greedy
CUDA_VISIBLE_DEVICES= expect "Blocked: 4" ninja whole

./hog &
trap "kill $!" EXIT
expect "has died" "$hth" run -L dying
expect "Blocked: 8" "$hth" summary .
echo "All checks passed."
