import platform
import sys

import msgspec
import pytest

from referee.bots.building import bot_packages
from referee.bots.dependencies.fetcher import Allowance
from referee.bots.dependencies.packages import PackageSettings, refusals
from referee.errors import HostError, UsageError
from referee.sandbox.limits import MB
from tests.support.registries import (
    add_wheel,
    closed_port,
    contest,
    enter,
    output_of,
    versions,
    write_tarball,
)
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS, ISOLATING, builder, faults, play

PLAIN = (BAD_BOTS / "plain.py").read_text()
SHOWS = "import deck; print(deck.VERSION)"


def python_bot(builds, folder, code, requirements=None, **files):
    files |= {"bot.py": code} | ({"requirements.txt": requirements} if requirements else {})
    return enter(builds, folder / "bot", files, "python3", "bot.py")


def complaint(builds, bot):
    return faults(play(builds, bot))[0].message


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_a_bots_own_version_comes_before_the_organisers(sandbox, index, tmp_path):
    for name, version in (("deck", "1.0"), ("deck", "2.0"), ("suits", "1.0")):
        add_wheel(index.folder, name, version)
    builds = contest(sandbox, fetch=True, python=["deck", "suits"])
    code = "import deck, suits; print(deck.VERSION, suits.VERSION)"
    assert output_of(builds, python_bot(builds, tmp_path, code)) == "2.0 1.0"
    assert output_of(builds, python_bot(builds, tmp_path, code, "deck<2")) == "1.0 1.0"


def test_versions_stay_through_a_resume_a_longer_list_and_another_machine(
    index, tmp_path, monkeypatch
):
    add_wheel(index.folder, "deck", "1.0", requires=["suits"])
    add_wheel(index.folder, "suits", "1.0")
    first = contest(python=["deck"]).pinned_packages(None)
    first = msgspec.json.decode(msgspec.json.encode(first), type=PackageSettings)
    for name in ("deck", "suits", "ranks"):
        add_wheel(index.folder, name, "2.0")
    index.asked.clear()
    assert contest(python=["deck"]).pinned_packages(first) == first and not index.asked
    longer = contest(python=["deck", "ranks"]).pinned_packages(first)
    assert versions(longer.provided) == {"deck": "1.0", "suits": "1.0", "ranks": "2.0"}

    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "worker"))
    worker = builder(packages=first)
    assert output_of(worker, python_bot(worker, tmp_path, SHOWS)) == "1.0"


def test_the_organisers_mistyped_package_is_named(index):
    add_wheel(index.folder, "deck", "1.0")
    with pytest.raises(UsageError, match=r"`packages` for python: dekc was not fetched"):
        contest(python=["deck", "dekc"]).pinned_packages(None)


def test_without_fetching_the_message_has_the_module_the_python_and_both_cures(index, tmp_path):
    builds = contest()
    bot = python_bot(builds, tmp_path, SHOWS, "deck")
    message = complaint(builds, bot)
    for part in ("deck", platform.python_version(), "`packages`", "`fetch_dependencies: true`"):
        assert part in message
    assert sys.base_prefix not in message and bot.program.packages is None and not index.asked


def test_what_cannot_be_fetched_matters_only_when_it_is_imported(index, listener, tmp_path):
    add_wheel(index.folder, "deck", "1.0")
    listed = f"random\npywin32==306\ndeck\nsuits @ git+{listener.url}/suits\n-i {listener.url}"
    builds = contest(fetch=True)
    assert not faults(play(builds, python_bot(builds, tmp_path, f"import deck\n{PLAIN}", listed)))
    message = complaint(builds, python_bot(builds, tmp_path, "import suits", listed))
    assert "suits was not fetched: it comes from a URL, a git repository or a path" in message
    assert "pywin32==306 was not fetched: the registry has no version" in message


