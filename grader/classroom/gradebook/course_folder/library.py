"""nbgrader itself, which takes a second to import. It is needed only to make a gradebook."""

import sys
import warnings
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, create_engine
from sqlalchemy.exc import SAWarning

# jsonschema would spend over a second on the grammar of a format that no notebook has.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
# nbgrader's own queries cause these under SQLAlchemy 2.1.
warnings.filterwarnings("ignore", category=SAWarning)

from nbgrader import api  # noqa: E402
from nbgrader.dbutil import ALEMBIC_DIR  # noqa: E402

if sys.modules["rfc3987_syntax"] is None:
    del sys.modules["rfc3987_syntax"]


def create_gradebook(url: URL) -> None:
    """A file is made under another name first, so that a kill cannot leave half a gradebook."""
    if url.get_backend_name() != "sqlite":
        _create_tables(url)
        return
    path = Path(url.database or "")
    partial = path.with_name(f".{path.name}.partial")
    for leftover in path.parent.glob(f"{partial.name}*"):
        leftover.unlink()
    _create_tables(url.set(database=str(partial)))
    partial.replace(path)


def _create_tables(url: URL) -> None:
    """nbgrader would start the `alembic` program for this, which only an activated environment has on its path."""
    engine = create_engine(url)
    with engine.begin() as connection:
        api.Base.metadata.create_all(connection)
        MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
    engine.dispose()
