#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "codex/codex_home.h"
#include "doctor/checks.h"
#include "install/command_hints.h"
#include "install/plugin_store.h"
#include "install/release_trust.h"
#include "marketplace/marketplace_state.h"
#include "marketplace/sign_file.h"
#include "marketplace/verify.h"
#include "os/disk.h"
#include "util/toml.h"

namespace ccgs::doctor {
namespace {

std::vector<ExaminedPack> plugin_packs(const ProjectFacts& facts) {
  return items_where(facts.packs, [](const ExaminedPack& pack) { return !pack.plugin_id.empty(); });
}

std::string marketplace_of(const ExaminedPack& pack) { return pack.plugin_id.substr(pack.plugin_id.find('@') + 1); }

std::optional<marketplace::MarketplaceState> find_marketplace(const ProjectFacts& facts, const ExaminedPack& pack) {
  Diagnostics others;  // the faults of other marketplaces are not this pack's
  const std::vector<marketplace::MarketplaceState> all = marketplace::read_marketplaces(facts.project, others);
  const auto found = std::ranges::find(all, marketplace_of(pack), &marketplace::MarketplaceState::name);
  return found == all.end() ? std::nullopt : std::optional(*found);
}

void check_listing(const ProjectFacts& facts, const ExaminedPack& pack, Diagnostics& problems) {
  const auto listing = find_marketplace(facts, pack);
  const auto unlisted = [&](const std::string& message) {
    problems.error({.code = "plugin-unlisted", .message = message, .hint = pack.repair()});
  };
  if (!listing) {
    unlisted(fmt::format("Codex knows no marketplace `{}`", marketplace_of(pack)));
    return;
  }
  const auto entry = std::ranges::find(listing->plugins, pack.name(), &marketplace::ListedPlugin::name);
  if (listing->fault) {
    problems.error(*listing->fault);
  } else if (entry == listing->plugins.end()) {
    unlisted(fmt::format("the marketplace `{}` does not list `{}`", listing->name, pack.name()));
  } else if (entry->fault) {
    problems.error(marketplace::entry_diagnostic(listing->file.value_or(listing->root).string(), *entry));
  }
}

/// None for a plugin that Codex fetches.
std::optional<os::Path> source_folder(const ProjectFacts& facts, const ExaminedPack& pack) {
  if (const auto listing = find_marketplace(facts, pack)) {
    for (const marketplace::ListedPlugin& plugin : listing->plugins) {
      if (plugin.name == pack.name() && !plugin.fault && plugin.source.kind == "local") {
        return listing->root / plugin.source.path;
      }
    }
  }
  return std::nullopt;
}

Strings differing_paths(const FileTree& left, const FileTree& right) {
  std::set<std::string> paths;
  for (const FileTree* tree : {&left, &right}) {
    for (const auto& [path, file] : *tree) {
      if (!left.contains(path) || !right.contains(path) || left.at(path) != right.at(path)) {
        paths.insert(path.str());
      }
    }
  }
  return {paths.begin(), paths.end()};
}

/// The key that signed the release that `install` took the plugin from.
std::optional<signing::PublicKey> signer_of(const ExaminedPack& pack, Diagnostics& problems) {
  const auto id = install::stored_id(pack.plugin_id);
  if (!id) {
    return std::nullopt;
  }
  const bundle::Origin origin = install::PluginStore(false, problems).installs().copies[*id].record.origin;
  const auto key = origin.find(install::kPublicKeyKey);
  return key == origin.end() ? std::nullopt : std::optional(signing::parse_public_key(key->second, "installs.json"));
}

/// Codex approves a plugin's hooks for the content of its whole folder. The user may have approved the changed one.
bool has_lost_approval(const ProjectFacts& facts, const ExaminedPack& pack) {
  if (!facts.view) {
    return !pack.hook_commands().empty();
  }
  const Json hooks = field(facts.view->hooks(), {"hooks"});
  return std::any_of(hooks.begin(), hooks.end(), [&](const Json& hook) {
    return text_field(hook, {"pluginId"}) == pack.plugin_id && text_field(hook, {"trustStatus"}) == "modified";
  });
}

/// Says how far the copy is known to be right. Codex renews it from the marketplace, so an edit there reaches both.
std::string check_cached_copy(const ProjectFacts& facts, const ExaminedPack& pack, const os::Path& copy,
                              Diagnostics& problems) {
  const auto fail = [&](const std::string& how, Strings notes) {
    const bool stops_hooks = has_lost_approval(facts, pack);
    if (stops_hooks) {
      notes.emplace_back("what its hooks would refuse now passes; with a deny guard, Codex refuses every command");
      notes.emplace_back("if a hook wrote there, it will do so again: `ccgs-pack lint SOURCE` looks for such hooks");
    }
    problems.error(
        {.code = "bad-cache",
         .place = {copy.string()},
         .message = fmt::format("Codex's copy of `{}` {}{}", pack.plugin_id, how,
                                stops_hooks ? ", so none of its hooks and guards runs" : ""),
         .hint = fmt::format("run `codex plugin remove {}`, then {}", shell_quote(pack.plugin_id), pack.repair()),
         .notes = notes});
    return how;
  };
  const auto source = source_folder(facts, pack);
  const Strings paths = source ? differing_paths(os::read_folder(*source), os::read_folder(copy)) : Strings();
  if (!paths.empty()) {
    return fail("differs from the marketplace's in " + some_of(paths), {});
  }
  const auto key = signer_of(pack, problems);
  if (!key || os::is_missing(copy / marketplace::kSignedFiles)) {
    return source ? "is the same as the marketplace's" : "was not compared";
  }
  try {
    const marketplace::VerifiedFile verified = marketplace::verify_plugin(copy, *key, problems);
    return fmt::format("has the {} that key {} signed", counted(verified.files_inside, "file"), key->id.str());
  } catch (const Failure& failure) {
    const Diagnostic& cause = failure.diagnostic();
    return fail(fmt::format("is not what key {} signed", key->id.str()),
                cause.notes.empty() ? Strings{cause.message} : cause.notes);
  }
}

/// A clone names its plugin as its maker's machine did, and here that name may be another game's.
void check_owner(const ProjectFacts& facts, const ExaminedPack& pack, Diagnostics& problems) {
  const auto id = install::stored_id(pack.plugin_id);
  if (!id || !pack.record) {
    return;
  }
  install::Installs installs = install::PluginStore(false, problems).installs();
  const std::string path = install::listed_path(facts.project);
  installs.follow_move(path);
  install::StoredCopy& copy = installs.copies[*id];
  bundle::Origin origin = pack.record->origin;
  Diagnostic problem{.code = "other-build", .hint = pack.repair()};
  const bool has_other_commit = !origin["commit"].empty() && origin["commit"] != copy.record.origin["commit"];
  if (!copy.record.version.empty() && copy.record.version != pack.record->version) {
    problem.message = fmt::format("the project has `{}` {}, but `{}` is {} on this machine", pack.name(),
                                  pack.record->version, pack.plugin_id, copy.record.version);
    problems.error(problem);
  } else if (has_other_commit && copy.projects == std::set{path}) {
    problem.message = fmt::format("`{}` was made from another commit than the project's files", pack.plugin_id);
    problems.warning(problem);
  } else if (!copy.projects.empty() && !copy.projects.contains(path)) {
    problem.message =
        fmt::format("`{}` was installed for another project, so its content may be that one's", pack.plugin_id);
    problem.notes = {copy.projects.begin(), copy.projects.end()};
    problems.warning(problem);
  }
}

void check_copies(const ProjectFacts& facts, const ExaminedPack& pack, Diagnostics& problems) {
  for (const codex::EnabledPlugin& other : facts.enabled) {
    if (other.id.starts_with(pack.name() + "@") && other.id != pack.plugin_id && pack.is_on) {
      problems.error({.code = "wrong-scope",
                      .message = fmt::format("`{}` is on here too, so `{}` loads twice", other.id, pack.name()),
                      .hint = fmt::format("set `enabled = false` under `[plugins.{}]` in the project's {}",
                                          toml_key(other.id), bundle::kConfigFile)});
    }
  }
}

void check_switch(const ProjectFacts& facts, const ExaminedPack& pack, Diagnostics& problems) {
  const std::string table = fmt::format("`[plugins.{}]`", toml_key(pack.plugin_id));
  const bool is_for_projects = pack.descriptor.scope == model::Scope::project;
  if (!pack.is_on) {
    problems.error(
        {.code = "wrong-scope",
         .message = fmt::format("`{}` is off in this project", pack.plugin_id),
         .hint = fmt::format("set `enabled = true` under {} in the project's {}", table, bundle::kConfigFile)});
  } else if (is_for_projects && !pack.record) {
    problems.error({.code = "wrong-scope",
                    .message = fmt::format("`{}` is on, but this project lacks its files", pack.plugin_id),
                    .hint = install::rerun_hint(bundle::Layout::plugin, pack.name(), facts.project) +
                            ", or type the pack's set-up skill in Codex"});
  } else if (is_for_projects &&
             field(codex::read_toml(codex::user_config_file()), {"plugins", pack.plugin_id, "enabled"}) == true &&
             std::ranges::count(pack.entries(bundle::kConfigFile), Strings{"plugins", pack.plugin_id, "enabled"},
                                &edit::Entry::path) > 0) {
    problems.warning({.code = "wrong-scope",
                      .place = {codex::user_config_file().string()},
                      .message = fmt::format("`{}` is on in every project, not only in its own", pack.plugin_id),
                      .hint = fmt::format("set `enabled = false` under {} in this file", table)});
  }
}

}  // namespace

Verdict check_marketplace(const ProjectFacts& facts, Diagnostics& problems) {
  Strings ids;
  for (const ExaminedPack& pack : plugin_packs(facts)) {
    check_listing(facts, pack, problems);
    ids.push_back(pack.plugin_id);
  }
  return ids.empty() ? skipped("loose files need none") : Verdict{"Codex finds " + some_of(ids)};
}

Verdict check_cache(const ProjectFacts& facts, Diagnostics& problems) {
  Strings findings;
  for (const ExaminedPack& pack : plugin_packs(facts)) {
    if (pack.cached) {
      check_owner(facts, pack, problems);
      findings.push_back(fmt::format("Codex's copy of `{}` {}", pack.name(),
                                     check_cached_copy(facts, pack, pack.cached->folder, problems)));
    } else {
      problems.error({.code = "bad-cache",
                      .message = fmt::format("Codex has no copy of `{}`, so none of it loads", pack.plugin_id),
                      .hint = pack.repair()});
    }
  }
  return findings.empty() ? skipped("loose files need none") : Verdict{join(findings, "; ")};
}

Verdict check_scope(const ProjectFacts& facts, Diagnostics& problems) {
  bool is_known = true;
  for (const ExaminedPack& pack : facts.packs) {
    check_copies(facts, pack, problems);
    if (pack.cached) {
      check_switch(facts, pack, problems);
    }
    is_known &= pack.cached || pack.plugin_id.empty();
  }
  return is_known ? Verdict{"each pack is on here, once"} : skipped("a plugin is not in the cache");
}

}  // namespace ccgs::doctor
