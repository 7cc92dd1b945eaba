"""Length-prefixed messages on a socket."""

import select
import socket
import struct
from collections.abc import Callable
from contextlib import suppress

import msgspec

_HEADER = struct.Struct("!Q")
_TICK_SECONDS = 0.05
_CHUNK_BYTES = 1 << 20


class Closed(Exception):
    """The other side has gone."""


class TooLarge(Exception):
    pass


class Channel:
    """`watch` is called whenever the other side keeps us waiting, and may raise to end the wait."""

    def __init__(self, connection: socket.socket, watch: Callable[[], None] | None = None) -> None:
        self.connection = connection
        self._watch = watch
        connection.setblocking(watch is None)

    def send(self, message: object) -> None:
        self.send_bytes(msgspec.msgpack.encode(message))

    def send_bytes(self, *parts: bytes) -> None:
        """As one message."""
        for part in (_HEADER.pack(sum(map(len, parts))), *parts):
            rest = memoryview(part)
            while rest:
                self._wait(writing=True)
                try:
                    rest = rest[self.connection.send(rest[:_CHUNK_BYTES]) :]
                except BlockingIOError:
                    continue
                except ConnectionError as error:
                    raise Closed from error

    def send_file(self, descriptor: int) -> None:
        while True:
            self._wait(writing=True)
            try:
                with suppress(BlockingIOError):
                    socket.send_fds(self.connection, [b"f"], [descriptor])
                    return
            except ConnectionError as error:
                raise Closed from error

    def receive_file(self) -> int:
        if not (descriptors := socket.recv_fds(self.connection, 1, 1)[1]):
            raise Closed
        return descriptors[0]

    def receive(self, max_bytes: int | None = None) -> bytearray:
        (size,) = _HEADER.unpack(self._read(_HEADER.size))
        if max_bytes is not None and size > max_bytes:
            raise TooLarge
        return self._read(size)

    def _read(self, size: int) -> bytearray:
        body = bytearray(size)
        rest = memoryview(body)
        while rest:
            self._wait(writing=False)
            try:
                count = self.connection.recv_into(rest)
            except BlockingIOError:
                continue
            except ConnectionError as error:
                raise Closed from error
            if not count:
                raise Closed
            rest = rest[count:]
        return body

    def _wait(self, writing: bool) -> None:
        waiting_for = ([], [self.connection]) if writing else ([self.connection], [])
        while self._watch:
            self._watch()
            if any(select.select(*waiting_for, [], _TICK_SECONDS)):
                return
