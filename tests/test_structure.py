"""What import-linter's contracts cannot say."""

import ast
import graphlib
import re
from collections import Counter
from pathlib import Path

import grimp

import stocktui

SOURCES = sorted(Path(stocktui.__file__).parent.rglob("*.py"))


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("stocktui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(SOURCES)


def test_no_front_end_reaches_through_its_session_to_the_engine():
    front = [path for path in SOURCES if {"cli", "tui", "web", "display"} & set(path.parts[-3:-1])]
    assert len(front) > 50
    assert [path.name for path in front if re.search(r"(?<!stocktui)\._?engine\b", path.read_text())] == []


def test_no_public_type_name_is_defined_twice():
    def defined(path):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.ClassDef):
                yield node.name
            elif isinstance(node, ast.Assign):
                yield getattr(node.targets[0], "id", "")

    names = Counter(
        name for path in SOURCES for name in defined(path) if re.fullmatch(r"[A-Z][a-z]\w+", name)
    )
    assert [name for name, count in names.items() if count > 1] == []
