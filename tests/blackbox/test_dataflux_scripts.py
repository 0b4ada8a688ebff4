"""DataFlux Func scripts, served with --scripts."""

from pathlib import Path

import pytest
from harness import text, write

EXAMPLES = Path(__file__).parents[2] / "examples/scripts"

DEMO = '''
import os, pathlib, time

@DFF.API("Add up", category="math", tags=["beta"], cache_result=60, queue=2)
def plus(x, y=1, **kwargs):
    """Adds two numbers."""
    DFF.LOG("adding", x)
    return {"sum": x + y, **kwargs}

@DFF.API("Read a setting")
def setting(name): return [DFF.ENV(name, "unset"), os.environ.get(name)]

@DFF.API("Store")
def store(): DFF.CONN("mysql")

@DFF.API("Slow", timeout=1)
def slow(): time.sleep(600)

@DFF.API("Meet")
def meet(mine, other):
    pathlib.Path(mine).touch()
    while not os.path.exists(other):
        time.sleep(0.01)

@DFF.API("Slow too", api_timeout=1)
def slow_too(): time.sleep(600)

@DFF.API("Hidden", is_hidden=True)
def hidden(): return "secret"

@DFF.API("Sign in", integration="signIn")
def sign_in(): return "secret"

def unmarked(): return "secret"
'''


@pytest.fixture
def scripts(tmp_path):
    return write(tmp_path / "scripts/mytest/demo.py", DEMO).parents[1]


@pytest.fixture
def client(functray, scripts):
    return functray.stdio("--scripts", scripts)


@pytest.mark.parametrize("name", ["mytest/demo.py", "any/mytest__demo.py"])
def test_the_mark_describes_the_function(functray, tmp_path, name):
    file = write(tmp_path / name, DEMO)
    [plus] = [each for each in functray.list("--scripts", file) if each["name"] == "plus"]
    assert [plus[field] for field in ("id", "title", "description", "category", "tags")] == [
        "mytest__demo.plus", "Add up", "Adds two numbers.", "math", ["beta"],
    ]  # fmt: skip


def test_unmarked_functions_are_never_served(functray, scripts, client):
    assert "unmarked" not in client.tools()
    assert "secret" not in functray.fail("call", "--scripts", scripts, "mytest__demo.unmarked")
    assert "--scripts" in functray.fail("check", "--functions", scripts)


@pytest.mark.parametrize("name", ["hidden", "sign_in"])
def test_a_hidden_function_is_like_one_that_does_not_exist(functray, scripts, client, name):
    def refusal(name):
        printed = functray.fail("call", "--scripts", scripts, f"mytest__demo.{name}")
        return printed.replace(name, "", 1).partition("Did you mean")[0]

    assert name not in client.tools()
    assert refusal(name) == refusal("zzzzzz")


def test_a_call_passes_keywords_and_captures_the_log(client):
    result = client.call("plus", {"x": 2, "unit": "m"})["structuredContent"]
    assert result["result"] == {"sum": 3, "unit": "m"}
    assert result["output"].strip() == "adding 2"


def test_another_helper_is_an_error_that_names_it(client):
    assert "DFF.CONN needs a DataFlux Func server" in client.error("store")


@pytest.mark.parametrize("name", ["slow", "slow_too"])
def test_the_timeout_ends_a_call(client, name):
    assert "timed out after 1 s" in client.error(name)
    assert client.value("plus", {"x": 1}) == {"sum": 2}


def test_calls_overlap(client):
    calls = [client.start("meet", {"mine": a, "other": b}) for a, b in ("ab", "ba")]
    assert [client.result(call)["isError"] for call in calls] == [False, False]


def test_scripts_import_each_other_and_see_edits(functray, scripts):
    write(scripts / "mytest/base.py", "NAME = 'own set'")
    write(scripts / "lib__base.py", "import __more\nNAME = __more.NAME")
    write(scripts / "lib/more.py", "NAME = 'other set'")
    code = """
        import __base, lib__base as lib
        from mytest__base import NAME
        @DFF.API("Names")
        def names(): return __base.NAME, lib.NAME, NAME
    """
    write(scripts / "mytest/user.py", code)
    client = functray.stdio("--scripts", scripts)
    assert client.value("names") == ["own set", "other set", "own set"]
    write(scripts / "lib/more.py", "NAME = 'edited'")
    assert text(client.call("names")) == '["own set","edited","own set"]'


def test_a_single_script_imports_those_beside_it(functray, tmp_path):
    write(tmp_path / "lib__base.py", "NAME = 'base'")
    code = "import __base, lib__base\n@DFF.API('Same')\ndef same(): return __base is lib__base"
    file = write(tmp_path / "lib__user.py", code)
    assert text(functray.call("same", {}, "--scripts", file)) == "true"


def test_settings_come_from_the_keychain_and_reach_the_next_call(functray, keyring, scripts):
    plain = write(scripts.parent / "plain.py", "import os\ndef key(): return os.environ['API_KEY']")
    functray.run("source", "add", "--scripts", scripts, "--functions", plain)
    client = functray.stdio()
    assert client.value("setting", {"name": "API_KEY"}) == ["unset", None]
    for value in ("first-sécret", "second-secret"):
        functray.run("env", "set", "API_KEY", input=value + "\n")
        assert client.value("setting", {"name": "API_KEY"}) == [value, value]
        assert client.value("key") == value
    assert functray.run("env", "list").stdout.split() == ["API_KEY"]
    files = [file for file in functray.home.rglob("*") if file.is_file()]
    assert files and not any(b"second-secret" in file.read_bytes() for file in files)
    functray.run("env", "remove", "API_KEY")
    assert client.value("setting", {"name": "API_KEY"}) == ["unset", None]


def test_with_no_keychain_settings_come_from_the_environment(functray):
    functray.env["UPTIME_TARGET"] = "99"
    result = functray.call("error_budget", {"outage_minutes": [400, 32]}, "--scripts", EXAMPLES)
    assert result["structuredContent"]["result"] == {
        "availability_percent": 99,
        "budget_minutes": 432,
        "minutes_left": 0,
    }
