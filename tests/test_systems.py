# ruff: noqa: RUF001
"""What the names in each system's download say about the student and the attempt."""

import io
from datetime import datetime

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from grader.classroom.intake.files import File
from grader.classroom.intake.systems import recognise

WORD = st.text(st.characters(categories=["Ll", "Lo", "Mn", "Mc"]), min_size=1, max_size=8)
MINUTES = st.datetimes(datetime(2020, 1, 1), datetime(2060, 1, 1)).map(lambda at: at.replace(second=0, microsecond=0))
STAMP = "2027-02-02-21-05-00"
AT = datetime(2027, 2, 2, 21, 5)


def claims(names, receipts=None):
    """Each file's hand-in and its own name, or None where no system is recognised."""
    contents = dict.fromkeys(names, "") | (receipts or {})
    files = [
        File(tuple(name.split("/")), name, len(text.encode()), lambda text=text: io.BytesIO(text.encode()))
        for name, text in contents.items()
    ]
    found = recognise(files, "metrics")
    return found and [(hand_in, file.name) for index in sorted(found) for _, hand_in, file in found[index]]


@given(
    st.lists(st.tuples(WORD, st.sampled_from(["", "7", "٧"])).map("".join), min_size=1, max_size=3).map("_".join),
    st.booleans(),
    st.integers(1, 10**15),
    st.integers(13, 10**15),
    st.sampled_from(["a.py", "04_a.py", "20271234_5_a.py", "LATE_1_2_a.py", "text.html"]),
)
def test_the_first_two_numbers_are_canvas_user_and_attachment(name, is_late, user, attachment, own):
    [(hand_in, file)] = claims([f"{name}_{'LATE_' * is_late}{user}_{attachment}_{own}"])
    assert (hand_in.system, hand_in.name, hand_in.key, hand_in.attempt) == ("canvas", name, str(user), attachment)
    assert (hand_in.marked_late, file) == (is_late, own)


def test_a_canvas_group_may_be_named_by_a_number():
    found = claims(["team12_71_900_1_a.py", "3_1234567_901_a.py"])
    assert [(each.name, each.key) for each, _ in found] == [("team12", "71"), ("3", "1234567")]


def test_an_anonymous_student_keeps_texts_and_links():
    found = claims(["anon_x7Qz1_text.html", "LATE_anon_40417_link.html", "anon_40417_900_1_a.py"])
    assert [(each.key, each.name, each.marked_late) for each, _ in found] == [
        ("anon_x7Qz1", "", False),
        ("anon_40417", "", True),
        ("anon_40417", "", False),
    ]


def test_a_student_named_anon_is_not_anonymous():
    assert [each.key for each, _ in claims(["anon_7001_900_a.py", "two_7002_901_a.py"])] == ["7001", "7002"]


@pytest.mark.parametrize(
    "names",
    [
        ["one_2027_01_final.py"],
        ["one_2026_12_final.py", "two_2027_11_final.py"],
        ["one_101_4_final.py", "two_101_4_final.py"],
        ["my lab_7001_900_a.py"],
        [f"ml_lab_{name}_{STAMP}_a.py" for name in ("one", "two")],
        [f"one_final_{STAMP}_a.py"],
        ["1-2 - notes from 2027.py"],
    ],
)
def test_names_that_students_chose_are_no_systems(names):
    assert claims(names) is None


@pytest.mark.parametrize("word", ["attempt", "Versuch", "lần thử", "попытка", "尝试", "محاولة", "प्रयास"])
def test_blackboard_is_read_whatever_an_attempt_is_called(word):
    found = claims([f"Lab_4 Metrics_{user}_{word}_{STAMP}_my_work.py" for user in ("s_1", "two")])
    assert [(each.system, each.key, each.at, file) for each, file in found] == [
        ("blackboard", user, AT, "my_work.py") for user in ("s_1", "two")
    ]


@pytest.mark.parametrize("word", ["tentative", "lần_thử"])
@pytest.mark.parametrize(
    "line",
    [
        "Name: Zoë (Z) One (s_1)\r\nAssignment: Lab (4)",
        "\ufeffNom complet\xa0: Zoë (Z) One (s_1)",
        "姓名：Zoë (Z) One（s_1）",
        "\u200fनाम: Zoë (Z) One \u200e(\u200es_1)\u200f",
    ],
)
def test_a_receipt_names_the_student_in_any_language(word, line):
    found = claims(
        [f"Lab_{user}_{word}_{STAMP}_a.py" for user in ("s_1", "s_2")], {f"Lab_s_1_{word}_{STAMP}.txt": line}
    )
    assert [(each.key, each.name) for each, _ in found[:2]] == [("s_1", "Zoë (Z) One"), ("s_2", "")]


@given(
    st.sampled_from(["Zoë One", "zone Zoë One-Two", "A2027 April May", "2027 王 小明"]),
    MINUTES,
    st.sampled_from([("en", "MMM d, y"), ("fr", "d MMM y"), ("es", "long"), ("de", "medium"), ("ja", "long")]),
    st.sampled_from(["{twelve}{at:%M %p}", "{at:%H%M}", "{at.hour}{at:%M}", "{at:%H_%M}"]),
    st.sampled_from([(" - ", " "), ("_", " "), ("_", "_"), ("_-_", "_")]),
    st.sampled_from(["a.py", "04_a.py", "Jan 5, 2020 101 AM - a.py"]),
    st.booleans(),
)
def test_brightspace_names_lead_back(name, at, spelling, clock, joints, own, is_folder):
    (language, pattern), (separator, space) = spelling, joints
    time = f"{format_date(at, pattern, language)} {clock.format(at=at, twelve=at.hour % 12 or 12)}"
    start = separator.join(["31-9", name.replace(" ", space), time.replace(" ", space)])
    [(hand_in, file)] = claims(["index.html", f"{start}{'/' if is_folder else separator}{own}"])
    assert (hand_in.system, hand_in.key, hand_in.name, hand_in.at, file) == ("brightspace", "31", name, at, own)


@pytest.mark.parametrize(
    ("time", "at"),
    [("2 feb. 2027 905 p. m.", AT), ("2027-02-02 2105", AT), ("03-04-2027 905 PM", None), ("2 Xyz 2027 2105", None)],
)
def test_a_brightspace_student_is_known_even_where_the_time_is_not(time, at):
    [(hand_in, _)] = claims([f"31-9 - Zoë One - {time}/a.py"])
    assert (hand_in.key, hand_in.name, hand_in.at) == ("31", "Zoë One", at)
