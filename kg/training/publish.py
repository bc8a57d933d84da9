"""A job's last task: vectors onto the concepts, under new names, and then the switch to them."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from numpy.typing import NDArray

from kg.store import models
from kg.store.database import Row, in_parallel
from kg.training.task import Outcome, Task

Page = tuple[list[str], NDArray[Any], NDArray[Any]]
"""Ids, with their semantic and context vectors."""

_AT_ONCE = 2048  # Concepts in a transaction. Neo4j gives each one core.


def publish(task: Task, pages: int, page: Callable[[int], Page], extra: Row) -> Outcome:
    job = task.job
    properties = models.property_names(job["model"], job["version"])
    task.database.write("jobs.hold", job=job["id"], properties=list(properties.values()))

    def parts() -> Iterator[tuple[float, Page]]:
        for number, (ids, semantic, context) in enumerate(map(page, range(pages))):
            for rows in (slice(first, first + _AT_ONCE) for first in range(0, len(ids), _AT_ONCE)):
                yield (number + min(1, rows.stop / len(ids))) / pages, (ids[rows], semantic[rows], context[rows])

    def write(part: tuple[float, Page]) -> float:
        models.write_vectors(task.database, properties, *part[1])
        return part[0]

    for done in in_parallel(write, parts()):
        task.progress(done)

    return switch(task, {f"{role}_property": name for role, name in properties.items()} | extra)


def switch(task: Task, extra: Row) -> Outcome:
    job, node = task.job, dict(task.facts)
    settings = node.pop("settings")
    node |= {"name": job["model"], "kind": job["kind"], "version": job["version"], "job": job["id"]}
    node |= {"dimensions": settings.get("dimensions"), "settings": json.dumps(settings)} | extra
    return Outcome(commit=lambda run: run("models.switch", model=node))
