"""A student's name where it must be harmless: nbgrader puts ids into patterns, addresses and pages as they are."""

import re

_UNSAFE = re.compile(r"""[<>"&*?\[\]#%\\\x00-\x1f\x7f]|^\.|~(?=[0-9A-F]{2})""")
_ESCAPED = re.compile(r"~([0-9A-F]{2})")
_MAX_BYTES = 200


def gradebook_id(student: str) -> str:
    return _UNSAFE.sub(lambda found: f"~{ord(found[0]):02X}", student)


def student_of(identifier: str) -> str:
    student = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), identifier)
    return student if gradebook_id(student) == identifier else identifier


def can_be_stored(student: str) -> bool:
    return bool(student.strip(".")) and len(gradebook_id(student).encode()) <= _MAX_BYTES
