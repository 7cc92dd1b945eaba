# ruff: noqa: RUF001
import csv
import io
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from babel.dates import format_date, format_skeleton
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.classroom.exports.spreadsheet import csv_bytes
from grader.classroom.intake.class_list import ClassList, Person, read_roster_file
from grader.classroom.intake.tables import amount, column_key
from grader.classroom.intake.times import parse_time
from grader.classroom.intake.translated_times import parse_translated_time
from grader.classroom.intake.worksheet import Worksheet
from grader.errors import UsageError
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
MINUTES = st.datetimes(datetime(2000, 1, 1), datetime(2060, 1, 1)).map(lambda at: at.replace(second=0, microsecond=0))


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


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LIST.encode("utf-16"), "save it as CSV UTF-8"),
        (LIST.encode("cp1252"), "save it as CSV UTF-8"),
        (LIST + 's3,"Three,x@example.org\ns4,Four,y@example.org\n', "after line 3 is never closed"),
        (CANVAS.replace("20.00", "20 or 30"), "line 2: the points of Metrics"),
        (GERMAN.replace("100,00", "n/a"), "looks like Moodle's worksheet"),
        (GERMAN.replace("Keine Abgabe;;100,00", "Keine Abgabe;;50,00"), "differ in the maximum"),
        (GERMAN.replace("Abgegeben", "Abgegeben - bis 31.02.2027 23:59"), "line 2: the time"),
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
    MINUTES,
    st.sampled_from(
        ["%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M:%S", "%d.%m.%Y %H:%M", "%A, %d %B %Y, %I:%M %p", "%b %d, %Y %I:%M%p"]
    ),
)
def test_a_time_reads_the_same_in_any_clear_spelling(time, spelling):
    assert parse_time(time.strftime(spelling)) == time
    assert parse_time(f"{time:%Y-%m-%dT%H:%M}Z") == time.replace(tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        *("1/2/2027", "March 3", "Saturday April 2027", "soon", "", "2027-02-30"),
        *(f"2027-03-01 12:00 {zone}" for zone in ("IST", "CET+1", "UTC+5.5", "UTC+25", "Etc/GMT+2", "+01:00 UTC+2")),
    ],
)
def test_an_unclear_time_is_refused(text):
    with pytest.raises(ValueError, match="Write it like"):
        parse_time(text)


@given(
    st.integers(-12 * 4, 14 * 4).map(lambda quarters: 15 * quarters),
    st.sampled_from(["UTC", "GMT", "utc", "UTC ", ""]),
    st.sampled_from(["23:59", "11:59 PM", "11:59pm"]),
)
def test_an_offset_is_ahead_of_utc_when_it_has_a_plus(ahead, zone, clock):
    sign, (hours, minutes) = "-" if ahead < 0 else "+", divmod(abs(ahead), 60)
    for offset in (f"{hours:02}:{minutes:02}", f"{hours:02}{minutes:02}", *[hours] * (not minutes)):
        time = parse_time(f"2027-03-01 {clock} {zone}{sign}{offset}")
        assert (time.replace(tzinfo=None), time.utcoffset()) == (datetime(2027, 3, 1, 23, 59), timedelta(minutes=ahead))


@pytest.mark.parametrize(
    "text",
    [
        "Dienstag, 2. Februar 2027, 21:05",
        "Dienstag, 02.02.2027, 21:05 Uhr",
        "2027年 02月 2日(火曜日) 21:05",
        "2027年02月2日 星期二 下午9:05",
        "2027年2月2日 21時5分",
        "2027년 2월 02일, 화요일, 오후 9:05",
        "вторник, 2 февраля 2027, 21:05",
        "Вторник, 2 Февраль 2027, 21:05",
        "martes, 2 de febrero de 2027, 9:05 p. m.",
        "mar, 2 feb 2027, 21:05",
        "mardi 2 février 2027 à 21h05",
        "terça, 2 fev. 2027, 21:05",
        "tiistai 2. helmikuuta 2027, 21.05",
        "2 Şubat 2027, Salı, 9:05 ÖS",
        "الثلاثاء، 2 فبراير 2027، 9:05 PM",
        "\u200fالثلاثاء، ٢ شباط ٢٠٢٧، ٩:٠٥ م",
        "วันอังคาร, 2 กุมภาพันธ์ 2570, 9:05PM",
        "Thứ Ba, 2 tháng 02 2027, 9:05 CH",
        "Tuesday, 2 February 2027, 21:05 PM",
        "Jumanne, 2 Februari 2027, 21:05",
    ],
)
def test_a_systems_time_is_read_in_its_language(text):
    assert parse_translated_time(text) == datetime(2027, 2, 2, 21, 5)


