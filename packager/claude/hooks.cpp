#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "claude/assets.h"
#include "claude/named_files.h"

namespace ccgs::claude {
namespace {

std::optional<int> timeout_of(const CheckedField& node) {
  constexpr double kOneDay = 86'400;
  if (!node.exists()) {
    return std::nullopt;
  }
  const double seconds = node.json().is_number() ? node.json().get<double>() : parse_int(node.text()).value_or(0);
  if (seconds <= 0) {
    throw node.must_be("a number of seconds above 0");
  }
  return static_cast<int>(std::ceil(std::min(seconds, kOneDay)));
}

/// With `args` Claude Code uses no shell, and still fills in its own variables.
std::string shell_word(const std::string& text) {
  std::string word = shell_quote(text);
  for (const char* name : {"${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}", "${CLAUDE_PROJECT_DIR}"}) {
    word = replace_all(word, name, fmt::format(R"('"{}"')", name));
  }
  return word.starts_with("''\"") ? word.substr(2) : word;
}

std::string command_of(const CheckedField& handler) {
  std::string command = handler["command"].text();
  if (trim(command).empty()) {
    throw handler.must_be("an object with a `command`");
  }
  if (!handler["args"].exists()) {
    return command;
  }
  Strings words = {shell_word(command)};
  std::ranges::transform(handler["args"].texts(), std::back_inserter(words), shell_word);
  return join(words, " ");
}

void leave_out(Reading& reading, const CheckedField& handler, DiagnosticCode code, const std::string& cause,
               std::string hint) {
  reading.diagnostics.warning({.code = code,
                               .place = handler.place(),
                               .message = fmt::format("this hook is left out, because {}", cause),
                               .hint = std::move(hint)});
  reading.drop(handler, fmt::format("It is left out, because {}.", cause), "What it checks or adds does not happen.");
}

model::ServerCall server_call_of(const CheckedField& handler) {
  const CheckedField input = handler["input"];
  input.require(!input.exists() || input.is_object(), "an object");
  model::ServerCall call{handler["server"].text(), handler["tool"].text(),
                         input.exists() ? json_line(input.json()) : ""};
  handler.require(!call.server.empty() && !call.tool.empty(), "an object with a `server` and a `tool`");
  return call;
}

bool fails_closed(Reading& reading, const CheckedField& node) {
  const std::string choice = to_lower(node.text());
  if (!has_item({"", "block", "continue"}, choice)) {
    reading.diagnostics.warning(
        {.code = "bad-value",
         .place = node.place(),
         .message = fmt::format("`onFailure` is `{}`, so a failure of this hook blocks nothing", node.text()),
         .hint = "use `block` or `continue`"});
    reading.drop(node, "It is neither `block` nor `continue`.", "A failure of the hook blocks nothing.");
  }
  return choice == "block";
}

void report_other_keys(Reading& reading, const CheckedField& handler, const model::Hook& hook) {
  for (const CheckedField& key : handler.members()) {
    const std::string& name = key.key();
    if (name == "commandWindows") {
      reading.drop(key, "A pack's hooks run through bash on every system.", "On Windows, `command` runs in its place.");
    } else if (name == "additionalContextLimit") {
      reading.drop(key, "A pack's hooks have Claude Code's limit of 10,000 characters.",
                   "More text may reach the model.");
    } else if (name == "once" && !hook.runs_once) {
      reading.drop(key, "It counts only in a skill's frontmatter, as in Claude Code.", std::nullopt);
    } else if (!has_item({"type", "if", "timeout", "statusMessage", "onFailure", "once"}, name) &&
               !has_item(
                   hook.server_call ? Strings{"server", "tool", "input"} : Strings{"command", "args", "shell", "async"},
                   name)) {
      reading.drop(key, "Codex has no such key for a hook of this type.",
                   name == "asyncRewake" ? "The hook runs in the background and cannot wake the model."
                                         : "The hook runs without it.");
    }
  }
}

/// `hook` comes with its event, its matcher and its owner. Its `runs_once` says whether the key `once` counts.
void read_handler(Reading& reading, model::Hook hook, const CheckedField& handler) {
  const std::string type = to_lower(handler["type"].text());
  if (!has_item({"", "command", "mcp_tool"}, type)) {
    leave_out(reading, handler, "unsupported-hook", fmt::format("Codex runs no hook of type `{}`", type),
              "rewrite it as a `command` hook");
    return;
  }
  if (to_lower(handler["shell"].text()) == "powershell") {
    leave_out(reading, handler, "unsupported-hook", "it needs PowerShell", "call PowerShell from a bash command");
    return;
  }
  const auto is_on = [&](const char* key) { return parse_bool(handler[key].text()).value_or(false); };
  hook.condition = handler["if"].text();
  hook.server_call = type == "mcp_tool" ? std::optional(server_call_of(handler)) : std::nullopt;
  hook.command = hook.server_call ? "" : command_of(handler);
  hook.timeout = timeout_of(handler["timeout"]);
  hook.async = is_on("async") || is_on("asyncRewake");
  hook.status_message = handler["statusMessage"].text();
  hook.item = handler.path();
  hook.origin = handler.place();
  hook.runs_once = hook.runs_once && is_on("once");
  hook.fails_closed = fails_closed(reading, handler["onFailure"]);
  const std::string rooted = replace_all(replace_all(hook.command, "${PLUGIN_ROOT}", "${CLAUDE_PLUGIN_ROOT}"),
                                         "$PLUGIN_ROOT/", "$CLAUDE_PLUGIN_ROOT/");
  if (const auto missing = take_scripts(reading, reading.codex_manifest.exists() ? rooted : hook.command)) {
    leave_out(reading, handler, "missing-script", fmt::format("its script `{}` is missing", *missing),
              "add the script to the source, or remove the hook");
    return;
  }
  report_other_keys(reading, handler, hook);
  reading.pack.hooks.push_back(std::move(hook));
}

void read_event(Reading& reading, const CheckedField& event, model::Hook blank = {}) {
  blank.event = event.key();
  for (const CheckedField& group : event.items()) {
    reading.diagnostics.attempt([&] {
      if (group["hooks"].exists()) {
        reading.drop_other_keys(group, {"matcher", "hooks"}, "Codex has no such key for a group of hooks.",
                                "Its hooks run without it.");
      }
      blank.matcher = join(group["matcher"].texts(), "|");
      // Some authors leave out the inner list.
      for (const CheckedField& handler : (group["hooks"].exists() ? group["hooks"] : group).items()) {
        reading.diagnostics.attempt([&] { read_handler(reading, blank, handler); });
      }
    });
  }
}

/// A fault here is only a warning, as Claude Code loads the page without such hooks.
template <typename Asset>
void read_hooks_of(Reading& reading, const Asset& asset, bool is_skill) {
  const auto field = std::ranges::find(asset.fields.rbegin(), asset.fields.rend(), "hooks", &model::Field::key);
  if (field == asset.fields.rend() || has_item({"", "null", "~", "[]"}, field->value)) {
    return;
  }
  const auto drop = [&](const char* reason, const char* risk) {
    reading.pack.report.record({{asset.origin.file, field->line}, "hooks", model::Fate::dropped, "", reason, risk});
  };
  if (reading.hooks_are_off || (!is_skill && reading.root.is_plugin)) {
    drop(reading.hooks_are_off ? "`disableAllHooks` switches them off." : "The hooks of a plugin's agent never run.",
         "None; Claude Code does not run them either.");
    return;
  }
  // The blank lines give each hook the line of the key.
  const Json events = Json::parse(field->value, nullptr, /*allow_exceptions=*/false);
  const std::string text = std::string(static_cast<std::size_t>(std::max(field->line - 1, 0)), '\n') +
                           json_line({{"hooks", events.is_discarded() ? Json(field->value) : events}});
  Diagnostics others = std::exchange(reading.diagnostics, {});
  reading.diagnostics.attempt([&] {
    for (const CheckedField& event : parse_claude_json(text, asset.origin.file)["hooks"].members()) {
      read_event(reading, event, {.owner = asset.source, .runs_once = is_skill});
    }
  });
  if (reading.diagnostics.has_errors()) {
    drop("Not all of them can be read.", "What those check or add does not happen.");
  }
  for (Diagnostic problem : reading.diagnostics.all()) {
    problem.severity =
        problem.severity == Severity::error && problem.code == "bad-value" ? Severity::warning : problem.severity;
    others.add(std::move(problem));
  }
  reading.diagnostics = std::move(others);
}

/// A plugin's events stand under `hooks`, or bare beside texts such as `description`.
void read_plugin_events(Reading& reading, const CheckedField& holder) {
  if (holder["hooks"].exists()) {
    read_hooks(reading, holder["hooks"]);
    return;
  }
  for (const CheckedField& event : holder.members()) {
    if (!event.is_text()) {
      read_event(reading, event);
    }
  }
}

}  // namespace

void read_hooks(Reading& reading, const CheckedField& events) {
  for (const CheckedField& event : events.members()) {
    read_event(reading, event);
  }
}

void read_page_hooks(Reading& reading) {
  std::ranges::for_each(reading.pack.skills, [&](const model::Skill& skill) { read_hooks_of(reading, skill, true); });
  std::ranges::for_each(reading.pack.agents, [&](const model::Agent& agent) { read_hooks_of(reading, agent, false); });
}

void read_plugin_hooks(Reading& reading) {
  constexpr std::string_view kUsual = "hooks/hooks.json";
  if (!read_codex_parts(reading, kUsual, "hooks", read_plugin_events)) {
    reading.read_json_parts(kUsual, "hooks", read_plugin_events);
    return;
  }
  // The file that Claude Code loads too is in Claude Code's terms.
  const std::string shared = reading.place(reading.root.folder / kUsual).file;
  for (model::Hook& hook : reading.pack.hooks) {
    hook.is_native = hook.origin.file != shared || !(reading.root.manifest.exists() || reading.root.entry.exists());
  }
}

}  // namespace ccgs::claude
