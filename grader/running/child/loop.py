"""The child's life: settle into a scratch folder, then answer each request with a sealed reply."""

import os
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.context import BaseContext
from socket import socket

import msgspec
import numpy as np

from grader.running import sharing
from grader.running.channel import Channel, Closed
from grader.running.child import guard, libraries
from grader.running.child.calls import Calls
from grader.running.child.imitation import Imitation
from grader.running.child.keras import shortcuts
from grader.running.child.tracebacks import describe_error
from grader.running.messages import Call, Load, Prepare, Reply, Request, Resume
from grader.running.values import Array

_REQUEST_DECODER = msgspec.msgpack.Decoder(Request)


def serve(connection: socket, confine: Callable[[str], str]) -> None:
    """`confine` is given the scratch folder, and says where that is afterwards."""
    channel, imitation = Channel(connection), Imitation()
    calls = Calls("", channel)
    audit, encode = sys.audit, msgspec.msgpack.encode
    seals: list[bytes] = []
    guard.install()
    with suppress(Closed):
        while True:
            request = _REQUEST_DECODER.decode(channel.receive())
            try:
                if isinstance(request, Prepare):
                    imitation.end()
                    libraries.preload(request.packages)
                    _settle_in(scratch := confine(request.scratch))
                    imitation.begin(request.imitated_readable, scratch, request.unguarded_data)
                    audit(guard.BEGIN, scratch)
                    calls, reply = Calls(scratch, channel), Reply()
                elif isinstance(request, Load):
                    reply = calls.load(request)
                elif isinstance(request, Resume):
                    reply = calls.resume(request)
                else:
                    reply = calls.call(request, {index: _shared(channel, request, index) for index in request.shared})
            except BaseException as error:
                reply = Reply(error=describe_error(error))
            reply.took_shortcuts = shortcuts.were_taken()
            for stream in (sys.__stdout__, sys.__stderr__):
                with suppress(Exception):
                    stream.flush()  # type: ignore[union-attr]
            audit(guard.SEAL, body := encode(reply), seals)
            channel.send_bytes(body, seals.pop())


def _shared(channel: Channel, request: Call, index: int) -> np.ndarray:
    """Mapped twice: once for the answer, and once in the request, to show whether the answer has changed it."""
    descriptor, packed = channel.receive_file(), request.arguments[index]
    assert isinstance(packed, Array)
    packed.data, own = sharing.mapped(descriptor), sharing.mapped(descriptor)
    os.close(descriptor)
    return np.frombuffer(own, packed.dtype).reshape(packed.shape)


def _settle_in(scratch: str) -> None:
    os.chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch, KERAS_HOME=scratch)
    tempfile.tempdir = scratch
    # Graded code cannot import from the course, so self-check must not let it either.
    sys.path[:] = [entry for entry in sys.path if entry and not os.path.exists(f"{entry}/course.toml")]  # noqa: PTH110 - never raises
    # A pool of threads, as Keras' data loaders use, asks for locks between processes. There is no other process.
    BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[method-assign, assignment, return-value]
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
