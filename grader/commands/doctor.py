import os
import platform
from argparse import Namespace
from pathlib import Path

from grader.batch.pool import usable_cores
from grader.errors import UsageError
from grader.running.confinement import plan_sandbox
from grader.running.trial import try_guards


def run(_: Namespace) -> int:
    print(f"{platform.system()} {platform.release()}, Python {platform.python_version()}, {usable_cores()} cores")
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
    print("\nThis machine is ready to grade." if all(findings.values()) else "\nDo not grade other people's code here.")
    return 0 if all(findings.values()) else 1
