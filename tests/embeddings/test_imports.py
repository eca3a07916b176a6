"""What hooks load, and what happens when a library cannot be loaded."""

import os
import subprocess
import sys

import pytest

FILL = """
import sys
from pathlib import Path
from memlore.errors import SemanticError
from memlore.embeddings.client import open_engine
from memlore.embeddings.space import Space

table, catalog, model, models = sys.argv[1:]
try:
    print(open_engine(Path(models)).fill(Space(Path(table), Path(catalog), model, Path(models))))
except SemanticError as error:
    print(error)
"""


def run(code, *arguments, **variables):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)


def test_what_hooks_import_loads_nothing_heavy():
    code = "import sys; before = set(sys.modules); import memlore.embeddings.client; print(*set(sys.modules) - before)"
    loaded = {name.partition(".")[0] for name in run(code).stdout.split()}
    assert loaded - sys.stdlib_module_names == {"memlore"}
    assert loaded.isdisjoint({"dataclasses", "hashlib", "socket", "subprocess", "tempfile", "threading"})


@pytest.mark.parametrize(
    ("library", "source", "cause"),
    [
        ("lancedb", "import os, signal; os.kill(os.getpid(), signal.SIGILL)", "Illegal instruction"),
        ("lancedb", "raise ImportError('no wheel')", "no wheel"),
        ("onnxruntime", "raise ImportError('no wheel', name='onnxruntime')", "needs onnxruntime"),
    ],
    ids=["lancedb kills", "lancedb raises", "onnxruntime raises"],
)
def test_a_library_that_cannot_load_gives_one_sentence(tiny, catalog, tmp_path, library, source, cause):
    catalog.add("port")
    (tmp_path / "broken").mkdir()
    (tmp_path / f"broken/{library}.py").write_text(source)
    child = run(FILL, *tiny, PYTHONPATH=str(tmp_path / "broken"))
    assert cause in child.stdout and child.stdout.count("\n") == 1


def test_a_good_lancedb_is_probed_once_until_it_changes(tmp_path):
    package = tmp_path / "lancedb.py"
    package.write_text(f"open({str(tmp_path / 'imports')!r}, 'a').write('x')")
    code = "import sys, pathlib, memlore.embeddings.lancedb_import as it; it.import_lancedb(pathlib.Path(sys.argv[1]))"

    def imports():
        (tmp_path / "imports").write_text("")
        run(code, tmp_path / "cache", PYTHONPATH=str(tmp_path))
        return len((tmp_path / "imports").read_text())

    assert (imports(), imports()) == (2, 1)
    os.utime(package, (0, 0))
    assert imports() == 2


def test_a_first_fill_prints_nothing_of_its_own(engine, space, catalog):
    catalog.add("port")
    child = run(FILL, *space)
    assert (child.stdout, child.stderr) == ("Coverage(done=1, missing=0)\n", "")
