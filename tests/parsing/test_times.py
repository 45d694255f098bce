import time
from datetime import UTC, datetime

import pytest

from referee.parsing.times import read_time


@pytest.fixture(autouse=True)
def in_helsinki(monkeypatch):
    monkeypatch.setenv("TZ", "EET-2EEST,M3.5.0/3,M10.5.0/4")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    "written",
    [
        "2031-05-17T15:00:00Z",
        "2031-05-17t15:00:00.000z",
        "2031-05-17 15:00 UTC",
        "2031-05-17 18:00+03:00",
        "2031-05-17 18:00 UTC+3",
        "2031-05-17 18:00 utc +3",
        "2031-05-17 20:30 GMT+5:30",
        "2031-05-17 10:00 UTC-5",
        "2031-05-17 10:00:00 -0500",
        "2031-05-17 11:00 America/New_York",
        "2031-05-17 18:00",
        "17.5.2031 18:00",
        "17.05.2031 18.00",
        "17/5/2031 18:00",
        "5/17/2031 6:00 PM",
        "17 May 2031 18:00",
        " 17\N{NO-BREAK SPACE}may 2031  18:00 Europe/Helsinki ",
        "Saturday, May 17th, 2031 at 6pm",
        "Sat, 17 May 2031 15:00:00 GMT",
    ],
)
def test_a_time_is_read_as_people_write_it(written):
    assert read_time(written) == datetime(2031, 5, 17, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    "written", ["2031-06-05 18:00", "2031/06/05 18:00", "5.6.2031 18:00", "June 5 2031 18:00"]
)
def test_the_form_tells_the_day_from_the_month(written):
    assert str(read_time(written)) == "2031-06-05 18:00:00+03:00"


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("05/06/2031 18:00", "could be 5 June 2031 or 6 May 2031"),
        ("5-6-2031 18:00", "could be"),
        ("17 May 18:00", "no year"),
        ("May 2031 18:00", "no day"),
        ("2031-05-17", "no time of day"),
        ("17.5.31 18:00", "four digits"),
        ("31.2.2031 18:00", "does not exist"),
        ("2031-17-05 18:00", "does not exist"),
        ("2031-05-17 25:00", "does not exist"),
        ("Friday 17 May 2031 18:00", "is a Saturday"),
        ("2031-03-30 03:30", "skipped"),
        ("2031-10-26 03:30", "comes twice"),
        ("2031-03-09 02:30 America/New_York", "skipped"),
        ("2031-11-02 01:30 America/New_York", "comes twice"),
        ("2031-05-17 18:00 CST", "'CST', which is no certain time zone"),
        ("2031-05-17 18:00 EET+2", "'EET'"),
        ("2031-05-17 18:00 Mars/Base", "names no time zone"),
        ("2031-05-17 18:00 Z Europe/Helsinki", "two time zones"),
        ("2031-05-17 18:00 03:00", "two times of day"),
        ("2031-05-17 18:00-20:00", "an offset that no time zone has"),
        ("tomorrow", "expected a date"),
        ("", "expected a date"),
        ("9" * 30, "expected a date"),
    ],
)
def test_a_doubtful_time_is_refused_with_the_cause(written, cause):
    with pytest.raises(ValueError, match=cause):
        read_time(written)
