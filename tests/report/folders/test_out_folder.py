"""A folder of the user's is brought up to date, and nothing of theirs is lost."""

import json
from hashlib import sha256

import pytest

from referee.errors import UsageError
from referee.report.folders.out_folder import safe_names, write_folder


def write(folder, files, command="feedback", **options):
    warnings = []
    encoded = ((name, text.encode()) for name, text in files.items())
    write_folder(folder, command, encoded, warnings.append, **options)
    return warnings


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def test_next_week_replaces_and_removes_only_what_was_written(tmp_path):
    write(tmp_path, {"ann/page": "1", "ann/old": "1", "bo/deep/page": "1", "cy/page": "1"})
    (tmp_path / "ann/grade").write_text("mine")
    (tmp_path / "cy/page").write_text("edited")
    assert not write(tmp_path, {"ann/page": "2"})
    assert contents(tmp_path) == {"ann/page": "2", "ann/grade": "mine", "cy/page": "edited"}
    assert not (tmp_path / "bo").exists()


def test_what_the_user_changed_or_added_stays_with_a_warning(tmp_path):
    write(tmp_path, {"edited": "1", "plain": "1"})
    for name in ("edited", "added", "folder"):
        (tmp_path / name).write_text("mine")
    for week in "23":
        (warning,) = write(tmp_path, dict.fromkeys(["edited", "added", "folder/x", "plain"], week))
        assert "edited, added, folder/x." in warning
        assert contents(tmp_path) == {
            "edited": "mine",
            "added": "mine",
            "folder": "mine",
            "plain": week,
        }


def test_a_folder_with_other_files_is_refused(tmp_path):
    (tmp_path / ".gitkeep").touch()
    write(tmp_path, {"rules.md": "1"}, "handout")
    with pytest.raises(UsageError, match="`referee feedback` did not write"):
        write(tmp_path, {"rules.md": "2"})
    with pytest.raises(UsageError, match="is a file"):
        write(tmp_path / "rules.md" / "below", {})
    assert contents(tmp_path) == {"rules.md": "1"}


def test_one_subfolder_leaves_the_others(tmp_path):
    write(tmp_path, {"ann/old": "1", "anna/page": "1"})
    write(tmp_path, {"ann/page": "2"}, only="ann")
    assert contents(tmp_path) == {"ann/page": "2", "anna/page": "1"}
    write(tmp_path, {})
    assert not contents(tmp_path)


def test_a_run_that_was_cut_short_can_be_repeated(tmp_path):
    def files():
        yield from [("a", b"2"), ("c", b"2")]
        raise KeyboardInterrupt

    write(tmp_path, {"a": "1", "b": "1"})
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path, "feedback", files(), print)
    assert not write(tmp_path, {"a": "3", "b": "3"})
    assert contents(tmp_path) == {"a": "3", "b": "3"}


def test_nothing_outside_is_touched(tmp_path):
    out, outside = tmp_path / "out", tmp_path / "outside"
    write(out, {"ann/page": "1", "ann/old": "1"})
    (out / "ann").rename(outside)
    (out / "ann").symlink_to(outside)
    with (out / ".referee-feedback").open("a") as listed:
        print(
            json.dumps(["../outside/old", sha256(b"1").hexdigest()]),
            "damage",
            sep="\n",
            file=listed,
        )
    assert write(out, {"ann/page": "2", "../outside/new": "2"})
    assert contents(outside) == {"page": "1", "old": "1"}


def test_a_private_folder_is_closed_to_other_users(tmp_path):
    write(tmp_path / "out", {"ann/page": "1"}, private=True)
    assert not any(path.stat().st_mode & 0o077 for path in tmp_path.rglob("*"))


def test_names_are_safe_and_distinct():
    odd = ["..", ".", "../x", "7b/ann", "7b_ann", "Ann", "ann", "CON", "a:b", "-rf", ".git", "x."]
    names = safe_names([*odd, "😀" * 100, "😀" * 99, "Zoë (101)"])
    assert names["Zoë (101)"] == "Zoë (101)" and names["CON"] == "_CON"
    assert len({name.casefold() for name in names.values()}) == len(names)
    for name in names.values():
        assert name[0] not in ".-" and name[-1] != "." and not {*name} & {*"/:"}
        assert len(name.encode()) < 255
    assert safe_names(["ANN", "ann", "Ann"])["ann"] == names["ann"]
