"""The doctor's probe bot against every guarantee, with `none` as the control."""

import json

import pytest

from referee.cli.doctor.examine import Examination
from referee.cli.doctor.probes import Prober
from referee.sandbox.choose import open_sandbox
from referee.sandbox.guarantees import GUARANTEES, all_enforced_but
from tests.match.test_busy_host import crowded_core
from tests.support.cli import referee
from tests.support.table import ISOLATING, builder


@pytest.mark.parametrize("guarantee", GUARANTEES)
@pytest.mark.parametrize("sandbox", [*ISOLATING, "none"])
def test_the_probe_is_stopped_exactly_where_that_is_declared(sandbox, guarantee):
    prober = Prober(builder(sandbox))
    declared = open_sandbox(sandbox).guarantees()[guarantee]
    if sandbox in ("bubblewrap", "docker"):
        assert declared != "absent"
    if declared == "absent" and sandbox != "none":
        pytest.skip(f"this kernel's {sandbox} does not claim it")
    verdicts = (prober.holds(guarantee) for _ in range(5))  # a busy machine may give none
    held = next((verdict for verdict in verdicts if verdict is not None), None)
    assert bool(held) == (declared != "absent")


@pytest.mark.slow
def test_the_cpu_probe_is_inconclusive_on_a_crowded_core():
    prober = Prober(builder("none"))
    with crowded_core(12):
        held = prober.holds("cpu")
    assert held is None
    examination = Examination("landlock", declared=all_enforced_but(), held={"cpu": held})
    assert examination.finding("cpu") == "inconclusive" and not examination.failed
    assert "too busy" in examination.cures()[0]


def test_a_probe_that_gets_through_is_reported_as_a_failure():
    held = dict.fromkeys(GUARANTEES, True) | {"network": False}
    examination = Examination("landlock", declared=all_enforced_but(), held=held)
    assert examination.failed == ["network"]
    assert "`network` got through" in examination.cures()[0]


def test_doctor_says_what_to_do_without_an_engine(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/nothing")
    table = referee("doctor", "--sandbox", "docker", status=1).stdout
    assert "No Docker engine answers. Install and start Docker" in table
    found = json.loads(
        referee("doctor", "--sandbox", "docker", "--format", "json", status=1).stdout
    )
    assert found["docker"]["available"] is False
