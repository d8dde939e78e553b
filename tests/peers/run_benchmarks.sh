#!/usr/bin/env bash
# Reruns every benchmark of docs/benchmarks.md, or those named: run_benchmarks.sh boosting input
# It needs a build, the Python of environment.yml on the PATH, and two quiet cores.
set -euo pipefail
cd "$(dirname "$0")"

# A forced OpenBLAS kernel would slow the peers.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE

(($#)) || set -- limits boosting forests networks nilm nilm_apply two_ranks input large_input whole_job \
    province memory python balance simulated
for name in "$@"; do
    printf '## %s\n\n' "$name"
    python "bench_$name.py"
done
