"""A program without its comments, blank lines and place in the file.

This is the form that is graded. So identical answers can share a verdict, which holds nothing of anyone's own.
"""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import msgspec

from grader.reading.program import PlainProgram, Program


@dataclass(frozen=True)
class Canonical:
    program: PlainProgram
    own_lines: dict[int, int]  # from each line here to that in the learner's file

    @classmethod
    def of(cls, program: Program) -> "Canonical":
        plain, statements = program.plain(), []
        own_lines: list[int] = []
        for each in program.statements:
            first = len(own_lines) + 1
            error_line = each.error_line - each.line + first if each.error else 0
            statements.append((first, "\n".join(each.code_lines.values()), each.error, error_line))
            own_lines += [each.line + offset for offset in each.code_lines]
        plain.statements = statements
        if plain.lookalike:
            own_lines.append(plain.lookalike[1])
            plain.lookalike = plain.lookalike[0], len(own_lines)
        return cls(plain, dict(enumerate(own_lines, start=1)))

    @cached_property
    def digest(self) -> str:
        return sha256(msgspec.msgpack.encode(self.program)).hexdigest()
