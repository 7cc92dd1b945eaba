"""Confinement for root without Landlock: the child becomes nobody, in a root folder that holds only the libraries.

File permissions alone would leave it whatever is open to all, such as /tmp and most courses.
"""

import errno
import fcntl
import os
import shutil
import stat
import subprocess
import sys
import sysconfig
from collections.abc import Collection, Iterable
from hashlib import sha256
from pathlib import Path

from grader.running.confinement import SCRATCH_IN_JAIL

NOBODY = 65534
_DEVICES = ("/dev/null", "/dev/random", "/dev/urandom")
_KERNEL_TEXTS = (
    "/proc/cpuinfo",
    "/proc/meminfo",
    *(f"/sys/devices/system/cpu/{each}" for each in ("online", "possible", "present")),
)
# What is larger, such as a compiler or a graphics driver, no exercise loads from the system.
_MAX_SHARED_OBJECT_BYTES = 50 * 2**20
_TRIAL = f"import os, sys; os.chroot(sys.argv[1]); os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY})"
_TRIAL += "; open('/dev/urandom', 'rb')"


def become_nobody_in(jail: str) -> None:
    os.chroot(jail)
    os.chdir("/")
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def shared_objects_in(folders: Iterable[str]) -> set[str]:
    architecture = sysconfig.get_config_var("MULTIARCH") or ""
    files = (file for folder in folders for below in ("", architecture) for file in Path(folder, below).glob("*.so*"))
    return {str(file) for file in files if file.is_file() and file.stat().st_size < _MAX_SHARED_OBJECT_BYTES}


def prepare_jail(readable: Collection[str], names: Iterable[str]) -> Path:
    """Made once for each state of the libraries. `names` are the paths, links included, by which they are reached."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or "/var/cache").resolve() / "tensorgrade"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Installing a package changes the time of its site-packages folder.
    state = [(path, int(Path(path).stat().st_mtime)) for path in sorted({*readable, sysconfig.get_path("purelib")})]
    jail = home / f"jail-{sha256(repr(state).encode() + Path(__file__).read_bytes()).hexdigest()[:16]}"
    with (home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not jail.is_dir():
            shutil.rmtree(partial := home / "partial", ignore_errors=True)
            usual = os.umask(0o022)
            try:
                _build(partial, readable, names)
            finally:
                os.umask(usual)
            partial.rename(jail)
    trial = subprocess.run([sys.executable, "-ISc", _TRIAL, jail], capture_output=True, text=True)
    if trial.returncode:
        raise OSError(trial.stderr.strip().rpartition("\n")[2])
    return jail


def _build(jail: Path, readable: Iterable[str], names: Iterable[str]) -> None:
    def inside(path: str | Path) -> Path:
        target = jail / Path(path).relative_to("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    # Nobody may list it, so a child knows only its own folder there.
    inside(f"/{SCRATCH_IN_JAIL}").mkdir(mode=0o711)
    for path in _DEVICES:
        os.mknod(inside(path), stat.S_IFCHR, Path(path).stat().st_rdev)
        inside(path).chmod(0o666 if path == os.devnull else 0o444)
    for path in filter(os.path.isfile, _KERNEL_TEXTS):
        inside(path).write_bytes(Path(path).read_bytes())
    # TensorFlow aborts if it cannot tell which program it is in.
    inside("/proc/self/cmdline").write_bytes(b"python\0")
    inside("/proc/self/exe").symlink_to(sys.executable)
    for path in readable:
        _mirror(path, str(inside(path)))
    for link in {link for name in names for link in _links_on_the_way(Path(name))}:
        if not os.path.lexists(inside(link)):
            inside(link).symlink_to(link.resolve())


def _links_on_the_way(path: Path) -> list[Path]:
    return [step.parent.resolve() / step.name for step in (path, *path.parents) if step.is_symlink()]


def _mirror(source: str, target: str) -> None:
    """With plain strings, since there are some 100,000 files."""
    mode = os.lstat(source).st_mode
    if stat.S_ISDIR(mode):
        os.mkdir(target)  # noqa: PTH102
        for name in os.listdir(source):  # noqa: PTH208
            _mirror(f"{source}/{name}", f"{target}/{name}")
    elif stat.S_ISLNK(mode):
        shutil.copyfile(source, target, follow_symlinks=False)
    elif stat.S_ISREG(mode) and not _share(source, target):
        shutil.copyfile(source, target)


def _share(source: str, target: str) -> bool:
    """A hard link takes no room, but keeps the file's owner and mode."""
    status = os.lstat(source)
    if NOBODY in (status.st_uid, status.st_gid) or status.st_mode & (stat.S_IROTH | stat.S_IWOTH) != stat.S_IROTH:
        return False
    try:
        os.link(source, target)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise
        return False
    return True
