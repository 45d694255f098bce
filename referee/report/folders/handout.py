"""All that an entrant needs to begin. It has no seed, bots or paths of the organiser's."""

import posixpath
import re
import shlex
from pathlib import Path

from referee.bots.entries.source import read_source
from referee.bots.languages.known import LANGUAGES
from referee.bots.sample_bots import sample_folders
from referee.report.site.contest import contest_yaml, terms
from referee.results.plan import Plan
from referee.text import count, listing, size
from referee.tournament.config.settings import Config, read_starter
from referee.tournament.planning import plan_without_bots

_PACKAGE = Path(__file__).resolve().parents[2]
_FOR_AUTHORS = ("tutorial", "tools", "search", "training", "languages", "submissions")
# The place in the handout of each page of the manual that is handed out.
_PLACES = {"rules.md": "rules.md", "protocol.md": "protocol.md"} | {
    f"{page}.md": f"manual/{page}.md" for page in _FOR_AUTHORS
}
_LINK = re.compile(r"!?\[([^\[\]]+)\]\(([\w./-]+)(#[^)\s]*)?\)")

_FIRST_PAGE = """\
# {name}

You write a bot that plays Valepaska, a bluffing card game, at tables of {sizes}. Read
[the rules](rules.md) first. [The protocol](protocol.md) has the lines that a bot reads and writes.

## Start

{start}

```sh
cp -r {starter} my-bot
```

There are starters for {starters}.
[Other languages](manual/languages.md) can play too, if the organiser has their tools.

## Check

Get the folder of `referee` {version} from your organiser. With Python 3.11 or later,
run one line there:

| System | Install |
|---|---|
| Debian, Ubuntu | `sudo apt install pipx && pipx ensurepath && pipx install .` |
| macOS | `brew install pipx && pipx ensurepath && pipx install .` |
| Windows (PowerShell) | `py -m pip install pipx; py -m pipx ensurepath; py -m pipx install .` |

Then run this here, in a new terminal. It builds your bot and plays it under the contest's terms,
which are in `contest.yaml`.

```sh
referee check my-bot --config contest.yaml
```

[The tutorial](manual/tutorial.md) goes on to improve the bot, and to measure that it is better.

## Submit

{submit}

{packages}

## This contest's terms

Where the other pages give a default, these hold instead.
"""
_HAND_IN = """\
Hand in the folder `my-bot`, or a zip of it, where your organiser asks for it. Send only your bot,
without the other starters. Check the zip first, since a bot that does not start is left out:

```sh
python3 -m zipfile -c my-bot.zip my-bot    # on Windows, `py` in place of `python3`
referee check my-bot.zip --config contest.yaml
```"""
_SEND_TO_ARENA = """\
The arena of {name} is at <{url}>. Open the link in your invitation, and drop a source
file or a zip of `my-bot` on your page. Or send the folder with your token, which follows `#`
in that link:

```sh
export REFEREE_TOKEN=your-token    # in PowerShell: $env:REFEREE_TOKEN = "your-token"
referee submit my-bot --to {quoted_url}
```

You may send {uploads} in any 24 hours, each of up to {size}. If one is rejected, your last good one
plays on. The arena's pages say when uploads close."""


def handout_files(config: Config, arena_url: str | None = None) -> dict[str, bytes]:
    """By relative path. It sends bots to the arena at that address, or else at the config's."""
    plan = plan_without_bots(config)
    first_page = _first_page(plan, config, arena_url or config.arena.url)
    texts = {"README.md": first_page, "contest.yaml": contest_yaml(plan)}
    texts |= {place: _page(name) for name, place in _PLACES.items()}
    files = {path: text.encode() for path, text in texts.items()}
    for key, language in LANGUAGES.items():
        if language.template:
            starter = read_source(sample_folders()[language.template]).files
            files |= {f"starters/{key}/{name}": file.content for name, file in starter.items()}
    if config.starter:
        own = read_starter(config.starter).files
        files |= {f"starter/{name}": file.content for name, file in own.items()}
    return files


def _first_page(plan: Plan, config: Config, arena_url: str | None) -> str:
    name, submit = re.sub(r"[\\`*_\[\]<>&#|~]", r"\\\g<0>", plan.name), _HAND_IN
    if arena_url:
        submit = _SEND_TO_ARENA.format(
            name=name,
            url=arena_url,
            quoted_url=shlex.quote(arena_url),
            uploads=count(config.arena.uploads_per_day, "version"),
            size=size(config.arena.upload_size),
        )
    page = _FIRST_PAGE.format(
        name=name,
        submit=submit,
        start="Copy your organiser's skeleton, or else the starter for your language."
        if config.starter
        else "Copy the starter for your language. It plays as it is.",
        starter="starter" if config.starter else "starters/python",
        sizes=listing(plan.format.table_sizes, "or"),
        starters=listing(language.title for language in LANGUAGES.values() if language.template),
        version=plan.referee_version,
        packages=_packages(plan),
    )
    for title in ("Rules", "Limits"):
        rows = "".join(f"| {term} | {value} |\n" for term, value in terms(plan)[title].items())
        page += f"\n| {title} | |\n|---|---|\n{rows}"
    return page


def _packages(plan: Plan) -> str:
    allowed = ["its language's standard library"]
    if plan.packages.wanted:
        allowed.append("the `packages` in `contest.yaml`")
    if plan.packages.fetch:
        allowed.append("[the packages that it lists](manual/languages.md#packages)")
    return f"Besides its own files, your bot can use {listing(allowed)}."


def _page(name: str) -> str:
    """With its links led to their places in the handout, or made plain text if they have none."""

    def relink(link: re.Match[str]) -> str:
        text, target, anchor = link.groups("")
        if target not in _PLACES:
            return f"`{text}` in the referee's own manual" if text == target else text
        path = posixpath.relpath(f"/{_PLACES[target]}", posixpath.dirname(f"/{_PLACES[name]}"))
        return f"[{text}]({path}{anchor})"

    # A wheel has the manual inside the package, and a checkout beside it.
    manual = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parent / "docs"
    return _LINK.sub(relink, (manual / name).read_text(encoding="utf-8"))
