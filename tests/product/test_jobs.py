import os
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
import urllib3

import kg
from kg import PredigraphError
from kg.loading.storing import EXAMPLE
from kg.services import jobs
from kg.services.models import choose
from kg.training import estimates
from tests.support import cli, empty, run, table, until

SMALL = {"dimensions": 128, "epochs": 2}
ENDLESS = {"dimensions": 65_536, "block_bits": 32_768, "epochs": 1000, "negatives": 100}


@pytest.fixture
def graph(blank):
    blank.load(EXAMPLE / "predications.tsv")
    return blank


def test_a_short_job_does_not_wait_behind_a_long_one_which_stops_when_cancelled(graph):
    long = graph.train("esp", name="long", detach=True, **ENDLESS)["id"]
    until(lambda: sum("(training) began" in row["event"] for row in graph.job_log(long)) == 2)
    assert graph.job(graph.train("psi", dimensions=64, detach=True)["id"], wait=60)["state"] == "done"
    with subprocess.Popen(
        [sys.executable, "-m", "kg", "jobs", "watch", str(long)], stderr=subprocess.PIPE, text=True
    ) as watcher:
        assert "training" in watcher.stderr.readline()
        watcher.send_signal(signal.SIGINT)
        assert f"Job {long} goes on" in watcher.stderr.read()
    assert graph.cypher("CALL kg.cancel($id) YIELD state RETURN state", id=long) == [{"state": "cancelled"}]
    assert graph.cypher("CALL kg.job_log($id) YIELD event RETURN event", id=long)[-1] == {"event": "Cancelled"}
    other = graph.train("esp", name="long", seed=1, detach=True, **ENDLESS)["id"]
    until(lambda: graph.job(other)["doing"] == "Training", 30)
    graph.cancel(other)


def test_a_job_that_cannot_fit_is_refused_with_the_estimate(graph, monkeypatch):
    assert [worker["processes"] for worker in graph.workers()][-1] == 2
    monkeypatch.setattr(estimates, "_USABLE", 0.001)
    with pytest.raises(PredigraphError, match=r"needs about 0\.\d GB of memory"):
        graph.train("esp")
    assert graph.jobs() == []


def test_with_no_worker_the_user_is_told_and_kg_worker_takes_the_job(graph, tmp_path, caplog):
    variables = graph.addresses.environment() | {
        "REDIS_URL": graph.addresses.redis[:-1] + "1",
        "KG_HOME": str(tmp_path),
    }
    with kg.predigraph.Predigraph(kg.addresses.Addresses.from_environment(variables)) as apart:
        job = apart.train("psi", dimensions=64, detach=True)
        assert job["doing"] == jobs.NO_WORKER
        assert jobs.NO_WORKER in caplog.text
        graph.cancel(job["id"])  # Or the stack's own worker would be sent it.
        with subprocess.Popen(
            [sys.executable, "-m", "kg", "worker", "--processes", "1"], env=os.environ | variables
        ) as worker:
            try:
                until(apart.workers)
                done = apart.train("psi", dimensions=64)
                assert apart.workers()[0]["pid"] == worker.pid
                assert done["state"] == "done"
            finally:
                worker.terminate()


def test_versions_are_retrained_compared_rolled_back_and_deleted(graph):
    graph.train("esp", seed=3, **SMALL)
    first = graph.similar("aspirin")
    graph.exclude(predication=("fish oil", "INHIBITS", "blood viscosity"))
    assert cli("retrain", "esp")["settings"].items() >= {"seed": 3, **SMALL}.items()
    compared = {row["what"]: (row["a"], row["b"]) for row in cli("models", "compare", "esp")}
    assert (compared["version"], compared["predications"][1] - compared["predications"][0]) == ((2, 1), 1)
    assert 0 < compared["neighbours in common"][0] < 1
    assert (cli("models", "rollback", "esp")["version"], graph.similar("aspirin")) == (1, first)
    assert graph.retrain("esp")["version"] == 3

    def vectors():
        return graph.cypher(
            "MATCH (c:Concept) UNWIND keys(c) AS k WITH DISTINCT k WHERE k ENDS WITH '_semantic' RETURN k ORDER BY k"
        )

    until(lambda: vectors() == [{"k": "esp_v1_semantic"}, {"k": "esp_v3_semantic"}])
    assert "Aborted" in run("models", "delete", "esp").stderr
    assert cli("models", "delete", "esp", "--yes") == []
    until(lambda: not vectors())


def test_a_scheduled_retraining_follows_a_change_and_rebuilds_the_network(graph):
    graph.train("skipgram", dimensions=8, epochs=1)
    graph.train("psi", dimensions=64)
    graph.build_network(k=2)
    assert cli("retrain", "skipgram", "--after-loads")["retraining"] == "after loads"
    graph.schedule("psi", every="1s")
    graph.exclude(pmids=[1])
    network = until(
        lambda: [job for job in graph.jobs() if job["saw"].get("from_version") == 2 and job["state"] == "done"]
    )
    assert network[0]["settings"]["k"] == 2
    until(lambda: graph.models()[0]["version"] > 1)
    assert cli("retrain", "psi", "--never")["retraining"] is None


