import pytest

from referee.parsing.quantities import parse_count, parse_duration, parse_size


@pytest.mark.parametrize(
    ("parse", "forms", "value"),
    [
        (parse_duration, ["500ms", "0.5 s", ".5s", "0,5 sec", " 500\u00a0MS "], 500),
        (parse_duration, ["90min", "1h30m", "1 hour 30 minutes", "1.5h", "5 400 s"], 5_400_000),
        (parse_duration, ["2d", "48h"], 172_800_000),
        (parse_duration, ["0", "0s"], 0),
        (parse_size, ["512M", "512 MiB", "512mb", "512Mi", "0.5GB", "524288 kB"], 2**29),
        (parse_count, ["5000", "5,000", "5_000", "5 000", "05000", "5000.0"], 5000),
    ],
)
def test_forms(parse, forms, value):
    assert [parse(form) for form in forms] == [value] * len(forms)


@pytest.mark.parametrize(
    ("parse", "written", "message"),
    [
        (parse_duration, "500", "no unit.*500ms or 500s"),
        (parse_duration, "1,500ms", "two ways. Write 1500 or 1.500"),
        (parse_duration, "0.5ms", "whole number of milliseconds"),
        (parse_duration, "3 weeks", "'weeks' is not a unit"),
        (parse_duration, "1h30", "expected a time"),
        (parse_duration, "-1s", "expected a time"),
        (parse_duration, "9" * 5000 + "s", "expected a time"),
        (parse_size, "512", "no unit.*512MB"),
        (parse_size, "5s", "expected kB, MB or GB"),
        (parse_count, "5.000", "expected a whole number"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else None,
)
def test_refusals(parse, written, message):
    with pytest.raises(ValueError, match=message):
        parse(written)
