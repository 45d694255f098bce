"""The registry that pip is set up for, in uv's words: uv does not read pip's settings."""

import configparser
import os
import sys

from referee.errors import HostError

# pip's option, the variable that says the same to uv, and what separates its values.
_OPTIONS = {
    "index-url": ("UV_INDEX_URL", " "),
    "extra-index-url": ("UV_EXTRA_INDEX_URL", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "cert": ("SSL_CERT_FILE", " "),
    "client-cert": ("SSL_CLIENT_CERT", " "),
    "proxy": ("ALL_PROXY", " "),
}


def uv_settings() -> tuple[list[str], dict[str, str]]:
    """Flags and variables. A variable that is set already stays."""
    options = _pip_options()
    variables = {"UV_SYSTEM_CERTS": "true", "UV_INDEX_STRATEGY": "unsafe-best-match"}  # as pip
    for option, (variable, separator) in _OPTIONS.items():
        values = options.get(option, "").split()
        if option == "find-links":  # pip passes over a folder that is not there
            values = [os.path.expanduser(value) for value in values]
            values = [value for value in values if "://" in value or os.path.exists(value)]
            values = [value if "://" in value else os.path.abspath(value) for value in values]
        if values:
            variables[variable] = separator.join(values)
    offline = options.get("no-index", "").lower() in ("1", "true", "yes", "on")
    unset = {name: value for name, value in variables.items() if name not in os.environ}
    return ["--no-index"] if offline else [], unset


def _pip_options() -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read(_files(), "utf-8")
    except (configparser.Error, UnicodeError) as error:
        raise HostError(f"Cannot read pip's settings: {error}") from None
    written = [
        item for name in ("global", "install") if name in parser for item in parser.items(name)
    ]
    written += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): value for name, value in written if value}


def _files() -> list[str]:
    """Each overrides those before it."""
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return []
    shared = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
    folders = [*(f"{folder}/pip" for folder in shared), "/etc", "/Library/Application Support/pip"]
    if not os.path.exists(chosen):
        own = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        folders += ["~/.pip", f"{own}/pip", "~/Library/Application Support/pip"]
    return [
        *(os.path.expanduser(f"{folder}/pip.conf") for folder in (*folders, sys.prefix)),
        chosen,
    ]
