"""A Python call runs the code that it would run at the prompt, whatever was called before."""

import multiprocessing
import os
import random
import shutil
import sysconfig
import time
import venv
from importlib.machinery import PathFinder
from pathlib import Path

import pytest
from harness import text, write

START_METHODS = multiprocessing.get_all_start_methods()

# `in_child` runs `_work` of the file that this is added to.
IN_CHILD = """
import concurrent.futures, multiprocessing

def _in_child(method, executor):
    context = multiprocessing.get_context(method)
    if executor:
        with concurrent.futures.ProcessPoolExecutor(2, context) as pool:
            return pool.submit(_work).result(60)
    with context.Pool(2) as pool:
        return pool.apply_async(_work).get(60)

def NAME(method: str): return [_work(), _in_child(method, False), _in_child(method, True)]
"""


def with_children(file, name, code):
    write(file, code)
    with file.open("a") as source:
        source.write("\n" + IN_CHILD.replace("NAME", name))


@pytest.fixture
def lab(tmp_path):
    return tmp_path / "lab é"


@pytest.mark.parametrize("method", START_METHODS)
def test_children_import_what_their_parent_does(functray, lab, method):
    for material in ("steel", "wood"):
        write(lab / material / "constants.py", f"NAME = '{material}'")
        code = """
            import os, sys
            sys.path.insert(0, os.path.dirname(__file__))
            import constants
            def _work(): return constants.NAME
        """
        with_children(lab / material / "sim.py", material, code)
    code = "import statistics\ndef _work(): return statistics.mean([1, 3])"
    with_children(lab / "statistics.py", "mean", code)
    code = "from ..wood.constants import NAME\ndef _work(): return NAME"
    with_children(lab / "loose/near.py", "near", code)
    client = functray.stdio("--functions", lab)
    for name, expected in [
        ("steel", "steel"),
        ("wood", "wood"),
        ("mean", 2),
        ("near", "wood"),
        ("steel", "steel"),
    ]:
        assert client.value(name, {"method": method}) == [expected] * 3
    assert not list(lab.rglob("__pycache__"))


@pytest.mark.parametrize("method", START_METHODS)
def test_a_kept_pool_and_its_parent_agree_on_modules_that_come_later(functray, lab, method):
    code = f"""
        import multiprocessing
        pool = multiprocessing.get_context("{method}").Pool(1)
    """
    write(lab / "_shared.py", code)
    for material in ("steel", "wood"):
        write(lab / material / "_models.py", f"class Beam:\n    material = '{material}'")
        code = f"""
            def _make():
                from _models import Beam
                print("made of {material} 日")
                return Beam()
            def {material}():
                from _shared import pool
                beam = pool.apply_async(_make).get(60)
                from _models import Beam
                return beam.material, type(beam) is Beam
        """
        write(lab / material / "sim.py", code)
    client = functray.stdio("--functions", lab)
    for material in ("steel", "wood", "steel"):
        result = client.call(material)["structuredContent"]
        assert result["result"] == [material, True]
        assert result["output"].strip() == f"made of {material} 日"


@pytest.mark.parametrize("method", START_METHODS)
def test_children_of_a_dataflux_script_have_dff_and_the_other_scripts(functray, lab, method):
    write(lab / "plant/base.py", "NAME = 'base'")
    code = """
        import __base
        def _work(): return __base.NAME + DFF.ENV("SITE")
        @DFF.API("Run")
        def run(method: str): return helper(method)
    """
    with_children(lab / "plant/sim.py", "helper", code)
    functray.env["SITE"] = " north"
    client = functray.stdio("--scripts", lab)
    assert client.value("run", {"method": method}) == ["base north"] * 3


def test_the_path_can_be_copied_and_pickled(functray, lab):
    code = """
        import copy, json, pickle, sys
        def same():
            copies = [copy.deepcopy(sys.path), pickle.loads(pickle.dumps(sys.path))]
            return all(each == json.loads(json.dumps(sys.path)) for each in copies)
    """
    assert functray.stdio("--functions", write(lab / "tool.py", code)).value("same") is True


IMPORTS = {
    "utils/_calib.py": "from utils import _calib as found",
    "utils/_deep/_gain.py": "import utils._deep._gain; found = utils._deep._gain",
    "kit/_part.py": "from kit import _part as found",
    "_by_name.py": "found = importlib.import_module('_by_name')",
    "_by_builtin.py": "found = __import__('_by_builtin')",
    "first/_inserted.py": "import _inserted as found",
    "last/_appended.py": "import _appended as found",
    "_relative.py": "from . import _relative as found",
}


