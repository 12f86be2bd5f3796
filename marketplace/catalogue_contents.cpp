#include "marketplace/catalogue_contents.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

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
    list.push_back(Json::object({{"text", part}, {"is_code", list.size() % 2 == 1}}));
  }
  return list;
}

/// The model's descriptions are in Claude Code's terms, so the page shows the translated ones that ship.
Json skills_of(const CataloguePack& entry) {
  Json skills = Json::array();
  for (const auto& [path, file] : entry.plugin->skill_files()) {
    if (path.name() == "SKILL.md" && path.parent().parent().is_root()) {
      skills.push_back({{"prefix", bundle::skill_call(bundle::Layout::plugin, entry.plugin->name(), "")},
                        {"name", path.parent_text()},
                        {"about", spans(bundle::description_in(file))}});
    }
  }
  return skills;
}

Json agents_of(const bundle::Bundle& plugin) {
  Json agents = Json::array();
  for (const auto& agent : plugin.descriptor.agents) {
    if (const File* file = find_file(plugin.project, bundle::role_file(agent.first))) {
      agents.push_back({{"name", agent.first}, {"about", spans(bundle::description_in(*file))}});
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
  for (const bundle::Hook& hook : entry.plugin->hooks()) {
    if (const bundle::HookJob job = hook.call.job; job != bundle::HookJob::source) {
      added.push_back({{"event", hook.event},
                       {"checks_calls", job == bundle::HookJob::guard},
                       {"notices_changes", job == bundle::HookJob::source_notice},
                       {"replays", job == bundle::HookJob::compaction_replay}});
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
      places.push_back(Json::object({{"file", member->place.file}, {"setting", setting}}));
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
  return {{"fate", name_of(fate)},
          {"total", listed.size()},
          {"has_groups", !listed.empty()},
          {"groups", std::move(groups)}};
}

}  // namespace

Json pack_contents(const CataloguePack& entry) {
  const Dispositions dropped = entry.report->with_fate(model::Fate::dropped);
  Json contents = Json::object();
  contents["skills"] = skills_of(entry);
  contents["agents"] = agents_of(*entry.plugin);
  contents["hooks"] = hooks_of(*entry.pack, dropped);
  contents["added_hooks"] = added_hooks(entry);
  contents["servers"] = servers_of(*entry.pack, dropped);
  for (const std::string kind : {"skill", "agent", "hook", "server"}) {
    const std::size_t count = contents.at(kind + "s").size() + (kind == "hook" ? contents.at("added_hooks").size() : 0);
    contents[kind + "_count"] = count;
    contents["has_" + kind + "s"] = count > 0;
  }
  contents["has_entries"] = !contents.at("skills").empty() || !contents.at("agents").empty();
  contents["hook_variables"] = contents.at("hooks").empty() ? "" : join(names_in(entry.pack->environment), ", ");
  contents["carried"] = entry.report->count(model::Fate::carried);
  contents["rewritten"] = entry.report->count(model::Fate::rewritten);
  contents["fates"].push_back(differences(*entry.report, model::Fate::approximated));
  contents["fates"].push_back(differences(*entry.report, model::Fate::dropped));
  return contents;
}

}  // namespace ccgs::marketplace
