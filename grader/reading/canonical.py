"""A program without its comments, blank lines and place in the file.

This is the form that is graded. So identical answers can share a verdict, which holds nothing of anyone's own.
"""

import io
import tokenize
from contextlib import suppress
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
        for line, text, error, error_line in plain.statements:
            first = len(own_lines) + 1
            kept = dict(enumerate(text.split("\n"))) if error else _code_lines(text)
            statements.append((first, "\n".join(kept.values()), error, error_line - line + first if error else 0))
            own_lines += [line + offset for offset in kept]
        plain.statements = statements
        if plain.lookalike:
            own_lines.append(plain.lookalike[1])
            plain.lookalike = plain.lookalike[0], len(own_lines)
        return cls(plain, dict(enumerate(own_lines, start=1)))

    @cached_property
    def digest(self) -> str:
        return sha256(msgspec.msgpack.encode(self.program)).hexdigest()


def _code_lines(text: str) -> dict[int, str]:
    lines = dict(enumerate(text.split("\n")))
    if "#" not in text and all(line.strip() for line in lines.values()):
        return lines
    with suppress(tokenize.TokenError, SyntaxError):
        for token in list(tokenize.generate_tokens(io.StringIO(text).readline)):
            row, column = token.start[0] - 1, token.start[1]
            if token.type == tokenize.COMMENT:
                lines[row] = lines[row][:column].rstrip()
            # A blank line that ends a continued one is part of the syntax.
            elif token.type == tokenize.NL and not lines[row].strip() and not lines.get(row - 1, "").endswith("\\"):
                del lines[row]
    return lines
