"""Starting an arena, and keeping its processes alive."""

import io
import os
import shlex
import socket
import threading
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path
from typing import NoReturn

from referee.arena import reviewer, scorer
from referee.arena.agreement import check_files_agree
from referee.arena.children import ModuleProcess
from referee.arena.deadlines import Deadlines, written
from referee.arena.director import Director
from referee.arena.people import People, link_for
from referee.arena.register import Register
from referee.arena.scores import Scoreboard
from referee.arena.trouble import Trouble
from referee.arena.web.settings import SiteSettings
from referee.display import Display
from referee.errors import RefereeError, UsageError
from referee.report.folders.handout import handout_files
from referee.results.plan import AUTHORS_KINDS
from referee.results.store.writer import WritableStore
from referee.tournament.config.settings import Config
from referee.tournament.contest import Machines

_RESTART_SECONDS = 2


def serve(
    config: Config,
    folder: Path,
    machines: Machines,
    display: Display,
    address: tuple[str, int],
    *,
    watched: bool,
    reopen: bool,
) -> NoReturn:
    """`watched` says that the display is a terminal and no log, so it may be shown a token."""
    if config.sandbox == "none":
        raise UsageError(
            "An arena runs whatever is uploaded, so it refuses `sandbox: none`. "
            "Remove that key. `referee doctor` says which sandboxes work here."
        )
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(*address))
        store = stack.enter_context(WritableStore(folder, display.warn))
        if store.runs() and (kind := store.plan(1).kind) in AUTHORS_KINDS:
            raise UsageError(f"{folder} holds a {kind}. Choose another folder with --out.")
        check_files_agree(store, register := Register(folder))
        _take_config(register, config, config.arena.url or _url_of(listener), display)
        machines = replace(machines, arena=register.settings().final_seed_hash)
        director = Director(config, machines, display, store, trouble := Trouble())
        director.check_terms(reopen=reopen)

        _publish_handout(config, register.settings().url, Scoreboard(folder))
        for module in scorer, reviewer:
            stack.enter_context(_kept_alive(module.__name__, folder.absolute(), display))
        web = SiteSettings(folder.absolute(), config.name, config.arena, listener.fileno(), trouble)
        shared = [web.listener, trouble.descriptor]
        stack.enter_context(_kept_alive("referee.arena.web.app", web, display, shared))
        _announce(register, folder, listener, display, watched)
        director.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (socket.gaierror, UnicodeError):
        raise UsageError(f"--host: '{host}' is no address, nor a name that is known.") from None
    except OSError as error:
        raise RefereeError(
            f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --host or --port."
        ) from None
    # Connections inherit it. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _take_config(register: Register, config: Config, url: str, display: Display) -> None:
    house = tuple(entrant.name for entrant in config.entrants)
    invited = {person.name.casefold() for person in People(register).all()}
    for name in house:
        if name.casefold() in invited:
            raise UsageError(f"'{name}' is both an entrant and a house bot. Give the bot a `name`.")
    standing = Scoreboard(register.folder.parent).standing()
    if standing.final and standing.matches:  # an earlier release did not note it
        register.change(shown=True)
    was_closed = register.settings().closed
    Deadlines(register).take_closes(config.arena.closes)
    if was_closed and not register.settings().closed:
        display.warn("`closes` has been put off, so uploads are open again.")
    register.change(url=url, house=house, hides_final=config.arena.reveal == "manual")


def _publish_handout(config: Config, url: str, scores: Scoreboard) -> None:
    files = {f"handout/{path}": content for path, content in handout_files(config, url).items()}
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    pages = {path: content for path, content in files.items() if path.endswith(".md")}
    scores.publish({"handout.zip": packed.getvalue(), **pages})


def _announce(
    register: Register, folder: Path, listener: socket.socket, display: Display, watched: bool
) -> None:
    settings, where = register.settings(), shlex.quote(str(folder))
    local = _url_of(listener)
    display.say(
        f"The arena is at {settings.url}" + (f" ({local})" if local != settings.url else "")
    )
    if not ip_address(listener.getsockname()[0]).is_loopback:
        display.warn(
            "This is plain HTTP, so others on the network can read tokens as they pass. "
            "The manual's page on the arena shows how to put TLS in front."
        )
    if when := settings.deadline:
        closing = "Uploads close" if when > datetime.now(UTC) else "Uploads closed"
        display.say(f"{closing} at {written(when)}.")
    else:
        display.say("No `closes` is set: uploads close when you say so, on the organiser's page.")
    display.say(f"The final's seed hash (SHA-256): {settings.final_seed_hash}")
    display.say(f"To invite entrants: referee invite {where} NAME...")
    if watched and not settings.organiser:
        link = link_for(settings.url, People(register).invite_organiser())
        display.say(f"The organiser's page, shown only this once: {link}")
    else:
        display.say(f"For a link to the organiser's page: referee invite {where} --organiser")


@contextmanager
def _kept_alive(
    module: str, argument: object, display: Display, fds: Sequence[int] = ()
) -> Iterator[None]:
    stopping = threading.Event()

    def keep() -> None:
        while not stopping.is_set():
            child = ModuleProcess(module, argument, fds)
            while child.process.poll() is None and not stopping.wait(_RESTART_SECONDS):
                pass
            child.end()
            if not stopping.is_set():
                with suppress(OSError):  # the log may be on a full disk
                    status = child.process.returncode
                    display.warn(f"{module} ended ({status}), and is started again.")

    keeper = threading.Thread(target=keep)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()
