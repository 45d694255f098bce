"""What runs inside a Dask worker.

Each request is handed on to a worker process like the local pool's. So Dask's own
threads never disturb a clock, and the bots die with the Dask worker.
"""

import pickle
import threading

import msgspec

from referee.errors import HostError
from referee.match.result import MatchProgress
from referee.match.workers.jobs import Answer, JobRequest
from referee.match.workers.worker import Worker
from referee.sandbox.choose import choose_sandbox
from referee.sandbox.limits import SandboxName

_workers: dict[Worker, str] = {}  # with the run that each one serves
_idle: list[Worker] = []
_lock = threading.Lock()


def run_request(run: str, pickled_request: bytes) -> Answer:
    """A match's progress is logged as events, whose topic is the `run`."""
    from distributed import get_worker, secede

    request: JobRequest = pickle.loads(pickled_request)
    if request.makes_room:
        secede()  # or Dask would start nothing beside it
    worker = _worker_for(run)
    worker.send(request)
    while isinstance(answer := worker.receive(), MatchProgress):
        dask = get_worker()
        dask.log_event(run, (dask.get_current_task(), msgspec.to_builtins(answer)))
    _idle.append(worker)
    return answer


def _worker_for(run: str) -> Worker:
    with _lock:
        while _idle:
            if _workers[worker := _idle.pop()] == run and worker.alive:
                return worker
            del _workers[worker]
            worker.stop()
            worker.join()
        _workers[worker := Worker()] = run
        return worker


def best_sandbox() -> SandboxName | None:
    try:
        return choose_sandbox(lambda _: None)
    except HostError:
        return None


def dismiss(run: str) -> None:
    for worker, served in list(_workers.items()):
        if served == run:
            worker.stop()
