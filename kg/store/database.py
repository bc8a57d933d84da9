"""The connection to Neo4j."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, Self, TypeVar

import neo4j
from neo4j.exceptions import (
    AuthError,
    ClientError,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
    TransientError,
)

import cypher
from kg.addresses import Addresses
from kg.errors import PredigraphError, StackError

FORMAT = 2
"""The version of the stored graph's layout, which docs/graph.md describes."""

Row = dict[str, Any]
Run = Callable[..., list[Row]]
"""Runs a named query with keyword parameters."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

logging.getLogger("neo4j").setLevel(logging.CRITICAL)  # What it logs, it also raises.


class Database:
    """Queries are given by their name in `cypher/queries`. Values always travel as parameters."""

    def __init__(self, addresses: Addresses) -> None:
        self._uri = addresses.bolt
        try:
            self._driver = neo4j.GraphDatabase.driver(
                addresses.bolt,
                auth=(addresses.username or "neo4j", addresses.password),
                notifications_min_severity="OFF",
                telemetry_disabled=True,
                connection_timeout=5,
                liveness_check_timeout=2,
                max_transaction_retry_time=10,
                initial_retry_delay=0.05,
            )
        except (DriverError, ValueError) as error:
            raise StackError(f"NEO4J_URI is not a Bolt address such as bolt://127.0.0.1:7687: {error}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def session(self, access: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        try:
            with self._driver.session(default_access_mode=access, fetch_size=-1) as session:
                yield session
        except AuthError as error:
            raise PredigraphError(
                "Neo4j refused the password; check NEO4J_PASSWORD, or secrets.json in KG_HOME if you changed it."
            ) from error
        except (ServiceUnavailable, SessionExpired, BufferError) as error:  # The last is from a send that was cut off.
            raise StackError(f"Neo4j does not answer at {self._uri}; see `kg status`.") from error

    def read(self, name: str, /, **parameters: Any) -> list[Row]:
        """One round trip. If the connection has gone stale, the driver's retries take over."""
        with self.session(neo4j.READ_ACCESS) as session:
            try:
                return _rows(session.run(*_request(name, parameters)))
            except (DriverError, Neo4jError) as error:
                if not error.is_retryable():
                    raise
                return session.execute_read(lambda tx: _rows(tx.run(*_request(name, parameters))))

    def write(self, name: str, /, **parameters: Any) -> list[Row]:
        return self.transaction(lambda run: run(name, **parameters))

    def write_once(self, name: str, /, **parameters: Any) -> None:
        """For a write that must not be repeated if its connection is lost after it has committed."""
        for attempts_left in reversed(range(10)):
            try:
                with self.session() as session:
                    session.run(*_request(name, parameters)).consume()
                return
            except TransientError:  # A deadlock, which was rolled back.
                if not attempts_left:
                    raise

    def define(self, name: str, identifier: str, /, **parameters: Any) -> None:
        """Run a schema command. These cannot take a property's name as a parameter, so it replaces NAME."""
        if not re.fullmatch(r"[\w.-]+", identifier):
            raise ValueError(f"{identifier!r} cannot be quoted safely")
        with self.session() as session:
            session.execute_write(
                lambda tx: tx.run(cypher.query(name).replace("NAME", identifier), parameters).consume()
            )

    def transaction(self, work: Callable[[Run], _Result]) -> _Result:
        """`work` may be called again, if its transaction meets a deadlock or loses its connection."""
        with self.session() as session:
            return session.execute_write(
                lambda tx: work(lambda name, /, **parameters: _rows(tx.run(*_request(name, parameters))))
            )

    @contextmanager
    def exclusive(self) -> Iterator[Callable[[], None]]:
        """Keep out loads and the freezing of training data. Neo4j frees the lock if its holder dies.

        A caller that stops Neo4j on purpose then calls what this yields.
        """
        with self.session() as session, session.begin_transaction() as holder:
            holder.run(cypher.query("graph.lock")).consume()
            yield lambda: _abandon(holder)
            if not holder.closed():
                holder.run("RETURN 1").consume()  # Fails if the lock was lost meanwhile.
                holder.rollback()

    def trouble(self) -> str | None:
        try:
            with self.session() as session:
                session.run("RETURN 1").consume()
        except (StackError, DriverError, Neo4jError) as error:
            return str(error)
        return None

    def prepare(self) -> None:
        """Refuse a graph of a newer format, mark an older one as this, and give a new one its schema."""
        if not (stored := self.read("graph.format")):
            self._create_schema()
            self.write("graph.create", format=FORMAT)
        elif stored[0]["format"] != FORMAT:
            refuse_newer(stored[0]["format"], "This graph")
            self.write("graph.upgrade", format=FORMAT)

    def _create_schema(self) -> None:
        def create(run: Run) -> None:
            for name in cypher.statements("schema"):
                run(f"schema.{name}")

        try:
            self.transaction(create)
        except ClientError as error:
            if "AlreadyExists" not in str(error.code):
                raise PredigraphError(f"Could not create the graph's schema: {error.message}") from error
            self.transaction(create)  # Another process was creating it at the same moment.
        self.read("graph.await_indexes")


def refuse_newer(format_: int, what: str) -> None:
    if format_ > FORMAT:
        raise PredigraphError(
            f"{what} has format {format_}, and this release reads up to {FORMAT}; upgrade Predigraph."
        )


def _abandon(transaction: neo4j.Transaction) -> None:
    with suppress(DriverError, Neo4jError):
        transaction.rollback()


class _Bulk(list[Any]):
    """The driver formats every parameter for its log, even with logging off. That takes longer than sending it."""

    def __repr__(self) -> str:
        return "[...]"


def _request(name: str, parameters: Row) -> tuple[str, Row]:
    return cypher.query(name), {
        key: _Bulk(value) if type(value) is list else value for key, value in parameters.items()
    }


def _rows(result: neo4j.Result) -> list[Row]:
    keys = result.keys()
    return [dict(zip(keys, record, strict=True)) for record in result]


def in_parallel(work: Callable[[_Item], _Result], items: Iterable[_Item], threads: int = 3) -> Iterator[_Result]:
    """`map`, with the server busy on one request while Python packs the next. It runs only a little ahead."""
    with ThreadPoolExecutor(threads) as pool:
        running = []
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.pop(0).result()
        for future in running:
            yield future.result()
