#include "marketplace/catalogue_contents.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "bundle/launchers.h"
#include "marketplace/catalogue_secrets.h"
#include "util/json.h"

namespace ccgs::marketplace {
namespace {

using Dispositions = std::vector<model::Disposition>;

/// Prose as its plain and its `code` parts.
Json spans(std::string_view text) {
  const auto parts = split(text, '`');
  if (parts.size() % 2 == 0) {
    return Json::array({{{"text", text}, {"is_code", false}}});
  }
  Json list = Json::array();
  for (const std::string_view part : parts) {
    list.push_back(json_object({{"text", part}, {"is_code", list.size() % 2 == 1}}));
  }
  return list;
}

/// The model's descriptions are in Claude Code's terms, so this reads the translated one that ships. Our writers put
/// it on one line, in quotes that JSON shares; a line with one of YAML's own escapes is shown as written.
Json description_in(const File& file, std::string_view key) {
  const std::size_t at = file.bytes().find(key);
  const std::string_view line = at == std::string::npos ? "" : rest_of_line(file.bytes(), at + key.size());
  const Json quoted = Json::parse(line, nullptr, false);
  return spans(one_line(quoted.is_string() ? quoted.get<std::string>() : std::string(line)));
}

Json skills_of(const CataloguePack& entry) {
  Json skills = Json::array();
  for (const auto& [path, file] : entry.plugin->plugin) {
    const auto names = split(path.str(), '/');
    if (names.size() == 3 && names[0] == "skills" && names[2] == "SKILL.md") {
      skills.push_back({{"prefix", bundle::skill_call(bundle::Layout::plugin, entry.pack->identity.name, "")},
                        {"name", names[1]},
                        {"about", description_in(file, "\ndescription: ")}});
    }
  }
  return skills;
}

Json agents_of(const emit::Emitted& plugin) {
  Json agents = Json::array();
  for (const auto& agent : plugin.descriptor.agents) {
    if (const File* file = find_file(plugin.project, RelPath(bundle::kAgents) / (agent.first + ".toml"))) {
      agents.push_back({{"name", agent.first}, {"about", description_in(*file, "\ndescription = ")}});
    }
  }
  return agents;
}

bool is_among(const Dispositions& listed, const Place& origin, const std::string& item) {
  return std::ranges::any_of(
      listed, [&](const model::Disposition& one) { return one.item == item && one.place.file == origin.file; });
}

Json hooks_of(const model::Pack& pack, const Dispositions& dropped) {
  Json hooks = Json::array();
  for (const model::Hook& hook : pack.hooks) {
    if (!is_among(dropped, hook.origin, hook.item)) {
      hooks.push_back({{"event", hook.event},
                       {"matcher", hook.matcher == "*" ? "" : hook.matcher},
                       {"condition", without_secrets(hook.condition)},
                       {"command", without_secrets(hook.command)}});
    }
  }
  return hooks;
}

/// The hooks that the build adds, which Codex also asks the user to approve.
Json added_hooks(const CataloguePack& entry) {
  Json added = Json::array();
  const File* file = find_file(entry.plugin->plugin, RelPath("hooks/hooks.json"));
  if (file == nullptr) {
    return added;
  }
  const std::string guard = bundle::hook_launcher(bundle::Layout::plugin, entry.pack->identity.name + "-guard");
  const Json events = Json::parse(file->bytes()).at("hooks");
  for (const auto& [event, groups] : events.items()) {
    for (const Json& group : groups) {
      const std::string command = group.at("hooks").at(0).at("command");
      const bool is_guard = command.starts_with(guard);
      if (is_guard || !contains(command, " -- ")) {
        added.push_back({{"event", event},
                         {"checks_calls", is_guard && event == "PreToolUse"},
                         {"notices_changes", is_guard && event != "PreToolUse"},
                         {"replays", !is_guard}});
      }
    }
  }
  return added;
}

Strings names_in(const std::map<std::string, std::string>& values) {
  Strings names;
  std::ranges::transform(values, std::back_inserter(names), [](const auto& value) { return value.first; });
  return names;
}

Json servers_of(const model::Pack& pack, const Dispositions& dropped) {
  // Only a word that would read as several is quoted, so `${VARIABLE}` looks as its author wrote it.
  const auto shown = [](const std::string& word) {
    return word.empty() || std::ranges::any_of(word, is_space) ? shell_quote(word) : word;
  };
  Json servers = Json::array();
  for (const model::McpServer& server : pack.servers) {
    if (!is_among(dropped, server.origin, server.item)) {
      Strings words = {shown(server.command)};
      std::ranges::transform(server.args, std::back_inserter(words), shown);
      servers.push_back({{"name", server.name},
                         {"is_remote", !server.url.empty()},
                         {"command", without_secrets(server.url.empty() ? join(words, " ") : server.url)},
                         {"variables", join(names_in(server.env), ", ")},
                         {"headers", join(names_in(server.headers), ", ")}});
    }
  }
  return servers;
}

/// One group for each reason and risk, the largest first.
Json differences(const model::Report& report, model::Fate fate) {
  const Dispositions listed = report.with_fate(fate);
  std::map<std::pair<std::string, std::string>, std::vector<const model::Disposition*>> by_cause;
  for (const model::Disposition& one : listed) {
    by_cause[{one.reason, one.risk}].push_back(&one);
  }
  std::multimap<std::size_t, Json, std::greater<>> by_size;
  for (const auto& [cause, members] : by_cause) {
    Json places = Json::array();
    std::set<std::string> settings;
    for (const model::Disposition* member : members) {
      const std::string setting = without_secrets(member->item);
      places.push_back(json_object({{"file", member->place.file}, {"setting", setting}}));
      settings.insert(setting.empty() ? member->place.file : setting);
    }
    constexpr std::size_t kMostNamed = 2;
    Strings named(settings.begin(), settings.end());
    named.resize(std::min(named.size(), kMostNamed));
    by_size.emplace(members.size(), Json{{"count", members.size()},
                                         {"subject", join(named, ", ") + (settings.size() > kMostNamed ? ", …" : "")},
                                         {"reason", spans(cause.first)},
                                         {"risk", cause.second.empty() ? Json::array() : spans(cause.second)},
                                         {"has_risk", !cause.second.empty() && cause.second != "None."},
                                         {"places", std::move(places)}});
  }
  Json groups = Json::array();
  for (auto& group : by_size) {
    groups.push_back(std::move(group.second));
  }
  return {{"fate", name_of(fate)}, {"total", listed.size()}, {"groups", std::move(groups)}};
}

}  // namespace

Json pack_contents(const CataloguePack& entry) {
  const Dispositions dropped = entry.report->with_fate(model::Fate::dropped);
  Json contents = Json::object();
  constexpr std::size_t kKeys = 32;  // with those of the page: an object copies all its values when it grows
  contents.get_ref<Json::object_t&>().reserve(kKeys);
  contents["skills"] = skills_of(entry);
  contents["agents"] = agents_of(*entry.plugin);
  contents["hooks"] = hooks_of(*entry.pack, dropped);
  contents["added_hooks"] = added_hooks(entry);
  contents["servers"] = servers_of(*entry.pack, dropped);
  contents["skill_count"] = contents.at("skills").size();
  contents["agent_count"] = contents.at("agents").size();
  contents["hook_count"] = contents.at("hooks").size() + contents.at("added_hooks").size();
  contents["server_count"] = contents.at("servers").size();
  contents["has_entries"] = !contents.at("skills").empty() || !contents.at("agents").empty();
  contents["hook_variables"] = contents.at("hooks").empty() ? "" : join(names_in(entry.pack->environment), ", ");
  contents["carried"] = entry.report->count(model::Fate::carried);
  contents["rewritten"] = entry.report->count(model::Fate::rewritten);
  contents["fates"].push_back(differences(*entry.report, model::Fate::approximated));
  contents["fates"].push_back(differences(*entry.report, model::Fate::dropped));
  return contents;
}

}  // namespace ccgs::marketplace
