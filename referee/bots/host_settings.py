"""What every machine that builds or runs bots is told."""

from msgspec import Struct

from referee.bots.dependencies.packages import PackageSettings
from referee.bots.languages.settings import LanguageSettings
from referee.sandbox.limits import SandboxName


class HostSettings(Struct, frozen=True):
    """How a machine is to run bots."""

    sandbox: SandboxName
    read_only: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()  # never shown to a bot, even inside a folder that is
    hidden_images: tuple[str, ...] = ()  # entrants' images, which no Dockerfile may build on
    languages: dict[str, LanguageSettings] = {}
    build_network: bool = False  # for Dockerfiles
    packages: PackageSettings = PackageSettings()
    arena: str = ""  # tells an arena from others. What its workers build is on loan
