"""Classes as tools, the life of their objects, and what rules let through."""

import pytest
from harness import text, write

RIG = '''
import os, time

class Device:
    serial = "A1"

    def identify(self):
        return f"{type(self).__name__} {self.serial}"

    def reset(self):
        return "reset"

class Supply(Device):
    """A power supply."""

    def __init__(self, port: str, limit: float = 5):
        self.port, self.limit, self._secret, self.pid = port, limit, "key", os.getpid()
        self._volts = 0.0

    @property
    def volts(self):
        return self._volts

    @volts.setter
    def volts(self, value):
        if value > self.limit:
            raise ValueError("over the limit")
        self._volts = value

    def sweep(self, steps: int):
        return [self._volts * n for n in range(steps)]

    def hold(self, seconds: float):
        time.sleep(seconds)
        return os.getpid()

    def reset(self):
        return "supply reset"

    @staticmethod
    def ports():
        return ["COM1"]

    def __repr__(self):
        return f"Supply({self.port}, limit={self.limit})"

    def __del__(self):
        open(os.path.join(os.path.dirname(__file__), self.port + ".closed"), "w").close()

setattr(Supply, "amps", property(lambda self: 0.25))

def limit_of(supply: Supply):
    return supply.limit
'''

COUNTER = """
classdef Counter < handle
    properties
        count = 0;
    end
    properties (Access = private)
        secret = 7;
    end
    methods
        function obj = Counter(start)
            obj.count = start + 0;
        end
        function total = add(obj, step)
            obj.count = obj.count + step;
            total = obj.count;
        end
        function delete(obj)
            fclose(fopen([mfilename('fullpath'), sprintf('.%d', obj.count)], 'w'));
        end
    end
    methods (Static)
        function n = most()
            n = 99;
        end
    end
end
"""


@pytest.fixture
def lab(tmp_path):
    write(tmp_path / "lab/rig.py", RIG)
    write(tmp_path / "lab/gain.py", "GAIN = 2")
    write(tmp_path / "lab/maths.py", "from gain import GAIN\ndef scale(x: float): return GAIN * x")
    return tmp_path / "lab"


def on(held, **arguments):
    return {"handle": held["$handle"], **arguments}


def test_an_object_is_made_used_changed_and_released(functray, lab):
    client = functray.stdio("--functions", lab)
    supply = client.value("Supply", {"port": "COM1"})
    assert (supply["class"], supply["display"]) == ("Supply", "Supply(COM1, limit=5)")
    assert supply["properties"] == ["amps", "limit", "pid", "port", "serial", "volts"]
    assert {"lab__rig.Supply.sweep", "lab__rig.Device.identify"} <= set(supply["methods"])
    assert "lab__rig.Device.reset" not in supply["methods"]

    assert not client.call("change-value", on(supply, select=".volts", value=2))["isError"]
    assert client.value("Supply_sweep", {"self": supply, "steps": 3}) == [0, 2, 4]
    assert client.value("Device_identify", {"self": supply["$handle"]}) == "Supply A1"
    assert client.value("Device_reset", {"self": supply}) == "supply reset"
    assert client.value("limit_of", {"supply": supply}) == 5
    assert client.value("Supply_ports") == ["COM1"]
    assert client.read(supply, ".amps") == 0.25

    assert "over the limit" in client.error("change-value", on(supply, select=".volts", value=9))
    assert "no property `volt`" in client.error("change-value", on(supply, select=".volt", value=1))
    assert "private" in client.error("read-value", on(supply, select="._secret"))
    assert "calls nothing" in client.error("read-value", on(supply, select=".reset"))
    device = client.held("Device")
    assert "must be a Supply" in client.error("Supply_sweep", {"self": device, "steps": 1})

    assert not (lab / "COM1.closed").exists()
    client.call("change-value", on(supply, release=True))
    assert (lab / "COM1.closed").exists()


def test_matlab_classes_of_both_kinds(functray, engine, tmp_path):
    write(tmp_path / "m/Counter.m", COUNTER)
    write(
        tmp_path / "m/@span/span.m",
        "function s = span(width)\ns = class(struct('width', width + 0), 'span');\nend",
    )
    write(tmp_path / "m/@span/half.m", "function y = half(s)\ny = s.width / 2;\nend")
    client = functray.stdio(*engine, "--functions", tmp_path / "m")
    counter = client.value("Counter", {"start": 1})
    assert counter["properties"] == ["count"]
    assert client.value("Counter_add", {"self": counter, "step": 2}) == 3
    assert not client.call("change-value", on(counter, select=".count", value=10))["isError"]
    assert client.read(counter, ".count") == 10
    assert "no property secret" in client.error("read-value", on(counter, select=".secret"))
    assert "no property add" in client.error("read-value", on(counter, select=".add(1)"))
    assert client.value("Counter_most") == 99
    assert client.value("span_half", {"self": client.held("span", {"width": 3})}) == 1.5
    assert "must be a span" in client.error("span_half", {"self": counter})
    client.call("change-value", on(counter, release=True))
    assert (tmp_path / "m/Counter.10").exists()


