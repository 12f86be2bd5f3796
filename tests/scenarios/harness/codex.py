"""The real Codex: what it loads from a project or plugin, and what it then does."""

import json
from dataclasses import dataclass, field

from .app_server import AppServer
from .model import ScriptedModel, from_script


@dataclass
class Session:
    skills: list  # {name, path, description}, without Codex's own
    skill_errors: list  # {path, message}
    hooks: list  # {event, matcher, command, timeout, source, key, hash}
    hook_warnings: list
    agents: list  # the roles that spawn_agent offers; none unless a custom role loads
    warnings: list
    tool_outputs: list  # one text for each call
    hook_runs: list  # {event, status, entries: [{kind, text}]}, those of subagents too
    hook_context: list  # texts from hooks that reached the main model
    injected_skills: list  # {name, path, body} for each $name in the prompt
    instructions: str  # the AGENTS.md text that the model got
    subagents: list  # {model, effort, instructions, tool_outputs, requests}
    approved: list  # the commands that ran outside the sandbox
    requests: list = field(repr=False)  # as the model received them

    @property
    def skill_names(self):
        return sorted(skill["name"] for skill in self.skills)

    def assert_clean(self):
        failed = [run for run in self.hook_runs if run["status"] == "failed"]
        problems = self.warnings + self.hook_warnings + self.skill_errors + failed
        assert not problems, f"Codex reported: {json.dumps(problems, indent=2)}"
        return self


class Codex:
    def __init__(self, world):
        self.world = world
        self.calls_from_scripts = False

    def cli(self, *args, **options):
        """Runs `codex ARGS`; the options are those of `World.exec`."""
        return self.world.exec(*self.world.codex_command, *args, **options)

    def json(self, *args, **options):
        return json.loads(self.cli(*args, "--json", **options).stdout)

    def install(self, marketplace_root, plugin):
        """Registers the marketplace and adds the plugin. Returns Codex's answer: {installedPath, version, ...}."""
        added = self.json("plugin", "marketplace", "add", self.world.spelled(self.world.path / marketplace_root))
        return self.json("plugin", "add", f"{plugin}@{added['marketplaceName']}")

    def session(self, project, *, prompt="Hello.", subdir=".", calls=(), compact=False, trusted=True, **server):
        """One turn in which the model makes `calls`; with `compact`, a compaction and a second turn follow.

        `trusted` covers the project and, unless `approve_hooks=False`, every hook. `settings=["key=value"]` and
        `env={...}` go to Codex. With `then="prompt"` a second turn follows, with `resume=True` in a new Codex.
        With `approves=True` the user lets out of the sandbox each command that asks.
        """
        approve_hooks = server.pop("approve_hooks", trusted)
        then, resume = server.pop("then", "Go on." if compact else None), server.pop("resume", False)
        root = (self.world.path / project).resolve()
        cwd = self.world.spelled(root / subdir)
        level = "trusted" if trusted else "untrusted"
        with ScriptedModel(map(from_script, calls) if self.calls_from_scripts else calls) as model:
            settings = [
                *model.settings,
                f'projects={{{json.dumps(self.world.spelled(root), ensure_ascii=False)}={{trust_level="{level}"}}}}',
                *server.pop("settings", ()),
            ]
            with AppServer(self.world, root / subdir, settings, **server) as app:
                app.on_turn_end = model.turn_ended
                (skills,) = app.call("skills/list", cwds=[cwd], forceReload=True)["data"]
                (hooks,) = app.call("hooks/list", cwds=[cwd])["data"]
                if approve_hooks and hooks["hooks"]:
                    approve(app, hooks["hooks"])
                policy = "on-request" if app.approves else "never"
                thread = app.call("thread/start", cwd=cwd, approvalPolicy=policy)["thread"]["id"]
                model.start(thread)
                app.turn("turn/start", thread, input=[{"type": "text", "text": prompt}])
                if compact:
                    app.turn("thread/compact/start", thread)
                if then and not resume:
                    app.turn("turn/start", thread, input=[{"type": "text", "text": then}])
            if resume:
                with AppServer(self.world, root / subdir, settings, **server) as app:
                    app.call("thread/resume", threadId=thread, excludeTurns=True, approvalPolicy="never")
                    app.turn("turn/start", thread, input=[{"type": "text", "text": then}])
        return _observe(app, model, skills, hooks)


