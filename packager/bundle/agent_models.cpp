#include "bundle/agent_models.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include "embedded/embedded.h"
#include "util/checked_field.h"
#include "util/text.h"
#include "util/toml.h"

namespace ccgs::bundle {
namespace {

const Strings& efforts() {
  static const Strings kEfforts = {"low", "medium", "high", "xhigh", "max", "ultra", "persistent"};
  return kEfforts;
}

Failure wrong_model_setting(const CheckedField& field, const std::string& form) {
  return Failure({.code = "bad-setting",
                  .place = field.place(),
                  .message = fmt::format("`{}` has a wrong value", field.path()),
                  .hint = "use " + form});
}

/// The key of `field` in lower case. Throws a `Failure` unless it is one of `known`.
std::string known_key(const CheckedField& field, const Strings& known) {
  std::string key = to_lower(field.key());
  if (!has_item(known, key)) {
    throw Failure({.code = "unknown-setting",
                   .place = field.place(),
                   .message = fmt::format("there is no setting `{}`", field.path()),
                   .hint = slip_hint(key, known)});
  }
  return key;
}

void read_choice(const CheckedField& row, ModelChoice& choice) {
  row.require(row.is_object(), "a table with `model` or `effort`");
  choice.place = (row["model"].exists() ? row["model"] : row).place();
  for (const CheckedField& field : row.members()) {
    const bool is_model = known_key(field, {"model", "effort"}) == "model";
    const std::string text(trim(field.as_text()));
    if (is_model) {
      choice.model = to_lower(text) == "inherit" ? "" : text;
    } else {
      field.require(text.empty() || is_effort(to_lower(text)), code_list(efforts(), "or"));
      choice.effort = to_lower(text);
    }
  }
}

ModelMap read_models_over(ModelMap map, std::string_view bytes, const std::string& file) {
  for (const CheckedField& section : CheckedField::of_toml(bytes, file, wrong_model_setting).members()) {
    const bool is_tiers = known_key(section, {"tiers", "agents"}) == "tiers";
    for (const CheckedField& row : section.members()) {
      read_choice(row,
                  is_tiers ? map.tiers[known_key(row, {"opus", "sonnet", "haiku"})] : map.agents[to_lower(row.key())]);
    }
  }
  return map;
}

/// The line that starts with `key`, with its line break, as a view into `role`. Empty if there is no such key.
std::string_view line_of(std::string_view role, const std::string& key) {
  KeyLines lines;
  std::ignore = parse_toml(role, "", &lines);
  if (!lines.contains(key)) {
    return {};
  }
  const std::string_view line = split(role, '\n').at(static_cast<std::size_t>(lines[key] - 1));
  return role.substr(static_cast<std::size_t>(line.data() - role.data()), line.size() + 1);
}

/// Says whether `role` now has the line for `key` that it should have. Throws a `Failure` if it is not TOML.
bool carry_line(std::string& role, const std::string& key, std::string_view base, std::string_view next) {
  const std::string_view before = line_of(base, key);
  const std::string_view after = line_of(next, key);
  const std::string_view present = line_of(role, key);
  if (before == after || present == after) {
    return true;
  }
  const std::string_view place = present.empty() ? line_of(role, "developer_instructions") : present;
  if (present != before || place.empty()) {
    return false;
  }
  role.replace(static_cast<std::size_t>(place.data() - role.data()), present.size(), after);
  return true;
}

}  // namespace

ModelChoice ModelMap::choice_for(const std::string& name, const AgentModel& agent) const {
  ModelChoice choice = tiers.contains(agent.tier) ? tiers.at(agent.tier) : ModelChoice();
  choice.effort = agent.effort.empty() ? choice.effort : agent.effort;
  if (const auto own = agents.find(name); own != agents.end()) {
    choice.model = own->second.model.empty() ? choice.model : own->second.model;
    choice.effort = own->second.effort.empty() ? choice.effort : own->second.effort;
    choice.place = own->second.place;
  }
  return choice;
}

std::string_view default_models_text() { return embedded::text("tables/models.toml"); }

const ModelMap& default_models() {
  static const ModelMap kMap = read_models_over({}, default_models_text(), "tables/models.toml");
  return kMap;
}

ModelMap parse_models(std::string_view bytes, const std::string& file) {
  return read_models_over(default_models(), bytes, file);
}

std::string tier_of(std::string_view claude_model) {
  for (const auto& [tier, choice] : default_models().tiers) {
    if (contains(claude_model, tier)) {
      return tier;
    }
  }
  return contains(claude_model, "fable") ? "opus" : "";
}

bool is_effort(std::string_view effort) { return has_item(efforts(), effort); }

std::string with_model(std::string_view role_file, const ModelChoice& choice) {
  const std::size_t instructions = role_file.find("\ndeveloper_instructions = ") + 1;
  std::string text;
  for (const std::string_view line : split_lines(role_file.substr(0, instructions))) {
    if (!line.starts_with("model = ") && !line.starts_with("model_reasoning_effort = ")) {
      text.append(line).append("\n");
    }
  }
  text += choice.model.empty() ? "" : fmt::format("model = {}\n", toml_string(choice.model));
  text += choice.effort.empty() ? "" : fmt::format("model_reasoning_effort = {}\n", toml_string(choice.effort));
  return text.append(role_file.substr(instructions));
}

std::optional<std::string> with_new_binding(const std::string& base, const std::string& edited,
                                            const std::string& next) {
  std::string role = edited;
  // A role that its user has made invalid TOML takes no new binding, and counts as any other edit.
  const bool is_carried = unless_it_fails([&] {
                            return with_model(base, {}) == with_model(next, {}) &&
                                   carry_line(role, "model", base, next) &&
                                   carry_line(role, "model_reasoning_effort", base, next);
                          }).value_or(false);
  return is_carried ? std::optional(role) : std::nullopt;
}

}  // namespace ccgs::bundle
