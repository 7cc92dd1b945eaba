"""A digest that is slow to compute, so that trying many candidates against it takes long."""

from functools import lru_cache
from hashlib import scrypt, sha256

# A random salt would make each build of a course differ from the last.
_SALT = b"tensorgrade seal"


def slow_digest(*pieces: bytes) -> str:
    return _stretched(sha256(b"".join(sha256(piece).digest() for piece in pieces)).digest())


@lru_cache(maxsize=4096)
def _stretched(digest: bytes) -> str:
    """Takes about 20 ms."""
    return scrypt(digest, salt=_SALT, n=2**13, r=8, p=1, dklen=12).hex()
