"""A real gnome-keyring, on a session bus of its own."""

import subprocess
from contextlib import ExitStack, contextmanager

from .functray import eventually

# Starts no service by itself, so only the keyring below can answer.
BUS = """<busconfig>
  <type>session</type>
  <listen>unix:tmpdir=/tmp</listen>
  <policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
  </policy>
</busconfig>"""


@contextmanager
def keychain(functray):
    """Gives `functray` a keychain. Yields the keyring's process."""
    env = functray.env
    config = functray.folder / "bus.conf"
    config.write_text(BUS)
    with ExitStack() as stack:

        def start(*command, **options):
            process = subprocess.Popen(
                command, env=env, stderr=subprocess.DEVNULL, text=True, **options
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            return process

        bus = start(
            "dbus-daemon",
            f"--config-file={config}",
            "--print-address",
            "--nofork",
            stdout=subprocess.PIPE,
        )
        env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
        env.pop("FUNCTRAY_STORE", None)
        keyring = start(
            "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets",
            stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
        )  # fmt: skip
        keyring.stdin.write("password")
        keyring.stdin.close()
        ask = [
            "dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets",
            "/org/freedesktop/secrets", "org.freedesktop.Secret.Service.ReadAlias",
            "string:default",
        ]  # fmt: skip
        eventually(lambda: b"login" in subprocess.run(ask, env=env, capture_output=True).stdout)
        yield keyring


def lock_keychain(functray):
    lock = [
        "dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets",
        "/org/freedesktop/secrets", "org.freedesktop.Secret.Service.Lock",
        "array:objpath:/org/freedesktop/secrets/collection/login",
    ]  # fmt: skip
    subprocess.run(lock, env=functray.env, check=True, capture_output=True)
