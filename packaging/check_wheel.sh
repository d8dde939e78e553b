#!/usr/bin/env bash
# Builds a wheel from the last commit by its git URL, installs it in a fresh environment outside the
# checkout, and runs the Python examples of the README and the manual there.
# check_wheel.sh PYTHON, for a Python with the package's requirements, pip and scikit-build-core.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
python=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH GRIDSIFT_LIBRARY

# Results are the same at any level of optimisation, and this one builds faster.
"$python" -m pip wheel -q --no-index --no-deps --no-build-isolation \
    -C cmake.define.CMAKE_C_FLAGS_RELEASE=-O1 "git+file://$root"
"$python" -m venv --without-pip --system-site-packages fresh
fresh/bin/python -m pip install -q --no-index gridsift-*.whl
fresh/bin/gridsift --version
for page in docs/python.md README.md; do
    awk '/^```/ && found { exit } found; /^```python/ { found = 1 }' "$root/$page" >example.py
    GRIDSIFT_RANKS=2 fresh/bin/python -W 'error:using one core' example.py
done
fresh/bin/gridsift info model.h5 >/dev/null
