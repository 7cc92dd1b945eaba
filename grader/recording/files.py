"""Writing a file so that nothing is ever half written."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Readers, and a run that is killed, see the old file or the new one and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
