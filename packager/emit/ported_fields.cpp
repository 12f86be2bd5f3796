#include "emit/ported_fields.h"

#include <fmt/core.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include "embedded/embedded.h"
#include "model/names.h"
#include "util/markdown.h"
#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs::emit {
namespace {

using model::Fate;

const Json& row_for(const std::string& kind, const model::Field& field) {
  static const Json kTable = parse_toml(embedded::text("tables/fields.toml"), "tables/fields.toml");
  const Json& rows = kTable.at(kind);
  const std::string key = replace_all(replace_all(to_lower(field.key), "-", ""), "_", "");
  const auto flag = parse_bool(field.value);
  const std::string exact = fmt::format("{}={}", key, !flag ? to_lower(field.value) : *flag ? "true" : "false");
  return rows.contains(exact) ? rows[exact] : rows.contains(key) ? rows[key] : rows.at("*");
}

Fate fate_named(const std::string& name) {
  for (const Fate fate : {Fate::carried, Fate::rewritten, Fate::approximated}) {
    if (name == name_of(fate)) {
      return fate;
    }
  }
  return Fate::dropped;
}

/// The patterns of the rules for `tool`, as in `Bash(git log *)`.
Strings patterns_for(const Strings& rules, const std::string& tool) {
  Strings patterns;
  for (const std::string& rule : rules) {
    if (to_lower(rule).starts_with(tool + "(") && rule.ends_with(')')) {
      patterns.push_back(
          code_span(replace_all(rule.substr(tool.size() + 1, rule.size() - tool.size() - 2), ":*", " *")));
    }
  }
  return patterns;
}

/// The roles in rules such as `Agent(kit:scout, writer)`, by their names in Codex.
Strings roles_in(const Strings& rules) {
  Strings roles;
  for (const std::string& rule : rules) {
    const std::size_t open = rule.find('(');
    if (has_item({"task", "agent"}, to_lower(rule.substr(0, open))) && rule.ends_with(')')) {
      for (const std::string& id : split_list(rule.substr(open + 1, rule.size() - open - 2), ",")) {
        roles.push_back(code_span(contains(id, "*") ? id : model::plain_name(id.substr(id.rfind(':') + 1))));
      }
    }
  }
  return roles;
}

bool lists(const Strings& rules, const std::string& tool) {
  return std::ranges::count(rules, tool, to_lower) > 0 || std::ranges::count(rules, tool + "(*)", to_lower) > 0;
}

/// A JSON string is a YAML string, once the characters that YAML forbids or takes for line breaks are escaped.
std::string yaml_string(const std::string& text) {
  std::string quoted = nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  if (std::ranges::all_of(quoted, [](char c) { return c >= ' ' && c <= '~'; })) {
    return quoted;
  }
  for (int control = 0x80; control < 0xa0; ++control) {
    quoted = replace_all(quoted, std::string{'\xc2', static_cast<char>(control)}, fmt::format("\\x{:02x}", control));
  }
  for (const auto& [character, escape] : {std::pair{"\x7f", "\\x7f"},
                                          {"\u2028", "\\L"},
                                          {"\u2029", "\\P"},
                                          {"\xef\xbf\xbe", "\\ufffe"},
                                          {"\xef\xbf\xbf", "\\uffff"}}) {
    quoted = replace_all(quoted, character, escape);
  }
  return quoted;
}

std::string yaml_name(const std::string& name) {
  const bool is_plain = is_letter(name.front()) && !parse_bool(name) && !has_item({"null", "y", "n"}, name);
  return is_plain ? name : yaml_string(name);
}

/// What follows the colon of a key at `depth`.
std::string yaml_value(const Json& value, std::size_t depth) {
  if (!value.is_structured() || value.empty()) {
    return " " + (value.is_string() ? yaml_string(value.get<std::string>()) : value.dump()) + "\n";
  }
  std::string lines = "\n";
  for (const auto& item : value.items()) {
    const std::string& key = item.key();
    lines.append(2 * (depth + 1), ' ');
    lines += value.is_array() ? "-" : (is_bare_name(key) ? yaml_name(key) : yaml_string(key)) + ":";
    lines += yaml_value(item.value(), depth + 1);
  }
  return lines;
}

}  // namespace

