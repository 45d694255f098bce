"""The published config gives an author the contest's own languages, and none of its paths."""

from referee.bots.bot import Bot, Program
from referee.bots.languages.settings import LanguageSettings
from referee.report.site.contest import contest_yaml
from referee.tournament.admission import Admitted
from referee.tournament.config.settings import load_config
from tests.support.contest import plan_for


def test_a_language_that_the_config_defines_is_published(tmp_path):
    portable = {"endings": (".zig",), "build": "zig build-exe {main}", "run": ("./{stem}",)}
    languages = {
        "zig": LanguageSettings(tool="/opt/zig", read_only=("/opt",), **portable),
        "julia": LanguageSettings(endings=(".jl",), run=("/opt/julia", "{main}")),
    }
    field = Admitted([Bot(name, Program()) for name in "abc"], [])
    written = contest_yaml(plan_for(field, languages=languages))
    (tmp_path / "contest.yaml").write_text(written)
    published = load_config(tmp_path / "contest.yaml", need_bots=False)
    assert published.languages == {"zig": LanguageSettings(**portable)} and "/opt" not in written
