"""A save that is killed, or that finds the disk full, leaves the old content or the new."""

import json
import random
import resource
import signal
import time
import tomllib
from collections import Counter

import pytest
from harness import write

CONFIGS = {
    "claude-code": ".claude.json",
    "codex": ".codex/config.toml",
    "opencode": ".config/opencode/opencode.json",
}


class Rules:
    """One token's rules, beside a source and a token that no save may lose."""

    def __init__(self, functray):
        self.functray = functray
        self.folder = functray.home
        functray.run("source", "add", "--functions", rig(functray))
        self.bystander = functray.token("func:*", name="bystander").split(":")[0]
        self.token = functray.token("func:*").split(":")[0]
        self.size = 2000

    def save(self, version):
        rules = [f"func:{version}__{'x' * 40}.f{number}" for number in range(40)]
        return ["token", "edit", self.token, *(f"--rule={rule}" for rule in rules)]

    def read(self):
        assert [f["name"] for f in self.functray.list("--token", self.bystander)] == ["measure"]
        return self.functray.run("token", "show", self.token).stdout


class Config:
    """An agent's config, with much else of the user's in it."""

    def __init__(self, functray, agent):
        self.agent = agent
        self.file = functray.user_home / CONFIGS[agent]
        self.folder = self.file.parent
        functray.run("source", "add", "--functions", rig(functray))
        notes = "the user's own words " * 2000
        self.parse = tomllib.loads if agent == "codex" else json.loads
        write(self.file, f'notes = "{notes}"' if agent == "codex" else json.dumps({"notes": notes}))
        self.notes, self.size = notes, len(notes)

    def save(self, version):
        return ["connect", self.agent, "--mode", version]

    def read(self):
        content = self.file.read_text()
        assert self.parse(content)["notes"] == self.notes
        return content


def rig(functray):
    return write(functray.folder / "lab/rig.py", "def measure():\n    return 1\n")


@pytest.fixture
def saved(request, functray):
    if request.param in CONFIGS:
        return Config(functray, request.param)
    if "keychain" in request.param:
        request.getfixturevalue("keyring")
    if request.param == "split keychain":
        functray.env["FUNCTRAY_KEYCHAIN_ENTRY_BYTES"] = "1000"
    return Rules(functray)


def two_versions(functray, saved):
    """Maps the content of each version to the command that saves the other."""
    commands, contents = [saved.save("list"), saved.save("search")], []
    for command in commands:
        functray.run(*command)
        contents.append(saved.read())
    assert contents[0] != contents[1]
    return dict(zip(contents, reversed(commands), strict=True))


def run_with_file_limit(functray, command, size, on_excess):
    def limit():
        signal.signal(signal.SIGXFSZ, on_excess)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return functray.run(*command, check=False, preexec_fn=limit)


@pytest.mark.parametrize("saved", ["file", "keychain", "split keychain", *CONFIGS], indirect=True)
def test_a_kill_at_any_moment(functray, saved):
    change_of = two_versions(functray, saved)
    moments, outcomes, delay = random.Random(1), Counter(), 0.005
    content = saved.read()
    while min(outcomes["old"], outcomes["new"]) < 8:
        assert outcomes.total() < 200, outcomes
        process = functray.spawn(*change_of[content])
        time.sleep(delay * moments.uniform(0.7, 1.3))
        process.kill()
        process.wait()
        before, content = content, saved.read()
        assert content in change_of
        outcomes["old" if content == before else "new"] += 1
        # Closes in on the moment of the save, however fast the machine is.
        delay = min(delay * 1.2, 5) if content == before else delay / 1.2
    functray.run(*change_of[content])
    assert saved.read() != content


@pytest.mark.parametrize("saved", ["file", *CONFIGS], indirect=True)
def test_a_kill_in_the_middle_of_a_write(functray, saved):
    change_of = two_versions(functray, saved)
    content = saved.read()
    # Few sizes: after each kill, Claude Code's lock on its config takes 10 s to go stale.
    for size in random.Random(1).sample(range(100, saved.size), 2):
        done = run_with_file_limit(functray, change_of[content], size, signal.SIG_DFL)
        assert done.returncode == -signal.SIGXFSZ, done.stderr
        assert saved.read() == content
    functray.run(*change_of[content])
    assert saved.read() != content


@pytest.mark.parametrize("saved", ["file", "keychain", *CONFIGS], indirect=True)
def test_a_full_disk(functray, saved):
    change_of = two_versions(functray, saved)
    content, files = saved.read(), set(saved.folder.iterdir())
    # With a keychain, only a short marker is written to the disk.
    sizes = random.Random(1).sample(
        range(saved.size if "FUNCTRAY_STORE" in functray.env else 50), 5
    )
    for size in [0, *sizes]:
        done = run_with_file_limit(functray, change_of[content], size, signal.SIG_IGN)
        assert done.returncode == 1 and "File too large" in done.stderr, done.stderr
        assert (saved.read(), set(saved.folder.iterdir())) == (content, files)
    functray.run(*change_of[content])
    assert saved.read() != content
