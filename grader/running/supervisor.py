"""The trusted end of one child: it sends requests, enforces the limits and distrusts every reply."""

import os
import select
import shutil
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from itertools import permutations
from pathlib import Path
from typing import Literal, NoReturn

import msgspec
import psutil

from grader.course import Limits
from grader.errors import Disturbed, GraderFault
from grader.running import sharing
from grader.running.channel import Channel, Closed, TooLarge
from grader.running.child import guard
from grader.running.confinement import SCRATCH_IN_JAIL
from grader.running.launchers import ForkLauncher, Launcher
from grader.running.messages import PROGRESS_FILE, Call, Callback, Prepare, Reply, Request
from grader.running.values import Array

MAX_REPLY_BYTES = 32 * 2**20
MAX_THREADS = 200
MAX_SCRATCH_BYTES = 256 * 2**20
MAX_SCRATCH_FILES = 2000
_MAX_BYTES_IN_ALL = 4 * MAX_REPLY_BYTES
_LOOK_EVERY_SECONDS = 0.04
_LONGEST_SLEEP_BETWEEN_LOOKS = 0.1
# A child that has not had the time that is due to it after this many times as long is being starved.
_WALL_CLOCK_FACTOR = 60
_FULL_DISK_BYTES = 2**20
_WAITING_FOR_THE_MACHINE = {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED}
# A confined child can send no signal, so these come from somebody else.
_SIGNALS_FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGHUP")
_REPLY_DECODER = msgspec.msgpack.Decoder(Reply)

Ending = Literal["time", "memory", "output", "threads", "disk", "reply-size", "exited", "bad-reply"]


class Ended(Exception):
    """The child has stopped, or was stopped."""

    def __init__(self, how: Ending, detail: str = "") -> None:
        super().__init__(how, detail)
        self.how = how
        self.detail = detail


def decode_reply(body: bytes | memoryview) -> Reply:
    try:
        return _REPLY_DECODER.decode(body)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Ended("bad-reply") from error


def _split(message: bytearray) -> tuple[memoryview, bytes]:
    return memoryview(message)[: -guard.SEAL_BYTES], bytes(message[-guard.SEAL_BYTES :])


