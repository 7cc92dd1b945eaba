import os
import platform
from argparse import Namespace
from pathlib import Path

from grader.batch.pool import usable_cores
from grader.course import Course
from grader.errors import UsageError
from grader.packages import package_versions, require_packages
from grader.running.confinement import plan_sandbox
from grader.running.trial import try_guards


def run(options: Namespace) -> int:
    print(f"{platform.system()} {platform.release()}, Python {platform.python_version()}, {usable_cores()} cores")
    has_packages = _show_packages(Course.open(options.course))
    try:
        sandbox = plan_sandbox([Path.home()])
    except UsageError as refusal:
        print(f"✗ `grader grade` will refuse to run. {refusal}")
        return 1
    if sandbox.jail:
        print(f"Files: no Landlock, so a submission runs as nobody, with {sandbox.jail} as its root folder.")
    else:
        print(
            f"Files: Landlock, version {sandbox.landlock_version}{', without root privileges' * (os.geteuid() == 0)}."
        )
    print("Network, programs and signals: a seccomp allow-list.")
    print("Time, memory, output, threads and disk: watched from outside, and capped by the kernel.\n\nTried just now:")
    findings = try_guards(sandbox)
    for claim, holds in findings.items():
        print(f"{'✓' if holds else '✗'} {claim}")
    if not all(findings.values()):
        print("\nDo not grade other people's code here.")
        return 1
    print("\nThis machine is ready to grade." if has_packages else "\nInstall the course's packages before you grade.")
    return 0 if has_packages else 1


def _show_packages(course: Course) -> bool:
    """Says whether the course's own packages are installed."""
    try:
        require_packages(course)
    except UsageError as refusal:
        print(f"✗ {refusal}")
        return False
    if versions := package_versions(course):
        print(f"✓ The course's packages: {', '.join(f'{name} {version}' for name, version in versions.items())}")
    return True
