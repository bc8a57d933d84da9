"""Install the product as a user would, in a new environment outside the checkout, and run its main job.

python tests/installed.py wheel|git      The Python that runs this is the one that is tested.
"""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PAGES = {"/": b"Predigraph", "/views/concept.js": b"discover", "/libraries/cytoscape.min.js": b"cytoscape"}
PAGES |= {"/browser/guide.html": b"kg.discover", "/browser/style.grass": b"Drug"}


def check(way, folder):
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith(("NEO4J_", "KG_API", "REDIS_"))
    }
    variables |= {"KG_HOME": str(folder / "home"), "PYTHONPATH": ""}

    def run(program, *arguments):
        command = [folder / "environment" / "bin" / program, *arguments]
        return subprocess.run(command, cwd=folder, env=variables, check=True, stdout=subprocess.PIPE, text=True).stdout

    def kg(*arguments):
        return json.loads(run("kg", *arguments, "--json"))

    venv.create(folder / "environment", with_pip=True, symlinks=True)
    if way == "wheel":
        run("pip", "wheel", "--quiet", "--no-deps", CHECKOUT)
    run("pip", "install", "--quiet", *({"wheel": folder.glob("*.whl"), "git": [f"git+{CHECKOUT.as_uri()}"]}[way]))
    try:
        demo = kg("demo")
        assert all(question["rows"] for question in [*demo["discoveries"], *demo["associations"]])
        assert kg("cypher", demo["query"])
        assert all(row["passed"] for row in kg("doctor"))
        api = kg("status")["api"]
        for page, word in PAGES.items():
            assert word in urllib.request.build_opener(urllib.request.ProxyHandler({})).open(api + page).read(), page
        said = run("python", "-c", WITHOUT_PANDAS)
        assert "pip install pandas" in said, said
    finally:
        kg("down")


WITHOUT_PANDAS = """
import kg
try:
    kg.connect().similar("metformin").to_pandas()
except kg.PredigraphError as error:
    print(error)
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        check(sys.argv[1], Path(name))
    print(f"Installed ({sys.argv[1]}) on Python {sys.version.split()[0]}, and ran the demo.")
