"""Writes the data files that came with the learner's work where their code looks for them."""

from contextlib import suppress
from pathlib import Path


def write_files(files: tuple[tuple[str, bytes], ...], scratch: Path) -> None:
    """What is there already stays: the course's own data, or the file from an earlier load."""
    for name, content in files:
        with suppress(OSError):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            with (scratch / name).open("xb") as file:
                file.write(content)
