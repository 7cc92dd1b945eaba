"""How each learning management system names the files of a bulk download."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from typing import Any

from grader.classroom.intake.brightspace_names import read_brightspace_name
from grader.classroom.intake.deliveries import may_hold_work
from grader.classroom.intake.files import File, Refused
from grader.classroom.intake.times import parse_time
from grader.errors import UsageError
from grader.reading.submission import HandIn

# The student, what is known of the attempt, and the file with its path inside the attempt.
Claim = tuple[str, HandIn, File]
# By the file's position in the list. A file of the system's own has no claims.
Claims = dict[int, list[Claim]]

# Each pattern takes the first place that fits, since the rest of the name is the student's to choose.
_MOODLE = re.compile(r"(.*?)_(\d+)_assignsubmission_[a-z]+(?:_(.*))?", re.S)
# The title and the username, the word for "attempt", the time, and the file.
_BLACKBOARD = re.compile(r"(.+?)_([^_]+)_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))", re.S)
# Canvas takes spaces and punctuation out of a name. Python's \w would leave out combining marks as well.
_CANVAS_NAME = r"[^\s\x00-/:-@\[-^`{-\x7f]*?"
_CANVAS_REST = r"(?:([0-9]+)_(.+)|(?:text|link)\.html)"
_CANVAS = re.compile(rf"({_CANVAS_NAME})_((?i:LATE_))?([0-9]+)_{_CANVAS_REST}", re.S)
_CANVAS_ANONYMOUS = re.compile(rf"((?i:LATE_))?anon_([A-Za-z0-9]+)_{_CANVAS_REST}", re.S)
_RECEIPT_NAME = re.compile(r"[^:\uff1a]*[:\uff1a](.*)[(\uff08](.+)[)\uff09]\W*")
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_GRADESCOPE_LIST = "submission_metadata.yml"
_MAX_LIST_BYTES = 200_000_000
_MAX_RECEIPT_BYTES = 1_000_000
_MAX_RECEIPT_LINE = 500


def recognise(files: list[File], assignment: str) -> Claims | None:
    """A system's naming holds when most entries follow it, so that one file's name cannot decide."""
    work = {file.parts[0] for file in files if len(file.parts) > 1 or may_hold_work(file)}
    readers: list[Callable[[list[File], str], Claims]] = [_gradescope, _moodle, _blackboard, _brightspace, _canvas]
    for read in readers:
        claims = read(files, assignment)
        claimed = {files[index].parts[0] for index, found in claims.items() if found}
        if claimed and 2 * len(claimed) > len(work | claimed):
            return claims
    return None


def _matches(pattern: re.Pattern[str], files: list[File]) -> Iterator[tuple[int, File, re.Match[str]]]:
    return ((index, file, found) for index, file in enumerate(files) if (found := pattern.fullmatch(file.parts[0])))


def _inside(file: File, rest: str | None) -> File:
    """The system's name for the attempt is either a folder, or the start of the file's own name."""
    return file.moved(*([rest, *file.parts[1:]] if rest else file.parts[1:] or file.parts))


def _moodle(files: list[File], _: str) -> Claims:
    claims: Claims = {}
    for index, file, found in _matches(_MOODLE, files):
        name, participant, rest = found.groups()
        hand_in = HandIn("moodle", participant, name, prefix=f"{name}_{participant}_")
        claims[index] = [(name, hand_in, _inside(file, rest))]
    return claims


def _brightspace(files: list[File], _: str) -> Claims:
    claims: Claims = {index: [] for index, file in enumerate(files) if file.parts == ("index.html",)}
    for index, file in enumerate(files):
        if found := read_brightspace_name(file.parts[0]):
            hand_in, rest = found
            claims[index] = [(hand_in.key, hand_in, _inside(file, rest))]
    return claims


def _blackboard(files: list[File], assignment: str) -> Claims:
    matches = list(_matches(_BLACKBOARD, files))
    receipts = ((found, _receipt(file, f"{found[1]}_")) for _, file, found in matches if not found[4])
    people = {found[1]: person for found, person in receipts if person}
    # One download has one word for "attempt". Where that field varies, it is rather somebody's name.
    if len({found[2] for _, _, found in matches}) > 1:
        words = {"attempt", *(found[2] for _, _, found in matches if found[1] in people)}
        matches = [each for each in matches if each[2][2] in words]
    title, ending = _around_username({found[1] for _, _, found in matches}, people, assignment)
    claims: Claims = {}
    for index, file, found in matches:
        start, word, time, rest = found.groups()
        if "_" not in start and word != "attempt":
            continue
        name, user = people.get(start, ("", start.removeprefix(title).removesuffix(ending)))
        with suppress(ValueError):
            hand_in = HandIn("blackboard", user, name, at=datetime.strptime(time, "%Y-%m-%d-%H-%M-%S"))
            claims[index] = [(user, hand_in, _inside(file, rest or "receipt"))]
    return claims


def _receipt(file: File, start: str) -> tuple[str, str] | None:
    """Its first line has a label, the full name, and the username in brackets."""
    with suppress(Refused):
        line = file.read(_MAX_RECEIPT_BYTES).decode(errors="replace").lstrip().partition("\n")[0]
        found = _RECEIPT_NAME.fullmatch(_DIRECTION_MARKS.sub("", line[:_MAX_RECEIPT_LINE]))
        if found and f"_{found[2].strip()}_" in start:
            return found[1].strip(), found[2].strip()
    return None


def _around_username(starts: set[str], people: dict[str, tuple[str, str]], assignment: str) -> tuple[str, str]:
    """The title, and any first words of "attempt". They and the usernames may all hold underscores."""
    for start, (_, user) in people.items():
        title, _, ending = f"{start}_".rpartition(f"_{user}_")
        return f"{title}_", f"_{ending}"[:-1]
    words = zip(*(start.split("_")[:-1] for start in starts), strict=False)
    shared = "".join(f"{same[0]}_" for same in takewhile(lambda each: len(set(each)) == 1, words))
    named = re.match(rf".*?{re.escape(assignment)}[^_]*_", shared, re.I)
    return named[0] if named else shared, ""


def _canvas(files: list[File], _: str) -> Claims:
    named = {index: found for index, _, found in _matches(_CANVAS, files)}
    anonymous = {index: found for index, _, found in _matches(_CANVAS_ANONYMOUS, files)}
    if named.keys() - anonymous.keys():
        # Among students with names, Anon is one more.
        anonymous = {
            index: found for index, found in anonymous.items() if not (index in named and named[index][1] == "anon")
        }
    claims: Claims = {}
    for index, found in anonymous.items():
        late, code, attachment, rest = found.groups()
        claims[index] = [_canvas_claim(files[index], "", late, f"anon_{code}", attachment, rest)]
    # No id starts with a zero.
    named = {
        index: found
        for index, found in named.items()
        if index not in anonymous and not any(number.startswith("0") for number in (found[3], found[4] or ""))
    }
    if not _are_canvas_ids(list(named.values())):
        return claims
    return claims | {index: [_canvas_claim(files[index], *found.groups())] for index, found in named.items()}


def _are_canvas_ids(matches: list[re.Match[str]]) -> bool:
    """In ada_2027_11_final.py the numbers are a date, and others may have the same one."""
    if all(re.fullmatch(r"20\d\d_(\d|1[012])", f"{found[3]}_{found[4]}") for found in matches):
        return False
    names: dict[str, set[str]] = defaultdict(set)
    for found in matches:
        names[found[3]].add(found[1])
    return 2 * sum(len(each) for each in names.values() if len(each) > 1) <= len(names)


def _canvas_claim(
    file: File, name: str, late: str | None, user: str, attachment: str | None, rest: str | None
) -> Claim:
    prefix, attempt = file.parts[0].removesuffix(rest or ""), int((attachment or "0")[:18])
    hand_in = HandIn("canvas", user, name, prefix=prefix if rest else "", attempt=attempt, marked_late=bool(late))
    # Canvas numbers a file whose name the student has used before.
    plain = rest and re.sub(r"-(\d|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)", "", rest)
    sent_as = rest if rest and len(file.parts) == 1 else ""
    return user, hand_in, replace(_inside(file, plain), attempt=attempt, sent_as=sent_as)


def _gradescope(files: list[File], _: str) -> Claims:
    claims: Claims = {index: [] for index, file in enumerate(files) if file.parts == (_GRADESCOPE_LIST,)}
    if not claims or not any(re.fullmatch(r"submission_\d+", file.parts[0]) for file in files):
        return {}
    attempts = _gradescope_list(files[min(claims)])
    for index, file in enumerate(files):
        if people := attempts.get(file.parts[0]):
            claims[index] = [(person.key, person, _inside(file, None)) for person in people]
    return claims


def _gradescope_list(file: File) -> dict[str, list[HandIn]]:
    import yaml

    def person(submitter: Any, created: Any) -> HandIn:
        name, email, number = (_yaml_text(submitter.get(key)) for key in (":name", ":email", ":sid"))
        at = parse_time(re.sub(r" Z$", "Z", created)) if isinstance(created, str) and created else None
        return HandIn("gradescope", number or email or name, name, email, at=at)

    try:
        # Every value stays text, so that an id keeps its leading zeros and Ruby's tags build nothing.
        listed = yaml.load(file.read(_MAX_LIST_BYTES), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return {
            folder: [person(submitter, entry.get(":created_at")) for submitter in entry[":submitters"] or ()]
            for folder, entry in listed.items()
        }
    except (Refused, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{file.where} is not Gradescope's list of submissions: {error}") from error


def _yaml_text(value: Any) -> str:
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""
