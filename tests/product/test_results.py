"""Answers in notebooks, files and the shell."""

import json
from pathlib import Path

import nbformat
import networkx as nx
import numpy as np
import pytest
from nbclient import NotebookClient

from docs.reference import commands
from tests.support import cli, exported, run, table


def test_the_notebook(example, tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "docs" / "example.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}, extra_arguments=["--transport=ipc"]).execute()
    shown = [output["data"] for cell in notebook.cells for output in cell.get("outputs", []) if "data" in output]
    assert "<table>" in shown[1]["text/html"]
    assert "PREDICTED_TREATS" in shown[-1]["text/plain"]
    assert {own["predicted"] for *_, own in nx.read_graphml(tmp_path / "fish-oil.graphml").edges(data=True)} == {
        True,
        False,
    }


def test_cytoscape_json_and_word2vec_text(example, tmp_path):
    rows = cli("discover", "gout", "--top", 3, "--export", tmp_path / "a.cyjs")
    edges = nx.cytoscape_graph(json.loads((tmp_path / "a.cyjs").read_text())).edges
    assert sorted(edges) == sorted((row["id"], row["of"]["id"], "PREDICTED_TREATS") for row in rows)
    example.export_vectors(tmp_path / "a.vec")
    header, first, *_ = (tmp_path / "a.vec").read_text().splitlines()
    bits = np.unpackbits(exported(example, "esp", tmp_path)["semantic"], axis=1, bitorder="little")
    assert header == "{} {}".format(*bits.shape)
    assert first.split()[1:] == ["1" if bit else "-1" for bit in bits[0]]


def test_ris_has_the_papers_of_an_answer(blank, tmp_path):
    (tmp_path / "abstract").write_text("7|t|A title\n7|a|Some words\n")
    blank.load(
        table(tmp_path / "a", "subject predicate object pmid", "a P b 7", "a P c 8"),
        table(tmp_path / "b", "pmid year", "7 2001"),
        tmp_path / "abstract",
    )
    cli("explain", "a", "b", "--export", tmp_path / "a.ris")
    lines = [
        "TY  - JOUR",
        "TI  - A title",
        "PY  - 2001",
        "AN  - 7",
        "DB  - PubMed",
        "UR  - https://pubmed.ncbi.nlm.nih.gov/7/",
        "ER  - ",
        "",
    ]
    assert (tmp_path / "a.ris").read_text().splitlines() == lines == blank.explain("a", "b").to_ris().splitlines()


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(command, id=name)
        for name, command in commands()
        if getattr(command, "invoke_without_command", True)
    ],
)
def test_every_command_has_an_example_and_json(command):
    assert "Examples:" in command.epilog
    assert "as_json" in [parameter.name for parameter in command.params]


def test_the_shell_completes_commands():
    assert "_KG_COMPLETE" in run("completion", "zsh").stdout
    assert run(_KG_COMPLETE="bash_complete", COMP_WORDS="kg disc", COMP_CWORD="1").stdout == "plain,discover\n"
