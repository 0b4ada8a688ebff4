"""Jobs: who may read them, what they outlive, and what the home keeps of them."""

import json

import pytest
from harness import eventually, text, write

pytestmark = pytest.mark.anyio

PYTHON = """
import os, signal, time

def simulate(name: str):
    with open("runs", "a") as runs:
        print(name, file=runs)
    print("step", name)
    while not os.path.exists(name):
        time.sleep(0.02)
    return {"peak": 2**60 + 1}

def add(a: float, b: float):
    return a + b

def fail():
    raise ValueError("diverged")

def leak():
    return os.environ["API_KEY"]

def draw():
    import matplotlib.pyplot as plt
    plt.plot([1, 2])

def stubborn():
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print("deaf")
    time.sleep(600)
"""
OCTAVE = """
function pid = meet(own, other)
  % Returns once another worker has run the call that it names.
  fclose(fopen(own, 'w'));
  while ~isfile(other), pause(0.02); end
  pid = getpid();
end
"""
PEAK = {"peak": 2**60 + 1}
TASKS = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": {"name": "test-agent", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {
        "extensions": {"io.modelcontextprotocol/tasks": {}}
    },
}


@pytest.fixture(autouse=True)
def lab(functray):
    folder = write(functray.folder / "lab/sim.py", PYTHON).parent
    functray.run("source", "add", "--functions", folder)
    return folder


def agent(functray, *rules):
    id = functray.token(*rules or ["func:*"]).split(":")[0]
    return id, functray.stdio("--token", id)


def start(client, function, **arguments):
    started = client.call("start-job", {"id": function, "arguments": arguments})
    assert not started["isError"], text(started)
    return started["structuredContent"]["job"]


def status(client, job):
    return client.call("check-job", {"job": job})["structuredContent"]


def result(client, job):
    return client.call("check-job", {"job": job, "wait": 100})


def states(functray):
    jobs = json.loads(functray.run("job", "list", "--json").stdout)
    return {job["job"]: job["state"] for job in jobs}


def leave(client):
    client.process.stdin.close()
    client.process.wait()


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("mode", ["basic", "list", "search"])
async def test_a_job_outlives_its_agent(functray, lab, transport, mode):
    token = functray.token("func:*")
    functray.serve()

    def call(client, name, **arguments):
        if mode == "basic":
            return client.call_tool(name, arguments)
        return client.call_tool("call-func", {"id": name, "arguments": arguments})

    async with functray.sdk(transport, token, mode) as client:
        started = await call(client, "start-job", id="simulate", arguments={"name": "a"})
        assert list(started.structured_content) == ["job"]
    async with functray.sdk(transport, token, mode) as client:
        (job,) = (await call(client, "check-job")).structured_content["jobs"]
        assert job["function"] == "lab__sim.simulate" and job["state"] in ("queued", "running")
        (lab / "a").touch()
        done = await call(client, "check-job", job=job["job"], wait="100")
        assert done.structured_content["result"] == PEAK and "step a" in text(done)


def test_helpers_follow_the_functions_and_only_a_rule_that_spells_them_out_takes_them(functray):
    def helpers(*rules):
        return [name for name in agent(functray, *rules)[1].tools(helpers=True) if "-job" in name]

    both = ["start-job", "check-job"]
    assert helpers("func:*.add", "!func:*", "!scriptSet:func*") == both
    assert helpers("?scriptSet:functray", "?func:*") == both
    assert helpers("func:*", "!scriptSet:FuncTray") == []
    assert helpers("!func:functray__*.start-job", "func:*") == ["check-job"]
    assert helpers("func:nothing") == []
    id, client = agent(functray, "!scriptSet:functray", "func:*")
    assert "There is no function" in client.error("start-job", {"id": "fail"})
    assert "matches nothing" not in functray.run("list", "--token", id).stderr
    assert list(functray.stdio().tools(helpers=True))[:6] == [f["name"] for f in functray.list()]


def test_the_list_and_search_modes_tell_of_the_helpers(functray):
    lister, searcher = (functray.stdio("--mode", mode) for mode in ("list", "search"))
    assert list(searcher.tools(helpers=True)) == ["search-func", "call-func"]
    for found in lister.call("list-func"), searcher.call("search-func", {"query": "add"}):
        assert "start-job(id, arguments?): " in " ".join(found["structuredContent"]["helpers"])
    found = searcher.call("search-func", {"query": "check-job"})["structuredContent"]
    call = {"id": found["functions"][0]["id"], "arguments": {"jbo": 1}}
    assert "takes no `jbo`.\nIts input schema" in searcher.error("call-func", call)