def test_a_matlab_object_outlasts_every_edit_but_that_of_its_class(functray, tmp_path):
    write(tmp_path / "m/Counter.m", COUNTER)
    write(tmp_path / "other/bump.m", "function y = bump(c)\ny = add(c, 10);\nend")
    write(tmp_path / "m/gain.m", "function y = gain()\ny = 1;\nend")
    client = functray.stdio("--functions", tmp_path / "m", "--functions", tmp_path / "other")
    assert client.value("gain") == 1
    counter = client.held("Counter", {"start": 0})
    write(tmp_path / "m/gain.m", "function y = gain()\ny = 22;\nend")
    assert client.value("gain") == 22
    assert client.value("Counter_add", {"self": counter, "step": 1}) == 1
    assert client.value("bump", {"c": counter}) == 11

    write(tmp_path / "m/Counter.m", COUNTER.replace("+ step", "+ 1000 * step"))
    assert "handles were lost" in client.error("Counter_add", {"self": counter, "step": 1})
    for factor in (1000, 30):
        write(tmp_path / "m/Counter.m", COUNTER.replace("+ step", f"+ {factor} * step"))
        counter = client.held("Counter", {"start": 0})
        assert client.value("Counter_add", {"self": counter, "step": 1}) == factor
        client.call("change-value", on(counter, release=True))


def test_an_edit_elsewhere_leaves_an_object_open(functray, lab):
    client = functray.stdio("--functions", lab)
    supply = client.held("Supply", {"port": "COM1"})
    assert client.value("scale", {"x": 1}) == 2
    write(lab / "gain.py", "GAIN = 30")
    assert client.value("scale", {"x": 1}) == 30
    assert client.read(supply, ".port") == "COM1"

    write(lab / "rig.py", RIG.replace('"A1"', '"B22"'))
    lost = client.error("Device_identify", {"self": supply})
    assert "lost when Python was restarted because its code changed" in lost
    assert (lab / "COM1.closed").exists()
    again = client.held("Supply", {"port": "COM2"})
    assert client.value("Device_identify", {"self": again}) == "Supply B22"


def test_a_module_that_registers_itself_is_not_run_twice(functray, lab):
    write(lab / "table.py", "GAINS = []\nPORT = object()")
    write(lab / "stage.py", "def total(): ...")
    client = functray.stdio("--functions", lab)
    for gain in (2, 30):
        code = f"import table\ntable.GAINS.append({gain})\ndef total(): return sum(table.GAINS)"
        write(lab / "stage.py", code)
        assert client.value("total") == gain
        client.held("Device")


def test_an_edit_in_a_package_reaches_all_that_import_it(functray, tmp_path):
    package = tmp_path / "src/bench"
    write(package / "__init__.py", "from .maths import scale")
    write(package / "rig.py", RIG)
    write(package / "maths.py", "from . import gain\ndef scale(x: float): return gain.GAIN * x")
    write(package / "gain.py", "GAIN = 2")
    client = functray.stdio("--functions", package)
    supply = client.held("Supply", {"port": "COM1"})
    for gain in (30, 400):
        write(package / "gain.py", f"GAIN = {gain}")
        assert client.value("scale", {"x": 1}) == gain
        assert client.value("limit_of", {"supply": supply}) == 5


def test_a_call_goes_to_the_worker_that_holds_its_object(functray, lab):
    functray.run("source", "add", "--functions", lab, "--workers", 3)
    client = functray.stdio()
    first = client.held("Supply", {"port": "A"})
    busy = client.start("Supply_hold", {"self": first, "seconds": 2})
    others = [client.start("Supply", {"port": "B"}) for _ in range(3)]
    made = [client.result(id)["structuredContent"]["result"] for id in others]
    calls = [client.start("Supply_hold", {"self": it, "seconds": 0}) for it in (first, *made)]
    pids = [client.result(id)["structuredContent"]["result"] for id in (busy, *calls)]
    assert pids == [client.read(it, ".pid") for it in (first, first, *made)]
    assert len(set(pids)) > 1


def client_with(functray, lab, *rules, flags=()):
    functray.run("source", "add", "--functions", lab, *flags)
    return functray.stdio("--token", functray.token(*rules).split(":")[0])


