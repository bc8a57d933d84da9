"""Queueing, watching and stopping jobs."""

import json
import math
import time
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from kg.connection import Connection
from kg.errors import PredigraphError
from kg.services import notes
from kg.services.service import Top, service
from kg.store.database import Row, Run
from kg.training import estimates, records
from kg.training.task import FIRST_WEIGHT

ACTIVE = ("queued", "running")
NO_WORKER = "No worker is alive; start one with `kg up` or `kg worker`"
_ALWAYS = {"id", "kind", "model", "version", "state", "created", "settings", "facts"}
JobId = Annotated[int, Field(ge=1, lt=2**63)]


class Job(TypedDict):
    id: int
    job: int
    """The same as `id`."""
    kind: str
    model: str
    version: int
    state: str
    """queued, running, done, failed or cancelled."""
    doing: str | None
    progress: float
    created: str
    seconds: float | None
    seconds_left: float | None
    error: str | None
    settings: dict[str, Any]
    saw: dict[str, Any]


@service
def jobs(connection: Connection, *, top: Top = 50) -> list[Job]:
    """Jobs, newest first."""
    return _described(connection, _read(connection, None, top))


@service
def job(connection: Connection, id: JobId, *, wait: Annotated[float, Field(ge=0)] = 0) -> Job:
    """One job, after waiting up to `wait` seconds for it to end."""
    started = time.monotonic()
    while rows := _read(connection, [id], 1):
        waited = time.monotonic() - started
        if rows[0]["job"]["state"] not in ACTIVE or waited >= wait:
            return _described(connection, rows)[0]
        # Looking takes time from the workers, so it is rare until the end is near.
        seconds, done = rows[0]["seconds"] or waited, max(rows[0]["progress"], 0.5)
        time.sleep(min(0.02 + seconds * max(0.005, 0.15 * (1 - done)), 1, wait - waited))
    raise PredigraphError(f"There is no job {id}; `kg jobs` lists them.")


@service
def cancel(connection: Connection, id: JobId) -> Job:
    """Stop a job. The model that it would have replaced stays."""
    if not connection.database.write("jobs.cancel", job=id):
        raise PredigraphError(f"Job {id} cannot be cancelled: its state is {job(connection, id)['state']}.")
    return job(connection, id)


@service
def retry(connection: Connection, id: JobId) -> Job:
    """Go on with a failed or cancelled job. Once its saved work has been cleared away, this queues a new one."""
    if resumed := connection.database.write("jobs.resume", job=id):
        connection.queue.send(id, [row["task"] for row in resumed])
        return job(connection, id)
    before = job(connection, id)
    if before["state"] not in ("failed", "cancelled"):
        raise PredigraphError(f"Job {id} cannot be retried: its state is {before['state']}.")
    if before["kind"] in ("import", "evaluation"):
        raise PredigraphError(f"Job {id} no longer has its files or options; run its command again.")
    return submit(connection, before["kind"], before["model"], before["settings"], detach=True)


@service
def job_log(connection: Connection, id: JobId) -> list[dict[str, str]]:
    """What has happened to a job: each `time`, with its `event`."""
    job(connection, id)
    lines = (line.partition(" ") for line in connection.database.read("jobs.log", job=id)[0]["log"])
    return [{"time": f"{time_[:19]}Z", "event": event} for time_, _, event in lines]


@service
def workers(connection: Connection) -> list[Row]:
    """The workers that are alive: `host`, `pid`, `processes`, and bytes of `memory`."""
    return connection.queue.workers()


def submit(
    connection: Connection,
    kind: str,
    model: str,
    settings: Row,
    *,
    detach: bool,
    follow: Row | None = None,
    files: Sequence[Row] = (),
) -> Job:
    queue, needed = connection.queue, estimates.estimate(connection.database, kind, settings)
    estimates.refuse_if_too_large(needed, alive := queue.workers())

    def record(run: Run) -> int:
        number = records.record(run, kind, model, settings, cost=needed.seconds, follow=follow)
        for file in files if files and not run("jobs.attached", job=number) else []:
            run("jobs.attach", job=number, **file)
        return number

    queue.send(number := connection.database.transaction(record), [0])
    if not alive:
        notes.note(f"{NO_WORKER}. Job {number} waits for one.")
    result = job(connection, number, wait=0 if detach else math.inf)
    if not detach and result["state"] != "done":
        raise PredigraphError(f"Job {number} {result['state']}. {result['error'] or ''}".strip())
    return result


def _read(connection: Connection, ids: list[int] | None, top: int) -> list[Row]:
    """A read takes no lock, and can miss properties of a node that a worker is writing at that moment."""
    for _ in range(3):
        rows = connection.database.read("jobs.show", ids=ids, top=top)
        if rows and all(
            row["job"].keys() >= _ALWAYS and (row["doing"] or row["job"]["state"] not in ACTIVE) for row in rows
        ):
            break
    return rows


def _described(connection: Connection, rows: list[Row]) -> list[Job]:
    found = [_job(**row) for row in rows]
    active = [job for job in found if job["state"] in ACTIVE and job["kind"] != "import"]
    for job in active if active and connection.addresses.redis and not connection.queue.workers() else []:
        job["doing"], job["seconds_left"] = NO_WORKER, None
    return found


def _job(job: Row, progress: float, doing: str | None, seconds: float | None) -> Job:
    facts, running = json.loads(job["facts"]), job["state"] == "running"
    return {
        "id": job["id"],
        "job": job["id"],
        "kind": job["kind"],
        "model": job["model"],
        "version": job["version"],
        "state": job["state"],
        "doing": (doing or "Finishing") if running else "Waiting for a worker" if job["state"] == "queued" else None,
        "progress": 1.0 if job["state"] == "done" else round(progress, 4),
        "created": job["created"].to_native().isoformat(timespec="seconds"),
        "seconds": seconds,
        "seconds_left": round(seconds * (1 - progress) / progress, 1)
        if running and seconds and progress > FIRST_WEIGHT
        else None,
        "error": job.get("error"),
        "settings": facts.pop("settings", None) or json.loads(job["settings"]),
        "saw": {name: value for name, value in facts.items() if name not in ("revision", "pieces")},
    }
