"""A Responses API on loopback that plays a script of tool calls."""

import copy
import itertools
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .world import TIMEOUT


def tool(name, namespace=None, /, **arguments):
    """A call of any function tool."""
    return {"type": "function_call", "name": name, "namespace": namespace, "arguments": json.dumps(arguments)}


def shell(command, **arguments):
    # The long yield keeps a slow machine from answering "still running" in place of the output.
    return tool("exec_command", **{"cmd": command, "login": False, "yield_time_ms": 30000, **arguments})


def patch(text):
    return {"type": "custom_tool_call", "name": "apply_patch", "input": text}


def add_file(path, text):
    lines = "".join(f"+{line}\n" for line in text.splitlines())
    return patch(f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch")


def script(code):
    """JavaScript for `exec`, the way in which current models reach every tool."""
    return {"type": "custom_tool_call", "name": "exec", "input": code}


def from_script(call):
    """The same shell command, patch or MCP call, made from inside `exec`. A refusal is printed too."""
    if call.get("name") == "apply_patch":
        made = f"await tools.apply_patch({json.dumps(call['input'])})"
    elif call.get("name") == "exec_command":
        made = f"(await tools.exec_command({call['arguments']})).output"
    elif (call.get("namespace") or "").startswith("mcp__"):
        made = f"await tools.{call['namespace']}__{call['name']}({call['arguments']})"
    else:
        return call
    return script(f"try {{ text({made}) }} catch (error) {{ text(String(error)) }}")


def answer(text="done"):
    """Ends the turn, or stands for the summary of a compaction. The script goes on with the next request."""
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def spawn(agent_type=None, *, calls=(), waits=True, **arguments):
    """Starts a subagent, which makes `calls`; the script goes on when it has finished, or else when it has begun."""
    role = {"agent_type": agent_type} if agent_type else {}
    return {
        "spawn": {"message": "Do your part.", "fork_turns": "none", **role, **arguments},
        "calls": calls,
        "waits": waits,
    }


def _from_shorthand(call):
    """Also takes {"shell": TEXT}, {"patch": TEXT}, {"spawn": {...}} and {"tool": NAME, "args": {...}}."""
    if "shell" in call:
        return shell(call["shell"])
    if "patch" in call:
        return patch(call["patch"])
    if "spawn" in call:
        return spawn(calls=call.get("calls", ()), waits=call.get("waits", True), **call["spawn"])
    if "tool" in call:
        return tool(call["tool"], call.get("namespace"), **call.get("args", {}))
    return call


def text_parts(content):
    return [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]


class Conversation:
    """One Codex thread as the model sees it."""

    def __init__(self, calls):
        self.calls = [_from_shorthand(call) for call in calls]
        self.made = 0
        self.requests = []

    def _inputs(self):
        return [item for request in self.requests for item in request["input"]]

    def messages(self, role):
        """Each text that `role` sent, once, although every request repeats the history."""
        sent = [item for item in self._inputs() if item.get("type") == "message" and item["role"] == role]
        return list(dict.fromkeys(text for item in sent for text in text_parts(item["content"])))

    def outputs(self):
        """What each call returned; None for one that was never made."""
        results = {item.get("call_id"): item["output"] for item in self._inputs() if "output" in item}
        found = [results.get(f"call_{number}") for number in range(len(self.calls))]
        return [None if output is None else "\n".join(text_parts(output)) for output in found]


@dataclass
class _Turn:
    conversation: Conversation
    over: threading.Event
    waits: bool = True


class ScriptedModel:
    def __init__(self, calls):
        self.main = Conversation(calls)
        self.subagents = []
        self.requests = []
        self.headers = []
        self.documents = {}  # what a POST to another path than the model's gets, as JSON
        self._threads = {}
        self._spawning = None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.settings = [
            "model_provider=scripted",
            "model_providers.scripted.name=scripted",
            "model_providers.scripted.wire_api=responses",
            "model_providers.scripted.request_max_retries=0",
            "model_providers.scripted.stream_max_retries=0",
            f"model_providers.scripted.base_url={self.url}",
        ]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def start(self, thread):
        self._threads[thread] = _Turn(self.main, threading.Event())

    def turn_ended(self, thread):
        if thread in self._threads:
            self._threads[thread].over.set()

    def reply_to(self, thread, request):
        self.requests.append(request)
        if thread not in self._threads:
            self._threads[thread] = self._spawning
            self.subagents.append(self._spawning.conversation)
            if not self._spawning.waits:
                self._spawning.over.set()
        conversation = self._threads[thread].conversation
        conversation.requests.append(request)
        self._await_subagent(conversation)
        if conversation.made == len(conversation.calls):
            return answer()
        number = conversation.made
        conversation.made += 1
        call = conversation.calls[number]
        if "spawn" in call:
            call["turn"] = self._spawning = _Turn(Conversation(call["calls"]), threading.Event(), call["waits"])
            call = tool("spawn_agent", "collaboration", **{"task_name": f"task_{number}", **call["spawn"]})
        return {**call, "call_id": f"call_{number}"}

    @staticmethod
    def _await_subagent(conversation):
        """One agent runs at a time, so that hooks fire in the script's order."""
        last = conversation.made - 1
        if last >= 0 and "turn" in conversation.calls[last]:
            accepted = (conversation.outputs()[last] or "").startswith("{")  # a refusal is plain text
            if accepted:
                conversation.calls[last]["turn"].over.wait(TIMEOUT)


class ExecModel(ScriptedModel):
    """For `codex exec`, which tells a test of no thread. Each session plays the next of `scripts`, in a circle."""

    def __init__(self, *scripts):
        super().__init__([])
        self.scripts = itertools.cycle(scripts)
        self.sessions = []

    def reply_to(self, thread, request):
        if thread not in self._threads and (not self._spawning or self._spawning in self._threads.values()):
            self.main = Conversation(copy.deepcopy(next(self.scripts)))
            self.sessions.append(self.main)
            self.start(thread)
        reply = super().reply_to(thread, request)
        if reply["type"] == "message":
            self.turn_ended(thread)
        return reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        model = self.server.model
        if self.path in model.documents:
            self._send("application/json", json.dumps(model.documents[self.path]))
            return
        model.headers.append(self.headers)
        reply = model.reply_to(self.headers["thread-id"], json.loads(body))
        if isinstance(reply.get("status"), int):  # a call can ask for an HTTP error
            self.send_error(reply["status"])
            return
        # A call with the key `tokens` claims to have used so many, which makes Codex compact the thread.
        used = reply.pop("tokens", None)
        usage = {"usage": {"input_tokens": used, "output_tokens": 0, "total_tokens": used}} if used else {}
        events = {
            "response.created": {"response": {"id": "scripted"}},
            "response.output_item.done": {"item": reply},
            "response.completed": {"response": {"id": "scripted", **usage}},
        }
        stream = "".join(f"data: {json.dumps({'type': kind, **fields})}\n\n" for kind, fields in events.items())
        self._send("text/event-stream", stream)

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """Keeps the access log out of the test output."""
