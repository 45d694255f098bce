"""Windows's pipes, which need nothing of Windows."""

import os
import random

import pytest

from referee.sandbox.systems import pumped_pipes as pipes


def test_they_never_block_and_lose_nothing():
    source, sink = os.pipe()
    pipes.unblock(source)
    pipes.unblock(sink, writing=True)
    poller, sent = pipes.Poller(), b""
    poller.register(source, pipes.READABLE)
    assert not poller.poll(1) and pipes.reader(source)(1) is None
    with pytest.raises(BlockingIOError):
        for number in range(100):
            chunk = random.Random(number).randbytes(50_000)
            sent += chunk[: pipes.write(sink, chunk)]
    pipes.close(sink)
    received = b""
    while poller.poll(30_000) and (chunk := pipes.read(source, 30_000)):
        received += chunk
    pipes.close(source)
    assert received == sent