@given(
    MINUTES,
    st.sampled_from(["ar", "bg", "cs", "de", "el", "es", "fi", "he", "hi", "hr", "hu", "ja", "ko", "pl", "ru", "th"]),
    st.sampled_from(["hm", "Hm"]),
)
def test_a_time_in_any_language_leads_back(time, language, clock):
    text = f"{format_date(time, 'full', language)}, {format_skeleton(clock, time, locale=language)}"
    assert parse_translated_time(text) == time


@pytest.mark.parametrize(
    "text",
    [
        "5 lip 2027, 21:05",  # July in Polish, June in Croatian
        "lunes, 01/03/2027, 21:05",
        "2. Februar 2027, 9:05 xyz",
        "2. Februar 2027",
        "30. Februar 2027, 21:05",
        "2. Februar 2027, 25:05",
        "سه‌شنبه، ۱۳ بهمن ۱۴۰۵، ۲۱:۰۵",
    ],
)
def test_a_systems_unclear_time_is_not_guessed(text):
    with pytest.raises(ValueError, match="Write it like"):
        parse_translated_time(text)


@given(st.lists(st.sampled_from([*"0127 :./-+,年月م²", "2027", "21:05", "März", "mar", "PM", "UTC", "9" * 30])))
def test_any_text_is_a_time_or_is_refused(pieces):
    for parse in (parse_time, parse_translated_time):
        with suppress(ValueError):
            assert 1970 < parse("".join(pieces)).year < 3000


@pytest.mark.parametrize(("one", "other"), [("राम", "रमा"), ("सुमन", "सोमन"), ("นิด", "นัด"), ("Zoe", "Zoë")])
def test_names_that_differ_in_their_marks_have_different_keys(one, other):
    assert column_key(one) != column_key(other)


@pytest.mark.parametrize(
    ("one", "other"), [("Zoe\u0308", "ZOË"), ("İpek", "ipek"), ("O´Neil", "O'Neil"), ("ＩＤ_٧", "id 7")]
)
def test_spellings_of_one_name_have_one_key(one, other):
    assert column_key(one) == column_key(other)


@pytest.mark.parametrize(
    ("cell", "points"),
    [("12,5", 12.5), ("100,000", 100), ("1,000.50", 1000.5), ("1.000,50", 1000.5), ("1\xa0000", 1000), ("٢٠٫٥", 20.5)],
)
def test_points_are_read_as_each_country_writes_them(cell, points):
    assert amount(cell) == points


@pytest.mark.parametrize(
    "text",
    [
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab (55),Current Score (2027)\n,,,,,Manual Posting,\n"
        '    Points Possible,,,,,12.50,(read only)\n"One, Student",7001,S1,one,A,3,50\n',
        "Student;ID;SIS User ID;SIS Login ID;Section;Lab (55);Aktueller Stand (2027)\n;;;;;Manuelles Posten;\n"
        "    Mögliche Punkte;;;;;12,50;(schreibgeschützt)\nOne, Student;7001;S1;one;A;3,5;50\n",
        "受講生,ID,SIS ユーザー ID,SIS ログイン ID,セクション,Lab (55),現在のスコア (2027)\n"
        '    配点,,,,,12.50,（読み取り専用）\n"One, Student",7001,S1,one,A,3,50\n',
    ],
)
def test_canvas_totals_are_no_assignments(tmp_path, text):
    person = Person("one", "One, Student", "", "7001", "A", ("one", "S1"))
    assert read(tmp_path, text) == ClassList([person], {"Lab (55)": 12.5})


def test_canvas_group_export_gives_the_groups(tmp_path):
    listed = read(
        tmp_path,
        "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
        "One,7001,S1,one,A,Lab 1,31,\nTwo,7002,S2,two,A,Lab 1,31,\nThree,7003,,three,B,,,\n",
    )
    assert listed.people[0] == Person("one", "One", "", "7001", "A", ("one", "S1"))
    assert (len(listed.people), listed.groups, listed.is_group_export) == (3, {"Lab 1": listed.people[:2]}, True)


@pytest.mark.parametrize("heading", ["group", "Group Name", "TEAM"])
def test_an_own_list_gives_groups(tmp_path, heading):
    listed = read(tmp_path, f"id,{heading}\ns1,Owls\ns2,ｏwls.\ns2,Owls\ns3,7\ns4,-\ns5,\n")
    assert {name: [each.id for each in people] for name, people in listed.groups.items()} == {
        "Owls": ["s1", "s2"],
        "7": ["s3"],
    }
    assert (len(listed.people), listed.is_group_export) == (5, False)


