#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"

usable_python() {
  for name in python3.11 python3.12 python3.13 python3; do
    if "$name" -c 'import ctypes, ensurepip, sys; ctypes.CDLL("libseccomp.so.2"); sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  return 1
}

if [ ! -x venv/bin/python ]; then
  if ! usable_python >/dev/null; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq
    apt-get install -y -qq libseccomp2 python3-venv
    usable_python >/dev/null || apt-get install -y -qq python3.11-venv
  fi
  "$(usable_python)" -m venv venv
fi
venv/bin/python -m pip install --quiet --no-cache-dir --requirement requirements.txt

# Prepares the confinement for a machine without Landlock. A failure here shows again when a submission is graded.
TENSORGRADE_LANDLOCK=0 PYTHONPATH="$PWD/engine" venv/bin/python -P -m grader doctor || true