def test_no_install_script_runs_and_no_indirect_url_is_followed(index, listener, tmp_path):
    call = f"import urllib.request; urllib.request.urlopen('{listener.url}')"
    write_tarball(index.folder / "source/source-1.0.tar.gz", {"setup.py": call}, "source-1.0")
    add_wheel(index.folder, "deck", "1.0", {"deck.py": "", "a.pth": call, "sitecustomize.py": call})
    add_wheel(index.folder, "pointer", "1.0", requires=[f"far @ {listener.url}/far-1.0.tar.gz"])
    own = {"setup.py": call, "compileall.py": call, "uv.toml": f"index-url = '{listener.url}'"}
    builds = contest(fetch=True)
    bot = python_bot(builds, tmp_path, PLAIN, "-e .\nsource\ndeck\npointer", **own)
    assert versions(bot.program.packages) == {"deck": "1.0"}
    source, pointer = refusals(bot.program.packages)
    assert source.startswith("source was not fetched") and "as a wheel" in source
    assert pointer.startswith("pointer was not fetched: it needs far, but that comes from a URL")


def test_a_backport_does_not_hide_the_standard_library(index, tmp_path):
    add_wheel(index.folder, "enum34", "1.0", {"enum/__init__.py": "raise SystemExit"})
    builds = contest(fetch=True)
    assert not faults(play(builds, python_bot(builds, tmp_path, PLAIN, "enum34")))


def test_size_is_limited(index, tmp_path, monkeypatch):
    monkeypatch.setattr(bot_packages, "FOR_A_SUBMISSION", Allowance(600, MB))
    add_wheel(index.folder, "deck", "1.0", {"deck.py": "#" * 2 * MB})
    bot = python_bot(contest(fetch=True), tmp_path, PLAIN, "deck")
    assert "more than the limit of 1 MB" in refusals(bot.program.packages)[0]


def test_a_registry_that_is_down_is_the_hosts_failure(index, tmp_path, monkeypatch):
    add_wheel(index.folder, "deck", "1.0")
    bot = python_bot(contest(fetch=True), tmp_path, PLAIN, "deck")
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "worker"))
    with closed_port() as url:
        monkeypatch.setenv("PIP_INDEX_URL", url)
        for attempt in (
            lambda: contest(python="deck").pinned_packages(None),
            lambda: python_bot(contest(fetch=True), tmp_path, PLAIN, "deck"),
            lambda: enter(
                contest(), tmp_path / "bot", {}, *bot.program.run, packages=bot.program.packages
            ),
        ):
            with pytest.raises(HostError, match="No bot is to blame"):
                attempt()


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ISOLATING)
def test_modules_and_packages_are_compiled_once(sandbox, index, tmp_path):
    add_wheel(index.folder, "deck", "1.0")
    code = "import os, deck, mine; print(*(os.path.exists(m.__cached__) for m in (deck, mine)))"
    builds = contest(sandbox, fetch=True)
    bot = python_bot(builds, tmp_path, code, "deck", **{"mine.py": "", "draft.py": "def ("})
    assert output_of(builds, bot) == "True True" and bot.program.build is None


@pytest.mark.slow
def test_an_entry_with_its_own_image_is_told_that_it_gets_no_packages(index, tmp_path):
    builds = contest("docker", fetch=True, python="deck")
    image = builds.host.languages["python"].image
    files = {"bot.py": SHOWS, "requirements.txt": "deck"}
    bot = enter(builds, tmp_path / "bot", files, "python3", "bot.py", image=image)
    assert "add it to the image" in complaint(builds, bot)


def test_a_rerun_keeps_the_pins_that_it_is_given(index):
    add_wheel(index.folder, "deck", "1.0")
    stored = contest(python=["deck"]).pinned_packages(None)
    add_wheel(index.folder, "deck", "2.0")
    assert builder(packages=stored).pinned_packages(None) == stored


def test_an_author_needs_no_other_languages_package_manager(monkeypatch, tmp_path):
    builds = contest(java="cards:deck:1")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert builds.pinned_packages(None).provided == ()


def test_an_entry_that_names_an_old_python_does_not_stop_the_run(index, tmp_path, monkeypatch):
    old = write_folder(tmp_path / "bin", {"python2": "#!/bin/sh\nexit 2"})
    (old / "python2").chmod(0o755)
    monkeypatch.setattr("referee.bots.building.runtime.SYSTEM_PATH", str(old))
    files = {"bot.py": "", "requirements.txt": "deck"}
    bot = enter(contest(fetch=True, python="deck"), tmp_path / "bot", files, "python2", "bot.py")
    assert bot.program.packages is None and not index.asked