def test_brightspace_class_export_loses_its_number_signs(tmp_path):
    text = "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#007,#one,One,Zoë,#\n#,#two,Two,Al,#\n"
    assert read(tmp_path, text).people == [
        Person("one", "Zoë One", aliases=("one", "007")),
        Person("two", "Al Two", aliases=("two",)),
    ]


# Each column's heading in English and in German.
HEADINGS = {
    "identifier": ("Identifier", "ID"),
    "name": ("Full name", "Vollständiger Name"),
    "id_number": ("ID number", "ID-Nummer"),
    "email": ("Email address", "E-Mail-Adresse"),
    "department": ("Department", "Abteilung"),
    "status": ("Status", "Status"),
    "opens": ("Allow submissions from", "Abgabebeginn"),
    "due": ("Due date", "Fälligkeitsdatum"),
    "closes": ("Cut-off date", "Letzte Abgabemöglichkeit"),
    "group": ("Group", "Gruppe"),
    "marker": ("Marker", "Bewerter/in"),
    "grade": ("Grade", "Bewertung"),
    "maximum": ("Maximum grade", "Bestwertung"),
    "scale": ("Scale", "Skala"),
    "workflow": ("Marking workflow state", "Bewertungsstand"),
    "open": ("Grade can be changed", "Bewertung kann geändert werden"),
    "handed_in": ("Last modified (submission)", "Zuletzt geändert (Abgabe)"),
    "text": ("Online text", "Texteingabe online"),
    "graded": ("Last modified (grade)", "Zuletzt geändert (Bewertung)"),
    "feedback": ("Feedback comments", "Feedback als Kommentar"),
}
# A participant; handed in, a draft and nothing; an extension; yes and no.
WORDS = {
    "en": ("Participant {}", "Handed in", "Draft (not submitted)", "Nothing", "Extension until: {}", "Yes", "No"),
    "de": ("Teilnehmer/in{}", "Abgegeben", "Entwurf (nicht abgegeben)", "Nichts", "Verlängert bis: {}", "Ja", "Nein"),
    "ja": ("{}番の参加者", "提出済み", "下書き（未提出）", "提出なし", "{} まで延長", "はい", "いいえ"),
    "ru": ("Участник {}", "Сдано", "Черновик (не сдано)", "Нет ответа", "Срок продлён до - {}", "Да", "Нет"),
    "ar": ("مشارك {}", "مسلمة", "مسودة (غير مسلمة)", "لا تسليم", "تمديد حتى: {}", "نعم", "لا"),
}
SETTINGS = {
    "blind": ("name", "id_number", "email", "department"),
    "no id number": ("id_number",),
    "no email": ("email",),
    "no department": ("department",),
    "no overrides": ("opens", "due", "closes"),
    "no groups": ("group",),
    "no markers": ("marker",),
    "no workflow": ("marker", "workflow"),
    "no online text": ("text",),
    "no feedback": ("feedback",),
}


def march(day):
    return datetime(2027, 3, day, 9 + day, 5)


def moodle_rows(language, columns, maximum="20", grade="", text="42"):
    """A pair, one of them with an extension, then a draft and somebody with nothing."""
    who, handed_in, draft, nothing, extension, yes, no = WORDS[language]

    def on(day):
        return f"{format_date(march(day), 'full', language)}, {format_skeleton('hm', march(day), locale=language)}"

    cells = {
        "identifier": [who.format(number) for number in ("٥٠١" if language == "ar" else 501, 502, 503, 504)],
        "name": ["Zoë One ", "王二", "Three", "Four"],
        "id_number": ["001", "002", "003", ""],
        "email": [f"s{n}@example.org" for n in range(4)],
        "department": ["Physics", "Music", "Physics", ""],
        "status": [
            f"{handed_in} - {extension.format(on(8))}",
            handed_in,
            f"{draft} - {extension.format(on(2))}",
            nothing,
        ],
        "opens": [on(1)] * 4,
        "due": [on(5), on(6), on(5), "-"],
        "closes": [on(12)] * 4,
        "group": ["Owls", "Owls", "Larks", "Wrens"],
        "marker": ["Tutor A", "Tutor B", "", "Tutor A"],
        "grade": [grade] * 4,
        "maximum": [maximum] * 4,
        "scale": ["Poor\n Fair\n Good"] * 4,
        "workflow": ["Open"] * 4,
        "open": [yes, no, yes, yes],
        "handed_in": [on(3), on(3), on(4), "-"],
        "text": [text, text, "", ""],
        "graded": ["-", on(10), "-", "-"],
        "feedback": ["-"] * 4,
    }
    # Beyond German the headings say nothing, so that only the order can tell.
    header = [
        HEADINGS[each][language == "de"] if language in ("en", "de") else HEADINGS[each][0][::-1] for each in columns
    ]
    return [header, *map(list, zip(*(cells[each] for each in columns), strict=True))]


