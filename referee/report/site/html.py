"""Making a page from its template, with its styles, scripts and data beside it or inside it.

Data comes as scripts, since a page opened from file:// may not fetch JSON.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from referee import __version__

STATIC = Path(__file__).with_name("static")


def templates(*packages: str) -> Environment:
    """The report's, and those of `packages`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, __package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["frame"] = "frame.html"
    return environment


_TEMPLATES = templates()


@dataclass(frozen=True)
class Linked:
    """Assets in files of their own. Their addresses have the version, or a browser would keep
    those of an earlier release."""

    root: str = ""
    sources = Markup("'self' file:")

    def styles(self, *names: str) -> Markup:
        tag = Markup('<link rel="stylesheet" href="{}css/{}.css?{}">')
        return Markup("\n").join(tag.format(self.root, name, __version__) for name in names)

    def scripts(self, *names: str) -> Markup:
        tag = Markup('<script src="{}js/{}.js?{}"></script>')
        return Markup("\n").join(tag.format(self.root, name, __version__) for name in names)

    def data(self, *names: str) -> Markup:
        tag = Markup('<script src="{}js/data.js?{}" data-first="{}"></script>')
        return tag.format(self.root, __version__, " ".join(names))


@dataclass(frozen=True)
class Inlined:
    """Assets inside the page, with all the data that it will ever load."""

    content: Mapping[str, object]
    sources = Markup("'unsafe-inline'")

    def styles(self, *names: str) -> Markup:
        return Markup("".join(f"<style>\n{_read(f'css/{name}.css')}</style>" for name in names))

    def scripts(self, *names: str) -> Markup:
        return Markup("".join(f"<script>\n{_read(f'js/{name}.js')}</script>" for name in names))

    def data(self, *_: str) -> Markup:
        code = b"".join(data_script(name, value) for name, value in self.content.items())
        return self.scripts("data") + Markup(f"<script>\n{code.decode()}</script>")


def page(template: str, assets: Linked | Inlined) -> bytes:
    return _TEMPLATES.get_template(template).render(assets=assets).encode()


def static_files() -> Iterator[tuple[str, bytes]]:
    """The styles and scripts, by their paths in a site."""
    for path in STATIC.rglob("*.*"):
        yield path.relative_to(STATIC).as_posix(), path.read_bytes()


def data_script(name: str, data: object) -> bytes:
    """Hands `data` to js/data.js. Without `<`, nothing in it can end an inline script."""
    arguments = b", ".join(map(msgspec.json.encode, (name, data)))
    return b"provide(" + arguments.replace(b"<", b"\\u003c") + b");\n"


def _read(path: str) -> str:
    return (STATIC / path).read_text(encoding="utf-8")
