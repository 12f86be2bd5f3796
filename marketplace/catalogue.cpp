#include "marketplace/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "embedded/embedded.h"
#include "marketplace/masking.h"
#include "signing/crypto.h"
#include "util/hash.h"
#include "util/html.h"
#include "util/json.h"
#include "util/text.h"
#include "util/version.h"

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
                        {"name", path.parent().str()},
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
                       {"command", hook.server_call ? fmt::format("The tool {} of the server {}",
                                                                  hook.server_call->tool, hook.server_call->server)
                                                    : without_secrets(hook.command)}});
    }
  }
  return hooks;
}

/// The hooks that the build adds, which Codex also asks the user to approve.
Json added_hooks(const CataloguePack& entry) {
  Json added = Json::array();
  for (const bundle::EmittedHook& hook : entry.plugin->hooks()) {
    const bundle::HookJob job = hook.call.job;
    if (job != bundle::HookJob::source && job != bundle::HookJob::studio && hook.handler.contains("command")) {
      added.push_back({{"event", hook.event},
                       {"checks_calls", job == bundle::HookJob::guard},
                       {"notices_changes", job == bundle::HookJob::source_notice},
                       {"loads_variables", job == bundle::HookJob::environment},
                       {"follows_thread", job == bundle::HookJob::thread},
                       {"replays", job == bundle::HookJob::compaction_replay}});
    }
  }
  return added;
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
                         {"variables", join(keys_of(server.env), ", ")},
                         {"headers", join(keys_of(server.headers), ", ")}});
    }
  }
  return servers;
}

/// One group for each reason and risk, the largest first.
Json differences(const model::Report& report, model::Fate fate) {
  const Dispositions listed = report.with_fate(fate);
  std::map<std::pair<std::string, std::string>, std::vector<const model::Disposition*>> by_cause;
  for (const model::Disposition& one : listed) {
    by_cause[{one.reason, one.risk_text()}].push_back(&one);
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
                                         {"has_risk", !members.front()->risk.empty()},
                                         {"places", std::move(places)}});
  }
  return {{"fate", name_of(fate)},
          {"total", listed.size()},
          {"has_groups", !listed.empty()},
          {"groups", list_of(by_size, [](const auto& group) { return group.second; })}};
}

/// What the page says of a pack's skills, agents, hooks, servers and differences from its source.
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
  contents["hook_variables"] = contents.at("hooks").empty() ? "" : join(keys_of(entry.pack->environment), ", ");
  contents["carried"] = entry.report->count(model::Fate::carried);
  contents["rewritten"] = entry.report->count(model::Fate::rewritten);
  contents["fates"].push_back(differences(*entry.report, model::Fate::approximated));
  contents["fates"].push_back(differences(*entry.report, model::Fate::dropped));
  return contents;
}

constexpr std::string_view kGeneratorTag = R"(<meta name="generator" content="ccgs-pack">)";

/// How a Content Security Policy names an inline script or style.
std::string policy_hash(std::string_view text) {
  const std::string hex = sha256_hex(text);
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  }
  return "sha256-" + signing::crypto::to_base64(bytes);
}

std::string url_segment(std::string_view name) {
  return percent_encoded(name, [](char c) { return is_word_or_dash(c) || c == '.'; });
}

std::string web_link(const std::string& address) {
  const bool is_web = address.starts_with("https://") || address.starts_with("http://");
  return is_web && without_secrets(address) == address ? address : "";
}

std::string size_text(std::size_t bytes) {
  const double kilobytes = static_cast<double>(bytes) / 1000;
  return kilobytes < 1000 ? fmt::format("{:.0f} kB", std::max(kilobytes, 1.0))
                          : fmt::format("{:.1f} MB", kilobytes / 1000);
}

/// Codex takes one folder for each marketplace name, and the archives of a build share that name. So every pack and
/// version is unpacked into the same one. Codex keeps its own copy of a pack that the folder no longer lists.
std::string codex_commands(const Catalogue& catalogue, const model::Identity& identity, const std::string& archive) {
  const std::string folder = "~/codex-marketplaces/" + catalogue.archive_marketplace;
  return fmt::format(
      "mkdir -p {0}\nrm -rf {0}/plugins/{1}\n{2} {3} {4} {0}\ncodex plugin marketplace add {0}\ncodex plugin add "
      "{1}@{5}",
      folder, identity.name, archive.ends_with(".zip") ? "unzip -qo" : "tar -xf", shell_quote(archive),
      archive.ends_with(".zip") ? "-d" : "-C", catalogue.archive_marketplace);
}

/// A browser would wrap a line after any hyphen, so the page keeps each word in a box of its own.
Json words_of(std::string_view commands) {
  Json words = Json::array();
  while (!commands.empty()) {
    const std::size_t end = std::min(commands.find_first_of(" \n"), commands.size());
    words.push_back({{"word", commands.substr(0, end)}, {"gap", commands.substr(end, 1)}});
    commands.remove_prefix(std::min(end + 1, commands.size()));
  }
  return words;
}

