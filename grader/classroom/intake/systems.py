"""How each learning management system names the files of a bulk download."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from typing import Any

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
_BLACKBOARD = re.compile(r"(.+?)_attempt_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))", re.S)
_BRIGHTSPACE = re.compile(
    r"(\d+)-\d+ - (.+?) - ([^-]+? \d{4}) (\d{1,2})[:_]?(\d\d)(?:\s?([AP]M))?(?: - (.+))?", re.I | re.S
)
_CANVAS = re.compile(r"(\w*?)_((?i:LATE_))?([1-9]\d*)_(?:(\d+)_(.+)|(?:text|link)\.html)", re.S)
_CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(\d+)_(.+)", re.S)
_RECEIPT_NAME = re.compile(r"^\W*\w+: *(.*) \((.+)\)\s*$")
_GRADESCOPE_LIST = "submission_metadata.yml"
_MAX_LIST_BYTES = 200_000_000
_MAX_RECEIPT_BYTES = 1_000_000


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
    for index, file, found in _matches(_BRIGHTSPACE, files):
        user, name, day, hour, minute, half, rest = found.groups()
        with suppress(ValueError):
            hand_in = HandIn("brightspace", user, name, at=parse_time(f"{day} {hour}:{minute} {half or ''}"))
            claims[index] = [(user, hand_in, _inside(file, rest))]
    return claims


def _blackboard(files: list[File], assignment: str) -> Claims:
    matches = list(_matches(_BLACKBOARD, files))
    people = {found[1]: person for _, file, found in matches if not found[3] and (person := _receipt(file, found[1]))}
    title = _blackboard_title({found[1] for _, _, found in matches}, people, assignment)
    claims: Claims = {}
    for index, file, found in matches:
        name, user = people.get(found[1], ("", found[1].removeprefix(title)))
        with suppress(ValueError):
            hand_in = HandIn("blackboard", user, name, at=datetime.strptime(found[2], "%Y-%m-%d-%H-%M-%S"))
            claims[index] = [(user, hand_in, _inside(file, found[3] or "receipt"))]
    return claims


def _receipt(file: File, start: str) -> tuple[str, str] | None:
    """Its first line has the full name, and the username in brackets."""
    with suppress(Refused):
        found = _RECEIPT_NAME.match(file.read(_MAX_RECEIPT_BYTES).decode(errors="replace").partition("\n")[0])
        if found and start.endswith(f"_{found[2]}"):
            return found[1], found[2]
    return None


def _blackboard_title(starts: set[str], people: dict[str, tuple[str, str]], assignment: str) -> str:
    """Both the title and the usernames may hold underscores."""
    for start, (_, user) in people.items():
        return start.removesuffix(user)
    words = zip(*(start.split("_")[:-1] for start in starts), strict=False)
    shared = "".join(f"{same[0]}_" for same in takewhile(lambda each: len(set(each)) == 1, words))
    named = re.match(rf".*?{re.escape(assignment)}[^_]*_", shared, re.I)
    return named[0] if named else shared


def _canvas(files: list[File], _: str) -> Claims:
    claims: Claims = {}
    for index, file, found in _matches(_CANVAS_ANONYMOUS, files):
        late, code, attachment, rest = found.groups()
        claims[index] = [_canvas_claim(file, "", late, f"anon_{code}", attachment, rest)]
    matches = [each for each in _matches(_CANVAS, files) if each[0] not in claims]
    certain = [len(found[3]) for _, _, found in matches if found[2] or not re.match(r"\d+_", found[5] or "")]
    shortest = min(certain, default=4)
    names: dict[str, set[str]] = defaultdict(set)
    for index, file, found in matches:
        name, late, user, attachment, rest = found.groups()
        # A name may end in a number, which is then much shorter than the others' ids.
        if not late and len(user) < shortest and (shifted := re.fullmatch(r"(\d+)_(.+)", rest or "", re.S)):
            name, user, attachment, rest = f"{name}_{user}", attachment, shifted[1], shifted[2]
        names[user].add(name)
        claims[index] = [_canvas_claim(file, name, late, user, attachment, rest)]
    # In ada_2027_01_final.py and bob_2027_01_final.py, the numbers are a date.
    return claims if 2 * sum(len(each) for each in names.values() if len(each) > 1) <= len(names) else {}


def _canvas_claim(
    file: File, name: str, late: str | None, user: str, attachment: str | None, rest: str | None
) -> Claim:
    prefix, attempt = file.parts[0].removesuffix(rest or ""), int((attachment or "0")[:18])
    hand_in = HandIn("canvas", user, name, prefix=prefix if rest else "", attempt=attempt, marked_late=bool(late))
    # Canvas numbers a file whose name the student has used before.
    rest = rest and re.sub(r"-(\d|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)", "", rest)
    return user, hand_in, replace(_inside(file, rest), attempt=attempt)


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