def approve(app, hooks):
    state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
    edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
    app.call("config/batchWrite", edits=[edit], reloadUserConfig=True)


def _observe(app, model, skills, hooks):
    runs = [params["run"] for params in app.notified("hook/completed")]
    from_user = model.main.messages("user")
    agents_md = [text for text in from_user if text.startswith("# AGENTS.md instructions")]
    return Session(
        skills=[
            {key: skill[key] for key in ("name", "path", "description")}
            for skill in skills["skills"]
            if skill["enabled"] and skill["scope"] != "system"
        ],
        skill_errors=skills["errors"],
        hooks=[_hook(hook) for hook in hooks["hooks"]],
        hook_warnings=hooks["warnings"] + [error["message"] for error in hooks["errors"]],
        agents=_roles(model.main.requests[:1]),
        warnings=_warnings(app),
        tool_outputs=model.main.outputs(),
        hook_runs=[{"event": _event(run), "status": run["status"], "entries": run["entries"]} for run in runs],
        hook_context=_delivered_context(runs, model.main),
        injected_skills=[_injected_skill(text) for text in from_user if text.startswith("<skill>\n")],
        instructions=_between(agents_md[0], "<INSTRUCTIONS>\n", "\n</INSTRUCTIONS>") if agents_md else "",
        subagents=[_subagent(conversation) for conversation in model.subagents],
        approved=app.approved,
        requests=model.requests,
    )


def _between(text, opening, closing):
    return text.partition(opening)[2].rpartition(closing)[0]


def _event(hook):
    """Spelled as in hooks.json."""
    name = hook["eventName"]
    return name[:1].upper() + name[1:]


def _hook(hook):
    names = {"timeout": "timeoutSec", "hash": "currentHash"}
    keys = ("matcher", "command", "timeout", "source", "key", "hash")
    return {"event": _event(hook), **{key: hook.get(names.get(key, key)) for key in keys}}


def _warnings(app):
    notices = app.notified("warning", "configWarning", "deprecationNotice")
    texts = {" ".join(n[key] for key in ("message", "summary", "details") if n.get(key)) for n in notices}
    # That one is about the machine: Codex goes on with the bubblewrap that it bundles.
    return sorted(text for text in texts if "could not find bubblewrap" not in text)


def _delivered_context(runs, conversation):
    # Codex shortens long context, so only the opening is sure to be the same on both sides.
    openings = {e["text"].strip()[:60] for run in runs for e in run["entries"] if e["kind"] == "context"}
    return [text for text in conversation.messages("developer") if any(start in text[:500] for start in openings)]


def _injected_skill(text):
    _, name, path, body = text.removesuffix("\n</skill>").split("\n", 3)
    return {"name": _between(name, "<name>", "</name>"), "path": _between(path, "<path>", "</path>"), "body": body}


def _subagent(conversation):
    request = conversation.requests[0]
    return {
        "model": request["model"],
        "effort": (request.get("reasoning") or {}).get("effort"),
        "instructions": "\n\n".join(conversation.messages("developer")),
        "tool_outputs": conversation.outputs(),
        "requests": conversation.requests,
    }


def _roles(requests):
    """Codex lists them in the description of spawn_agent's `agent_type`, wherever it nests that tool."""
    descriptions = []

    def collect(node):
        if isinstance(node.get("agent_type"), dict):
            descriptions.append(node["agent_type"].get("description", ""))
        return node

    json.loads(json.dumps(requests), object_hook=collect)
    lines = descriptions[0].splitlines() if descriptions else []
    return [line.rpartition(": ")[0] for line in lines if line.endswith((": {", ": no description"))]