/// The newest first.
Json versions_of(const Catalogue& catalogue, const model::Identity& identity) {
  std::vector<Archive> archives =
      items_where(catalogue.archives, [&](const Archive& one) { return one.pack.pack == identity.name; });
  std::ranges::stable_sort(archives, [](const Archive& one, const Archive& other) {
    const auto order = compare_versions(one.pack.version, other.pack.version);
    return std::is_eq(order) ? one.pack.version > other.pack.version : std::is_gt(order);
  });
  Json versions = Json::array();
  for (const Archive& archive : archives) {
    if (versions.empty() || versions.back()["number"] != archive.pack.version) {
      versions.push_back({{"number", archive.pack.version}, {"is_shown", archive.pack.version == identity.version}});
    }
    versions.back()["archives"].push_back({{"file", archive.name},
                                           {"link", url_segment(archive.name)},
                                           {"is_loose", archive.layout == bundle::Layout::loose},
                                           {"is_signed", archive.signature.has_value()},
                                           {"size", size_text(archive.file.bytes().size())},
                                           {"sha256", archive.file.sha256()}});
  }
  return versions;
}

Json pack_data(const Catalogue& catalogue, const CataloguePack& entry) {
  const model::Identity& identity = entry.pack->identity;
  const std::string first =
      std::ranges::find(catalogue.archives, signing::PackVersion{identity.name, identity.version}, &Archive::pack)
          ->name;
  Strings numbers;
  for (const Archive& archive : catalogue.archives) {
    numbers.insert(numbers.end(), archive.pack.pack == identity.name ? 1 : 0, archive.pack.version);
  }
  const std::string trust = catalogue.signer ? "--pubkey " + catalogue.signer->base64() : "--allow-unsigned";
  const auto call = [&](const std::string& skill) {
    return skill.empty() ? "" : bundle::skill_call(bundle::Layout::plugin, identity.name, skill);
  };
  Json data = pack_contents(entry);
  data.update({{"pack", identity.name},
               {"title", identity.display_name.empty() ? identity.name : identity.display_name},
               {"version", identity.version},
               {"description", identity.description},
               {"author", identity.author},
               {"license", identity.license},
               {"website", web_link(identity.homepage.empty() ? identity.repository : identity.homepage)},
               {"needs", join(identity.dependencies, ", ")},
               {"is_for_project", entry.pack->scope == model::Scope::project},
               {"setup", call(entry.plugin->setup_skill())},
               {"start", call(entry.plugin->descriptor.start)},
               {"archive", first},
               {"archive_link", url_segment(first)},
               {"versions", versions_of(catalogue, identity)},
               {"pin", newest_of(numbers, "0.0.0-0") == identity.version ? "" : "#" + identity.version},
               {"install", words_of(fmt::format("--pack {} {}", identity.name, trust))},
               {"codex_commands", words_of(codex_commands(catalogue, identity, first))}});
  return data;
}

}  // namespace

FileTree catalogue_pages(const Catalogue& catalogue) {
  // A browser hashes these with LF, whatever the checkout had.
  const std::string style = clean_text(embedded::text("catalogue/page.css"));
  const std::string script = clean_text(embedded::text("catalogue/page.js"));
  Json data = {{"generator", kGeneratorTag},
               {"style", style},
               {"style_hash", policy_hash(style)},
               {"script", script},
               {"script_hash", policy_hash(script)},
               {"marketplace", catalogue.marketplace},
               {"tool_url", web_link(catalogue.tool_url)},
               {"key_id", catalogue.signer ? catalogue.signer->id.str() : ""},
               {"public_key", catalogue.signer ? catalogue.signer->base64() : ""}};
  std::vector<Json> packs =
      list_of(catalogue.packs, [&](const CataloguePack& entry) { return pack_data(catalogue, entry); });
  std::ranges::stable_sort(packs, {}, [](const Json& pack) { return to_lower(pack["title"].get<std::string>()); });
  const auto page = [&](const std::string& title, const char* body, Json own) {
    own.update(data);
    own["body"] = embedded::filled(body, own, html_text);
    own["page_title"] = title;
    return File(embedded::filled("catalogue/page.html", own, html_text));
  };
  FileTree pages;
  const bool is_several = packs.size() > 1;
  for (Json pack : packs) {
    const RelPath path(is_several ? fmt::format("packs/{}.html", pack["pack"].get<std::string>())
                                  : std::string(kCataloguePage));
    pack["root"] = is_several ? "../" : "";
    pages.emplace(path, page(pack["title"].get<std::string>(), "catalogue/pack.html", pack));
  }
  if (is_several) {
    pages.emplace(RelPath(kCataloguePage), page(catalogue.marketplace + ": packs", "catalogue/index.html",
                                                {{"packs", packs}, {"pack_count", packs.size()}, {"root", ""}}));
  }
  return pages;
}

bool has_own_page(const os::Path& out) {
  const os::Path path = out / kCataloguePage;
  const os::Kind kind = os::status(path).kind;
  return kind == os::Kind::file ? !contains(os::read_file(path).bytes(), kGeneratorTag) : kind != os::Kind::missing;
}

}  // namespace ccgs::marketplace
