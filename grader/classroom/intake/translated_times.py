"""The times that a learning management system writes, in whichever language the instructor uses it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cache, lru_cache
from itertools import dropwhile
from typing import NamedTuple

from grader.classroom.intake.tables import plain
from grader.classroom.intake.times import AmbiguousTime, parse_time

_Words = tuple[str, ...]

# These are asked first, and win a tie. Loading every language takes seconds.
_COMMON = (
    "en af ar ar_DZ ar_MA ar_SY bg bn ca cs cy da de de_AT el es es_MX es_PE et eu fa fi fr fr_CA ga gl he hi hr hu id "
    "is it ja ko lt lv ms nb nl nn pl pt pt_PT ro ru sk sl sr sr_Latn sv th tr uk vi zh zh_Hant"
)
# Chinese, Japanese and Korean leave no space between words, so each of their signs is one.
_SIGNS = "\u3040-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"\d+|[{_SIGNS}]|[^\s\x00-@\[-`{{-\x7f\u060c\u05f3\u2010-\u2027\u3001\u3002{_SIGNS}]+")
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f]")
_CLOCKS = (
    re.compile(r"(?<!\d)(\d\d?):(\d\d)(?::(\d\d))?(?!\d)"),
    re.compile(r"(?<!\d)(\d\d?) ?[h時时点點시] ?(\d\d?)(?!\d) ?(?:[分분] ?(?:(\d\d?)[秒초])?)?"),
    re.compile(r"(?<![\d.])(\d\d?)\.(\d\d)(?:\.(\d\d))?(?!\.?\d)"),
)
_DATE_IN_DIGITS = re.compile(r"(?<![\d.:])(?:\d{4}([./-]) ?\d\d?\1 ?\d\d?|\d\d?([./-]) ?\d\d?\2 ?(?:\d\d){1,2})(?!\d)")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_LONGEST = 300
_MOST_WORDS_IN_NAME = 8
_BUDDHIST_ERA = 543
_HOURS_ADDED = {"am": 0, "morning": 0, "pm": 12, "afternoon": 12, "evening": 12}
_ENGLISH_HALVES: dict[_Words, int] = {("am",): 0, ("a", "m"): 0, ("pm",): 12, ("p", "m"): 12}


@dataclass(frozen=True)
class _Language:
    months: dict[_Words, set[int]]
    weekdays: dict[_Words, set[int]]
    halves: dict[_Words, int]  # the hours that a word such as "pm" adds
    half_comes_first: bool
    periods: set[str]  # the words for any part of the day
    harmless: set[str]  # the words of its dates that say nothing of the half of the day


@dataclass(frozen=True)
class _Parts:
    """A time of day, the words on either side of it, and the date if that is written in digits."""

    before: _Words
    clock: time
    after: _Words
    day: date | None


class _Reading(NamedTuple):
    explained: int  # how many words give the month, the weekday and the half of the day
    is_whole: bool  # the language has all the other words too
    at: datetime | None  # None where it is unclear which half of the day is meant


def looks_like_time(text: str) -> bool:
    """True for a date with a time of day, whether or not it can be read."""
    if len(text) > _LONGEST:
        return False
    text = plain(text)
    return bool(_YEAR.search(text) or _DATE_IN_DIGITS.search(text)) and any(each.search(text) for each in _CLOCKS)


def parse_translated_time(text: str, *, in_sentence: bool = False) -> datetime:
    """The languages that explain most of its words must agree. Raises ValueError as `parse_time` does."""
    unreadable = ValueError(f"{text[:_LONGEST]!r} cannot be read. Write it like 2027-03-01 23:59.")
    if not looks_like_time(text):
        raise unreadable
    if _CLOCKS[0].search(english := plain(text)) and english.isascii():
        try:
            return parse_time(english)
        except AmbiguousTime:
            raise
        except ValueError:
            pass
    times = _best_times(parts, in_sentence) if (parts := _take_apart(text)) else set()
    if len(times) > 1:
        raise ValueError(f"{text!r} differs from one language to another. Write it like 2027-03-01 23:59.")
    if not (at := next(iter(times), None)):
        raise unreadable
    return at


def _best_times(parts: _Parts, in_sentence: bool) -> set[datetime | None]:
    def best(is_common: bool) -> list[_Reading]:
        readings = [each for one in _speakers(parts, is_common) for each in _readings(parts, one, in_sentence)]
        most = max((each[:2] for each in readings), default=None)
        return [each for each in readings if each[:2] == most]

    found = best(is_common=True)
    if not found or not (found[0].is_whole or (in_sentence and found[0].explained > 1)):
        rare = best(is_common=False)
        found = rare if rare and (not found or rare[0][:2] > found[0][:2]) else found
    return {each.at for each in found}


def _take_apart(text: str) -> _Parts | None:
    text, day = plain(text).casefold(), None
    if found := _DATE_IN_DIGITS.search(text):
        day = parse_time(found[0].replace(" ", "")).date()
        text = text.replace(found[0], " 0 ")
    if found := next(filter(None, (clock.search(text) for clock in _CLOCKS)), None):
        with suppress(ValueError):
            hour, minute, second = map(int, found.groups("0"))
            return _Parts(_words(text[: found.start()]), time(hour, minute, second), _words(text[found.end() :]), day)
    return None


def _readings(parts: _Parts, language: _Language, in_sentence: bool) -> Iterator[_Reading]:
    words = parts.before + parts.after
    clock, half = _time_of_day(parts, language, in_sentence)
    is_whole = all(word.isdecimal() or word in language.harmless or word in language.periods for word in words)
    for day, rest in _dates(words, language) if parts.day is None else [(parts.day, words)]:
        # Only the weekday can tell that "mar" is a Tuesday here, or that "listopad" is October.
        fitting = (end - start for start, end, number in _find(rest, language.weekdays) if number == day.weekday())
        explained = len(words) - len(rest) + max(fitting, default=0) + half
        yield _Reading(explained, is_whole, None if clock is None else datetime.combine(day, clock))


def _dates(words: _Words, language: _Language) -> Iterator[tuple[date, _Words]]:
    """Each date that the words can mean, and the words beside its month's name."""
    for start, end, month in _find(words, language.months):
        rest = words[:start] + words[end:]
        numbers = sorted(int(word) for word in rest if word.isdecimal())
        if len(numbers) != 2:
            continue
        day, year = numbers
        if any("\u0e01" <= word[0] <= "\u0e5b" for word in words) and year > 2500:
            year -= _BUDDHIST_ERA
        # The years of other calendars lie outside these.
        if 1970 < year < 2200:
            with suppress(ValueError, OverflowError):
                yield date(year, month, day), rest


