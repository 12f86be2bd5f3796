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

/// A row of the table `KIND-enforced` comes first in a pack that enforces, and is said to be on offer in any other.
Json row_for(const Emission& emission, const std::string& kind, const model::Field& field) {
  static const Json kTable = parse_toml(embedded::text("tables/fields.toml"), "tables/fields.toml");
  const std::string key = replace_all(replace_all(to_lower(field.key), "-", ""), "_", "");
  const auto flag = parse_bool(field.value);
  const std::string exact = fmt::format("{}={}", key, !flag ? to_lower(field.value) : *flag ? "true" : "false");
  const auto row_in = [&](const Json& rows) { return rows.value(exact, rows.value(key, rows.value("*", Json()))); };
  const Json enforced = row_in(kTable.at(kind + "-enforced"));
  Json row = emission.enforces && !enforced.is_null() ? enforced : row_in(kTable.at(kind));
  if (!emission.enforces && !enforced.is_null()) {
    row["reason"] = fmt::format("{} {}", row.value("reason", ""), kWouldEnforce);
  }
  return row;
}

Fate fate_named(const std::string& name) {
  for (const Fate fate : {Fate::carried, Fate::rewritten, Fate::approximated}) {
    if (name == name_of(fate)) {
      return fate;
    }
  }
  return Fate::dropped;
}

std::string patterns_in_words(const Strings& patterns) {
  return join(list_of(patterns, [](const std::string& pattern) { return code_span(replace_all(pattern, ":*", " *")); }),
              ", ");
}

/// Whether `text` has `word` as a command would, with no folder before it.
bool has_bare_word(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const bool starts = at == 0 || (!is_word_or_dash(text[at - 1]) && text[at - 1] != '/');
    if (starts && leading_run(text.substr(at + word.size(), 1), is_word_or_dash).empty()) {
      return true;
    }
  }
  return false;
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
    const Json row = row_for(emission, kind, field);
    emission.record({file, field.line}, field.key, fate_named(row.at("fate")), "", row.value("reason", ""),
                    row.value("risk", ""));
    const bool is_ignored_anyway =
        field.key == "hooks" &&
        std::ranges::none_of(emission.pack.hooks, [&](const model::Hook& hook) { return hook.origin.file == file; });
    if (row.contains("warning") && !is_ignored_anyway) {
      emission.diagnostics.warning(
          {.code = "unsupported-key",
           .place = {file, field.line},
           .message = fmt::format("`{}` is left out: {}", field.key, row["reason"].get<std::string>()),
           .hint = row["warning"]});
    }
  }
}

Strings limits_in_words(const bundle::ToolLimits& limits) {
  Strings lines;
  if (!limits.grants_any("Write") && !limits.grants_any("Edit")) {
    lines.emplace_back(
        "Do not create, change or delete any file, with `apply_patch` or through the shell. Report what should change "
        "instead.");
  } else if (!limits.grants_any("Edit")) {
    lines.emplace_back("To change a file, write all of it with `*** Add File:`.");
  }
  // Codex reads and searches through the shell, so that much of it must stay.
  if (!limits.grants("Bash")) {
    Strings commands = limits.commands;
    std::ranges::move(limits.granted_patterns("Bash"), std::back_inserter(commands));
    lines.push_back(fmt::format("Use the shell only to read and search files (`cat`, `ls`, `rg`){}. Run nothing else.",
                                commands.empty() ? "" : " and for " + patterns_in_words(commands)));
  } else if (const Strings denied = limits.denied_patterns("Bash"); !denied.empty()) {
    lines.push_back(fmt::format("Never run {}.", patterns_in_words(denied)));
  }
  if (!limits.grants_any("WebSearch") && !limits.grants_any("WebFetch")) {
    lines.emplace_back("Do not search or fetch from the web.");
  }
  if (!limits.grants_any("Agent")) {
    lines.emplace_back("Do not spawn subagents. If another role is needed, say so in your answer.");
  } else if (!limits.grants("Agent")) {
    lines.push_back(fmt::format("Spawn no role but {}.", patterns_in_words(limits.granted_patterns("Agent"))));
  }
  for (const std::string& tool : limits.denied) {
    if (tool.starts_with("mcp__")) {
      lines.push_back(fmt::format("Do not use {}.", code_span(tool)));
    }
  }
  return lines;
}

Strings own_commands(const Emission& emission, const model::Skill& skill) {
  return list_of(translate::opening_commands(skill, emission.vocabulary, emission.pack), text_of_span);
}

std::string path_command(const Emission& emission) {
  return fmt::format(
      "export PATH=\"{}/bin:$PATH\"",
      emission.is_plugin() ? "<plugin>" : "<project>/" + bundle::loose_plugin_root(emission.name()).str());
}

Strings bin_duty(const Emission& emission, std::string_view text, std::set<std::string>& notes) {
  Strings programs;
  for (const model::Document& document : emission.pack.documents) {
    const bool is_program = document.role == model::Role::plugin_support && document.source.parent().str() == "bin";
    if (is_program && has_bare_word(text, document.source.name())) {
      programs.emplace_back(document.source.name());
    }
  }
  if (programs.empty()) {
    return {};
  }
  notes.insert(emission.is_plugin() ? "plugin" : "project");
  return {fmt::format("To have {} on the PATH, begin each command that needs it with `{};`.", code_list(programs),
                      path_command(emission))};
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
