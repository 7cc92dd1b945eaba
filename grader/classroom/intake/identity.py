"""The one way to tell who an id or a name could mean, for downloads, rosters and commands alike."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from grader.classroom.intake.tables import column_key

_MAX_WORDS = 8
# Turkish has an i with a dot and one without, which changing the letter case mixes up.
_ONE_I = re.compile("i\u0307|\u0131")


def id_key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def name_keys(name: str) -> set[str]:
    """A name with any of its words first, and run together as Canvas writes it."""
    words = [key for word in re.split(r"[\s,]+", name) if (key := _ONE_I.sub("i", column_key(word)))]
    return {"".join(words[cut:] + words[:cut]) for cut in range(min(len(words), _MAX_WORDS))}


def is_same_name(one: str, other: str) -> bool:
    return not name_keys(one).isdisjoint(name_keys(other))


class Index:
    """Gives everybody that a text could mean, and leaves the choice to the caller. Each is known by one handle."""

    def __init__(self, entries: Iterable[tuple[str, Iterable[str], Iterable[str]]]) -> None:
        """Each entry is a handle, with that person's ids and names."""
        self._by_id: dict[str, set[str]] = defaultdict(set)
        self._names: list[tuple[str, str]] = []
        for handle, ids, names in entries:
            for each in filter(None, ids):
                self._by_id[id_key(each)].add(handle)
            self._names += [(handle, name) for name in names if name]

    def with_id(self, text: str) -> set[str]:
        return self._by_id.get(id_key(text), set())

    def with_name(self, name: str) -> set[str]:
        return {handle for key in name_keys(name) for handle in self._by_name.get(key, ())}

    def with_very_name(self, name: str) -> set[str]:
        """Li Wei and Wei Li can be told apart where the name was not typed, but comes from the same records."""
        return self._by_spelling.get(id_key(name)) or self.with_name(name)

    def spellings(self) -> list[str]:
        return sorted({*self._by_id, *(id_key(name) for _, name in self._names)})

    @cached_property
    def _by_spelling(self) -> dict[str, set[str]]:
        handles = defaultdict(set)
        for handle, name in self._names:
            handles[id_key(name)].add(handle)
        # A name with a comma has its parts turned round, and could be spelt in either way.
        return {} if any("," in name for name in handles) else handles

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        handles = defaultdict(set)
        for handle, name in self._names:
            for key in name_keys(name):
                handles[key].add(handle)
        return handles


def only(*candidates: set[str]) -> str | None:
    """The one whom the first telling clue points to. Later clues can narrow its namesakes down, but not overrule it."""
    left: set[str] = set()
    for clue in filter(None, candidates):
        left = (left & clue or left) if left else clue
    return next(iter(left)) if len(left) == 1 else None
