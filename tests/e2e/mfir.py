"""MFIR as NumPy arrays, through the very lines that docs/mfir.md gives: a reader that shares no code with ours."""
import re

from support import ROOT

exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "mfir.md").read_text(), re.S)[1])


def columns(run, relation, names):
    return [load(run, relation, name) for name in names.split()]  # noqa: F821
