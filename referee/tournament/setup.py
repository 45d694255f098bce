"""What a contest is played on, once the seed, the sandbox and the packages have been settled."""

from dataclasses import dataclass

from referee.bots.host_settings import HostSettings
from referee.results.plan import Conditions
from referee.tournament.config.settings import Config


@dataclass(frozen=True)
class Setup:
    config: Config
    conditions: Conditions
    host: HostSettings
    unguarded: tuple[str, ...] = ()  # guarantees that the sandbox lacks
