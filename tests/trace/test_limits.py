"""A small file that asks for too much is refused, under a cap of 1 GB."""

import resource
from pathlib import Path

import pytest

from support import bombs
from support.harness import SANITIZED, clreplay, last_message


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


@pytest.mark.parametrize("name", bombs.BOMBS)
def test_a_refusal_that_names_the_limit(name):
    make, cause = bombs.BOMBS[name]
    Path("t.cltrace").write_bytes(make())
    done = clreplay("info", "t.cltrace", code=2, preexec_fn=None if SANITIZED else cap_memory)
    assert cause in last_message(done)
