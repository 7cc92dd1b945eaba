"""The parts of nbgrader that we use, imported without what makes that slow or noisy."""

import sys
import warnings

from sqlalchemy.exc import SAWarning

# jsonschema would spend over a second on the grammar of a format that no notebook has.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
# nbgrader's own queries cause these under SQLAlchemy 2.1.
warnings.filterwarnings("ignore", category=SAWarning)

from nbgrader import api  # noqa: E402
from nbgrader.coursedir import CourseDirectory  # noqa: E402
from nbgrader.dbutil import ALEMBIC_DIR  # noqa: E402
from nbgrader.utils import parse_utc  # noqa: E402

if sys.modules["rfc3987_syntax"] is None:
    del sys.modules["rfc3987_syntax"]

__all__ = ["ALEMBIC_DIR", "CourseDirectory", "api", "parse_utc"]
