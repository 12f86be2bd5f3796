"""A publisher's output folder, and the static host that serves it."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from .exporting import append


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers.get("Authorization")))
        answer = self.server.answers.get(self.path.split("?")[0].split("/")[-1])
        answer(self) if answer else super().do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def hosting(folder):
    """A server with `url`, the requests that it was `asked`, and `answers` that replace a file by its name."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.asked, server.answers = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}/releases"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def answer(body=b"", status=200, length=None):
    def send(handler):
        handler.send_response(status)
        handler.send_header("Content-Length", str(length or len(body)))
        handler.end_headers()
        handler.wfile.write(body)

    return send


def release(world, version, *flags, key="key", expect=0):
    """Changes the studio `farm`, and builds it into `dist`."""
    if not (world.path / key).exists():
        world.run("keygen", "--out", key, "--no-password")
    append(world, "farm/.claude/skills/sow/SKILL.md", f"Since {version}.\n")
    return world.run("build", "farm", "--key", key, "--set", f"pack.version={version}", *flags, expect=expect)
