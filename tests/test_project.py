"""The layout, the build and the docs."""

import ast
import re
import runpy
import subprocess
import sys

import pytest

import coref_components
from tests.support import ROOT

# A module imports only from earlier entries, and from its own.
LAYERS = """
errors limits startup templates lexicon document raw_text detokenizing formats datasets prediction
names grammar resolving viewer results reports structures options nn metrics scoring pretrained
weights data modules objective mention_finder decoding entity_store loading model training
predictor registry archives configs benchmarking analysis importers sources streaming resolver
spacy_pipe batching testing commands
""".split()  # noqa: SIM905


def test_imports_point_one_way():
    package = ROOT / "coref_components"
    for path in sorted(set(package.rglob("*.py")) - {package / "__init__.py"}):
        own = LAYERS.index(path.relative_to(package).parts[0].removesuffix(".py"))
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("coref_components"):
                for name in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    assert LAYERS.index(name) <= own, f"{path} imports {name}"


def test_every_public_name_loads_and_is_documented():
    text = (ROOT / "docs" / "architecture.md").read_text()
    for name in coref_components.__all__:
        assert getattr(coref_components, name).__name__ == name and f"`{name}`" in text


def test_the_package_imports_without_spacy_nltk_and_pytest():
    program = (
        "import sys; sys.modules.update(spacy=None, nltk=None, pytest=None); "
        "from allennlp.common.util import import_module_and_submodules as load; "
        "load('coref_components')"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_build_refuses_another_wheel_and_an_edit_that_misses(tmp_path, monkeypatch):
    bundle = runpy.run_path(str(ROOT / "build_support" / "bundle.py"))
    (tmp_path / "other.whl").write_bytes(b"other")
    monkeypatch.setenv("COREF_ALLENNLP_WHEEL", str(tmp_path / "other.whl"))
    with pytest.raises(SystemExit, match="SHA-256 differs"):
        bundle["official_wheel"]()
    with pytest.raises(SystemExit, match="found it 2"):
        bundle["apply_edits"]({"a.py": "x x"}, [("a.py", "x", "y", 1)])


def test_the_guide_shows_the_example_plugin():
    guide = (ROOT / "docs" / "plugins.md").read_text()
    for name in ("refiner", "router"):
        assert (ROOT / "examples/plugin/coref_example_plugin" / f"{name}.py").read_text() in guide


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