def test_a_queued_evaluation_gives_what_a_direct_one_does(graph, tmp_path):
    rows = [
        f"{drug} {disease} {n % 2}"
        for n, (drug, disease) in enumerate(
            product(["aspirin", "warfarin", "allopurinol", "metformin"], ["pain", "gout", "epilepsy"])
        )
    ]
    options = {
        "reference": table(tmp_path / "pairs", "subject object label", *rows),
        "models": ["psi"],
        "dimensions": [64],
    }
    direct = graph.evaluate("classification", output=tmp_path, **options)
    job = graph.evaluate("classification", detach=True, **options)["id"]
    options["reference"].unlink()
    assert graph.job(job, wait=90)["state"] == "done"
    assert cli("jobs", "result", job, "--output", tmp_path)["rows"] == direct["rows"]
    with pytest.raises(PredigraphError, match="only on the command line"):
        graph.cypher("CALL kg.evaluate('classification', {reference: 'pairs'})")


def test_queries_during_retraining_never_fail_or_mix_two_models(graph):
    query, answers, stop = (
        "CALL kg.similar('aspirin') YIELD id, score RETURN collect([id, score]) AS hits",
        [],
        threading.Event(),
    )
    expected = [(graph.train("esp", seed=seed, **SMALL), graph.cypher(query))[1] for seed in (0, 1)]

    def keep_asking():
        while not stop.is_set():
            try:
                answers.append(graph.cypher(query))
            except PredigraphError as error:
                answers.append(error)

    (asker := threading.Thread(target=keep_asking)).start()
    try:
        for seed in (0, 1, 0):
            graph.train("esp", seed=seed, **SMALL)
    finally:
        stop.set()
        asker.join()
    assert all(answer in expected for answer in answers)
    assert all(answer in answers for answer in expected)


def test_what_else_a_neo4j_holds_is_left_alone(connection, tmp_path):
    graph, query = (
        empty(connection),
        "MATCH (n {mine: true}) RETURN n, COLLECT { MATCH (n)-[r]->() RETURN r } AS r ORDER BY n.n",
    )
    graph.cypher(
        "UNWIND range(0, 4) AS n WITH n, ['Document', 'Model', 'Job', 'Source', 'Drug'][n] AS label "
        "CREATE (x:$(label) {mine: true, n: n, name: 'x'})-[:NEAR]->(x)-[:TREATS]->(x)"
    )
    before = graph.cypher(query)
    graph.load(table(tmp_path / "a", "subject subject_type predicate object object_type", "a drug TREATS b disease"))
    assert graph.train("skipgram", dimensions=8, epochs=1)["settings"]["corpus"] == "walks"
    graph.build_network()
    graph.delete_model("skipgram")
    graph.unload("a")
    assert graph.cypher(query) == before


def test_a_page_elsewhere_cannot_use_the_api(connection):
    url, token = f"{connection.addresses.api}/api/models", {"Authorization": f"Bearer {connection.addresses.token}"}
    asked = [
        {"Origin": connection.addresses.api},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "other.invalid"},
    ]
    assert [urllib3.request("POST", url, headers=token | headers).status for headers in asked] == [200, 403, 403, 400]


def test_no_secret_is_in_a_log_or_a_process_list(home, tmp_path):
    texts = [log.read_text(errors="replace") for log in home.path.rglob("*.log")] + [
        str(p.cmdline()) for p in home.processes()
    ]
    assert not [secret for secret in home.secrets().values() for text in texts if secret in text]
    assert cli("plugin", "--output", tmp_path)["jar"] == str(tmp_path / "predigraph.jar")


def test_a_replaced_model_leaves_memory(graph):
    graph.train("esp", **SMALL)
    graph.discover("aspirin")
    before = weakref.ref(choose(graph.view(), "esp").semantic)
    graph.retrain("esp")
    graph.discover("aspirin")
    assert before() is None


def test_looking_for_due_retrainings_never_turns_the_job_counter_back(graph):
    graph.cypher("CREATE (:Retraining {name: 'none', after_loads: true})")

    def number(_):
        graph.database.write("models.due")
        return graph.database.write("jobs.next_id")[0]["id"]

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(number, range(200)))) == 200


def test_a_job_that_is_being_written_is_listed_once_and_whole(blank):
    blank.load(EXAMPLE / "predications.tsv")
    number = blank.train("esp", dimensions=16_384, block_bits=64, epochs=1, detach=True)["id"]
    while (listed := blank.jobs())[0]["state"] != "done":
        assert [job["id"] for job in listed] == [number]
