"""What runs inside a Dask worker.

Each of its threads hands requests on to a worker process like the local pool's. So Dask's own
threads never disturb a clock, and the bots die with the Dask worker.
"""

import pickle
import threading

import msgspec

from referee.errors import HostError
from referee.match.result import MatchProgress
from referee.match.workers.jobs import Answer
from referee.match.workers.worker import Worker
from referee.sandbox.choose import choose_sandbox
from referee.sandbox.limits import SandboxName

_workers: dict[int, tuple[str, Worker]] = {}  # by thread, with the run that each one serves


def run_request(run: str, pickled_request: bytes) -> Answer:
    """A match's progress is logged as events, whose topic is the `run`."""
    from distributed import get_worker

    thread = threading.get_ident()
    served, worker = _workers.get(thread, (None, None))
    if worker is None or served != run or not worker.alive:
        if worker:
            worker.stop()
            worker.join()
        worker = Worker()
        _workers[thread] = run, worker
    worker.send(pickle.loads(pickled_request))
    while isinstance(answer := worker.receive(), MatchProgress):
        dask = get_worker()
        dask.log_event(run, (dask.get_current_task(), msgspec.to_builtins(answer)))
    return answer


def best_sandbox() -> SandboxName | None:
    try:
        return choose_sandbox(lambda _: None)
    except HostError:
        return None


def dismiss(run: str) -> None:
    for served, worker in list(_workers.values()):
        if served == run:
            worker.stop()
