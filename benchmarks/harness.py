import os
import platform
import statistics
import tempfile
import threading
import time
from contextlib import contextmanager, nullcontext, suppress
from unittest.mock import patch

import psutil
from llvmlite import binding

import kg
from kg.addresses import VARIABLES
from kg.stack import Home, control
from tests.support import DATA, until

OPEN_GRAPH = DATA / "open-graph" / "predications.tsv.gz"


def machine():
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{os.cpu_count()} cores ({binding.get_host_cpu_name()}), {memory:.0f} GB, Python {platform.python_version()}"
    )


@contextmanager
def scratch_stack(connected=True):
    """A new home, which commands use until the block ends."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, KG_HOME=folder):
        for variable in VARIABLES.values():
            os.environ.pop(variable, None)
        try:
            with kg.connect() if connected else nullcontext() as graph:
                yield graph
        finally:
            control.down(Home.at(folder))


def settle(graph):
    """Wait until the workers have cleared up after the last job."""
    until(lambda: not graph.database.read("jobs.untidy"), 600)
    graph.database.read("graph.await_indexes")


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median(work, runs=5, warm_up=1, before=lambda: None):
    times = []
    for _ in range(warm_up + runs):
        before()
        times.append(seconds(work))
    return statistics.median(times[warm_up:])


def typical(work, budget=0.3):
    """The median of as many runs as fit in `budget` seconds, and of three at least, after as many to warm up."""
    work()
    runs = int(budget / seconds(work))
    return median(work, max(3, runs), runs)


def peak_memory(work, processes):
    """The seconds that `work` takes, and the most resident bytes of any one of `processes()` meanwhile."""
    peak, finished = [0], threading.Event()

    def watch():
        while not finished.wait(0.1):
            for process in processes():
                with suppress(psutil.Error):
                    peak[0] = max(peak[0], process.memory_info().rss)

    threading.Thread(target=watch).start()
    try:
        return seconds(work), peak[0]
    finally:
        finished.set()


def workers(graph):
    found = [process for process, service in graph.home.processes().items() if service == "worker"]
    return lambda: found


def duration(value):
    return f"{value:.2f} s" if value >= 0.1 else f"{1000 * value:.1f} ms"


def row(work, measured, beside="", ratio=None):
    print(f"| {work} | {measured} | {beside} | {f'{ratio:.3g}' if ratio else ''} |", flush=True)


def compare(work, ours, peer, theirs):
    row(work, duration(ours), f"{peer}: {duration(theirs)}", theirs / ours)
