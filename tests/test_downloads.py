"""A class with every kind of damage, from every kind of download. With --full it is 300 students of `essentials`."""

import shutil

import pytest

from tests.damage import DAMAGE, answers_of, clean, huge_output
from tests.downloads import FORMATS, Student, write_folder, write_zip
from tests.support import COURSE, results_of, succeed


@pytest.fixture(scope="module")
def twins(tmp_path_factory, full):
    """The damaged class, and the output folder and the results of its clean twin."""
    assignment, folder = COURSE.assignment("essentials" if full else "metrics"), tmp_path_factory.mktemp("twins")
    kinds = [each for each in DAMAGE if each is not huge_output]
    kinds = [huge_output, *(kinds * 20)[: 299 if full else len(kinds)]]
    answers = [answers_of(assignment, number) for number in range(len(kinds))]
    for number, cells in enumerate(answers):
        write_folder(folder / f"clean/{number}", clean(assignment, cells))
    results = results_of(succeed("grade", assignment.name, folder / "clean", "--out", folder / "out", "--json"))
    assert len({result["score"] for result in results.values()}) > 3
    students = [Student(number, kind(assignment, answers[number])) for number, kind in enumerate(kinds)]
    return assignment, students, kinds, folder / "out", results


def verdicts(result):
    return {name: (each["outcome"], each["score"]) for name, each in result["exercises"].items()}


@pytest.mark.parametrize("system", FORMATS)
def test_each_damaged_submission_scores_as_its_clean_twin(twins, tmp_path, system, full):
    assignment, students, kinds, twins_out, expected = twins
    # The large one is read the same way whatever its name, so a quick run has it in one download only.
    students = students if full or system is FORMATS[0] else students[1:]
    files, student_id = system(students, assignment)
    downloads = [write_zip(tmp_path / "download.zip", files), write_folder(tmp_path / "unzipped", files)]
    if system is FORMATS[-1]:
        downloads[1] /= "class"
    for number, download in enumerate(downloads):
        out = tmp_path / f"out{number}"
        shutil.copytree(twins_out / "private", out / "private", ignore=shutil.ignore_patterns("assignments"))
        run = succeed("grade", assignment.name, download, "--out", out, "--json")
        results = results_of(run)
        assert (sorted(results), run.stderr) == (sorted(map(student_id, students)), "")
        for each in students:
            assert verdicts(results[student_id(each)]) == verdicts(expected[str(each.number)]), kinds[
                each.number
            ].__name__
        # What the damage has made new is graded once, and not again for every format.
        shutil.copytree(out / "private/cache", twins_out / "private/cache", dirs_exist_ok=True)
