// A skill's own agents/openai.yaml keeps its text, and gains only the policy that the frontmatter asks for.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "claude/assets.h"
#include "claude/yaml.h"
#include "util/unicode.h"

namespace ccgs::claude {
namespace {

constexpr const char* kImplicitKey = "allow_implicit_invocation";

std::optional<Json> yaml_map(const std::string& text) {
  // A file past a limit is treated like any other that Codex would not read.
  const auto value = unless_it_fails([&] { return parse_yaml(text).value_or(Json()); });
  return value && value->is_object() ? value : std::nullopt;
}

/// `text` with the key in each place where one of YAML's styles would want it.
Strings with_policy_tries(const std::string& text) {
  const std::string entry = fmt::format("{}: false", kImplicitKey);
  Strings tries = {fmt::format("{}{}policy:\n  {}\n", text, text.empty() || text.ends_with('\n') ? "" : "\n", entry)};
  const auto insert = [&](std::size_t at, const std::string& added) {
    tries.push_back(std::string(text).insert(at, added));
  };
  if (const std::size_t brace = text.find('{'); brace != std::string::npos) {
    insert(brace + 1, fmt::format("policy: {{{}}}, ", entry));
  }
  constexpr std::size_t kMostTries = 20;
  for (std::size_t at = text.find("policy"); at != std::string::npos && tries.size() < kMostTries;
       at = text.find("policy", at + 1)) {
    const std::string_view line = rest_of_line(text, at);
    const std::size_t end = at + line.size();
    const std::string_view next = rest_of_line(text, std::min(end + 1, text.size()));
    const std::string_view margin = next.substr(0, next.find_first_not_of(' '));
    insert(end, fmt::format("\n{}{}", margin.empty() ? "  " : margin, entry));
    if (const std::size_t brace = line.find('{'); brace != std::string_view::npos) {
      insert(at + brace + 1, entry + ", ");
    }
  }
  return tries;
}

/// Empty if no edit of `text` gives the values of `own` and the policy.
std::optional<std::string> with_manual_policy(const std::string& text, Json own) {
  if (!own["policy"].is_object()) {
    own["policy"] = Json::object();
  }
  own["policy"][kImplicitKey] = "false";
  for (const std::string& edited : with_policy_tries(text)) {
    // Unlike `Json`, this type compares maps in any order.
    if (const auto value = yaml_map(edited); value && nlohmann::json(*value) == nlohmann::json(own)) {
      return edited;
    }
  }
  return std::nullopt;
}

}  // namespace

void complete_skill_policy(Reading& reading, model::Skill& skill) {
  const auto own = skill.files.find(RelPath(model::kSkillPolicy));
  if (skill.model_invocable || own == skill.files.end()) {
    return;
  }
  const RelPath source = skill.source.parent() / own->first;
  const RelPath path = reading.root.folder / source;
  const std::string text = clean_text(own->second.bytes());
  const auto values = is_text(text) ? yaml_map(text) : std::nullopt;
  if (values && value_at(*values, {"policy", kImplicitKey}) != nullptr) {
    return;
  }
  const bool is_verbatim = reading.pack.verbatim.contains(source);
  if (const auto edited = values && !is_verbatim ? with_manual_policy(text, *values) : std::nullopt) {
    own->second = File(*edited);
    reading.pack.report.record({.place = reading.place(path),
                                .fate = model::Fate::rewritten,
                                .reason = "It gains the policy that stands for `disable-model-invocation`."});
    return;
  }
  reading.diagnostics.warning(
      {.code = "bad-value",
       .place = reading.place(path),
       .message = is_verbatim ? "this stays as it is, so the model can start a skill that is for the user only"
                              : "the skill's policy cannot be added to this YAML, so a generated file replaces it",
       .hint = fmt::format("make it a valid YAML map with `policy: {{{}: false}}`", kImplicitKey)});
  if (!is_verbatim) {
    skill.files.erase(own);
    reading.drop(path, "A generated file with the skill's policy replaces it.", "Its labels and icons are not shown.");
  }
}

}  // namespace ccgs::claude