def test_a_function_with_a_helpers_name_gets_a_longer_one(functray, lab):
    tool = {
        "name": "start-job",
        "title": "t",
        "description": "d",
        "inputSchema": {"type": "object"},
    }
    signature = {"function": "sim.fail", "language": "python"}
    file = write(
        lab / "own.json", json.dumps({"tools": [tool], "signatures": {"start-job": signature}})
    )
    client = functray.stdio("--extension-file", file)
    assert "diverged" in client.error("lab__own__start-job")
    assert "diverged" in text(result(client, start(client, "lab__own.start-job")))


def test_a_job_is_refused_as_its_call_would_be(functray):
    _, client = agent(functray, "?func:*.fail", "!func:*.leak", "func:*")
    for function, arguments in [("leak", {}), ("add", {"a": "x"}), ("fail", {})]:
        refusal = client.error("start-job", {"id": function, "arguments": arguments})
        assert refusal == client.error(function, arguments)
    assert states(functray) == {}


def test_a_job_is_its_tokens_and_the_rules_are_checked_when_it_is_read(functray, lab):
    functray.serve()
    id, client = agent(functray)
    job = start(client, "simulate", name="a")
    for other in agent(functray)[1], functray.stdio():
        assert "There is no job" in other.error("check-job", {"job": job, "cancel": True})
        assert other.call("check-job")["structuredContent"] == {"jobs": []}
    waiting = client.start("check-job", {"job": job, "wait": 600}, progress=True)
    eventually(lambda: any(told["message"] == "step a" for told in client.told("progress")))

    functray.run("token", "edit", id, "--rule", "func:*.add")
    assert "no longer available" in text(client.result(waiting))
    (lab / "a").touch()
    assert "step a" in functray.run("job", "wait", job).stdout
    assert "no longer available" in client.error("check-job", {"job": job})
    assert client.call("check-job")["structuredContent"] == {"jobs": []}


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_results_outlive_the_owner_and_a_job_that_is_cut_off_never_runs_again(functray, lab, end):
    owner = functray.serve()
    _, client = agent(functray)
    done, failed = start(client, "add", a=1, b=2), start(client, "fail")
    running, queued = start(client, "simulate", name="a"), start(client, "simulate", name="b")
    eventually(lambda: status(client, running)["output"] == "step a")
    assert status(client, queued)["state"] == "queued"
    eventually(lambda: states(functray)[failed] == "failed")
    getattr(owner, end)()
    owner.wait()

    functray.serve()
    assert result(client, done)["structuredContent"]["result"] == 3
    assert "diverged" in client.error("check-job", {"job": failed})
    for job in running, queued:
        assert "cut off" in client.error("check-job", {"job": job})
    assert list(states(functray).values()) == ["done", "failed", "interrupted", "interrupted"]
    assert (lab / "runs").read_text().split() == ["a"]


def test_a_jobs_figures_outlive_its_process(functray):
    client = functray.stdio()
    job = start(client, "draw")
    drawn = result(client, job)
    leave(client)
    assert "image" in [block["type"] for block in drawn["content"]]
    assert result(functray.stdio(), job) == drawn


def test_with_no_owner_a_job_ends_with_its_connection_and_others_can_see_it(functray):
    client = functray.stdio()
    started = client.call("start-job", {"id": "simulate", "arguments": {"name": "a"}})
    assert "ends with this connection" in started["structuredContent"]["note"]
    first, second = started["structuredContent"]["job"], start(client, "simulate", name="b")
    eventually(lambda: states(functray) == {first: "running", second: "queued"})
    functray.run("job", "cancel", first)
    eventually(lambda: states(functray) == {first: "cancelled", second: "running"})
    leave(client)
    assert "cut off" in functray.fail("job", "wait", second)
    assert "Start the app" in functray.fail("call", "--background", "fail")


