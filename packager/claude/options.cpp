// A plugin's `userConfig`. Codex asks the user for nothing, so each option is a variable of the environment.
#include <fmt/core.h>

#include <algorithm>

#include "claude/assets.h"
#include "model/plugin_values.h"

namespace ccgs::claude {
namespace {

void report_unset(Reading& reading, const std::string& key, const Place& place, std::string_view cause) {
  reading.diagnostics.warning(
      {.code = "unset-option",
       .place = place,
       .message = fmt::format("the option `{}` {}, and Codex does not ask for it", key, cause),
       .hint = fmt::format("have users set `{}` before they start Codex", model::option_variable(key))});
}

void read_option(Reading& reading, const CheckedField& node) {
  const std::string variable = model::option_variable(node.key());
  // A flag that cannot be read may have been meant as true.
  const bool is_secret = node["sensitive"].exists() && parse_bool(node["sensitive"].text()).value_or(true);
  const bool has_value = !is_secret && node["default"].exists();
  if (has_value) {
    reading.pack.environment[variable] = join(node["default"].texts(), ",");
  } else {
    report_unset(reading, node.key(), node.place(), is_secret ? "is sensitive" : "has no default");
  }
  reading.pack.options[node.key()] = {.is_secret = is_secret};
  reading.pack.report.record(
      {.place = node.place(),
       .item = node.path(),
       .fate = model::Fate::approximated,
       .reason = has_value ? fmt::format("Hooks, servers and texts get its default, the first two as `{}`.", variable)
                           : fmt::format("Hooks and servers read it from the user's `{}`.", variable),
       .risk = "Nothing asks the user for it."});
}

/// `text` with each option as its variable.
std::string with_variables(Reading& reading, std::string_view text, const Place& place) {
  std::string changed;
  std::size_t copied = 0;
  for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    if (const auto use = model::option_at(text, at)) {
      if (!reading.pack.options.contains(use->key)) {
        report_unset(reading, use->key, place, "is not in `userConfig`");
      }
      changed += fmt::format("{}${{{}}}", text.substr(copied, at - copied), model::option_variable(use->key));
      copied = use->end;
    }
  }
  return changed.append(text.substr(copied));
}

void put_variables(Reading& reading, model::McpServer& server) {
  const auto put = [&](std::string& text) { text = with_variables(reading, text, server.origin); };
  put(server.command);
  put(server.url);
  std::ranges::for_each(server.args, put);
  for (auto* map : {&server.env, &server.headers}) {
    for (auto& [name, value] : *map) {
      put(value);
    }
  }
}

}  // namespace

void read_options(Reading& reading) {
  for (const CheckedField& option : reading.root.value("userConfig").members()) {
    reading.diagnostics.attempt([&] { read_option(reading, option); });
  }
  for (model::McpServer& server : reading.pack.servers) {
    put_variables(reading, server);
  }
  // Only the warnings count here, since a hook's command gets its variables when it is translated, with their quotes.
  for (const model::Hook& hook : reading.pack.hooks) {
    with_variables(reading, hook.command, hook.origin);
  }
}

}  // namespace ccgs::claude
