#include "bundle/hook_table.h"

#include <limits>
#include <nlohmann/json.hpp>

#include "util/checked_field.h"

namespace ccgs::bundle {
namespace {

constexpr int kTableFormat = 1;

/// The table is read for every call, so it leaves out what is empty, false or 0.
Json with_values(const Json& object) {
  Json kept = Json::object();
  for (const auto& item : object.items()) {
    const Json& value = item.value();
    if (!value.empty() && value != false && value != 0 && value != Json("")) {
      kept[item.key()] = value;
    }
  }
  return kept;
}

Json with_limits(Json entry, const ToolLimits& limits) {
  entry.update({{"denied", limits.denied}, {"commands", limits.commands}});
  entry = with_values(entry);
  if (limits.allowed) {
    entry["allowed"] = *limits.allowed;
  }
  return entry;
}

ToolLimits limits_in(const CheckedField& entry) {
  return {entry["allowed"].exists() ? std::optional(entry["allowed"].as_texts()) : std::nullopt,
          entry["denied"].texts(), entry["commands"].texts()};
}

bool is_set(const CheckedField& flag) { return flag.exists() && flag.as_flag(); }

Json enforced_part(const HookTable& table) {
  Json part = {{"deny_tools", table.denied_tools}, {"enforces", table.enforces}};
  for (const auto& [name, role] : table.roles) {
    part["roles"][name] =
        with_limits({{"memory", role.memory}, {"max_turns", role.max_turns}, {"skills", role.skills}}, role.tools);
  }
  for (const auto& [name, skill] : table.skills) {
    part["skills"][name] = with_limits(
        {{"call", skill.call == name ? "" : skill.call}, {"has_hooks", skill.has_hooks}, {"forks", skill.forks}},
        skill.tools);
  }
  for (const InstructionsEntry& entry : table.instructions) {
    part["instructions"].push_back(
        with_values({{"file", entry.file}, {"globs", entry.globs}, {"inlined", entry.inlined}}));
  }
  return with_values(part);
}

void read_enforced_part(const CheckedField& stored, HookTable& table) {
  table.denied_tools = stored["deny_tools"].texts();
  table.enforces = is_set(stored["enforces"]);
  for (const CheckedField& role : stored["roles"].members()) {
    const CheckedField turns = role["max_turns"];
    table.roles[role.key()] = {limits_in(role), role["memory"].text(),
                               turns.exists() ? turns.as_number(1, std::numeric_limits<int>::max()) : 0,
                               role["skills"].texts()};
  }
  for (const CheckedField& skill : stored["skills"].members()) {
    table.skills[skill.key()] = {skill["call"].exists() ? skill["call"].text() : skill.key(), limits_in(skill),
                                 is_set(skill["has_hooks"]), is_set(skill["forks"])};
  }
  for (const CheckedField& entry : stored["instructions"].items()) {
    table.instructions.push_back({entry["file"].as_path().str(), entry["globs"].texts(), entry["inlined"].text_map()});
  }
}

}  // namespace

std::string table_text(const HookTable& table) {
  Json stored = {{"format", kTableFormat},
                 {"deny", list_of(table.denied, [](const auto& rule) { return rule_text(rule.first, rule.second); })},
                 {"json_preflight", table.json_globs},
                 {"agents", table.agents},
                 {"servers", table.servers},
                 {"shares_data_folder", table.shares_data_folder}};
  stored.update(enforced_part(table));
  return json_text(stored);
}

HookTable parse_table(std::string_view bytes, const std::string& file) {
  const CheckedField stored = CheckedField::of_stored(bytes, file,
                                                      {.version = kTableFormat,
                                                       .code = "bad-hook-table",
                                                       .message = "the table of hooks is damaged",
                                                       .hint = "install or export the pack again"});
  HookTable table{.json_globs = stored["json_preflight"].as_texts(),
                  .agents = stored["agents"].text_map(),
                  .servers = stored["servers"].text_map(),
                  .shares_data_folder = stored["shares_data_folder"].as_flag()};
  for (const CheckedField& entry : stored["deny"].as_list()) {
    const std::string rule = entry.as_text();
    const std::string_view tool = leading_run(rule, is_letter);
    const std::string_view rest = std::string_view(rule).substr(tool.size());
    entry.require(has_item({"Bash", "Read", "Edit", "Write"}, tool) &&
                      (rest.empty() || (rest.starts_with('(') && rest.ends_with(')'))),
                  "a rule for Bash, Read, Edit or Write");
    table.denied.emplace_back(tool, rest.empty() ? rest : rest.substr(1, rest.size() - 2));
  }
  read_enforced_part(stored, table);
  return table;
}

}  // namespace ccgs::bundle
