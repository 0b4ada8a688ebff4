"""Whole jobs on public toolboxes, with no wrapper, each against a direct run."""

import importlib.util
import json
import subprocess
from pathlib import Path

import control
import numpy as np
import pytest
from harness import text, write
from scipy import signal

MOST_BYTES = 40_000
METER = """
spec: "1.1"
devices:
  source:
    eom: {GPIB INSTR: {q: "\\r\\n", r: "\\n"}}
    dialogues: [{q: "*IDN?", r: "Simulated 2400"}]
    properties:
      volts:
        default: 0.0
        getter: {q: ":SOURCE:VOLTAGE?", r: "{:g}"}
        setter: {q: ":SOURCE:VOLTAGE {:g}"}
        specs: {type: float}
resources:
  GPIB::24::INSTR: {device: source}
"""


def package_folder(name):
    return Path(importlib.util.find_spec(name).origin).parent


class Agent:
    """Works in search mode, and counts the bytes of all that it sends and reads but pictures."""

    def __init__(self, functray, *flags):
        self.folder = functray.folder / "project"
        self.folder.mkdir(exist_ok=True)
        self._client = functray.stdio("--mode", "search", *flags, cwd=self.folder)
        self.bytes = 0

    def _call(self, tool, arguments):
        result = self._client.call(tool, arguments)
        assert not result["isError"], text(result)
        self.bytes += len(json.dumps(arguments)) + len(text(result).encode())
        assert self.bytes < MOST_BYTES
        return result

    def find(self, query):
        found = self._call("search-func", {"query": query, "limit": 1})
        return found["structuredContent"]["functions"][0]["id"]

    def result(self, id, /, **arguments):
        return self._call("call-func", {"id": id, "arguments": arguments})

    def value(self, id, /, **arguments):
        return self.result(id, **arguments)["structuredContent"]["result"]

    def held(self, id, /, **arguments):
        return {"$handle": self.result(id, **arguments)["structuredContent"]["handle"]}


def test_a_power_flow_with_one_load_changed(functray):
    matpower = package_folder("matpower")
    agent = Agent(functray, "--engine", "octave", "--functions", matpower, "--language", "matlab")
    case = agent.held(agent.find("loadcase"), casefile="case300", _outputs=1)
    case = agent.held("change-value", handle=case, select=".bus(10,3)", value=250)
    quiet = agent.held("mpoption", varargin=["verbose", 0, "out.all", 0])
    solved = agent.held("runpf", casedata=case, mpopt=quiet, _outputs=1)
    volts = agent.value("read-value", handle=solved, select=".bus(:,8)")

    code = """
        for folder = {'lib', 'data', 'mips/lib', 'mp-opt-model/lib', 'mptest/lib'}
            addpath(fullfile(pwd(), folder{1}));
        end
        c = loadcase('case300'); c.bus(10, 3) = 250;
        r = runpf(c, mpoption('verbose', 0, 'out.all', 0)); printf('%.17g', min(r.bus(:, 8)));
    """
    direct = subprocess.run(["octave-cli", "--eval", code], cwd=matpower, capture_output=True)
    assert min(volts) == [float(direct.stdout)]


def test_the_margins_of_a_loop_and_its_plot(functray):
    agent = Agent(functray, "--module", "control")
    plant = agent.value(agent.find("tf"), args=[[4], [1, 3, 3, 1]])
    loop = agent.value("feedback", sys1=plant, sys2=1)
    direct = control.tf([4], [1, 3, 3, 1])
    assert agent.value("margin", args=[plant]) == list(control.margin(direct))
    assert agent.value("dcgain", sys=loop) == control.dcgain(control.feedback(direct, 1))
    drawn = agent.result("bode_plot", data=loop)
    assert "image" in [block["type"] for block in drawn["content"]]


def test_a_million_samples_are_filtered_from_file_to_file(functray):
    agent = Agent(functray, "--module", "scipy.signal")
    samples = np.random.default_rng(1).normal(size=1_000_000)
    np.save(agent.folder / "raw.npy", samples)
    sections = agent.held(agent.find("butter"), N=4, Wn=0.1, output="sos")
    smooth = agent.value("sosfiltfilt", sos=sections, x={"$file": "raw.npy"})
    agent.result("change-value", handle=smooth, save="smooth.npy")

    direct = signal.sosfiltfilt(signal.butter(4, 0.1, output="sos"), samples)
    assert np.array_equal(np.load(agent.folder / "smooth.npy"), direct)
    assert smooth["max"] == direct.max()


def test_an_instrument_is_opened_set_swept_and_closed(functray):
    agent = Agent(functray, "--module", "pymeasure.instruments.keithley")
    library = f"{write(agent.folder / 'meter.yaml', METER)}@sim"
    opening = {"adapter": "GPIB::24::INSTR", "visa_library": library, "read_termination": "\n"}
    summary = agent.value(agent.find("Keithley2400"), **opening)
    meter = {"$handle": summary["$handle"]}
    assert agent.value("read-value", handle=meter, select=".id") == "Simulated 2400"
    agent.result("change-value", handle=meter, select=".source_voltage", value=1.5)
    assert agent.value("read-value", handle=meter, select=".source_voltage") == 1.5

    ramp = next(id for id in summary["methods"] if id.endswith(".ramp_to_voltage"))
    agent.result(ramp, self=meter, target_voltage=4.5, steps=5, pause=0)
    assert agent.value("read-value", handle=meter, select=".source_voltage") == 4.5
    agent.result("change-value", handle=meter, release=True)
    assert "Keithley2400" not in text(agent.result("read-value"))


def test_an_octave_matrix_goes_to_numpy(functray, tmp_path):
    write(tmp_path / "m/stiffness.m", "function k = stiffness(n)\nk = magic(n + 0);\nend")
    sources = ["--functions", tmp_path / "m", "--module", "numpy.linalg"]
    agent = Agent(functray, "--engine", "octave", *sources)
    matrix = agent.value("stiffness", n=501)
    # Each row of a magic square sums to this, and nothing stretches a vector more.
    assert agent.value(agent.find("norm"), x=matrix, ord=2) == pytest.approx(501 * (501**2 + 1) / 2)
