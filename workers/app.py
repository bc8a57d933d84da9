"""Tasks are thin: a message names a task of a job, and everything else about it is in Neo4j."""

import gc
import os
from functools import cache
from pathlib import Path
from typing import Any

from celery import beat, signals

from kg.addresses import Addresses
from kg.connection import Connection
from kg.services import versions
from kg.training import predication_job, queue, runner, skipgram_job
from workers import pulse

app = queue.celery_app(Addresses.from_environment().redis)


@cache
def _connection() -> Connection:
    """Opened by the first task of each child process, since sockets cannot be shared across a fork."""
    return Connection(Addresses.from_environment())


def run(job: int, task: int) -> None:
    runner.run(_connection(), job, task)


def tidy() -> None:
    runner.tidy(_connection().database)


def tick() -> None:
    versions.retrain_what_is_due(_connection())


def _warm(**_: object) -> None:
    predication_job.warm()  # In the parent, so that children start with compiled kernels.
    skipgram_job.warm()
    gc.freeze()  # Children then share the parent's pages, and reading the graph does not walk every module.
    gc.set_threshold(50_000)


def _announce(sender: Any, **_: object) -> None:
    pulse.start(queue.Queue(Addresses.from_environment().redis), sender.controller.concurrency)
    beat.EmbeddedService(app, thread=True).start()  # As a process, it would outlive a worker that is killed.
    if name := os.environ.get("KG_READY_FILE"):
        Path(name).touch()


for name, work in ((queue.RUN, run), (queue.TIDY, tidy), (queue.TICK, tick)):
    app.task(pulse.working()(work), name=name)
signals.worker_init.connect(_warm)
signals.worker_ready.connect(_announce)
