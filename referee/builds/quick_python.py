"""Starting Python bots without the hooks that installed packages leave in `.pth` files.

Those run at every start, and can take longer than Python itself. So bots start from a virtual
environment that sees the same packages, and runs the hooks only once an import has failed.
"""

import hashlib
import os
import py_compile
import re
import site
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from referee.builds.cache import write_whole
from referee.builds.installed import own_python

_LATE_HOOKS = """\
import site
import sys

sys.prefix, sys.exec_prefix = sys.base_prefix, sys.base_exec_prefix
site.addsitepackages = lambda known_paths, *_: known_paths  # or it would run that prefix's hooks
sys.path += {folders!r}

# Python itself looks for some of these in vain, and Debian's for the last.
OPTIONAL = sys.stdlib_module_names - {{"distutils"}}
OPTIONAL |= {{"sitecustomize", "usercustomize", "org", "apport_python_hook"}}


class LateHooks:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name.partition(".")[0] in OPTIONAL:
            return None
        import importlib.util

        sys.meta_path.remove(cls)
        for folder in {folders!r}:
            site.addsitedir(folder)
        return importlib.util.find_spec(name)


sys.meta_path.append(LateHooks)
"""


def without_startup_hooks(cache: Path) -> Path | None:
    """The environment's folder; None if the referee's Python has no hooks."""
    folders = list(filter(os.path.isdir, site.getsitepackages([sys.base_prefix])))
    if not any(map(_is_hook, (file for folder in folders for file in Path(folder).glob("*.pth")))):
        return None
    module = _LATE_HOOKS.format(folders=folders)
    root = cache / "tools" / hashlib.sha256(ascii((own_python(), module)).encode()).hexdigest()[:16]
    if not (root / "pyvenv.cfg").exists():
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(root)}))
        write_whole(packages / "_late_hooks.py", module.encode(), 0o644)
        compiled = packages / f"__pycache__/_late_hooks.{sys.implementation.cache_tag}.pyc"
        py_compile.compile(str(packages / "_late_hooks.py"), str(compiled))
        compiled.chmod(0o644)
        write_whole(packages / "_late_hooks.pth", b"import _late_hooks\n", 0o644)
        (root / "bin").mkdir(exist_ok=True)
        with suppress(FileExistsError):
            (root / "bin/python3").symlink_to(own_python())
        for folder, _, _ in os.walk(root):
            os.chmod(folder, 0o755)
        settings = f"home = {os.path.dirname(own_python())}\ninclude-system-site-packages = false\n"
        write_whole(root / "pyvenv.cfg", os.fsencode(settings), 0o644)
    return root


def _is_hook(file: Path) -> bool:
    return os.access(file, os.R_OK) and bool(re.search(rb"(?m)^import\s", file.read_bytes()))
