#!/usr/bin/env bash
# Reruns every benchmark of docs/benchmarks.md, or those named: run_benchmarks.sh boosting input
# With --avx2 first, it holds gridsift and the peers to AVX2, for which it makes a build of its own.
# It needs a build, the Python of environment.yml on the PATH, and two quiet cores.
set -euo pipefail
cd "$(dirname "$0")"

# A forced OpenBLAS kernel would slow the peers.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE

if [[ ${1:-} == --avx2 ]]; then
    shift
    # The peers bring an HDF5 without MPI, which CMake would find through the PATH.
    peers=$(dirname "$(command -v python)")
    PATH=${PATH//$peers:/} cmake -S ../.. -B ../../build-avx2 -G Ninja -DGRIDSIFT_AVX512=OFF \
        -DBUILD_TESTING=OFF >/dev/null
    cmake --build ../../build-avx2 >/dev/null
    GRIDSIFT=$(realpath ../../build-avx2/gridsift)
    export GRIDSIFT GRIDSIFT_SIMD=avx2 OPENBLAS_CORETYPE=Haswell ATEN_CPU_CAPABILITY=avx2
    export MKL_ENABLE_INSTRUCTIONS=AVX2 ONEDNN_MAX_CPU_ISA=AVX2
fi

(($#)) || set -- limits default boosting forests networks nilm nilm_apply two_ranks input large_input whole_job \
    province memory python balance simulated
for name in "$@"; do
    printf '## %s\n\n' "$name"
    python "bench_$name.py"
done
