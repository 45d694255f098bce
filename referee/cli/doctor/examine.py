"""Examining each sandbox, and the cure for what it lacks."""

from collections.abc import Callable
from dataclasses import dataclass, field

from referee.bots.bot import Program
from referee.bots.building.builder import Builder
from referee.bots.host_settings import HostSettings
from referee.cli.doctor.probes import Prober
from referee.errors import HostError, SubmissionError
from referee.sandbox.cgroups import parent_cgroup
from referee.sandbox.guarantees import GUARANTEES, Guarantee, Level
from referee.sandbox.limits import SandboxName
from referee.sandbox.systems import require_linux

_PYTHON_BOT = Program(language="python", run=("python3",))
_CGROUP_CURE = (
    "memory and processes are polled, so a bot can be over its limit for a moment. For the kernel "
    "to enforce them, start with: systemd-run --user --scope -p Delegate=yes referee ..."
    " (as root, without --user)"
)
_ENGINE_CURE = "the engine has no memory or pids cgroup. Enable both, and restart it."
_ROOT_CURE = (
    "root has no cgroups here and may not become `nobody`, so nothing stops a fork bomb. "
    "Use bubblewrap, or run the referee as another user."
)
_CPU_CURE = (
    "the cpu controller is not delegated, so a bot with more threads gets more of a core. "
    "Add `cpu` to `Delegate=` of user@.service."
)


@dataclass
class Examination:
    sandbox: SandboxName
    unavailable: str | None = None  # why, with the cure
    declared: dict[Guarantee, Level] = field(default_factory=dict)
    held: dict[Guarantee, bool | None] = field(default_factory=dict)
    unequal_cpu: bool = False  # bots have cgroups, but those share no CPU

    def finding(self, guarantee: Guarantee) -> str:
        """What is declared, unless the probe got through all the same or could not tell."""
        level, held = self.declared[guarantee], self.held[guarantee]
        if level == "absent" or held:
            return level
        return "inconclusive" if held is None else "failed"

    @property
    def failed(self) -> list[Guarantee]:
        return [guarantee for guarantee in self.held if self.finding(guarantee) == "failed"]

    def cures(self) -> list[str]:
        if self.unavailable:
            return [self.unavailable]
        if self.sandbox == "none":
            return ["guarantees nothing. Use it only for bots that you trust."]
        cures = [
            f"the probe for `{guarantee}` got through. Use another sandbox, and report this bug."
            for guarantee in self.failed
        ]
        cures += [
            f"the machine was too busy to probe `{guarantee}`. Try again when it is quiet."
            for guarantee in self.held
            if self.finding(guarantee) == "inconclusive"
        ]
        limits = {self.declared["memory"], self.declared["processes"]}
        if "monitored" in limits:
            cures.append(_CGROUP_CURE)
        if "absent" in limits:
            cures.append(_ENGINE_CURE if self.sandbox == "docker" else _ROOT_CURE)
        if self.unequal_cpu:
            cures.append(_CPU_CURE)
        if self.declared["disk"] == "monitored":
            cures.append("scratch space is polled. Use bubblewrap for a hard limit.")
        return cures


def examine(sandbox: SandboxName, advance: Callable[[], None]) -> Examination:
    """`advance` is called after each guarantee."""
    try:
        builder = _builder(sandbox)
        findings = Examination(sandbox, declared=builder.sandbox_for(_PYTHON_BOT).guarantees())
        if sandbox in ("bubblewrap", "landlock") and (parent := parent_cgroup()):
            findings.unequal_cpu = not parent.shares_cpu()
        prober = Prober(builder)
        for guarantee in GUARANTEES:
            findings.held[guarantee] = prober.holds(guarantee)
            advance()
    except (HostError, SubmissionError) as error:
        return Examination(sandbox, unavailable=str(error))
    return findings


def _builder(sandbox: SandboxName) -> Builder:
    builder = Builder(HostSettings(sandbox))
    builder.sandbox_for(_PYTHON_BOT)
    if sandbox == "none":
        require_linux("The probe")
    if sandbox == "docker" and (lack := builder.lack(_PYTHON_BOT)):
        require_linux(f"{lack} Without it, the probe")
        from referee.cli.doctor.borrowed_image import borrowing_host

        return Builder(borrowing_host())
    return builder
