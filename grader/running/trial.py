"""Tries the confinement on this machine, against a file, a listener and a process made for the purpose."""

import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from grader.course import Limits
from grader.running.confinement import Sandbox
from grader.running.launchers import make_launcher
from grader.running.messages import Load, Step
from grader.running.supervisor import Ended, Supervisor

_NEEDED = {
    "A submission can use its own folder": "open('own', 'w').write('x')",
    "A submission can train a model": (
        "import keras, numpy; model = keras.Sequential([keras.layers.Dense(1)]); model.compile('sgd', 'mse'); "
        "model.fit(numpy.ones((4, 2)), numpy.ones(4), verbose=0)"
    ),
}
_FORBIDDEN = {
    "It cannot read your files": "open({file!r}).read()",
    "It cannot change them": "open({file!r}, 'a').write('x')",
    "It cannot make a file elsewhere": "open({file!r} + '.new', 'w')",
    "It cannot connect to anything": "import socket; socket.create_connection({address!r})",
    "It cannot start a process": "import os; os.fork() or os._exit(0)",
    "It cannot signal a process": "import os; os.kill({pid}, 0)",
}


def try_guards(sandbox: Sandbox | None) -> dict[str, bool]:
    with ExitStack() as stack:
        launcher = stack.enter_context(closing(make_launcher(sandbox)))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "canary").write_text("canary")
        # Open to all, so that only the confinement can be what keeps a submission out.
        folder.chmod(0o777)
        (folder / "canary").chmod(0o666)
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        process = stack.enter_context(
            subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE)
        )
        targets = {"file": str(folder / "canary"), "address": listener.getsockname(), "pid": process.pid}

        def outcome(code: str, seconds: float = 60) -> str:
            packages = {"keras"} if "keras" in code else set()
            with closing(Supervisor(launcher, packages, Limits(seconds=seconds))) as child:
                try:
                    reply = child.request(Load("", code, [Step(1, code)], (), "", 1, 0))
                except Ended as ended:
                    return ended.how
            return reply.passed_over[0][1].kind if reply.passed_over else "failed" if reply.error else "allowed"

        refusals = ("PermissionError", "FileNotFoundError")
        findings = {claim: outcome(code) == "allowed" for claim, code in _NEEDED.items()}
        findings |= {claim: outcome(code.format(**targets)) in refusals for claim, code in _FORBIDDEN.items()}
        return findings | {"It is stopped when it runs too long": outcome("while True: pass", 0.3) == "time"}
