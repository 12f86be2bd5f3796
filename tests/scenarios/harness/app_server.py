"""Talks JSON-RPC, one object a line, with `codex app-server`."""

import itertools
import json
import os
import signal
import subprocess
import threading

from .world import TIMEOUT


class AppServer:
    def __init__(self, world, cwd, settings=(), env=None, approves=False):
        self.approves = approves
        self.approved = []  # the commands that the user let out of the sandbox
        self.notifications = []
        self.on_turn_end = lambda _thread: None
        self._ids = itertools.count(1)
        self._log = world.root / "app-server.log"
        overrides = [word for setting in settings for word in ("-c", setting)]
        with world.open_log(self._log) as log:
            self._process = subprocess.Popen(
                [*world.codex_command, *overrides, "app-server"],
                cwd=cwd,
                env={**world.env, **(env or {})},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
        self._watchdog = threading.Timer(TIMEOUT, self._kill)
        self._watchdog.daemon = True
        self._watchdog.start()

    def __enter__(self):
        client = {"name": "ccgs-pack-tests", "version": "0"}
        self.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        self._send(method="initialized")
        return self

    def __exit__(self, *_):
        self._process.communicate()  # the end of its input stops Codex, after the SessionEnd hooks
        self._watchdog.cancel()

    def call(self, method, **params):
        number = next(self._ids)
        self._send(id=number, method=method, params=params)
        reply = next(message for message in self._messages() if message.get("id") == number)
        assert "error" not in reply, f"Codex refused {method}: {reply['error']}"
        return reply["result"]

    def turn(self, method, thread, **params):
        """Calls a method that starts a turn, and waits for its end."""
        seen = len(self.notifications)
        self.call(method, threadId=thread, **params)
        for message in itertools.chain(self.notifications[seen:], self._messages()):
            if message.get("method") == "turn/completed" and message["params"]["threadId"] == thread:
                assert not message["params"]["turn"].get("error"), message["params"]["turn"]["error"]
                return

    def notified(self, *methods):
        return [message["params"] for message in self.notifications if message["method"] in methods]

    def _kill(self):
        os.killpg(self._process.pid, signal.SIGKILL) if hasattr(os, "killpg") else self._process.kill()

    def _send(self, **message):
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()

    def _messages(self):
        """Replies and notifications. A question for the user is declined, unless they approve commands."""
        for line in iter(self._process.stdout.readline, b""):
            message = json.loads(line)
            if self.approves and message.get("method") == "item/commandExecution/requestApproval":
                self.approved.append(message["params"]["command"])
                self._send(id=message["id"], result={"decision": "accept"})
                continue
            if "method" in message and "id" in message:
                self._send(id=message["id"], error={"code": -32601, "message": "a test has no user"})
                continue
            if "method" in message:
                self.notifications.append(message)
                if message["method"] == "turn/completed":
                    self.on_turn_end(message["params"]["threadId"])
            yield message
        raise AssertionError(f"Codex exited or hung:\n{self._log.read_text(errors='replace')[-3000:]}")