def test_folders_with_the_same_names_get_their_own_in_any_order_and_after_edits(functray, lab):
    header = """
        import importlib, os, sys
        sys.path.insert(0, os.path.join(os.path.dirname(__file__), "first"))
        sys.path.append(os.path.join(os.path.dirname(__file__), "last"))
    """
    files = {}
    for folder in "abc":
        write(lab / folder / "kit/__init__.py", "import kit._part")
        with write(lab / folder / "tool.py", header).open("a") as tool:
            for number, (file, statement) in enumerate(IMPORTS.items()):
                name = f"{folder}{number}"
                files[name] = write(lab / folder / file, f"VALUE = '{name}'")
                tool.write(f"\ndef {name}():\n    {statement}\n    return found.VALUE\n")
    expected = {name: name for name in files}
    client = functray.stdio("--functions", lab)
    chance = random.Random(13)
    for step, name in enumerate(chance.choices(list(files), k=200)):
        if chance.random() < 0.03:
            expected[name] = f"edit {step}"
            write(files[name], f"VALUE = 'edit {step}'")
        assert client.value(name) == expected[name]


def test_a_module_of_another_folder_is_not_found(functray, lab):
    code = """
        def NAME():
            try:
                import _settings
            except ImportError:
                return "default"
            return _settings.MODE
    """
    for folder in ("steel", "wood"):
        write(lab / folder / "tool.py", code.replace("NAME", folder))
    write(lab / "steel/_settings.py", "MODE = 'special'")
    client = functray.stdio("--functions", lab)
    assert [client.value(name) for name in ("steel", "wood")] == ["special", "default"]


@pytest.mark.parametrize("add", ["append(", "insert(0, "])
def test_a_path_that_a_shared_module_adds_serves_every_folder(functray, lab, tmp_path, add):
    write(tmp_path / "vendor/first.py", "NAME = 'first'")
    write(tmp_path / "vendor/second.py", "NAME = 'second'")
    write(lab / "_paths.py", f"import sys\nsys.path.{add}{ascii(str(tmp_path / 'vendor'))})")
    for name in ("first", "second"):
        write(lab / name / "tool.py", f"import _paths, {name} as m\ndef {name}(): return m.NAME")
    client = functray.stdio("--functions", lab)
    assert [client.value(name) for name in ("first", "second")] == ["first", "second"]


def test_a_pickle_never_gets_the_class_of_another_folder(functray, lab):
    for folder in ("steel", "wood"):
        write(lab / folder / "_models.py", f"class Beam:\n    material = '{folder}'")
        code = f"""
            import pickle
            def {folder}_saved(): return pickle.loads(b"c_models\\nBeam\\n.").material
            def {folder}_copied():
                from _models import Beam
                return pickle.loads(pickle.dumps(Beam())).material
        """
        write(lab / folder / "tool.py", code)
    client = functray.stdio("--functions", lab)
    assert client.value("steel_saved") == "steel"
    assert "each have a module '_models'" in client.error("wood_saved")
    assert [client.value(f"{name}_copied") for name in ("wood", "steel")] == ["wood", "steel"]


def test_compiled_modules_of_one_name_are_each_their_own(functray, lab):
    # Any extension module will do, and which of them are files depends on the build.
    specs = (PathFinder.find_spec(name) for name in ("_lsprof", "_multiprocessing", "_queue"))
    spec = next(filter(None, specs))
    for folder in "ab":
        code = f"import {spec.name} as fast\ndef {folder}(): return fast.__file__"
        shutil.copy(spec.origin, write(lab / folder / "tool.py", code).parent)
    client = functray.stdio("--functions", lab)
    assert [Path(client.value(name)).parent.name for name in "ab"] == ["a", "b"]


def test_reloading_or_running_a_module_by_hand_works_as_ever(functray, lab):
    write(lab / "_counter.py", "count = 0")
    code = """
        import importlib.util, _counter
        def bump():
            import _counter as again
            again.count += 1
            return _counter.count
        def reload(): return importlib.reload(_counter).count
        def by_hand():
            spec = importlib.util.spec_from_file_location("copy_of_counter", _counter.__file__)
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module.count
    """
    write(lab / "tool.py", code)
    client = functray.stdio("--functions", lab)
    calls = ["bump", "by_hand", "bump", "reload", "bump"]
    assert [client.value(name) for name in calls] == [1, 0, 2, 0, 1]


