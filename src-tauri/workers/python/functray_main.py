"""Starts Functray's Python worker. Old versions of Python must be able to parse this file."""

import sys


def refuse_old_python():  # type: () -> None
    import base64
    import json

    marker = json.loads(sys.stdin.readline())["marker"]
    version = sys.version.split()[0]
    error = "Functray needs Python 3.9 or later, but " + sys.executable + " is " + version + "."
    reply = json.dumps({"error": {"message": error}}) + "\t0\n"
    sys.stdout.write(marker + "." + base64.b64encode(reply.encode()).decode() + "\n")


# Children that multiprocessing spawns import this file too, under another name.
if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        refuse_old_python()
    else:
        # PYTHONSAFEPATH and embedded Pythons leave the script's folder off the path.
        here = __file__[: -len("/functray_main.py")]
        sys.path.insert(0, here)
        # Whatever the user wants for their own code, ours is worth compiling only once.
        users_choice, sys.dont_write_bytecode = sys.dont_write_bytecode, False
        from functray_worker.calls import serve

        sys.dont_write_bytecode = users_choice
        sys.path[:] = [folder for folder in sys.path if folder != here]
        serve()
