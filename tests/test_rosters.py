import csv
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.classroom.exports.spreadsheet import csv_bytes
from grader.classroom.intake.class_list import read_roster_file
from grader.classroom.intake.roster import Roster
from grader.classroom.intake.times import parse_time
from grader.errors import UsageError
from grader.reading.submission import HandIn
from grader.results.names import gradebook_id, student_of

LIST = 'id,name,email\ns1,"One, Student",one@example.org\n007,Zoë Two,two@example.org\n'
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Metrics (55)
    Points Possible,,,,,20.00
"One, Student",7001,7002,one,A,
"Two, Student",7002,7001,two,B,3
"""
WORKSHEET = """Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 501,Same Name,one@example.org,Submitted for grading,,100.00,Yes,"Sunday, 10 January 2027, 9:05 PM",-,
Participant 502,Same Name,two@example.org,No submission,,100.00,Yes,-,-,
"""
GERMAN = """ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;\
Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)
Teilnehmer/in501;Same Name;one@example.org;Abgegeben;;100,00;Ja;10.01.2027 21:05;-
Teilnehmer/in502;Same Name;two@example.org;Keine Abgabe;;100,00;Ja;-;-
"""


def read(tmp_path, content):
    (tmp_path / "list.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_roster_file(tmp_path / "list.csv")


def saved_again(text, separator, title, upper, gaps, ending):
    rows = list(csv.reader(io.StringIO(text)))
    rows[0] = [heading.upper() for heading in rows[0]] if upper else rows[0]
    rows = [["Class list, spring"]] * title + [each for row in rows for each in [row, *[[""] * len(row)] * gaps]]
    csv.writer(saved := io.StringIO(), delimiter=separator, lineterminator=ending).writerows(rows)
    return "\ufeff" * upper + saved.getvalue()


@given(st.sampled_from(",;\t|"), st.booleans(), st.booleans(), st.booleans(), st.sampled_from(["\n", "\r\n", "\r"]))
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, separator, title, upper, gaps, ending):
    how = separator, title, upper, gaps, ending
    for text in (LIST, CANVAS):
        assert read(tmp_path, saved_again(text, *how)).people == read(tmp_path, text).people
    assert read(tmp_path, saved_again(WORKSHEET, *how)).participants == read(tmp_path, WORKSHEET).participants


@pytest.mark.parametrize("text", [WORKSHEET, GERMAN])
def test_a_worksheet_is_read_in_any_language(tmp_path, text):
    sheet = read(tmp_path, text)
    assert sheet.grade_column == 4
    assert [(each.number, each.email, each.maximum, each.handed_in) for each in sheet.participants] == [
        ("501", "one@example.org", 100, datetime(2027, 1, 10, 21, 5)),
        ("502", "two@example.org", 100, None),
    ]


def test_what_a_spreadsheet_adds_or_respells_changes_nothing(tmp_path):
    assert read(tmp_path, CANVAS.replace("20.00", "2.0E+01") + "Total,,,,,23\n") == read(tmp_path, CANVAS)
    assert read(tmp_path, CANVAS).canvas_columns == {"Metrics (55)": 20}
    respelt = WORKSHEET.replace("Sunday, 10 January 2027, 9:05 PM", "46397.878472222") + "Total,,,,,200\n"
    assert [each.handed_in for each in read(tmp_path, respelt).participants] == [datetime(2027, 1, 10, 21, 5), None]


def test_students_are_matched_by_what_is_certain(tmp_path):
    own, canvas = Roster(read(tmp_path, LIST), read(tmp_path, WORKSHEET)), Roster(read(tmp_path, CANVAS), None)
    assert canvas.find("7001", HandIn("canvas", "7001", "twostudent")).id == "one"
    assert canvas.find("7003", HandIn("canvas", "7003", "twostudent")) is None
    assert own.find("9", HandIn("canvas", "9", "twozoë")).id == "007"
    assert own.find("Same Name", HandIn("moodle", "502", "Same Name")).id == "007"
    assert own.find("ONE@example.org", HandIn()).id == "s1"
    assert own.find("Same Name", HandIn("moodle", "503", "Same Name")) is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LIST.encode("utf-16"), "save it as CSV UTF-8"),
        (LIST.encode("cp1252"), "save it as CSV UTF-8"),
        ("a,b\n1,2\n", "no header row"),
        ("id,name\n", "lists no student"),
        (LIST + "s1,Other,x@example.org\n", "line 4: s1 is listed twice"),
        (LIST + "s3,Three, Student,x@example.org\n", "line 4: there are more values than headings"),
        (LIST + "1.23457E+11,Three,x@example.org\n", "line 4: a spreadsheet has rounded"),
        (
            WORKSHEET.replace("Sunday, 10 January 2027, 9:05 PM", "10/01/2027 21:05"),
            "line 2: .* could be 01 October or 10 January",
        ),
    ],
)
def test_a_doubtful_list_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, content)


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2060, 1, 1)).map(lambda time: time.replace(second=0, microsecond=0)),
    st.sampled_from(
        ["%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M:%S", "%d.%m.%Y %H:%M", "%A, %d %B %Y, %I:%M %p", "%b %d, %Y %I:%M%p"]
    ),
)
def test_a_time_reads_the_same_in_any_clear_spelling(time, spelling):
    assert parse_time(time.strftime(spelling)) == time
    assert parse_time(f"{time:%Y-%m-%dT%H:%M}Z") == time.replace(tzinfo=UTC)


@pytest.mark.parametrize("text", ["1/2/2027", "March 3", "2027-03-01 12:00 IST", "soon", "", "2027-02-30"])
def test_an_unclear_time_is_refused(text):
    with pytest.raises(ValueError, match="Write it like"):
        parse_time(text)


@given(st.text("a~3C<.%[ é'"))
def test_a_gradebook_id_is_harmless_and_leads_back(student):
    assert student_of(gradebook_id(student)) == student
    assert not set(gradebook_id(student)) & set("<%[")


@given(st.text('=+-@a," \t\n1', min_size=2))
def test_text_stays_text_in_a_spreadsheet(text):
    [[cell, number]] = csv.reader(io.StringIO(csv_bytes([[text, -1.5]]).decode(), newline=""))
    assert (cell in (text, f"'{text}"), number) == (True, "-1.5")
    assert cell.strip() == "-" or not cell.lstrip().startswith(("=", "+", "-", "@"))
