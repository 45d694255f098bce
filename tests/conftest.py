import os
import signal

import pytest

# A suite started in the background has SIGINT ignored, and its commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# NumPy's threads spin while they wait, on cores that the other tests need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The tests start the referee hundreds of times, and each would otherwise compile it anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and all workers must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """One build cache for the whole suite, and not the user's own."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REFEREE_CACHE", str(shared / "cache"))
        patch.setenv("COLUMNS", "80")
        # Tests use a Docker engine only if they are pointed at one.
        patch.setenv("DOCKER_HOST", os.environ.get("DOCKER_HOST", f"unix://{base}/no-engine"))
        yield
