"""The organiser is told of people by their real names, though runs know them by their aliases."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from referee.display import Display
from referee.errors import RefereeError
from referee.results.people import Course


@dataclass(frozen=True)
class RealNames:
    """A `Display`."""

    display: Display
    course: Course

    def say(self, text: str) -> None:
        self.display.say(self.course.with_real_names(text))

    def warn(self, text: str) -> None:
        self.display.warn(self.course.with_real_names(text))

    def progress(
        self, doing: str, total: int, noun: str
    ) -> AbstractContextManager[Callable[[], None]]:
        return self.display.progress(doing, total, noun)


@contextmanager
def real_names_in_errors(course: Course) -> Iterator[None]:
    try:
        yield
    except RefereeError as error:
        error.args = (course.with_real_names(str(error)),)
        raise
