#!/usr/bin/env bash
# Gradescope runs this once, to build the image.
set -euo pipefail
cd "$(dirname "$0")"

[ -x venv/bin/python ] || bash install.sh

export PYTHONPATH="$PWD/engine"
venv/bin/python -P -m grader.classroom.exports.gradescope.rehearsal "$PWD"
# Prepares the confinement for a machine without Landlock. A failure here shows again when a submission is graded.
TENSORGRADE_LANDLOCK=0 venv/bin/python -P -m grader doctor || true
cat README.txt
