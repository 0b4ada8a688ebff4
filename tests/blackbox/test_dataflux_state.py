"""`DFF.STORE`, `CACHE`, `CTX` and `RESP`."""

import pytest
from harness import text, write

SCRIPT = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

@DFF.API("Evaluate")
def run(code: str):
    return [eval(line) for line in code.splitlines()]

@DFF.API("Count")
def count():
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(DFF.CACHE.incr, ["n"] * 10))

def in_child():
    return DFF.STORE("key")

@DFF.API("Child")
def child():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(in_child).result()

@DFF.API("Visit")
async def visit():
    import __other
    before = DFF.CTX.get_all()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(__other.mark).result()
    return [before, DFF.ctx.has("seen"), DFF.CTX("seen")]
"""
OTHER = """
@DFF.API("Mark")
def mark(): DFF.CTX.set("seen", 1)

@DFF.API("Peek")
def peek(): return [DFF.store.keys(), DFF.STORE.get("key", scope="lab__main")]
"""


@pytest.fixture
def connect(functray):
    folder = write(functray.folder / "lab/main.py", SCRIPT).parent
    write(folder / "other.py", OTHER)
    return lambda *flags: functray.stdio("--scripts", folder, *flags)


def check(client, *steps):
    code = "\n".join(line for line, _ in steps)
    assert client.value("run", {"code": code}) == [expected for _, expected in steps]


def test_the_store_keeps_json_for_each_script_and_outlives_its_process(connect):
    check(
        connect(),
        ("DFF.STORE.set('key', {'é': [1, None]})", True),
        ("DFF.STORE.set('key', 2, not_exists=True)", False),
        ("DFF.STORE.set('gone', 1, expires=-1)", True),
        ("DFF.STORE.set('Kept', 1, expires=600)", True),
        ("DFF.STORE.keys()", ["Kept", "key"]),
        ("DFF.STORE.keys('k*')", ["key"]),
        ("DFF.STORE.delete('Kept') or DFF.STORE('Kept')", None),
        ("DFF.CACHE.get('key')", None),
    )
    later = connect()
    assert later.value("peek") == [[], {"é": [1, None]}]
    assert later.value("child") == {"é": [1, None]}


def test_the_cache_keeps_text(connect):
    client = connect()
    check(
        client,
        ("DFF.cache.set('n', 5) and DFF.CACHE('n')", "5"),
        ("DFF.CACHE.incr('n', step=-7)", -2),
        ("DFF.CACHE.expire('n', 0)", True),
        ("DFF.CACHE.expire('n', 0)", False),
        ("DFF.CACHE.incr('n')", 1),
    )
    assert "keeps text, not a dict" in client.error("run", {"code": "DFF.CACHE.set('n', {})"})


def test_threads_workers_and_processes_lose_no_count(connect):
    calls = [(client, client.start("count")) for client in [connect(), connect()] * 2]
    counts = [client.result(id)["structuredContent"]["result"] for client, id in calls]
    assert sorted(count for some in counts for count in some) == list(range(1, 41))


def test_the_context_lasts_for_one_call(connect):
    client = connect("--workers", 1)
    assert [client.value("visit") for _ in range(2)] == [[{}, True, 1]] * 2


def test_a_response_is_its_data_and_keeps_a_failures_status(connect):
    client = connect()
    check(
        client,
        ("DFF.RESP({'a': 1}, content_type='json')", {"a": 1}),
        ("DFF.resp('no', status_code=404)", {"status_code": 404, "data": "no"}),
    )
    assert "said" in text(client.call("run", {"code": "DFF.log(DFF.env('NONE', 'said'))"}))
