"""A class of 30 with long, similar names, over two runs. Its games are synthetic, so it is quick.

Run 1 stopped after a few matches. Run 2 is a whole sample with a baseline and a final, one entry
on an older version, and two left out.
"""

from dataclasses import replace
from functools import cache

from benchmarks.synthetic import add_matches, plan_of
from referee.bots.bot import Bot, Excluded, Program
from referee.failures import Code, Failure
from referee.results.plan import Finals, Kept
from referee.results.results import Results
from referee.results.store.writer import WritableStore
from referee.tournament.admission import Admitted
from referee.tournament.config.settings import default_config
from referee.tournament.finals import with_final

_COURSE = "introduction_to_programming_2026"
NAMES = sorted(
    [
        *(f"student_2026_{n:04}" for n in (147, 174, 417, 471, 714, 741, 1047, 1074, 1407, 1470)),
        *(f"{_COURSE}_group_{group}_student_{n:04}" for group in "ab" for n in (417, 471, 714)),
        *(f"cs101-virtanen-{name}-valepaska-bot-final" for name in ("anna", "anni", "antti")),
        *(f"Hämäläinen Päivi (attempt {n})" for n in (1, 2, 11)),
        *(f"TheVeryBestValepaskaBotInTheWorld{end}" for end in ("", "2", "Fixed")),
        *("W" * n + "X" + "W" * (59 - n) for n in (29, 30, 31)),
        "house",
        "late_student_2026_0999",
    ]
)
BASELINE, NEWCOMER, KEPT = "house", "late_student_2026_0999", "student_2026_0471"
UNBUILT = Excluded(
    f"{_COURSE}_group_b_student_0741",
    Failure.of(Code.BUILD_EXITED, status=1).with_output(
        "$ cc bot.c\n/home/PATH-MARK/bot.c:3: error: OUTPUT-MARK"
    ),
)
NOISY = Excluded(
    "student_2026_0418",
    Failure.of(Code.NOT_QUALIFIED, games=3, kind="bad_message")
    .because(Failure.of(Code.BAD_MESSAGE, reply="cwd is /home/PATH-MARK"))
    .because(Failure.of(Code.NOT_AN_OBJECT)),
)


def class_cup(tmp_path_factory):
    """The one results folder, which tests share."""
    return _write(tmp_path_factory.getbasetemp() / "class-cup")


@cache
def _write(folder):
    def bots(week):
        return [Bot(name, Program(run=("synthetic", week))) for name in NAMES]

    config = replace(
        default_config(),
        name="Introduction to programming, autumn 2026",
        games_per_match=2,
        table_sizes=(3, 5),
        max_matches=180,
        baseline=BASELINE,
    )
    first = plan_of(config, Admitted([bot for bot in bots("1") if bot.name != NEWCOMER], []))
    kept = {KEPT: Kept(Excluded(KEPT, UNBUILT.failure), run=1)}
    second = plan_of(
        replace(config, finals=Finals(top=2, rounds=3)),
        Admitted(bots("2"), [UNBUILT, NOISY], kept=kept),
    )
    with WritableStore(folder) as store:
        store.add_plan(first)
        add_matches(store, first, games=20)  # a game a seat, so too few for everyone
        store.add_plan(second)
        add_matches(store, second, games=10_000)
        second = with_final(second, Results(store).outcomes())
        store.amend_plan(second)
        add_matches(store, second, games=10_000)
    return folder
