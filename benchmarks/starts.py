"""Starting, standing idle, and the first question. The downloads are cached, and the kernels compiled."""

import statistics
import time
from functools import partial

from benchmarks.harness import OPEN_GRAPH, duration, median, row, scratch_stack, seconds, settle
from tests import support
from tests.support import cli


def run(graph):
    row("`kg --help`", duration(median(partial(support.run, "--help"))))
    cli("down")
    with scratch_stack(connected=False):
        row("`kg up` in a new home", duration(seconds(partial(cli, "up"))))
    cli("demo")
    cli("down")
    row("`kg up` on the example", duration(seconds(partial(cli, "up"))))
    time.sleep(10)
    memory = [process.memory_full_info() for process in graph.home.processes()]
    shared, resident = (sum(getattr(own, kind) for own in memory) / 2**30 for kind in ("pss", "rss"))
    row("Idle on the example", f"{shared:.2f} GB", f"With shared pages counted in each process: {resident:.2f} GB")
    row("`kg cypher 'RETURN 1'`", duration(median(partial(cli, "cypher", "RETURN 1"))))

    graph.restarted()
    graph.load(OPEN_GRAPH)
    graph.train("esp")
    settle(graph)
    ask, rounds = partial(cli, "discover", "metformin"), []
    for _ in range(3):
        cli("down")
        rounds.append([seconds(work) for work in (partial(cli, "up"), ask, partial(cli, "train", "esp"), ask)])
    up, restarted, _, retrained = map(statistics.median, zip(*rounds, strict=True))
    row("`kg up` on the open graph", duration(up))
    row("The first `kg discover` after that", duration(restarted))
    row("The first after a retraining", duration(retrained))
