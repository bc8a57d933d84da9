"""python -m benchmarks [NAME...]"""

import importlib
import sys

from benchmarks.harness import machine, scratch_stack

NAMES = "starts doors queries neighbours loading training workers literature skipgram planted future explorer".split()

if __name__ == "__main__":
    print(machine())
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}\n\n| Work | Measured | Beside it | Ratio |\n| --- | --- | --- | --- |")
        with scratch_stack() as graph:
            importlib.import_module(f"benchmarks.{name}").run(graph)
