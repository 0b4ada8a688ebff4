"""Whatever was called or edited before, a call gives what it gives in a fresh engine."""

import random

from harness import text, write

SOURCES = ["east", "west", "north"]
CLASS = "classdef Config\n properties (Constant)\n  Tag = '{tag}';\n end\nend"


def returns_tag(name):
    return f"function r = {name}(varargin)\n r = '{{tag}}';\nend"


# Each source has some of these, under the same names, and each returns its own tag.
PARTS = {
    "helper.m": returns_tag("helper"),
    "median.m": returns_tag("median"),
    "sub/helper.m": returns_tag("helper"),
    "old/sum.m": returns_tag("sum"),
    "+kit/deep.m": returns_tag("deep"),
    "Config.m": CLASS,
    "constants.py": "TAG = '{tag}'",
    "utils/calib.py": "class Config:\n    TAG = '{tag}'",
    "sub/constants.py": "TAG = '{tag}'",
}
TOOLS = {
    "plain.m": "function r = NAME()\n r = {helper(), median([1 2 3]), sum([1 2])};\nend",
    "sub/inner.m": "function r = NAME()\n r = {helper(), kit.deep()};\nend",
    "classy.m": "function r = NAME()\n r = Config.Tag;\nend",
    "top.py": """
        def NAME():
            import constants
            from utils.calib import Config
            return [constants.TAG, Config.TAG]
    """,
    "sub/low.py": "def NAME():\n    import constants\n    return constants.TAG",
}


def add_tools(folder):
    """Returns their names, which are the only ones that do not clash."""
    names = []
    for place, code in TOOLS.items():
        file = folder / place
        names.append(f"{folder.name}_{file.stem}")
        write(file.with_stem(names[-1]), code.replace("NAME", names[-1]))
    return names


def test_calls_in_any_order_give_a_fresh_engines_results(functray, engine, tmp_path):
    seeded = random.Random(13)
    tools, parts, flags = [], [], [*engine]
    for source in SOURCES:
        tools += add_tools(tmp_path / source)
        flags += ["--functions", tmp_path / source]
        # What the last source lacks, it must not get from the others.
        lacking = ("median.m", "Config.m", "utils/calib.py") if source == SOURCES[-1] else ()
        parts += [(source, place) for place in PARTS if place not in lacking]

    def edit(source, place):
        tag = f"{source} {place} {seeded.randrange(1000, 9999)}"
        write(tmp_path / source / place, PARTS[place].format(tag=tag))

    def outcome(client, name):
        result = client.call(name)
        return result["isError"], text(result)

    def in_fresh_engine(name):
        client = functray.stdio(*flags)
        result = outcome(client, name)
        client.process.stdin.close()
        return result

    for part in parts:
        edit(*part)
    warm = functray.stdio(*flags)
    history, failures = [], 0
    for name in seeded.sample(tools, len(tools)):
        for other in seeded.sample(tools, 6):
            warm.call(other)
            history.append(other)
        own = [part for part in parts if name.startswith(part[0])]
        for part in seeded.sample(own, seeded.randrange(4)):
            edit(*part)
            history.append(part)
        history.append(name)
        result = outcome(warm, name)
        assert result == in_fresh_engine(name), history
        failures += result[0]
    assert failures == 2, "only north's calls of what it lacks may fail"