def _time_of_day(parts: _Parts, language: _Language, in_sentence: bool) -> tuple[time | None, int]:
    """On a 24-hour clock, and how many words say which half of the day it is in."""
    before, clock, after = parts.before, parts.clock, parts.after
    if clock.hour > 12:
        return clock, 0
    # A word such as "o'clock" may stand in between.
    later = tuple(dropwhile(language.harmless.__contains__, after))
    fitting = [
        (len(name), added)
        for name, added in language.halves.items()
        if name in (after[: len(name)], later[: len(name)])
        or (language.half_comes_first and before[-len(name) :] == name)
    ]
    if fitting:
        length, added = max(fitting)
        return clock.replace(hour=clock.hour % 12 + added), length
    # A word that we do not know, right beside the time, may be somebody's "pm".
    unknown = {word for word in before[-1:] + after[:1] if not word.isdecimal()} - language.harmless
    if in_sentence:
        is_clear = unknown.isdisjoint(language.periods)
    else:
        is_clear = not unknown and language.periods.intersection(before + after) <= language.harmless
    return clock if is_clear else None, 0


def _find(words: _Words, names: dict[_Words, set[int]]) -> Iterator[tuple[int, int, int]]:
    """Where each name starts and ends, and the number that it stands for."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + _MOST_WORDS_IN_NAME, len(words)) + 1):
            yield from ((start, end, number) for number in names.get(words[start:end], ()))


def _words(text: str) -> _Words:
    """Without case, accents and leading zeros, in which systems differ from one another."""
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", plain(text).casefold())))
    return tuple(word.lstrip("0") or "0" for word in _WORD.findall(bare))


def _speakers(parts: _Parts, is_common: bool) -> list[_Language]:
    if parts.day:
        return _languages(is_common)
    return _with_month_among(frozenset(word for word in parts.before + parts.after if not word.isdecimal()), is_common)


@lru_cache(maxsize=1000)
def _with_month_among(words: frozenset[str], is_common: bool) -> list[_Language]:
    return [each for each in _languages(is_common) if any(not words.isdisjoint(name) for name in each.months)]


@cache
def _languages(is_common: bool) -> list[_Language]:
    from babel.localedata import locale_identifiers

    common = _COMMON.split()
    # A language, perhaps with a script, and without a country.
    others = (code for code in locale_identifiers() if re.fullmatch(r"[a-z]{2,3}(_[A-Z][a-z]{3})?", code))
    return [_language(code) for code in (common if is_common else sorted(set(others).difference(common)))]


def _language(code: str) -> _Language:
    from babel import Locale
    from babel.dates import format_date

    locale = Locale.parse(code)
    months: dict[_Words, set[int]] = defaultdict(set)
    weekdays: dict[_Words, set[int]] = defaultdict(set)
    halves = dict(_ENGLISH_HALVES)
    periods = {word for name in halves for word in name}
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for names, numbers in ((locale.months, months), (locale.days, weekdays)):
                for number, name in names[context][width].items():
                    numbers[_words(name)].add(number)
            for period, name in locale.day_periods[context][width].items():
                periods.update(_words(name))
                if (added := _HOURS_ADDED.get(period.rstrip("12"))) is not None:
                    halves.setdefault(_words(name), added)
    for number, name in locale.months["format"]["wide"].items():
        # Hebrew and Basque join a word of their own to the month.
        written = _words(format_date(date(2000, number, 1), "long", locale))
        for word in written:
            if len(own := _words(name)) == 1 and own[0] in word:
                months[word,].add(number)
    if code == "de":
        months["mrz",].add(3)  # as Windows shortens it
    formats = (locale.date_formats, locale.time_formats, locale.datetime_formats, locale.datetime_skeletons)
    literals = (re.sub(r"'([^']*)'|[A-Za-z]", r" \1 ", str(each)) for kind in formats for each in kind.values())
    harmless = {word for text in literals for word in _words(text)}
    harmless.difference_update(name[0] for name in halves if len(name) == 1)
    harmless.update(word for name in (*months, *weekdays) for word in name)
    half_comes_first = bool(re.search("[aB].*[hK]", str(locale.datetime_skeletons["hm"])))
    return _Language(dict(months), dict(weekdays), halves, half_comes_first, periods, harmless)
