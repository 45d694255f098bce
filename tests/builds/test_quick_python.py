"""A Python bot finds the same modules, whether or not start-up hooks have run."""

import site
import subprocess

from referee.builds.quick_python import without_startup_hooks
from tests.support.submissions import write_folder


def test_hooks_run_only_for_an_import_that_needs_them(tmp_path, monkeypatch):
    hook = f"import sys; print('hook'); sys.path.append({str(tmp_path / 'editable')!r})"
    write_folder(tmp_path, {"site/plain.py": "", "editable/hooked.py": ""})
    monkeypatch.setattr(site, "getsitepackages", lambda _: [str(tmp_path / "site")])
    assert without_startup_hooks(tmp_path / "cache") is None

    write_folder(tmp_path, {"site/a.pth": hook})
    python = without_startup_hooks(tmp_path / "cache") / "bin/python3"
    code = "import json, random, subprocess, plain; print('started'); import hooked; exit(3)"
    done = subprocess.run([python, "-c", code], capture_output=True, text=True)
    assert (done.stdout.split(), done.returncode) == (["started", "hook"], 3), done.stderr
    done = subprocess.run([python, "-c", "import absent"], capture_output=True, text=True)
    assert "No module named 'absent'" in done.stderr

    # Nor may it go through the hooks of the real Python's packages, whether those have any or not.
    traced = subprocess.run([python, "-v", "-c", "pass"], capture_output=True, text=True).stderr
    searched = [line for line in traced.splitlines() if line.startswith("Adding directory")]
    assert searched and all(str(tmp_path) in line for line in searched)
