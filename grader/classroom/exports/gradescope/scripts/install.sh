#!/usr/bin/env bash
# Makes venv/, with a Python and libraries as near to the instructor's as can be had.
set -euo pipefail
cd "$(dirname "$0")"

preferred=$(cat python-preferred.txt)
supported=$(cat python-supported.txt)
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
export PATH="$tools/bin:$PATH" UV_CACHE_DIR="$tools/uv-cache" UV_PYTHON_INSTALL_DIR="$PWD/python-uv"

if ! python3 -c 'import ctypes, pip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ca-certificates libseccomp2 python3-pip
fi

# The bounds are the newest versions that this script has been tried with.
install_tool() {
  python3 -m pip install --quiet --no-cache-dir --only-binary :all: --target "$tools" "$1"
}

python_from_conda_forge() {
  install_tool 'py-rattler<=0.30.2' &&
    PYTHONPATH="$tools" XDG_CACHE_HOME="$tools/cache" python3 fetch_python.py "$preferred" "$PWD/python" &&
    uv venv --no-project --python "$PWD/python/bin/python" venv
}

# uv takes the image's own, or downloads one. The 3.11 of Ubuntu 22.04 is a release candidate, and will not do.
python_from_uv() {
  uv venv --no-project --clear --python "$1" venv &&
    venv/bin/python -c 'import sys; sys.exit(sys.version_info.releaselevel != "final")'
}

install_tool 'uv<=0.14.0'
if ! python_from_conda_forge && ! python_from_uv "$preferred"; then
  if ! python_from_uv "$supported"; then
    rm -rf venv
    echo "No Python $supported could be installed. Build again, or choose a base image that has one." >&2
    exit 1
  fi
  echo "NOTE: Python $preferred could not be installed, so this autograder uses $(venv/bin/python --version)."
fi

# uv keeps each version in the output file that fits this Python and system, and chooses anew only for the others.
cp libraries-preferred.txt requirements.txt
uv pip compile --quiet --python venv --only-binary :all: --no-header --no-annotate \
  --output-file requirements.txt libraries-supported.txt
# A confined answer cannot write bytecode, and would compile its imports every time.
uv pip sync --quiet --python venv --only-binary :all: --compile-bytecode requirements.txt

echo "Installed $(venv/bin/python --version). Libraries that differ from those of the machine that made the zip:"
grep -Fvx -f libraries-preferred.txt requirements.txt || echo none