std::string standard_key(const model::Field& field) {
  if (has_item({"license", "compatibility"}, field.key)) {
    return field.key + ":" + yaml_value(field.value, 0);
  }
  // Codex reads `metadata.short-description`, and drops the skill if either has another type than it expects.
  const Json map = field.key == "metadata" ? Json::parse(field.value, nullptr, /*allow_exceptions=*/false) : Json();
  return map.is_object() && map.value("short-description", Json()).is_primitive() ? "metadata:" + yaml_value(map, 0)
                                                                                  : "";
}

void record_fields(Emission& emission, const std::vector<model::Field>& fields, const std::string& file,
                   const std::string& kind) {
  for (const model::Field& field : fields) {
    const Json& row = row_for(kind, field);
    emission.record({file, field.line}, field.key, fate_named(row.at("fate")), "", row.value("reason", ""),
                    row.value("risk", ""));
    if (row.contains("warning")) {
      emission.diagnostics.warning(
          {.code = "unsupported-key",
           .place = {file, field.line},
           .message = fmt::format("`{}` is left out: {}", field.key, row["reason"].get<std::string>()),
           .hint = row["warning"]});
    }
  }
}

bool may_spawn(const std::optional<Strings>& allowed, const Strings& disallowed) {
  const auto is_allowed = [&](const std::string& tool) {
    return !allowed || lists(*allowed, tool) || !patterns_for(*allowed, tool).empty();
  };
  return !lists(disallowed, "task") && !lists(disallowed, "agent") && (is_allowed("task") || is_allowed("agent"));
}

Strings tool_limits(const std::optional<Strings>& allowed, const Strings& disallowed, Strings commands) {
  const auto may_use = [&](const std::string& tool) {
    return !lists(disallowed, tool) && (!allowed || lists(*allowed, tool));
  };
  const auto limited_to = [&](const std::string& tool) { return patterns_for(allowed.value_or(Strings()), tool); };

  Strings limits;
  if (!may_use("write") && !may_use("edit") && limited_to("write").empty() && limited_to("edit").empty()) {
    limits.emplace_back(
        "Do not create, change or delete any file, with `apply_patch` or through the shell. Report what should change "
        "instead.");
  }
  // Codex reads and searches through the shell, so that much of it must stay.
  if (!may_use("bash")) {
    std::ranges::move(limited_to("bash"), std::back_inserter(commands));
    limits.push_back(fmt::format("Use the shell only to read and search files (`cat`, `ls`, `rg`){}. Run nothing else.",
                                 commands.empty() ? "" : " and for " + join(commands, ", ")));
  } else if (const Strings denied = patterns_for(disallowed, "bash"); !denied.empty()) {
    limits.push_back(fmt::format("Never run {}.", join(denied, ", ")));
  }
  if (!may_use("websearch") && !may_use("webfetch") && limited_to("webfetch").empty()) {
    limits.emplace_back("Do not search or fetch from the web.");
  }
  if (!may_spawn(allowed, disallowed)) {
    limits.emplace_back("Do not spawn subagents. If another role is needed, say so in your answer.");
  } else if (!may_use("task") && !may_use("agent")) {
    const Strings roles = roles_in(allowed.value_or(Strings()));
    limits.push_back(fmt::format("Spawn no role but {}.", join(roles, ", ")));
  }
  for (const std::string& tool : disallowed) {
    if (tool.starts_with("mcp__")) {
      limits.push_back(fmt::format("Do not use {}.", code_span(tool)));
    }
  }
  return limits;
}

std::string skill_frontmatter(const std::string& name, const std::string& description, const std::string& comment,
                              const std::string& more) {
  return fmt::format("---\n# {}\nname: {}\ndescription: {}\n{}---\n\n", comment, yaml_name(name),
                     yaml_string(description), more);
}

std::string manual_only_policy(const std::string& name, const std::string& description, const std::string& comment) {
  constexpr std::size_t kLongestSkillSummary = 120;
  return fmt::format(
      "# {}\ninterface:\n  display_name: {}\n  short_description: {}\npolicy:\n  allow_implicit_invocation: false\n",
      comment, yaml_string(model::title_of(name)), yaml_string(shortened(one_line(description), kLongestSkillSummary)));
}

}  // namespace ccgs::emit
