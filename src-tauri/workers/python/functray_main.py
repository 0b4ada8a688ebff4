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


def import_worker_module(name):  # type: (str) -> None
    # PYTHONSAFEPATH and embedded Pythons leave the script's folder off the path.
    here = __file__[: -len("/functray_main.py")]
    sys.path.insert(0, here)
    # Whatever the user wants for their own code, ours is worth compiling only once.
    users_choice, sys.dont_write_bytecode = sys.dont_write_bytecode, False
    __import__(name)
    sys.dont_write_bytecode = users_choice
    sys.path[:] = [folder for folder in sys.path if folder != here]


# Children that multiprocessing spawns import this file too, as `__mp_main__`.
if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        refuse_old_python()
    else:
        import_worker_module("functray_worker.calls")
        from functray_worker.calls import serve

        serve()
elif __name__ == "__child__":
    # `child_processes` runs this file in each child of the worker, and gives it `parent`.
    import_worker_module("functray_worker.child_processes")
    from functray_worker.child_processes import follow_parent

    path_entry = follow_parent(globals()["parent"])
