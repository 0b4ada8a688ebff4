"""A table of MATLAB's results for strings holds on Octave, however the code gets there."""

import re
import shutil
from pathlib import Path

import pytest
from harness import RawClient, extension_file, text, tool, write

FOLDER = Path(__file__).parent / "matlab_strings"
# The last `;` that is outside brackets and quotes ends the statements.
PIECES = re.compile(r""""[^"]*"|(?<![\w)\]}'])'[^']*'|[][(){};]""")


def statements_and_expression(code):
    depth, cut = 0, 0
    for piece in PIECES.finditer(code):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if piece[0] == ";" and depth == 0:
            cut = piece.end()
    return code[:cut], code[cut:]


def read_table():
    """Maps the code of each row, which sets `r`, to the value that MATLAB gives."""
    rows, shared = {}, ""
    for line in (FOLDER / "table.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("with "):
            shared = line.removeprefix("with ")
        elif re.match(r"\[(example|rule|recalled)\] ", line):
            shared = ""
        elif line and not line.startswith("#"):
            code, expected = line.rsplit(" => ", 1)
            statements, expression = statements_and_expression(code)
            rows[f"{shared} {statements} r = spelled({expression});"] = expected
    return rows


ROWS = read_table()


@pytest.fixture
def lab(tmp_path):
    folder = tmp_path / "lab"
    folder.mkdir()
    shutil.copy(FOLDER / "spelled.m", folder)
    return folder


def functions():
    return {f"row{n}": f"function r = row{n}()\n{code}\nend" for n, code in enumerate(ROWS)}


def check(results):
    assert len(ROWS) >= 150
    assert dict(zip(ROWS, map(text, results), strict=True)) == ROWS


def test_in_plain_files(functray, lab):
    for name, code in functions().items():
        write(lab / f"{name}.m", code)
    client = functray.stdio("--engine", "octave", "--functions", lab)
    check(client.call(name, {}) for name in functions())


def test_in_an_extension_file(functray, lab):
    file = extension_file(lab, *(tool(name, code) for name, code in functions().items()))
    client = functray.stdio("--engine", "octave", "--extension-file", file)
    check(client.call(name, {}) for name in functions())


def test_in_evaluated_code(functray, lab):
    client = RawClient(functray.spawn())
    client.call("evaluate_matlab_code", {"code": "1;", "project_path": str(lab)})
    check(client.call("evaluate_matlab_code", {"code": f"clear; {it} disp(r)"}) for it in ROWS)
