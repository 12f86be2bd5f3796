#include <fmt/core.h>

#include "claude/assets.h"
#include "claude/excluded_instructions.h"

namespace ccgs::claude {
namespace {

void read_permission(Reading& reading, model::Decision decision, const CheckedField& node, const std::string& rule,
                     const std::string& item) {
  const std::size_t open = rule.find('(');
  if (rule.empty() || open == 0 || (open != std::string::npos && !rule.ends_with(')'))) {
    throw node.must_be("a rule such as `Bash(git push *)`");
  }
  const std::string pattern = open == std::string::npos ? "" : rule.substr(open + 1, rule.size() - open - 2);
  reading.pack.permissions.push_back(
      {decision, std::string(trim(rule.substr(0, open))), pattern == "*" ? "" : pattern, item, node.place()});
}

void read_permissions(Reading& reading, const CheckedField& permissions) {
  const std::map<std::string, model::Decision> decisions = {
      {"deny", model::Decision::deny}, {"ask", model::Decision::ask}, {"allow", model::Decision::allow}};
  for (const CheckedField& list : permissions.members()) {
    const auto decision = decisions.find(list.key());
    if (decision == decisions.end()) {
      reading.drop(list, "In Codex the user chooses the sandbox and the approvals.", "Codex's defaults apply.");
      continue;
    }
    for (const CheckedField& rule : list.items()) {
      reading.diagnostics.attempt([&] {
        const Strings listed = list.is_text() ? split_list(rule.text(), ",") : Strings{std::string(trim(rule.text()))};
        for (std::size_t i = 0; i < listed.size(); ++i) {
          read_permission(reading, decision->second, rule, listed[i],
                          list.is_text() ? fmt::format("{}[{}]", rule.path(), i) : rule.path());
        }
      });
    }
  }
}

void read_status_line(Reading& reading, const CheckedField& setting) {
  const std::string reason =
      "Codex's status line runs no script. Its own alternative is `[tui] status_line`, a list of built-in items.";
  const std::string risk = "What the script printed is not shown.";
  reading.drop(setting, reason, risk);
  for (const std::string& word : split_list(setting["command"].text(), " \"'")) {
    const std::size_t start = word.find(".claude/");
    const auto script = start == std::string::npos ? std::nullopt : RelPath::parse(word.substr(start));
    if (script && reading.source.has_file(*script)) {
      reading.drop(*script, reason, risk);
    }
  }
}

void read_setting(Reading& reading, const CheckedField& setting) {
  if (reading.hooks_are_off && setting.key() == "hooks") {
    reading.diagnostics.note({.code = "hooks-disabled",
                              .place = setting.place(),
                              .message = "these hooks are left out, because `disableAllHooks` is true",
                              .hint = "remove that setting to carry them"});
    reading.drop(setting, "`disableAllHooks` switches them off.", "None; Claude Code does not run them either.");
  } else if (setting.key() == "disableAllHooks" || setting.key() == "disabledMcpjsonServers") {
    reading.pack.report.record({.place = setting.place(),
                                .item = setting.path(),
                                .fate = model::Fate::rewritten,
                                .reason = "What it switches off is left out of the pack."});
  } else if (setting.key() == "hooks") {
    read_hooks(reading, setting);
  } else if (setting.key() == "claudeMdExcludes") {
    read_instruction_excludes(reading, setting);
  } else if (setting.key() == "permissions") {
    read_permissions(reading, setting);
  } else if (setting.key() == "statusLine") {
    read_status_line(reading, setting);
  } else if (setting.key() == "env") {
    reading.pack.environment = setting.text_map();
    reading.pack.report.record({.place = setting.place(),
                                .item = "env",
                                .fate = model::Fate::rewritten,
                                .target = ".codex/config.toml",
                                .reason = "The variables are set for the model's commands and for hooks."});
  } else if (setting.key() == "$schema") {
    reading.drop(setting, "It only helps an editor with Claude Code's format.", std::nullopt);
  } else {
    reading.drop(
        setting,
        "A pack carries only the settings `env`, `hooks` and `permissions`, and those that leave something out.",
        "Codex's default applies.");
  }
}

}  // namespace

void read_project_settings(Reading& reading) {
  if (const auto path = reading.find(".claude/settings.json")) {
    const CheckedField settings = reading.take_json(*path);
    const CheckedField switch_off = settings["disableAllHooks"];
    const auto hooks_are_off = switch_off.exists() ? parse_bool(switch_off.text()) : false;
    if (!hooks_are_off) {
      throw switch_off.must_be("true or false");
    }
    reading.hooks_are_off = *hooks_are_off;
    for (const CheckedField& setting : settings.members()) {
      reading.diagnostics.attempt([&] { read_setting(reading, setting); });
    }
  }
}

}  // namespace ccgs::claude
