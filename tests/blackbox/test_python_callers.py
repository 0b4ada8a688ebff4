"""What one token's call leaves running in a Python worker reaches no other token's call."""

import base64
import io

import pytest
from harness import text, write
from PIL import Image

# Background work waits until a later call lets it go, so no test depends on timing.
RIG = """
import asyncio, ctypes, logging, os, queue, subprocess, sys, threading
from concurrent.futures import ThreadPoolExecutor

libc = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)
pool = ThreadPoolExecutor(1)
jobs = queue.Queue()
go, done = threading.Semaphore(0), threading.Semaphore(0)

def _later(code):
    go.acquire()
    try:
        exec(code, globals())
    finally:
        done.release()

def _in_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()

def _consume():
    while True:
        _later(jobs.get())

def _let_go():
    go.release()
    done.acquire()

def run(code: str): exec(code, globals())

def leave_thread(code: str):
    threading.Thread(target=_later, name="left", args=[code], daemon=True).start()

def leave_job(code: str): pool.submit(_later, code)

def leave_in_queue(code: str): jobs.put(code)

async def leave_task(code: str):
    async def task():
        await asyncio.to_thread(go.acquire)
        exec(code, globals())
        done.release()
    globals()["task"] = asyncio.create_task(task())

async def listen():
    print("mine")
    await asyncio.to_thread(_let_go)
    print("still mine")
"""

PRINTS = """
print("secret")
print("secret", end="", file=sys.stderr)
sys.stdout.buffer.write(b"secret")
logging.error("secret")
_in_thread(lambda: print("secret"))
os.write(1, b"secret")
libc.puts(b"secret")
subprocess.run([sys.executable, "-c", "print('secret')"])
"""


@pytest.fixture
def clients(functray, tmp_path):
    functray.run("source", "add", "--functions", write(tmp_path / "lab/rig.py", RIG))
    tokens = [functray.token("func:*", name=name).split(":")[0] for name in ("ann", "bob")]
    functray.serve()
    return [functray.stdio("--token", token) for token in tokens]


def run(client, code):
    result = client.call("run", {"code": code})
    assert not result["isError"], text(result)
    return result


def images(result):
    blocks = [block for block in result["content"] if block["type"] == "image"]
    return [Image.open(io.BytesIO(base64.b64decode(block["data"]))) for block in blocks]


@pytest.mark.parametrize("leave", ["leave_thread", "leave_job", "leave_in_queue", "leave_task"])
def test_work_left_running_prints_to_no_other_caller(clients, leave):
    ann, bob = clients
    # The threads are Bob's, but the work that Ann gives them is not.
    run(bob, "threading.Thread(target=_consume, daemon=True).start(); pool.submit(int).result()")
    ann.call(leave, {"code": PRINTS})
    printed = text(bob.call("listen"))
    assert printed.startswith("mine\nstill mine") and "secret" not in printed
    assert "was left out" in printed


@pytest.mark.parametrize("leave", ["leave_thread", "leave_job", "leave_task"])
def test_work_left_running_prints_to_the_same_caller(clients, leave):
    ann, bob = clients
    run(bob, "pass")
    ann.call(leave, {"code": "print('ours', flush=True); os.write(1, b'ours\\n')"})
    assert text(ann.call("listen")).split("\n")[:4] == ["mine", "ours", "ours", "still mine"]


def test_a_calls_own_threads_and_jobs_print_while_anothers_thread_runs(clients):
    ann, bob = clients
    run(ann, "pool.submit(int).result()")
    ann.call("leave_thread", {"code": "pass"})
    code = "_in_thread(lambda: print('thread')); pool.submit(print, 'job').result()"
    assert text(run(bob, code)).split() == ["thread", "job"]


def test_all_output_is_back_once_the_others_thread_has_ended(clients):
    ann, bob = clients
    ann.call("leave_thread", {"code": "pass"})
    run(bob, "_let_go(); [each.join() for each in threading.enumerate() if each.name == 'left']")
    assert text(run(bob, "os.write(1, b'raw')")) == "raw"


@pytest.mark.parametrize(
    "prelude", ["pass", "import io; sys.stdout = io.TextIOWrapper(sys.stdout.buffer)"]
)
def test_a_thread_that_never_rests_reaches_no_other_caller(clients, prelude):
    ann, bob = clients
    run(ann, prelude)
    code = "while True: print('secret', end=''); os.write(2, b'secret'); done.acquire(timeout=1e-4)"
    ann.call("leave_thread", {"code": code})
    run(ann, "go.release()")
    for _ in range(100):
        assert "secret" not in text(run(bob, "print('mine')"))


def test_a_thread_draws_on_no_other_callers_figure_and_can_still_save_its_own(clients, tmp_path):
    ann, bob = clients
    run(ann, "import matplotlib.pyplot as plt")
    draws = """
plt.plot([1, 2])
plt.show()
plt.subplots()[0].show()
plt.close("all")
plt.figure("mine", figsize=(2, 1), dpi=50)
plt.figure()
plt.figure("mine")
plt.plot([1, 2])
plt.savefig("saved.png")
"""
    ann.call("leave_thread", {"code": draws})
    result = run(bob, "plt.plot([3, 4]); _let_go(); assert len(plt.gca().lines) == 1")
    assert len(images(result)) == 1
    assert Image.open(tmp_path / "lab/saved.png").size == (100, 50)
    assert len(images(run(bob, "_in_thread(lambda: plt.plot([1, 2]))"))) == 1
