import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_imports_point_one_way_down_the_table_in_the_manual():
    rows = re.findall(r"(?m)^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text(encoding="utf-8"))
    order = [name for row in rows for name in re.findall(r"`(\w+)(?:/|\.py)`", row)]
    wrong = set()
    for path in (ROOT / "hybrid").rglob("*.py"):
        own = path.relative_to(ROOT / "hybrid").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if not own.startswith("__") else ():
            if isinstance(node, ast.ImportFrom) and node.module.startswith("hybrid."):
                used = node.module.split(".")[1]
                if own not in order or used not in order or order.index(used) < order.index(own):
                    wrong.add(f"{own} imports {used}")
    assert not sorted(wrong)
