#include "commands/sync.h"

#include <fmt/core.h>

#include <algorithm>

#include "archive/archive.h"
#include "codex/codex_config.h"
#include "codex/codex_home.h"
#include "commands/drift.h"
#include "install/fit_git.h"
#include "install/plugin_store.h"
#include "install/uninstall.h"
#include "os/environment.h"
#include "runner/source_changes.h"
#include "source/release_source.h"

namespace ccgs::commands {
namespace {

/// What is wrong with the plugin that Codex would load for the project, if anything.
std::optional<std::string> plugin_fault(const LockedPack& pack) {
  const std::string id = fmt::format("{}@{}", pack.name, pack.origin(install::kMarketplaceKey));
  const auto cached = codex::cached_plugin(id);
  if (!cached) {
    return "Codex lacks its plugin";
  }
  const std::string version = cached->folder.filename().string();
  const std::string& build = pack.record.lock.build;
  if (build.empty() ? !version.starts_with(pack.record.version) : version != build) {
    return fmt::format("Codex has its plugin as {}", version);
  }
  const auto stored = install::stored_id(id);
  if (!stored) {
    return std::nullopt;
  }
  Diagnostics unheard;  // a store that is only read has nothing to report
  install::Installs installs = install::PluginStore(false, unheard).installs();
  installs.follow_move(install::listed_path(pack.project));
  install::StoredCopy& copy = installs.copies[*stored];
  if (!copy.projects.contains(install::listed_path(pack.project)) ||
      (build.empty() && copy.record.origin["commit"] != pack.origin("commit"))) {
    return "its plugin was installed for another project";
  }
  const bool is_whole = codex::CodexConfig().is_enabled(id).has_value() && os::leads_to_folder(stored->folder()) &&
                        os::read_folder(stored->folder()) == os::read_folder(cached->folder);
  return is_whole ? std::nullopt : std::optional("its plugin in Codex is changed or damaged");
}

/// What the project or the machine lacks of the pack.
Strings lacks_of(const LockedPack& pack, const install::ProjectPlan& found) {
  Strings faults;
  Strings lost;
  for (const plan::Step& step : install::changed_files(found, pack.name)) {
    const bool is_missing =
        step.found == plan::Found::absent && step.mode != bundle::Mode::seed &&
        (step.path.name() != ".gitignore" || install::ProjectGit(pack.project).ignored({step.path}).empty());
    lost.insert(lost.end(), is_missing || step.is_crlf_script ? 1 : 0, step.path.str());
  }
  if (!lost.empty()) {
    faults.push_back("missing or damaged: " + first_few(lost, 3));
  }
  if (const auto fault = pack.layout() == bundle::Layout::plugin ? plugin_fault(pack) : std::nullopt) {
    faults.push_back(*fault);
  }
  return faults;
}

/// What the project has changed since the pack was made. Neither this nor `lacks_of` needs the source, or the network.
Strings waiting_changes(const LockedPack& pack) {
  Strings faults;
  const auto sums = pack.record.lock.is_personal()
                        ? os::read_if_present(pack.project / bundle::source_sums_path(pack.name).str())
                        : std::nullopt;
  if (const Strings changes =
          sums ? runner::source_changes(os::real_path(pack.project).generic_string(), sums->bytes()) : Strings();
      !changes.empty()) {
    faults.push_back("edits for Claude Code are waiting: " + first_few(changes, 3));
  }
  if (install::settings_hash(pack.project, pack.name) != pack.record.lock.settings &&
      pack.origin(install::kReleaseKey).empty()) {
    faults.push_back(bundle::settings_path(pack.name).str() + " has changed");
  }
  return faults;
}

Failure lock_mismatch(const LockedPack& pack, const std::string& cause, std::string hint) {
  return Failure({.code = "lock-mismatch",
                  .place = pack.place(),
                  .message = fmt::format("`{}` is locked to {}", pack.name, cause),
                  .hint = std::move(hint)});
}

install::Order order_for(const LockedPack& pack, const SyncRequest& request) {
  install::Order order{.adds_nothing = true};
  order.options.takes_dependencies = false;  // each has a record of its own
  check_signer(pack, request.trust);
  if (const std::string channel = channel_of(pack, request.from); !channel.empty()) {
    // The lock has the archive's hash, so no index is needed.
    const bool is_archive = request.from && archive::format_of_name(channel.substr(0, channel.find('?')));
    order.source = !request.from ? pack.origin(install::kAddressKey)
                   : is_archive  ? channel
                                 : channel + "#" + pack.record.version;
  } else if (!pack.origin(install::kReleaseKey).empty()) {
    const auto archives = archives_of(pack, request.from);
    if (!archives.contains(pack.record.version)) {
      throw lock_mismatch(pack,
                          fmt::format("{}, and only {} is here", pack.record.version, first_few(keys_of(archives), 4)),
                          "download that release, and name it with `--source`; or move on with `ccgs-pack update`");
    }
    order.source = archives.at(pack.record.version);
  } else if (!pack.origin("url").empty()) {
    order.source = fmt::format("{}#{}", pack.origin("url"), pack.origin("commit"));
    order.ref = pack.origin("ref");
    order.options.version = pack.record.version;
  } else {
    order.source = folder_of(pack, request.from);
    order.options.version = pack.record.lock.is_own() ? pack.record.version : "";
  }
  return order;
}

/// A commit vouches for itself. A folder or an archive can hold anything by now.
void check_against_lock(const LockedPack& pack, const bundle::Bundle& found) {
  const bundle::Lock& lock = pack.record.lock;
  const bool may_differ = lock.build.empty() || lock.is_personal() || found.lock.settings != lock.settings;
  if (!lock.archive.empty() && found.lock.archive != lock.archive) {
    const std::string& place =
        found.origin.contains(install::kAddressKey) ? found.origin.at(install::kAddressKey) : found.lock.source;
    throw lock_mismatch(pack, fmt::format("an archive with the hash {}, which {} does not have", lock.archive, place),
                        "get the archive that the project was made from, or take this one with `ccgs-pack update`");
  }
  if (pack.origin("url").empty() && !lock.is_own() &&
      (found.descriptor.version != pack.record.version || (!may_differ && found.lock.build != lock.build))) {
    throw lock_mismatch(pack,
                        fmt::format("{}, but its source now gives {}",
                                    lock.build.empty() ? pack.record.version : lock.build, found.lock.build),
                        "name the earlier source with `--source`, or take this one with `ccgs-pack update`");
  }
}

std::vector<install::Delivery> open_locked(const std::vector<LockedPack>& packs, const SyncRequest& request,
                                           Diagnostics& diagnostics) {
  Orders orders;
  for (const LockedPack& pack : packs) {
    diagnostics.attempt([&] { orders.add(pack, order_for(pack, request)); });
  }
  std::vector<install::Delivery> deliveries = orders.open(request.trust, diagnostics);
  for (const LockedPack& pack : packs) {
    if (const bundle::Bundle* found = bundle_for(pack, deliveries)) {
      diagnostics.attempt([&] { check_against_lock(pack, *found); });
    }
  }
  return deliveries;
}

/// The manifest may have been edited along with a script, so only the source can show that nothing has been.
void check_against_source(const LockedPack& pack, SyncRequest request, Diagnostics& diagnostics) {
  Diagnostics found;
  request.dry_run = true;
  const std::vector<install::Delivery> deliveries = open_locked({pack}, request, found);
  if (found.has("unknown-source") || found.has("cannot-fetch") || found.has("download-failed")) {
    diagnostics.warning({.code = "source-unchecked",
                         .place = pack.place(),
                         .message = fmt::format(
                             "`{}` is checked only against this file, because its source is out of reach", pack.name),
                         .hint = found.all().back().hint});
    return;
  }
  for (const install::ProjectPlan& project :
       found.has_errors() ? std::vector<install::ProjectPlan>() : deliver(deliveries, request, found).projects.all) {
    report_drift(
        project,
        "run `ccgs-pack update` if ccgs-pack itself is newer; otherwise `ccgs-pack sync --clean` undoes all edits",
        found);
    report_edited_programs(project, found);
    if (const bundle::Bundle* made = bundle_for(pack, deliveries); made != nullptr && !found.has("program-edited")) {
      found.attempt([&] { report_added_powers(pack.project, *made, found); });
    }
  }
  diagnostics.append_if(found, [](const Diagnostic& one) { return one.severity == Severity::error; });
}

}  // namespace

Synced sync_projects(const SyncRequest& request, const std::function<void(const bundle::Bundle&)>& announce,
                     Diagnostics& diagnostics) {
  Synced result;
  std::map<os::Path, install::ProjectPlan> states;
  std::vector<LockedPack> due;
  std::vector<LockedPack> lacking;
  for (const LockedPack& pack : locked_packs(request.projects, std::nullopt, diagnostics)) {
    diagnostics.attempt([&] {
      if (const auto revoked = install::revoked_signer(pack.name, pack.record.origin, pack.place())) {
        throw Failure(*revoked);
      }
      const bool is_unfinished = !request.check && !request.dry_run && transaction::is_unfinished(pack.project);
      if (!is_unfinished && !states.contains(pack.project)) {
        states.emplace(pack.project, install::inspect(pack.project, diagnostics));
      }
      Strings faults = is_unfinished ? Strings{"a run was interrupted"} : lacks_of(pack, states.at(pack.project));
      if (!faults.empty()) {
        lacking.push_back(pack);
      }
      if (!is_unfinished) {
        std::ranges::move(waiting_changes(pack), std::back_inserter(faults));
      }
      due.insert(due.end(), !faults.empty() || request.policy.clean ? 1 : 0, pack);
      result.packs.push_back({pack, faults});
    });
  }
  for (const auto& [pack, faults] : request.check ? result.packs : std::vector<SyncedPack>()) {
    report_edited_programs(states.at(pack.project), diagnostics);
    if (faults.empty()) {
      check_against_source(pack, request, diagnostics);
    } else {
      diagnostics.error({.code = "out-of-sync",
                         .place = pack.place(),
                         .message = fmt::format("`{}` is not as this file has it", pack.name),
                         .hint = "run `ccgs-pack sync`",
                         .notes = faults});
    }
  }
  const auto deliveries = request.check || diagnostics.has_errors() ? std::vector<install::Delivery>()
                                                                    : open_locked(due, request, diagnostics);
  if (!diagnostics.has_errors()) {
    std::set<const bundle::Bundle*> announced;
    // For the others, the review of the update names what is new.
    for (const LockedPack& pack : lacking) {
      const bundle::Bundle* found = bundle_for(pack, deliveries);
      if (found != nullptr && announced.insert(found).second) {
        announce(*found);
      }
    }
    result.delivered = deliver(deliveries, request, diagnostics);
  }
  return result;
}

}  // namespace ccgs::commands
