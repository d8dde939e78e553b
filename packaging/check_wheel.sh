#!/usr/bin/env bash
# Installs the last commit in two fresh environments outside the checkout, by its git URL and from a
# wheel, and runs the Python examples of the README and the manual in both.
# check_wheel.sh PYTHON, for a Python with the package's requirements, pip and scikit-build-core.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
python=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH GRIDSIFT_LIBRARY

# check_install NAME PIP_ARGUMENT...
check_install() (
    mkdir "$1"
    cd "$1"
    "$python" -m venv --without-pip --system-site-packages .
    bin/python -m pip install -q --no-index --no-build-isolation "${@:2}"
    bin/gridsift --version
    for page in docs/python.md README.md; do
        awk '/^```/ && found { exit } found; /^```python/ { found = 1 }' "$root/$page" >example.py
        grep -q gridsift example.py
        GRIDSIFT_RANKS=2 bin/python -W 'error:using one core' example.py
    done
    bin/gridsift info model.h5 >/dev/null
)

# pip keeps the wheel that it builds for a named commit, so one build serves both environments.
# Results are the same at any level of optimisation, and this one builds faster.
unset PIP_NO_CACHE_DIR
check_install from-git --cache-dir "$work/cache" -C cmake.define.CMAKE_C_FLAGS_RELEASE=-O1 \
    "git+file://$root@$(git -C "$root" rev-parse HEAD)"
check_install from-wheel "$(find "$work/cache" -name 'gridsift-*.whl')"