def test_rules_hold_for_properties_and_inherited_methods(functray, lab):
    denied = ["!func:*.Supply.limit", "!func:*.Supply.reset", "!func:*.Device.serial"]
    client = client_with(functray, lab, *denied, "?func:*.Supply.volts", "func:*")
    supply = client.value("Supply", {"port": "COM1"})
    assert "display" not in supply and not {"limit", "serial"} & set(supply["properties"])
    assert not any(method.endswith("reset") for method in supply["methods"])
    assert "no method `reset`" in client.error("Device_reset", {"self": supply})
    for select in (".limit", ".serial", ".limit.real"):
        assert "may reach" in client.error("read-value", on(supply, select=select))
    assert "may reach" in client.error("change-value", on(supply, select=".limit", value=99))
    assert "may reach" in client.error("scale", {"x": {**supply, "select": ".limit"}})
    assert "approval" in client.error("change-value", on(supply, select=".volts", value=1))
    assert client.read(supply, ".port") == "COM1"


def test_a_guarded_field_of_a_record_shows_nowhere(functray, lab):
    write(
        lab / "users.py",
        """
        import dataclasses
        @dataclasses.dataclass
        class Login:
            name: str
            pin: str
        def logins(count: int): return [Login("ann", "secret")] * count
        def shout(text: str): return text.upper()
        """,
    )
    client = client_with(functray, lab, "!func:*.Login.pin", "func:*")
    functray.run("settings", "--data-folder", lab)
    few = client.held("logins", {"count": 1})
    assert client.read(few, "[0].name") == "ann"
    for name, arguments in [
        ("logins", {"count": 1}),
        ("logins", {"count": 10_000}),
        ("shout", {"text": few}),
        *[("read-value", on(few, select=path)) for path in ("[0]", "[0].pin", '[0]["pin"]')],
    ]:
        assert "secret" not in text(client.call(name, arguments)).lower(), arguments
    assert "cannot leave" in client.error("change-value", on(few, save="logins.mat"))


def test_an_object_outlasts_data_and_is_never_evicted_silently(functray, lab):
    write(lab / "data.py", "def pair(): return {1, 2}")
    client = functray.stdio("--functions", lab)
    first = client.held("Supply", {"port": "COM1"})
    for _ in range(1000):
        client.held("pair")
    assert client.read(first, ".port") == "COM1"
    for _ in range(999):
        client.held("Device")
    assert f"{first['$handle']} (Supply) had to go" in text(client.call("Device"))


def test_a_method_must_be_allowed_under_the_objects_own_class(functray, lab):
    client = client_with(functray, lab, "func:*.Supply", "func:*.Device.*")
    supply = client.held("Supply", {"port": "COM1"})
    assert "no method `identify`" in client.error("Device_identify", {"self": supply})


def test_no_function_is_lent_that_the_token_may_not_call_freely(functray, lab):
    write(lab / "use.py", "def apply(f): return f(1)")
    client = client_with(functray, lab, "?func:*.scale", "!func:*.limit_of", "func:*")
    for id, cause in [
        ("scale", "needs the user's approval"),
        ("lab__rig.limit_of", "no such function"),
        ("Supply_reset", "no plain function"),
    ]:
        assert cause in client.error("apply", {"f": {"$function": id}})


def test_with_classes_off_a_token_gets_no_further_than_a_display(functray, lab):
    write(lab / "make.py", "from rig import Supply\ndef open_supply(): return Supply('COM1')")
    client = client_with(functray, lab, "func:*", flags=["--classes", "false"])
    supply = client.value("open_supply")
    assert supply["properties"] == [] and "methods" not in supply
    assert "may reach" in client.error("change-value", on(supply, select=".volts", value=1))


def test_a_handle_ends_with_the_right_to_its_function(functray, lab):
    functray.run("source", "add", "--functions", lab)
    token = functray.token("func:*").split(":")[0]
    client = functray.stdio("--token", token)
    supply = client.held("Supply", {"port": "COM1"})
    functray.run("token", "edit", token, "--rule", "func:*.scale")
    assert "no longer call" in client.error("read-value", on(supply, select=".port"))


def test_evaluated_code_sees_the_source_that_it_names(functray, tmp_path):
    write(tmp_path / "m/sub/triple.m", "function y = triple(x)\ny = 3 * x;\nend")
    client = client_with(functray, tmp_path / "m", "scriptset:builtin", flags=["--set", "tools"])
    code = {"code": "disp(triple(2))"}
    assert "undefined" in client.error("evaluate_matlab_code", code)
    assert text(client.call("evaluate_matlab_code", {**code, "source": "tools"})) == "6"
    assert "No source" in client.error("evaluate_matlab_code", {**code, "source": "other"})
