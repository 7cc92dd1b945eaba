"""The system calls that a confined child may make. It can start no program, open no socket and signal nobody."""

import errno
import fcntl
import mmap
import os
import tempfile
import termios

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

# Landlock decides which files these may touch.
_FILES = """access chdir close close_range dup dup2 dup3 faccessat faccessat2 fadvise64 fchdir
    fstat fstatfs ftruncate getcwd getdents getdents64 lseek lstat mkdir mkdirat newfstatat pipe pipe2 pread64
    preadv pwrite64 pwritev read readlink readlinkat readv rename renameat renameat2 rmdir sendfile stat statfs statx
    umask unlink unlinkat write writev"""
_MEMORY = "brk get_mempolicy madvise membarrier mincore mprotect mremap msync munmap"
_WAITING = """clock_nanosleep epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2 futex nanosleep pause poll ppoll
    pselect6 recvfrom recvmsg restart_syscall sched_yield select sendto"""
_ITSELF = """alarm clock_getres clock_gettime exit exit_group getcpu getegid geteuid getgid getgroups getitimer getpid
    getppid getrandom getrlimit getrusage gettid gettimeofday getuid rseq rt_sigaction rt_sigprocmask rt_sigreturn
    sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getparam sched_getscheduler set_robust_list
    set_tid_address setitimer sigaltstack sysinfo time times uname"""
# Landlock does not cover these. Copying a file calls them, so they succeed and do nothing.
_IGNORED = "chmod fchmod fchmodat utime utimensat utimes"
# A lock on a library's file would be a way to talk to another child, and syncing a way to stall the disk.
_IGNORED += " fdatasync flock fsync"
# The C library falls back to calls whose arguments the filter can see.
_ABSENT = "clone3 openat2 listxattr llistxattr flistxattr"
_CLONE_THREAD = 0x10000
_PR_SET_NAME = 15
_FCNTL_COMMANDS = (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL)
_IOCTL_COMMANDS = (termios.TCGETS, termios.TIOCGWINSZ, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)


def filter_program() -> bytes:
    """The filter as BPF instructions. Compiling them takes longer than a fork, so it is done once."""
    calls = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    for action, names in (
        (ALLOW, f"{_FILES} {_MEMORY} {_WAITING} {_ITSELF}"),
        (ERRNO(0), _IGNORED),
        (ERRNO(errno.ENOSYS), _ABSENT),
    ):
        for name in names.split():
            if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
                calls.add_rule(action, name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before its third version, Landlock lets a file opened for reading be truncated.
        for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, mask, value))
    # Shared memory without a file counts against no limit.
    unbacked_shared = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    for flags_set in (0, mmap.MAP_SHARED, mmap.MAP_ANONYMOUS, unbacked_shared):
        action = ERRNO(errno.ENOMEM) if flags_set == unbacked_shared else ALLOW
        calls.add_rule(action, "mmap", Arg(3, MASKED_EQ, unbacked_shared, flags_set))
    calls.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    calls.add_rule(ALLOW, "prctl", Arg(0, EQ, _PR_SET_NAME))
    calls.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    for name, commands in (("fcntl", _FCNTL_COMMANDS), ("ioctl", _IOCTL_COMMANDS)):
        for command in commands:
            calls.add_rule(ALLOW, name, Arg(1, EQ, command))
    with tempfile.TemporaryFile() as file:
        calls.export_bpf(file)
        file.seek(0)
        return file.read()
