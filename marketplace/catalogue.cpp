#include "marketplace/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "embedded/embedded.h"
#include "signing/crypto.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/text.h"
#include "util/token_forms.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

constexpr std::string_view kHidden = "•••";
constexpr std::string_view kShellSyntax = " \t\r\n\"'`$(){}<>|&;\\";

bool names_secret(std::string_view name) {
  constexpr std::array kEndings = {"token",      "secret", "key",  "password",    "passwd", "pass",
                                   "passphrase", "auth",   "_pat", "credentials", "cookie"};
  const std::string lower = to_lower(name);
  return std::ranges::any_of(kEndings, [&](const char* ending) { return lower.ends_with(ending); });
}

bool looks_like_token(std::string_view word) {
  constexpr std::size_t kShortest = 20;
  const auto has_form = [&](const TokenForm& form) {
    return word.starts_with(form.prefix) && (word.size() >= form.prefix.size() + std::min(form.shortest, kShortest) ||
                                             std::ranges::any_of(word, is_digit));
  };
  const auto is_random = [](std::string_view part) {
    return part.size() >= kShortest && std::ranges::count_if(part, is_digit) > 2 &&
           std::ranges::any_of(part, is_letter);
  };
  return word.size() >= kShortest &&
         (std::ranges::any_of(kTokenForms, has_form) || std::ranges::any_of(split(word, '-'), is_random));
}

class Masker {
 public:
  explicit Masker(std::string_view text) : rest_(text) {}

  std::string run() {
    while (!rest_.empty()) {
      if (const std::string_view name = leading_run(rest_, is_word_or_dash); !name.empty()) {
        word(name);
      } else if (rest_.starts_with("://")) {
        address();
      } else {
        in_address_ = in_address_ && !is_space(rest_.front());
        keep(1);
      }
    }
    return shown_;
  }

 private:
  void keep(std::size_t length) {
    shown_ += rest_.substr(0, length);
    rest_.remove_prefix(std::min(length, rest_.size()));
  }

  void hide(std::size_t length) {
    length = std::min(length, rest_.size());
    shown_ += length > 0 ? kHidden : "";
    rest_.remove_prefix(length);
  }

  void address() {
    keep(3);
    in_address_ = true;
    const std::string_view authority = rest_.substr(0, std::min(rest_.find('/'), rest_.find_first_of(kShellSyntax)));
    if (const std::size_t at = authority.rfind('@'); at != std::string_view::npos) {
      hide(at);
    }
  }

  void word(std::string_view name) {
    if (looks_like_token(name)) {
      hide(name.size());
      return;
    }
    const bool in_query = in_address_ && (shown_.ends_with('?') || shown_.ends_with('&'));
    keep(name.size());
    const std::size_t quote = rest_.starts_with("\":") ? 1 : 0;
    const bool is_assigned = rest_.starts_with('=') || rest_.substr(quote).starts_with(':');
    const bool is_scheme = to_lower(name) == "bearer" || name == "Basic";
    if (is_assigned && (in_query || names_secret(name))) {
      keep(rest_.starts_with(":-") ? 2 : quote + 1);
      // In a shell, the word after `NAME= ` is a command.
      if (!shown_.ends_with('=') || !rest_.starts_with(' ')) {
        value();
      }
    } else if (rest_.starts_with(' ') && (is_scheme || (name.starts_with('-') && names_secret(name)))) {
      value();
    }
  }

  void value() {
    keep(rest_.find_first_not_of(' '));
    if (rest_.starts_with('\'') || rest_.starts_with('"')) {
      // The quote may close a string, and then what follows it is code.
      const std::size_t end = rest_.find_first_of("\"'`$;|&\n", 1);
      const bool is_literal = end != std::string_view::npos && rest_[end] == rest_.front() && !is_space(rest_[1]);
      keep(1);
      if (is_literal) {
        hide(end - 1);
        return;
      }
    }
    if (!rest_.starts_with('-') && !to_lower(rest_.substr(0, 7)).starts_with("bearer ")) {
      hide(rest_.find_first_of(kShellSyntax));
    }
  }

  std::string_view rest_;
  std::string shown_;
  bool in_address_ = false;
};