def as_csv(rows):
    csv.writer(saved := io.StringIO()).writerows(rows)
    return saved.getvalue()


@settings(max_examples=150)
@given(
    st.sampled_from(list(WORDS)),
    st.sets(st.sampled_from(list(SETTINGS))),
    st.sampled_from(["20", "20.00", "20,0", None]),
    st.booleans(),
)
def test_a_worksheet_is_read_under_any_settings(tmp_path, language, chosen, maximum, is_graded):
    absent = {"scale" if maximum else "maximum", *(column for each in chosen for column in SETTINGS[each])}
    columns = [each for each in HEADINGS if each not in absent]
    rows = moodle_rows(language, columns, maximum, (maximum or "Fair") * is_graded)
    sheet = read(tmp_path, as_csv(rows))

    def values(field):
        return [getattr(each, field) for each in sheet.participants]

    for field in ("name", "id_number", "email", "group"):
        assert values(field) == ["" if field in absent else row[columns.index(field)].strip() for row in rows[1:]]
    assert values("number") == ["501", "502", "503", "504"]
    assert values("handed_in") == [march(3), march(3), march(4), None]
    assert values("due") == [march(8), *([None, march(2)] if "due" in absent else [march(6), march(5)]), None]
    assert (values("is_draft"), values("is_locked")) == ([False, False, True, False], [False, True, False, False])
    assert (set(values("maximum")), sheet.scale) == (({20}, []) if maximum else ({0}, ["Poor", "Fair", "Good"]))
    kept = [n for n, each in enumerate(columns) if each not in ("text", "feedback")]
    assert [sheet.header, *values("cells")] == [[row[n] for n in kept] for row in rows]
    assert sheet.grade_column == columns.index("grade")


@pytest.mark.parametrize("language", ["en", "de"])
def test_long_online_text_is_read_and_not_kept(tmp_path, language):
    columns = [each for each in HEADINGS if each != "scale"]
    long = moodle_rows(language, columns, text='print("a", 1);\n' * 20_000)
    assert read(tmp_path, as_csv(long)) == read(tmp_path, as_csv(moodle_rows(language, columns)))


def test_a_worksheet_without_its_names_does_not_take_the_emails_for_them(tmp_path):
    [first, _] = read(tmp_path, GERMAN.replace("Vollständiger Name;", "").replace("Same Name;", "")).participants
    assert (first.name, first.email) == ("", "one@example.org")


def test_a_status_is_read_with_a_spreadsheets_dashes(tmp_path):
    status = "Draft (not submitted) – Extension granted until: 12 January 2027 11:59 PM"
    [first, _] = read(tmp_path, WORKSHEET.replace("Submitted for grading", status)).participants
    assert (first.is_draft, first.due) == (True, datetime(2027, 1, 12, 23, 59))


def test_a_time_of_another_calendar_counts_as_missing(tmp_path):
    sheet = read(tmp_path, GERMAN.replace("10.01.2027 21:05", "۲۰ دی ۱۴۰۵، ۲۱:۰۵"))
    assert [each.handed_in for each in sheet.participants] == [None, None]


def test_stored_lists_without_the_newer_fields_still_decode():
    assert msgspec.json.decode(b'{"people": [{"id": "s1"}]}', type=ClassList) == ClassList([Person("s1")])
    assert msgspec.json.decode(b'{"header": [], "grade_column": 0, "participants": []}', type=Worksheet).scale == []


@given(st.text("a~3C<.%[ é'"))
def test_a_gradebook_id_is_harmless_and_leads_back(student):
    assert student_of(gradebook_id(student)) == student
    assert not set(gradebook_id(student)) & set("<%[")


@given(st.text('=+-@a," \t\n1', min_size=2))
def test_text_stays_text_in_a_spreadsheet(text):
    [[cell, number]] = csv.reader(io.StringIO(csv_bytes([[text, -1.5]]).decode(), newline=""))
    assert (cell.removeprefix("'") == re.sub("[\t\n]", " ", text), number) == (True, "-1.5")
    assert cell.strip() == "-" or not cell.lstrip().startswith(("=", "+", "-", "@"))
