import pickle
from string import Formatter

import msgspec

from referee.catalogue import PUBLIC_DETAILS, USUAL_CURE
from referee.errors import SubmissionError
from referee.failures import Code, Failure


def details_in(*templates):
    return {name for each in templates for _, name, _, _ in Formatter().parse(each) if name}


def test_no_public_wording_or_cure_quotes_a_submission():
    for code in Code:
        assert details_in(code.public, code.next_step) <= PUBLIC_DETAILS, code
        private = dict.fromkeys(details_in(code.private) - PUBLIC_DETAILS, "MARK")
        failure = Failure.of(code, **private).with_output("MARK")
        assert "MARK" not in failure.public + failure.cure


def test_a_failure_is_told_with_its_causes_and_the_last_cure():
    build = Failure.of(Code.BUILD_EXITED, status=2).with_output("$ cc {bot}.c")
    assert build.cure == USUAL_CURE
    failure = Failure.of(Code.IN, place="a.zip").because(build).because(Failure.of(Code.NOT_UTF_8))
    assert str(failure) == (
        "a.zip: build failed: exit status 2. A source file is in another encoding than UTF-8, "
        "such as Windows-1252. Save it as UTF-8.\n$ cc {bot}.c"
    )
    assert failure.public == "Its build failed: exit status 2. A source file is not in UTF-8."
    assert failure.cure == "Save it as UTF-8."
    assert failure.has(Code.NOT_UTF_8) and not failure.has(Code.NO_FILES)


def test_it_is_stored_as_a_code_with_its_details():
    failure = SubmissionError(Code.TOO_LARGE, limit="1 MB").failure
    assert msgspec.to_builtins(failure) == {"code": "too_large", "details": {"limit": "1 MB"}}
    assert pickle.loads(pickle.dumps(SubmissionError(failure))).failure == failure


def test_what_another_release_stored_can_still_be_told():
    assert "of_the_future" in str(Failure("of_the_future"))
    assert str(Failure("too_large")).startswith("it holds more than …")
    old = "no main file among {limit}.pdf\nits output"
    failure = Failure.stored(old, Code.LEFT_OUT)
    assert str(failure) == old and "pdf" not in failure.public
