"""What the output folder remembers beside its results, so that later commands need not be told again."""

from pathlib import Path

import msgspec

from grader.classroom.gradebook.deadlines import Policy
from grader.classroom.intake.class_list import ClassList, read_roster_file
from grader.classroom.intake.deliveries import Skipped
from grader.classroom.intake.roster import Roster
from grader.classroom.intake.worksheet import Worksheet
from grader.course import Course
from grader.errors import UsageError
from grader.results.folder import OutputFolder
from grader.results.result import FORMAT_VERSION


class Setting(msgspec.Struct, kw_only=True):
    """How an assignment was last graded."""

    format: int = FORMAT_VERSION
    course: str = ""  # empty for the bundled one
    checks_digest: str = ""
    stubs: dict[str, str] = {}
    solutions: dict[str, str] = {}
    not_graded: list[Skipped] = []


class Records:
    def __init__(self, folder: OutputFolder, assignment: str) -> None:
        self._folder, self._own = folder, folder.private / "assignments" / assignment

    @property
    def exist(self) -> bool:
        return (self._own / "setting.json").is_file()

    def setting(self) -> Setting:
        return self._folder.read(self._own / "setting.json", Setting) or Setting()

    def course(self) -> Path | None:
        """The course that it was last graded with."""
        return Path(self.setting().course or Course.bundled().root) if self.exist else None

    def policy(self) -> Policy:
        return self._folder.read(self._own / "policy.json", Policy) or Policy()

    def zone_of_others(self) -> str:
        """The time zone that the folder's other assignments agree on, if they do."""
        policies = (self._folder.read(path, Policy) for path in self._own.parent.glob("*/policy.json"))
        zones = {policy.zone for policy in policies if policy and "/" in policy.zone}
        return zones.pop() if len(zones) == 1 else ""

    def roster(self) -> Roster:
        listed = self._folder.read(self._folder.private / "roster.json", ClassList)
        return Roster(listed or ClassList(), self._folder.read(self._own / "worksheet.json", Worksheet))

    def keep(self, record: Setting | Policy | ClassList | Worksheet) -> None:
        name = f"{type(record).__name__.lower()}.json"
        self._folder.write(
            self._folder.private / "roster.json" if isinstance(record, ClassList) else self._own / name, record
        )

    def keep_rosters(self, paths: list[Path]) -> Roster:
        """They replace those given before. A class list serves every assignment, and a worksheet only its own."""
        read = [read_roster_file(path) for path in paths]
        if lists := [each for each in read if isinstance(each, ClassList)]:
            people = {person.id.casefold(): person for each in lists for person in each.people}
            columns = {name: points for each in lists for name, points in each.canvas_columns.items()}
            self.keep(ClassList(list(people.values()), columns))
        if sheets := [each for each in read if isinstance(each, Worksheet)]:
            if any(each.header != sheets[0].header for each in sheets):
                raise UsageError("These worksheets have different columns, so they are not of one assignment.")
            participants = {one.number: one for each in sheets for one in each.participants}
            self.keep(msgspec.structs.replace(sheets[0], participants=list(participants.values())))
        return self.roster()
