"""nbgrader itself, which takes a second to import. It is needed only to make a gradebook."""

import warnings
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, create_engine
from sqlalchemy.exc import SAWarning

from grader.quick_import import without_iri_grammar

with without_iri_grammar():
    from nbgrader import api
    from nbgrader.dbutil import ALEMBIC_DIR

# nbgrader's own queries cause these under SQLAlchemy 2.1.
warnings.filterwarnings("ignore", category=SAWarning)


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
