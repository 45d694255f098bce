import json
import urllib.error
import urllib.request

import pytest

from referee.bots.dependencies.packages import refusals
from referee.errors import HostError, SubmissionError
from tests.support.registries import (
    add_npm_package,
    closed_port,
    contest,
    enter,
    output_of,
    serving,
    versions,
    write_tarball,
)
from tests.support.table import faults, play
from tests.support.tools import need

pytestmark = pytest.mark.slow


@pytest.fixture
def registry(tmp_path, monkeypatch):
    need("node", "npm")
    with serving(tmp_path / "registry") as server:
        monkeypatch.setenv("npm_config_registry", server.url)
        yield server


def node_bot(builds, folder, code, needs, files=(), **program):
    files = {"bot.mjs": code, "package.json": json.dumps({"dependencies": needs})} | dict(files)
    return enter(builds, folder, files, "node", "bot.mjs", language="javascript", **program)


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_shipped_listed_and_provided_packages_meet_in_node_modules(sandbox, registry, tmp_path):
    for name in ("suits", "ranks", "kept"):
        add_npm_package(registry, name, "1.0.0")
        add_npm_package(registry, name, "2.0.0")
    files = {"index.js": "module.exports = require('suits')", "cli": "#!/bin/sh\necho made"}
    add_npm_package(registry, "deck", "1.0.0", files, dependencies={"suits": "1"}, bin="cli")
    shipped = {"node_modules/kept/package.json": "{}", "node_modules/kept/index.js": "exports.a=7"}
    names = ("deck", "suits", "old", "ranks", "kept")
    code = "".join(f"import {name} from '{name}';" for name in names)
    code += "console.log(deck, suits, old, ranks, kept.a)"
    needs = {"deck": "^1", "suits": "2", "old": "npm:ranks@1", "kept": "1"}
    builds = contest(sandbox, fetch=True, javascript=["ranks", "kept"])
    bot = node_bot(builds, tmp_path / "bot", code, needs, shipped, build="node_modules/.bin/deck")
    assert output_of(builds, bot) == "1.0.0 2.0.0 1.0.0 2.0.0 7"


@pytest.mark.parametrize(("listed", "expected"), [("^1.0.0", "1.0.0"), ("^1.1.0", "1.1.0")])
def test_a_lock_file_is_followed_unless_it_is_stale(listed, expected, registry, tmp_path):
    add_npm_package(registry, "deck", "1.0.0")
    add_npm_package(registry, "deck", "1.1.0")
    lock = json.dumps({"packages": {"node_modules/deck": {"version": "1.0.0"}}})
    files = {"package-lock.json": lock}
    bot = node_bot(contest(fetch=True), tmp_path / "bot", "", {"deck": listed}, files)
    assert versions(bot.program.packages) == {"deck": expected}


def test_no_install_script_has_a_network_and_no_other_address_is_followed(
    registry, listener, tmp_path
):
    call = f"node -e \"fetch('{listener.url}').catch(() => console.log('no network'))\""
    scripts = dict.fromkeys(("preinstall", "install", "postinstall", "prepare", "prepack"), call)
    write_tarball(listener.folder / "far.tgz", {"package.json": "{}"})
    add_npm_package(registry, "deck", "1.0.0", scripts=scripts)
    add_npm_package(registry, "by-url", "1.0.0", dependencies={"far": f"{listener.url}/far.tgz"})
    add_npm_package(registry, "by-git", "1.0.0", dependencies={"far": f"git+{listener.url}/a.git"})
    add_npm_package(registry, "by-path", "1.0.0", dependencies={"far": f"file:{listener.folder}"})
    needs = dict.fromkeys(("deck", "by-url", "by-git", "by-path"), "1")
    manifest = {"dependencies": needs | {"direct": f"{listener.url}/far.tgz"}, "scripts": scripts}
    files = {"package.json": json.dumps(manifest), ".npmrc": f"registry={listener.url}"}
    code = "import fs from 'fs'; console.log(fs.readFileSync('built', 'utf8'))"
    builds = contest(fetch=True)
    bot = node_bot(builds, tmp_path / "bot", code, {}, files, build=f"{call} >built")
    assert output_of(builds, bot) == "no network"
    assert versions(bot.program.packages) == {"deck": "1.0.0"}
    direct, *indirect = refusals(bot.program.packages)
    assert direct.startswith("direct@") and len(indirect) == 3
    for problem in indirect:
        assert "it needs far, but that comes from a URL" in problem

    with pytest.raises(urllib.error.HTTPError):  # it would have heard
        urllib.request.urlopen(f"{listener.url}/heard")
    assert "/heard" in listener.asked
    listener.asked[:] = [path for path in listener.asked if path != "/heard"]


def test_a_package_cannot_write_outside_its_folder(registry, tmp_path):
    files = {"index.js": "", "../../../../../../escaped": ""}
    add_npm_package(registry, "deck", "1.0.0", files, bin={"../../../../../../link": "index.js"})
    bot = node_bot(contest(fetch=True), tmp_path / "bot", "", {"deck": "1"})
    assert versions(bot.program.packages) == {"deck": "1.0.0"}
    assert not list(tmp_path.rglob("escaped"))
    assert {path.parent.name for path in tmp_path.rglob("link")} == {".bin"}


def test_without_fetching_the_package_and_both_cures_are_named(registry, tmp_path):
    builds = contest()
    bot = node_bot(builds, tmp_path / "bot", "import '@cards/deck'", {"@cards/deck": "1"})
    cures = r"`packages`.*`fetch_dependencies: true`"
    assert "The module @cards/deck is missing" in faults(play(builds, bot))[0].message
    with pytest.raises(SubmissionError, match=rf"^build failed.*It needs deck, .*{cures}"):
        node_bot(builds, tmp_path / "bot", "", {"deck": "1"}, build="node_modules/.bin/deck")
    assert not registry.asked


def test_a_registry_that_is_down_is_the_hosts_failure(registry, tmp_path, monkeypatch):
    with closed_port() as url, pytest.raises(HostError, match="No bot is to blame"):
        monkeypatch.setenv("npm_config_registry", url)
        node_bot(contest(fetch=True), tmp_path / "bot", "", {"deck": "1"})