FINDER = """
import importlib.util, sys

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "beams":
            return importlib.util.spec_from_file_location(name, FILE)

sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("way", ["PYTHONPATH", "path file", "finder"])
def test_edits_of_the_users_own_package_are_seen(functray, lab, tmp_path, way):
    """The last two are what `pip install -e` leaves in an environment."""
    package = write(tmp_path / "project/beams/__init__.py", "from .span import SPAN")
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=os.name != "nt")
    site = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    if way == "PYTHONPATH":
        functray.env["PYTHONPATH"] = str(tmp_path / "project")
    elif way == "path file":
        write(site / "beams.pth", str(tmp_path / "project"))
    else:
        write(site / "beams_finder.py", FINDER.replace("FILE", ascii(str(package))))
        write(site / "beams.pth", "import beams_finder")
    write(lab / "tool.py", "import beams\ndef span(): return beams.SPAN")
    client = functray.stdio("--functions", lab, "--python", environment)
    for span in (1, 2, 3):
        write(package.with_name("span.py"), f"SPAN = {span}")
        assert client.value("span") == span


def test_what_pip_installed_on_pythonpath_is_not_watched(functray, lab, tmp_path):
    write(tmp_path / "target/solver-1.0.dist-info/RECORD", "solver/__init__.py,,")
    solver = write(tmp_path / "target/solver/__init__.py", "VERSION = 1")
    functray.env["PYTHONPATH"] = str(tmp_path / "target")
    write(lab / "tool.py", "import solver\ndef version(): return solver.VERSION")
    client = functray.stdio("--functions", lab)
    assert client.value("version") == 1
    write(solver, "VERSION = 22")
    assert client.value("version") == 1


def test_an_edit_that_keeps_size_and_time_is_seen(functray, lab):
    gain = write(lab / "_gain.py", "GAIN = 0")
    write(lab / "tool.py", "import _gain\ndef gain(): return _gain.GAIN")
    status = gain.stat()
    client = functray.stdio("--functions", lab)
    # The worker reads a file that has just changed, and trusts the times of an older one.
    time.sleep(2.1)
    for number in range(1, 4):
        assert client.value("gain") == number - 1
        write(gain, f"GAIN = {number}")
        os.utime(gain, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_new_file_that_an_import_would_now_find_is_seen(functray, lab):
    write(lab / "_constants.py", "NAME = 'shared'")
    write(lab / "wood/tool.py", "import _constants\ndef name(): return _constants.NAME")
    client = functray.stdio("--functions", lab)
    assert client.value("name") == "shared"
    write(lab / "wood/_constants.py", "NAME = 'wood'")
    assert client.value("name") == "wood"


@pytest.mark.parametrize("order", [list, reversed])
def test_a_change_of_folder_at_import_holds_on_each_call(functray, lab, order):
    go_here = "os.chdir(os.path.dirname(__file__))"
    write(lab / "data/_setup.py", f"import os\n{go_here}")
    write(lab / "data/_indirect.py", "import _setup")
    write(lab / "kit/__init__.py", f"import os\n{go_here}")
    cases = {
        "data/outer": (f"{go_here}\nimport inner, plain, returns", "data"),
        "data/inner": (go_here, "data"),
        "data/plain": ("", lab.name),
        "data/returns": ("start = os.getcwd()\nos.chdir('..')\nos.chdir(start)", lab.name),
        "data/moves_on": ("import _setup\nos.chdir('../kit')\nimport _indirect", "kit"),
        "data/helped": ("import _setup\nassert os.path.exists('_setup.py')", "data"),
        "data/indirectly": ("import _indirect", "data"),
        "kit/member": ("", "kit"),
        "kit/other_member": ("", "kit"),
    }
    for file, (code, _) in cases.items():
        write(lab / f"{file}.py", f"import os\n{code}\ndef {Path(file).name}(): return os.getcwd()")
    client = functray.stdio("--functions", lab)
    for file in [*order(cases)] * 2:
        assert Path(client.value(Path(file).name)).name == cases[file][1], file


def test_a_warning_shows_once_in_each_call(functray, lab):
    code = """
        import warnings
        def risky():
            for _ in range(3):
                warnings.warn("out of " + "range")
            warnings.warn("use the new one", DeprecationWarning, stacklevel=2)
            warnings.filterwarnings("ignore", "known")
            warnings.warn("known")
        def plain(): warnings.warn("out of " + "range")
    """
    client = functray.stdio("--functions", write(lab / "tool.py", code))
    for name in ("plain", "plain", "risky", "risky"):
        printed = text(client.call(name))
        assert printed.count("out of range") == 1 and "known" not in printed
        assert ("use the new one" in printed) == (name == "risky")