class Supervisor:
    def __init__(self, launcher: Launcher, packages: set[str], limits: Limits, data: Path | None = None) -> None:
        self._launcher = launcher
        self._limits = limits
        jail = launcher.sandbox.jail if launcher.sandbox else None
        parent = Path(jail, SCRATCH_IN_JAIL) if jail else None
        self._folder = tempfile.TemporaryDirectory(prefix="tensorgrade-", dir=parent, ignore_cleanup_errors=True)
        self._scratch = Path(self._folder.name).resolve()
        self._ended: Ended | None = None
        self._waiting = self._sending = False
        self._received = self._replies = 0
        self.alarms: list[guard.Alarm] = []
        self.longest_seconds = 0.0
        imitated = launcher.sandbox.readable if launcher.sandbox and not launcher.sandbox.is_enforced else None
        self._provided = launcher.stage.provide(data, self._scratch)
        prepare = Prepare(str(self._scratch), sorted(packages), imitated, self._provided.unguarded_copy)
        self._child = launcher.launch(prepare, limits)
        try:
            self._greet(prepare)
        except BaseException:
            self._waiting = True
            self.close()
            raise

    def _greet(self, prepare: Prepare) -> None:
        """No learner code has run yet, so whatever goes wrong here is our fault, and no limit applies."""
        try:
            self._process = psutil.Process(self._child.pid)
            self._channel = Channel(self._child.connection, watch=self._look)
            self._next_look = float("inf")
            self._channel.send(prepare)
            body, self._key = _split(self._channel.receive())
            if error := decode_reply(body).error:
                raise GraderFault(f"The exercise's process could not start. {error.kind}: {error.message}")
            self._memory_at_start = self._process.memory_info().rss
            self._written_at_start = self._bytes_written()
        except (Closed, psutil.Error) as error:
            raise Disturbed("The exercise's process ended before it was given any code.") from error
        self.restart_clock()

    def restart_clock(self, seconds: float | None = None) -> None:
        """Gives the child its time limit anew, or `seconds` in place of it."""
        self._seconds = seconds or self._limits.seconds
        self._started = self._last_look = self._next_look = time.monotonic()
        self._cpu_at_start = self._cpu_seconds()
        self._asleep = 0.0

    def request(self, request: Request, call_back: Callable[[Callback], Reply] | None = None) -> Reply:
        if self._ended:
            raise self._ended
        self._last_look = time.monotonic()
        self._waiting = self._sending = True
        try:
            self._send(request)
            self._sending = False
            body, seal = self._receive()
            while call_back and seal == guard.NO_SEAL:
                self._serve_callback(body, call_back)
                body, seal = self._receive()
            self._received += len(body)
            self._check_seal(body, seal)
            reply = decode_reply(body)
            self._check_output()
        except Ended as ended:
            self.end(ended)
        except TooLarge:
            self.end(Ended("reply-size"))
        except Closed:
            self.end(None)
        self._waiting = False
        self.longest_seconds = max(self.longest_seconds, self._cpu_seconds() - self._cpu_at_start)
        if reply.error or reply.passed_over:
            self._blame_full_disk()
        return reply

    def _receive(self) -> tuple[memoryview, bytes]:
        return _split(self._channel.receive(min(MAX_REPLY_BYTES, _MAX_BYTES_IN_ALL - self._received)))

    def _serve_callback(self, body: memoryview, call_back: Callable[[Callback], Reply]) -> None:
        """Its time counts as the child's, which could otherwise keep us busy for ever."""
        begun = time.thread_time()
        try:
            result = call_back(msgspec.msgpack.decode(body, type=Callback))
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise Ended("bad-reply") from error
        self._asleep += time.thread_time() - begun
        self._last_look, self._sending = time.monotonic(), True
        self._channel.send(result)
        self._sending = False

    def _check_seal(self, body: memoryview, seal: bytes) -> None:
        self._replies += 1
        unheard = [each for each in guard.ALARMS if each not in self.alarms]
        for alarms in (each for count in range(len(unheard) + 1) for each in permutations(unheard, count)):
            if seal == guard.seal(key := reduce(guard.key_after, alarms, self._key), self._replies, body):
                self._key = key
                self.alarms += alarms
                return
        raise Ended("bad-reply")

    def _send(self, request: Request) -> None:
        large: dict[int, Array] = {}
        if isinstance(request, Call) and isinstance(self._launcher, ForkLauncher) and sharing.IS_POSSIBLE:
            arrays = {index: each for index, each in enumerate(request.arguments) if isinstance(each, Array)}
            large = {index: each for index, each in arrays.items() if len(each.data) >= sharing.LEAST_BYTES}
            for index, each in large.items():
                request.arguments[index] = Array(each.dtype, each.shape, memoryview(b""))
            request.shared = list(large)
        self._channel.send(request)
        for each in large.values():
            descriptor = sharing.open_shared(each.data)
            try:
                self._channel.send_file(descriptor)
            finally:
                os.close(descriptor)

    def end(self, reason: Ended | None) -> NoReturn:
        """Stops the child for good. Without a reason, how it exited is the reason."""
        code = self._launcher.stop(self._child)
        if reason is None:
            by_signal = {-number.value: number.name for number in signal.Signals}
            reason = Ended("exited", by_signal.get(code) or f"exit code {code}")
        self._ended = reason
        self._blame_full_disk()
        if self._launcher.sandbox and self._launcher.sandbox.is_enforced and reason.detail in _SIGNALS_FROM_OUTSIDE:
            raise Disturbed(f"The exercise's process was ended from outside, by {reason.detail}. Is memory short?")
        raise reason

    @property
    def has_ended(self) -> bool:
        return self._ended is not None

    def line_being_loaded(self) -> int | None:
        """As the child last noted it."""
        with suppress(OSError), (self._scratch / PROGRESS_FILE).open("rb") as file:
            return int.from_bytes(file.read(8))
        return None

    def without_scratch(self, text: str) -> str:
        """The folder's name differs from run to run, and would make equal results differ."""
        if self._scratch.name not in text:
            return text
        return text.replace(str(self._scratch), ".").replace(f"/{SCRATCH_IN_JAIL}/{self._scratch.name}", ".")

    @property
    def output_size(self) -> int:
        return os.fstat(self._child.output.fileno()).st_size

    def output(self, start: int, max_bytes: int) -> str:
        """A part of what the child has printed."""
        self._child.output.seek(start)
        return self._child.output.read(max_bytes).decode(errors="replace")

    def close(self) -> None:
        try:
            self._launcher.release(self._child, reusable=not self._ended and not self._waiting)
        finally:
            with suppress(RecursionError):
                self._folder.cleanup()

    def _blame_full_disk(self) -> None:
        if (
            min(shutil.disk_usage(each).free for each in (self._scratch.parent, tempfile.gettempdir()))
            < _FULL_DISK_BYTES
        ):
            raise GraderFault(f"The disk that holds {self._scratch.parent} is full.")

    def _look(self) -> None:
        now = time.monotonic()
        if now < self._next_look:
            return
        self._next_look = now + _LOOK_EVERY_SECONDS
        self._check_output()
        try:
            with self._process.oneshot():
                cpu, status = self._cpu_seconds(), self._process.status()
                memory, threads = self._process.memory_info().rss, self._process.num_threads()
        except psutil.Error:
            return  # It has exited, which the channel reports next.
        if status not in _WAITING_FOR_THE_MACHINE and self._is_asleep():
            self._asleep += min(now - self._last_look, _LONGEST_SLEEP_BETWEEN_LOOKS)
        self._last_look = now
        if cpu - self._cpu_at_start + self._asleep > self._seconds:
            raise Ended("time")
        if now - self._started > self._seconds * _WALL_CLOCK_FACTOR:
            raise Disturbed("The machine was too busy to give the exercise its time.")
        if memory - self._memory_at_start > self._limits.memory_mb * 2**20:
            raise Ended("memory")
        if threads > MAX_THREADS:
            raise Ended("threads")
        self._check_scratch()

    def _is_asleep(self) -> bool:
        """Waiting for a core, for the disk or for us is not the learner's doing."""
        for file in Path(f"/proc/{self._child.pid}/task").glob("*/stat"):
            with suppress(OSError):
                if file.read_bytes().rpartition(b")")[2][1:2] in b"RD":
                    return False
        ours = [self._child.connection]
        return not any(select.select([], ours, [], 0) if self._sending else select.select(ours, [], [], 0))

    def _cpu_seconds(self) -> float:
        try:
            times = self._process.cpu_times()
        except psutil.Error:
            return 0.0
        return float(times.user + times.system)

    def _bytes_written(self) -> int:
        try:
            return int(self._process.io_counters().write_bytes)
        except (AttributeError, ValueError, psutil.Error):  # Not every system counts them.
            return 0

    def _check_output(self) -> None:
        if self.output_size > self._limits.output_kb * 1024:
            raise Ended("output")

    def _check_scratch(self) -> None:
        # A file that is deleted but still open takes up room and is in no folder.
        if self._bytes_written() - self._written_at_start > 4 * MAX_SCRATCH_BYTES:
            raise Ended("disk")
        size, count = -self._provided.size, -self._provided.entries
        folders = [str(self._scratch)]
        while folders:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    count += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if count > MAX_SCRATCH_FILES or size > MAX_SCRATCH_BYTES:
                        raise Ended("disk")
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
