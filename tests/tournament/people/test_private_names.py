"""Games that were stored under real names, before there were aliases."""

import json
import re
import sqlite3
from contextlib import closing

from referee.results.results import Results
from referee.results.store.reader import Store
from tests.support.classes import moodle
from tests.support.cli import ROOT, referee, run_tournament
from tests.support.submissions import write_zip

CLASS = {101: "Ann Aalto", 102: "Bo Berg", 103: "Cy Castro", 104: "Dee Dahl"}
HONEST = (ROOT / "sample_bots/honest/bot.py").read_text()


def test_they_get_aliases_without_playing_again_and_no_bundle(tmp_path):
    write_zip(tmp_path / "class.zip", moodle(CLASS, lambda _: HONEST))
    out, bots = tmp_path / "out", [{"download": "class.zip"}]
    terms = {"table_sizes": [3], "limits": {"decision": "5s"}}
    before, _ = run_tournament(tmp_path, bots, public_names="real", **terms)
    with closing(sqlite3.connect(out / "results.sqlite")) as database, database:
        database.execute("DELETE FROM course")  # as in an earlier format

    with Store(out) as store:
        stored = Results(store)
        public, aliases = stored.named(public=True), stored.course.aliases()
        assert [bot.name for bot in public.plan.bots] == sorted(aliases.values())
        assert public.digest() == stored.digest()
        by_name = {match.name: match for match in public.played}
        for match in stored.played:
            shown = by_name[match.name]
            assert public.plan.names(shown) == [aliases[n] for n in stored.plan.names(match)]
            assert public.spec(shown) == stored.spec(match)

    referee("report", out, "--out", tmp_path / "site")
    published = "".join(page.read_text() for page in (tmp_path / "site/data").rglob("*.js"))
    assert aliases["Bo Berg"] in published and not re.search("Aalto|Berg|Castro|Dahl", published)
    assert "public_names: real" in referee("bundle", out, tmp_path / "a.zip", status=2).stderr
    assert not (tmp_path / "a.zip").exists()

    after, said = run_tournament(tmp_path, bots, **terms)
    assert "Nothing to play" in said
    assert {row["name"]: row.pop("alias") for row in after["bots"]} == aliases
    assert json.dumps(after["bots"]) == json.dumps(before["bots"])