def test_an_agent_can_cancel_and_only_the_user_can_end_an_engine(functray):
    functray.serve()
    client = functray.stdio()
    job = start(client, "simulate", name="a")
    eventually(lambda: status(client, job)["output"] == "step a")
    client.call("check-job", {"job": job, "cancel": "true"})
    assert text(result(client, job)).startswith("step a\nThe call was cancelled.")

    job = functray.run("call", "--background", "stubborn").stdout.strip()
    eventually(lambda: "deaf" in functray.run("job", "list").stdout)
    still = client.call("check-job", {"job": job, "cancel": True})
    assert still["structuredContent"]["state"] == "running"
    functray.run("job", "cancel", job)
    assert "had to be ended" in functray.fail("job", "wait", job)


def test_a_waiting_call_is_told_what_it_waits_behind(functray):
    functray.serve()
    _, starter = agent(functray)
    job = start(starter, "simulate", name="a")
    eventually(lambda: status(starter, job)["output"] == "step a")
    for client, ending in [
        (starter, " with a job (lab__sim.simulate)"),
        (agent(functray, "func:*.add")[1], " with a job. 2 calls are waiting"),
    ]:
        client.start("add", {"a": 1, "b": 2}, progress=True)
        message = eventually(lambda: client.told("progress"))[0]["message"]  # noqa: B023
        assert message.startswith("Waiting for Python, which has been busy for ")
        assert message.endswith(ending)


def home_holds(functray, words):
    files = (file for file in functray.home.rglob("*") if file.is_file())
    return any(words.encode() in file.read_bytes() for file in files)


def test_the_saved_result_hides_secrets_and_goes_with_the_history(functray):
    functray.env["API_KEY"] = "hunter2-secret"
    client = functray.stdio()
    job = start(client, "leak")
    assert result(client, job)["structuredContent"] == {"result": "hunter2-secret"}
    assert functray.run("job", "wait", job).stdout.startswith("[hidden]\nNote: ")
    assert not home_holds(functray, "hunter2-secret")

    running = start(client, "simulate", name="a")
    functray.run("log", "--clear")
    assert list(states(functray)) == [running]
    assert "There is no job" in client.error("check-job", {"job": job})


def test_with_the_history_off_a_result_lasts_as_long_as_its_process(functray):
    functray.run("settings", "--history", "false")
    owner = functray.serve()
    job = functray.run("call", "--background", "add", "--args", '{"a": 123456, "b": 0.5}')
    assert functray.run("job", "wait", job.stdout.strip()).stdout == "123456.5\n"
    assert not home_holds(functray, "123456.5")
    owner.terminate()
    owner.wait()
    assert states(functray) == {}


def test_a_client_with_tasks_gets_one_for_a_long_call(functray, lab):
    functray.serve()
    client = functray.stdio(handshake=False)

    def ask(method, **params):
        response = client.wait(client.send(method, {**params, "_meta": TASKS}))
        return response.get("result") or response["error"]

    def task(name):
        return ask("tools/call", name="simulate", arguments={"name": name})

    assert "diverged" in text(functray.call("fail"))  # This starts the engine.
    assert "diverged" in text(ask("tools/call", name="fail"))
    first, second = task("a"), task("b")
    assert (first["resultType"], first["status"]) == ("task", "working")
    assert list(states(functray))[-2:] == [first["taskId"], second["taskId"]]
    assert ask("tasks/get", taskId=first["taskId"])["statusMessage"] == "step a"
    ask("tasks/cancel", taskId=second["taskId"])
    eventually(lambda: ask("tasks/get", taskId=second["taskId"])["status"] == "cancelled")
    (lab / "a").touch()
    done = eventually(lambda: ask("tasks/get", taskId=first["taskId"]).get("result"))
    assert done["structuredContent"]["result"] == PEAK
    assert ask("tasks/get", taskId="j0")["code"] == -32602


def test_a_source_with_two_workers_runs_side_by_side_and_apart_from_evaluated_code(
    functray, engine
):
    folder = write(functray.folder / "sweep/meet.m", OCTAVE).parent
    id = functray.token("scriptSet:builtin", "func:*").split(":")[0]
    client = functray.stdio(*engine, "--token", id, "--functions", folder, "--workers", 2)
    client.call("evaluate_matlab_code", {"code": "kept = 41;"})
    first = start(client, "meet", own="a", other="b")
    assert "42" in text(client.call("evaluate_matlab_code", {"code": "disp(kept + 1)"}))
    second = start(client, "meet", own="b", other="a")
    one, other = (result(client, job)["structuredContent"]["result"] for job in (first, second))
    assert one != other
