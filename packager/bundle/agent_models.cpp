#include "bundle/agent_models.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "embedded/embedded.h"
#include "util/text.h"
#include "util/toml.h"

namespace ccgs::bundle {
namespace {

const Strings& efforts() {
  static const Strings kEfforts = {"low", "medium", "high", "xhigh", "max", "ultra", "persistent"};
  return kEfforts;
}

class ModelsReader {
 public:
  ModelsReader(std::string_view bytes, std::string file)
      : file_(std::move(file)), data_(parse_toml(bytes, file_, &lines_)) {}

  ModelMap read_over(ModelMap map) {
    for (const auto& [section, rows] : data_.items()) {
      const bool is_tiers = to_lower(section) == "tiers";
      expect_key(section, to_lower(section), {"tiers", "agents"});
      expect(rows.is_object(), section, "a table");
      for (const auto& [name, row] : rows.items()) {
        const std::string path = fmt::format("{}.{}", section, name);
        if (is_tiers) {
          expect_key(path, to_lower(name), {"opus", "sonnet", "haiku"});
        }
        read_choice(path, row, (is_tiers ? map.tiers : map.agents)[to_lower(name)]);
      }
    }
    return map;
  }

 private:
  void read_choice(const std::string& path, const Json& row, ModelChoice& choice) {
    expect(row.is_object(), path, "a table with `model` or `effort`");
    choice.place = {file_, lines_[path + (row.contains("model") ? ".model" : "")]};
    for (const auto& [key, value] : row.items()) {
      const std::string inner = fmt::format("{}.{}", path, key);
      expect_key(inner, to_lower(key), {"model", "effort"});
      expect(value.is_string(), inner, "text in quotes");
      const std::string text(trim(value.get<std::string>()));
      if (to_lower(key) == "effort") {
        expect(text.empty() || is_effort(to_lower(text)), inner, code_list(efforts(), "or"));
        choice.effort = to_lower(text);
      } else {
        choice.model = to_lower(text) == "inherit" ? "" : text;
      }
    }
  }

  void expect(bool holds, const std::string& path, const std::string& form) {
    if (!holds) {
      throw Failure({.code = "bad-setting",
                     .place = {file_, lines_[path]},
                     .message = fmt::format("`{}` has a wrong value", path),
                     .hint = "use " + form});
    }
  }

  void expect_key(const std::string& path, const std::string& key, const Strings& known) {
    if (!has_item(known, key)) {
      throw Failure({.code = "unknown-setting",
                     .place = {file_, lines_[path]},
                     .message = fmt::format("there is no setting `{}`", path),
                     .hint = slip_hint(key, known)});
    }
  }

  std::string file_;
  KeyLines lines_;
  Json data_;
};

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
  static const ModelMap kMap = ModelsReader(default_models_text(), "tables/models.toml").read_over({});
  return kMap;
}

ModelMap parse_models(std::string_view bytes, const std::string& file) {
  return ModelsReader(bytes, file).read_over(default_models());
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
  bool is_carried = false;
  Diagnostics().attempt([&] {
    is_carried = with_model(base, {}) == with_model(next, {}) && carry_line(role, "model", base, next) &&
                 carry_line(role, "model_reasoning_effort", base, next);
  });
  return is_carried ? std::optional(role) : std::nullopt;
}

}  // namespace ccgs::bundle
