"""Puts a course's data into a child's scratch folder, as links to one read-only copy."""

import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.course import DATA_FOLDER
from grader.data_folder import Listing, is_open_to_additions, list_data
from grader.errors import GraderFault
from grader.running.confinement import SCRATCH_IN_JAIL, Sandbox


@dataclass(frozen=True)
class Provided:
    """The room that the data takes in the scratch folder, which does not count against the child."""

    entries: int = 0
    size: int = 0
    unguarded_copy: str | None = None  # where the kernel does not keep the child from writing to it


class Stage:
    """Keeps a copy of the data folder that was last asked for, so that no child is led to the course itself."""

    def __init__(self, sandbox: Sandbox | None) -> None:
        self._jail = sandbox.jail if sandbox else None
        self._is_guarded = bool(sandbox and sandbox.is_enforced)
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._original: tuple[Path, Listing] | None = None
        self._as_copied: Listing = {}
        self.in_use: str | None = None  # the copy that the next child is to read

    def provide(self, data: Path | None, scratch: Path) -> Provided:
        """Makes `data` appear as data/ in the scratch folder."""
        if data is None or not (listing := list_data(data)):
            self.in_use = None
            return Provided()
        copy, target = self._copy_of(data, listing), scratch / DATA_FOLDER
        seen_as = Path("/", copy.relative_to(self._jail)) if self._jail else copy
        try:
            if is_open_to_additions(listing):
                self._link_each(listing, seen_as, target)
            else:
                target.symlink_to(seen_as, target_is_directory=True)
        except OSError:
            # Windows lets few users make links.
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(copy, target)
        made = [target] if target.is_symlink() else [target, *target.rglob("*")]
        if self._jail:
            _give_to_nobody(made)
        self.in_use = str(copy)
        size = sum(path.lstat().st_size for path in made)
        return Provided(len(made), size, None if self._is_guarded else self.in_use)

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()
        self._folder = self._original = self.in_use = None

    def _copy_of(self, data: Path, listing: Listing) -> Path:
        if self._folder and self._original == (data, listing) and self._is_intact(Path(self._folder.name)):
            return Path(self._folder.name).resolve()
        self.close()
        parent = Path(self._jail, SCRATCH_IN_JAIL) if self._jail else None
        self._folder = tempfile.TemporaryDirectory(prefix="tensorgrade-data-", dir=parent, ignore_cleanup_errors=True)
        copy = Path(self._folder.name).resolve()
        for name in listing:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(data / name, copy / name)
            (copy / name).chmod(0o444)
        # In a jail the child is another user, whom our umask must not shut out.
        for folder, _, _ in os.walk(copy) if self._jail else ():
            Path(folder).chmod(0o755)
        self._original, self._as_copied = (data, listing), list_data(copy)
        return copy

    def _is_intact(self, copy: Path) -> bool:
        """Where the kernel does not confine it, a library may have written to the copy."""
        with suppress(GraderFault):
            return copy.is_dir() if self._is_guarded else list_data(copy) == self._as_copied
        return False

    @staticmethod
    def _link_each(listing: Listing, copy: Path, target: Path) -> None:
        """The folders are real ones, since `os.walk` and `rglob` do not enter a link."""
        for name in listing:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).symlink_to(copy / name)


def _give_to_nobody(paths: list[Path]) -> None:
    from grader.running.confinement.jail import NOBODY

    for path in paths:
        os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
