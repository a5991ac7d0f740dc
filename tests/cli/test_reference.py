import runpy
from pathlib import Path


def test_the_reference_page_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "write_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["current_page"](), "Run scripts/write_reference.py."
