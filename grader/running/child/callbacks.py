"""Stand-ins for the functions that a check passes to an answer. The real ones may hold secrets, so they stay away."""

import threading
from collections.abc import Callable
from typing import Any, NoReturn

import msgspec

from grader.running.channel import Channel
from grader.running.child.guard import NO_SEAL
from grader.running.messages import Callback, Reply
from grader.running.values import pack, unpack


class Callbacks:
    def __init__(self, channel: Channel) -> None:
        self._channel, self._one_at_a_time = channel, threading.Lock()

    def stand_in(self, number: int) -> Callable[..., Any]:
        def given_function(*arguments: Any, **keywords: Any) -> Any:
            packed = {name: pack(each, _not_data) for name, each in keywords.items()}
            request = Callback(number, [pack(each, _not_data) for each in arguments], packed)
            with self._one_at_a_time:
                self._channel.send_bytes(msgspec.msgpack.encode(request), NO_SEAL)
                reply = msgspec.msgpack.decode(self._channel.receive(), type=Reply)
            if reply.error:
                raise ValueError(f"the function that you were given raised {reply.error.kind}: {reply.error.message}")
            return unpack(reply.value, _not_data)

        return given_function


def _not_data(value: Any) -> NoReturn:
    raise TypeError(f"the function that you were given takes numbers, arrays and text, not a {type(value).__name__}")
