"""Runs the solution while Gradescope builds the image, so that a bad build fails before any student meets it."""

import json
import sys
from pathlib import Path

from grader.batch.references import authors_pool, run_references
from grader.classroom.exports.gradescope.settings import open_source
from grader.errors import GraderFault, UsageError

POINTS_FILE = "points.json"


def rehearse(source: Path) -> None:
    """Also notes what each exercise is worth, for the results that are written before it is graded."""
    settings, assignment = open_source(source)
    with authors_pool([assignment], jobs=1) as pool:
        references = run_references(pool, assignment, settings.secret)
    if faults := [done.fault for done in references.values() if done.fault]:
        raise GraderFault("\n".join(faults))
    (source / POINTS_FILE).write_text(json.dumps({name: done.verdict.max_score for name, done in references.items()}))
    print("The solution passes every check.")


if __name__ == "__main__":
    try:
        rehearse(Path(sys.argv[1]).resolve())
    except (GraderFault, UsageError) as error:
        sys.exit(f"GRADER FAULT: {error}")
