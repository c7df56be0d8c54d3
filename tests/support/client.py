"""A program that keeps a clr_replay of t.cltrace, and makes the calls that a test asks for."""

import json
import os
import select
import signal
import struct
import subprocess
import time
from pathlib import Path

from support.harness import BUILD, TIMEOUT

BAD_INPUT, CRASHED, HUNG, SIGNAL = 1, 6, 7, 9


class Refusal(Exception):
    def __init__(self, cause, message):
        super().__init__(message)
        self.cause = int(cause)


def uints(text):
    return list(struct.unpack(f"{len(text) // 8}I", bytes.fromhex(text)))


def is_alive(process):
    try:
        return "VmRSS" in Path(f"/proc/{process}/status").read_text()
    except OSError:
        return False


def wait_until(condition):
    end = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


class Client:
    def __init__(self, env=None, **settings):
        self.process = subprocess.Popen(
            [BUILD / "tests/client", "t.cltrace", *(f"{k}={v}" for k, v in settings.items())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=env,
        )

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.process.kill()
        self.process.communicate(timeout=TIMEOUT)
        assert failure or self.process.returncode == 0

    def send(self, *words):
        print(*words, sep="\t", file=self.process.stdin, flush=True)

    def receive(self):
        assert select.select([self.process.stdout], [], [], TIMEOUT)[0]
        word, text = self.process.stdout.readline().rstrip("\n").split(" ", 1)
        if word == "error":
            raise Refusal(*text.split(" ", 1))
        return text

    def __call__(self, *words):
        self.send(*words)
        return self.receive()

    def patch(self, *patches):
        self("unset")
        for patch in patches:
            self("set", patch)

    def run(self, *patches, outputs=()):
        """A run with just these patches."""
        self.patch(*patches)
        return json.loads(self("run", *outputs))

    def last(self, *patches):
        assert self.run(*patches, outputs=["last"])["status"] == ("patched" if patches else "match")
        return uints(self("output", "last"))

    def read(self, name):
        return uints(self("read_memory", name))

    def worker(self):
        process = int(self("worker"))
        assert process
        return process

    def kill_worker(self):
        process = self.worker()
        os.kill(process, signal.SIGKILL)
        wait_until(lambda: os.listdir(f"/proc/{process}/task") == [str(process)])
        wait_until(lambda: "zombie" in Path(f"/proc/{process}/status").read_text())
