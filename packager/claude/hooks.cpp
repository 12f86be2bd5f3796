#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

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

void read_handler(Reading& reading, const std::string& event, const CheckedField& group, const CheckedField& handler) {
  const std::string type = to_lower(handler["type"].text());
  if (!type.empty() && type != "command") {
    leave_out(reading, handler, "unsupported-hook", fmt::format("Codex runs no hook of type `{}`", type),
              "rewrite it as a `command` hook");
    return;
  }
  if (to_lower(handler["shell"].text()) == "powershell") {
    leave_out(reading, handler, "unsupported-hook", "it needs PowerShell", "call PowerShell from a bash command");
    return;
  }
  model::Hook hook{.event = event,
                   .matcher = join(group["matcher"].texts(), "|"),
                   .condition = handler["if"].text(),
                   .command = command_of(handler),
                   .timeout = timeout_of(handler["timeout"]),
                   .async = parse_bool(handler["async"].text()).value_or(false) ||
                            parse_bool(handler["asyncRewake"].text()).value_or(false),
                   .status_message = handler["statusMessage"].text(),
                   .item = handler.path(),
                   .origin = handler.place()};
  const std::string rooted = replace_all(replace_all(hook.command, "${PLUGIN_ROOT}", "${CLAUDE_PLUGIN_ROOT}"),
                                         "$PLUGIN_ROOT/", "$CLAUDE_PLUGIN_ROOT/");
  if (const auto missing = take_scripts(reading, reading.codex_manifest.exists() ? rooted : hook.command)) {
    leave_out(reading, handler, "missing-script", fmt::format("its script `{}` is missing", *missing),
              "add the script to the source, or remove the hook");
    return;
  }
  for (const CheckedField& key : handler.members()) {
    if (key.key() == "commandWindows") {
      reading.drop(key, "A pack's hooks run through bash on every system.", "On Windows, `command` runs in its place.");
    } else if (!has_item({"type", "command", "args", "if", "timeout", "async", "statusMessage", "shell"}, key.key())) {
      reading.drop(key, "Codex has no such key for a hook.",
                   key.key() == "once"          ? "The hook runs every time."
                   : key.key() == "asyncRewake" ? "The hook runs in the background and cannot wake the model."
                                                : "The hook runs without it.");
    }
  }
  reading.pack.hooks.push_back(std::move(hook));
}

void read_event(Reading& reading, const CheckedField& event) {
  for (const CheckedField& group : event.items()) {
    reading.diagnostics.attempt([&] {
      if (group["hooks"].exists()) {
        reading.drop_other_keys(group, {"matcher", "hooks"}, "Codex has no such key for a group of hooks.",
                                "Its hooks run without it.");
      }
      // Some authors leave out the inner list.
      for (const CheckedField& handler : (group["hooks"].exists() ? group["hooks"] : group).items()) {
        reading.diagnostics.attempt([&] { read_handler(reading, event.key(), group, handler); });
      }
    });
  }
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