/// A command or an address with `•••` for each value that its name, place or shape marks as a secret. Shell syntax is
/// never hidden, so that a command cannot pass as a secret.
std::string without_secrets(std::string_view text) { return Masker(text).run(); }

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
    if (const bundle::HookJob job = hook.call.job; job != bundle::HookJob::source && hook.handler.contains("command")) {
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

/// Controls are spelt out, since a direction control could make a command read as another.
std::string html_text(const std::string& text) {
  std::string html;
  for (const char c : join(list_of(split(text, '\n'), printable), "\n")) {
    html += contains("&<>\"'", {&c, 1}) ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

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

std::string web_link(const model::Identity& identity) {
  const std::string& address = identity.homepage.empty() ? identity.repository : identity.homepage;
  const bool is_web = address.starts_with("https://") || address.starts_with("http://");
  return is_web && without_secrets(address) == address ? address : "";
}

std::string size_text(std::size_t bytes) {
  const double kilobytes = static_cast<double>(bytes) / 1000;
  return kilobytes < 1000 ? fmt::format("{:.0f} kB", std::max(kilobytes, 1.0))
                          : fmt::format("{:.1f} MB", kilobytes / 1000);
}

/// Codex takes one folder for each marketplace name, and the archives of a build share that name. So several packs
/// come from the output folder, and only a single one from its archive.
std::string codex_commands(const Catalogue& catalogue, const model::Identity& identity, const std::string& archive) {
  const auto add = [&](const std::string& folder, const std::string& marketplace) {
    return fmt::format("codex plugin marketplace add {}\ncodex plugin add {}", folder,
                       shell_quote(identity.name + "@" + marketplace));
  };
  if (catalogue.packs.size() > 1) {
    return add("./", catalogue.marketplace);
  }
  const std::string folder = shell_quote(fmt::format("./{}-{}", identity.name, identity.version));
  const std::string unpack = archive.ends_with(".zip")
                                 ? fmt::format("unzip -q {} -d {}", shell_quote(archive), folder)
                                 : fmt::format("mkdir {1} && tar -xf {0} -C {1}", shell_quote(archive), folder);
  return unpack + "\n" + add(folder, catalogue.archive_marketplace);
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

Json pack_data(const Catalogue& catalogue, const CataloguePack& entry) {
  const model::Identity& identity = entry.pack->identity;
  const std::string loose_prefix = fmt::format("{}-{}-loose.", identity.name, identity.version);
  Json archives = Json::array();
  std::string first;
  for (const Archive& archive : catalogue.archives) {
    if (archive.pack.pack == identity.name) {
      const bool is_loose = archive.name.starts_with(loose_prefix);
      first = first.empty() && !is_loose ? archive.name : first;
      archives.push_back({{"file", archive.name},
                          {"link", url_segment(archive.name)},
                          {"is_loose", is_loose},
                          {"size", size_text(archive.file.bytes().size())},
                          {"sha256", archive.file.sha256()}});
    }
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
               {"website", web_link(identity)},
               {"is_for_project", entry.pack->scope == model::Scope::project},
               {"setup", call(entry.plugin->setup_skill())},
               {"start", call(entry.plugin->descriptor.start)},
               {"archive", first},
               {"archive_link", url_segment(first)},
               {"archives", std::move(archives)},
               {"install", words_of(fmt::format("ccgs-pack install {} {}", shell_quote(first), trust))},
               {"codex_commands", words_of(codex_commands(catalogue, identity, first))}});
  return data;
}

}  // namespace

std::string catalogue_page(const Catalogue& catalogue) {
  // A browser hashes these with LF, whatever the checkout had.
  const std::string style = clean_text(embedded::text("catalogue/page.css"));
  const std::string script = clean_text(embedded::text("catalogue/page.js"));
  Json data = {{"generator", kGeneratorTag},
               {"style", style},
               {"style_hash", policy_hash(style)},
               {"script", script},
               {"script_hash", policy_hash(script)},
               {"marketplace", catalogue.marketplace},
               {"is_several", catalogue.packs.size() > 1},
               {"key_id", catalogue.signer ? catalogue.signer->id.str() : ""},
               {"public_key", catalogue.signer ? catalogue.signer->base64() : ""}};
  for (const CataloguePack& entry : catalogue.packs) {
    data["packs"].push_back(pack_data(catalogue, entry));
  }
  return embedded::filled("catalogue/page.html", data, html_text);
}

bool has_own_page(const os::Path& out) {
  const os::Path path = out / kCataloguePage;
  const os::Kind kind = os::status(path).kind;
  return kind == os::Kind::file ? !contains(os::read_file(path).bytes(), kGeneratorTag) : kind != os::Kind::missing;
}

}  // namespace ccgs::marketplace
