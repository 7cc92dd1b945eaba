"""Packs a class as each system's bulk download has it. Where the system keeps an earlier attempt, there is one."""

from dataclasses import dataclass

from tests.damage import zipped

FIRST_TRY = {"first.py": b"print('a first try')"}


@dataclass
class Student:
    number: int
    files: dict

    @property
    def name(self):
        return f"Zoë{chr(97 + self.number % 26)}{chr(97 + self.number // 26)} O'Test-Person"

    @property
    def login(self):
        return f"user_{self.number}"


def canvas(students, assignment):
    files = {}
    for each in students:
        start = f"otestperson{each.name.split()[0].lower()}_{'LATE_' * (each.number % 5 == 0)}{7000 + each.number}"
        for index, (name, content) in enumerate(each.files.items()):
            files[f"{start}_{900000 + 10 * each.number + index}_{name}"] = content
    return files, lambda each: str(7000 + each.number)


def moodle(students, assignment, joint="/"):
    return {
        f"{each.name}_{500 + each.number}_assignsubmission_file{joint}{name}": content
        for each in students
        for name, content in each.files.items()
    }, lambda each: each.name


def moodle_flat(students, assignment):
    return moodle(students, assignment, "_")


def blackboard(students, assignment):
    files = {}
    for each in students:
        for time, own in (("2027-01-09-23-05-00", FIRST_TRY), ("2027-01-10-09-00-00", each.files)):
            start = f"Lab_1 Basics_{each.login}_attempt_{time}"
            files[f"{start}.txt"] = f"Name: {each.name} ({each.login})\nAssignment: Lab_1 Basics\n".encode()
            files |= {f"{start}_{name}": content for name, content in own.items()}
    return files, lambda each: each.login


def brightspace(students, assignment):
    return {"index.html": b"<html>"} | {
        f"{3000 + each.number}-4455 - {each.name} - Jan 10, 2027 {time}/{name}": content
        for each in students
        for time, own in (("1222 AM", FIRST_TRY), ("905 AM", each.files))
        for name, content in own.items()
    }, lambda each: str(3000 + each.number)


def gradescope(students, assignment):
    listed = "".join(
        f"submission_{80 + each.number}:\n  :submitters:\n  - :name: {each.name}\n    :sid: '00{each.number}'\n"
        f"    :email: {each.login}@example.org\n  :created_at: 2027-01-10 09:00:00.000000000 Z\n  :score: 0.0\n"
        for each in students
    )
    files = {
        f"submission_{80 + each.number}/{name}": content for each in students for name, content in each.files.items()
    }
    files["submission_metadata.yml"] = f"---\n{listed}".encode()
    return {f"assignment_1_export/{name}": content for name, content in files.items()}, lambda each: f"00{each.number}"


def classroom(students, assignment):
    return {
        f"lab-1-submissions/lab-1-{each.login}/{name}": content
        for each in students
        for name, content in (each.files | {".git/HEAD": b"main", "README.md": b"# Lab"}).items()
    }, lambda each: each.login


def nbgrader(students, assignment):
    return {
        f"submitted/{each.login}/{folder}/{name}": content
        for each in students
        for folder, own in (("other", FIRST_TRY), (assignment.name, each.files))
        for name, content in (own | {"timestamp.txt": b"2027-01-10 09:00:00.000000 UTC"}).items()
    }, lambda each: each.login


def folders(students, assignment):
    files = {f"class/{each.login}/{name}": content for each in students for name, content in each.files.items()}
    return files, lambda each: each.login


FORMATS = [canvas, moodle, moodle_flat, blackboard, brightspace, gradescope, classroom, nbgrader, folders]


def write_zip(path, files):
    path.write_bytes(zipped(files))
    return path


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
