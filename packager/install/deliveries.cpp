#include "install/deliveries.h"

#include <fmt/core.h>

#include <algorithm>

#include "install/locked_settings.h"
#include "install/project_change.h"
#include "marketplace/release.h"
#include "os/environment.h"
#include "source/load.h"
#include "source/own_copy.h"
#include "source/release_source.h"
#include "source/server_names.h"
#include "util/hash.h"

namespace ccgs::install {
namespace {

using source::SourceOptions;

std::string build_of(const bundle::Bundle& pack) {
  return pack.is_plugin()
             ? pack.plugin_version()
             : fmt::format("{}+{}", pack.descriptor.version, marketplace::content_hash(pack.project).substr(0, 12));
}

Diagnostic unused_copy(const os::Path& project, bundle::Layout layout, std::string message) {
  return {
      .code = "claude-copy-unused",
      .place = {(project / ".claude").lexically_normal().string()},
      .message = std::move(message),
      .hint = fmt::format("if it has any, convert it instead: `ccgs-pack {0} {1} --into {1}`",
                          layout == bundle::Layout::plugin ? "install" : "export", os::typed_word(project.string()))};
}

/// The projects that get the same packs.
struct Group {
  SourceOptions options;
  std::string settings;  // the hash of their file of settings
  std::string own_name;  // of the pack that the one project has made of itself
  bool is_personal = false;
  Strings remarks;

  [[nodiscard]] bool admits(const Group& other) const {
    return !is_personal && !other.is_personal && settings == other.settings &&
           options.assignments == other.options.assignments && options.config_text == other.options.config_text &&
           options.locked_layers == other.options.locked_layers && options.names_in_use == other.options.names_in_use &&
           remarks == other.remarks;
  }
};

class SourceOrder {
 public:
  SourceOrder(const Order& order, Diagnostics& diagnostics)
      : order_(order), source_(source::open_source(order.source)), diagnostics_(diagnostics) {
    if (order.ref && source_.origin.contains("ref")) {
      source_.origin["ref"] = *order.ref;
    }
  }

  std::vector<Delivery> open() {
    std::vector<Group> groups(order_.options.projects.empty() ? 1 : 0, {order_.options});
    for (const os::Path& project : order_.options.projects) {
      Group own = group_for(project);
      const auto same = std::ranges::find_if(groups, [&](const Group& group) {
        return group.admits(own) || os::real_path(group.options.projects.front()) == os::real_path(project);
      });
      if (same == groups.end()) {
        groups.push_back(std::move(own));
      } else if (!own.is_personal) {
        same->options.projects.push_back(project);
      }
    }
    return list_of(groups, [&](const Group& group) { return make(group); });
  }

 private:
  /// It takes reading the source, so it waits until a project has something for a pack.
  const Strings& pack_names() {
    if (!names_ && !order_.options.packs.empty()) {
      names_ = order_.options.packs;
    } else if (!names_) {
      Diagnostics unheard;  // each group reads the source again, and reports what it finds
      source::Source copy = source_;
      names_ =
          source::pack_names(source::load_packs(copy, {order_.options.config, order_.options.assignments}, unheard));
    }
    return *names_;
  }

  Group group_for(const os::Path& project) {
    Group group{order_.options};
    SourceOptions& options = group.options;
    options.projects = {project};
    // Opening the project reports what is wrong with it.
    const bundle::InstallManifest manifest =
        unless_it_fails([&] { return read_manifest(project); }).value_or(bundle::InstallManifest());
    const bool is_own = source::own_projects(source_, options) > 0;
    options.has_copy = !is_own && source::holds_copy(project, source_);
    const auto made_here =
        std::ranges::find_if(manifest.packs, [](const auto& pack) { return pack.second.lock.is_own(); });
    group.own_name = is_own && made_here != manifest.packs.end() ? made_here->first : "";
    const auto has_settings = [](const auto& pack) {
      return pack.second.lock.config || !pack.second.lock.assignments.empty();
    };
    std::string installed_name;
    const auto is_settings_file = [](const os::DirectoryEntry& entry) { return entry.name.ends_with(".toml"); };
    const bool asks = (options.has_copy && !manifest.packs.empty()) ||
                      std::ranges::any_of(manifest.packs, has_settings) ||
                      std::ranges::any_of(os::visible_entries(project / bundle::kLoosePacks), is_settings_file);
    const bool is_renamed =
        std::ranges::any_of(options.assignments, [](const std::string& one) { return one.starts_with("pack.name"); });
    for (const std::string& name : !group.own_name.empty() && !is_renamed && options.packs.empty()
                                       ? Strings{group.own_name}
                                   : asks ? pack_names()
                                          : Strings()) {
      if (!options.installed && manifest.packs.contains(name)) {
        options.installed = manifest.packs.at(name);
        installed_name = name;
      }
      if (const std::string hash = settings_hash(project, name); !options.project_settings && !hash.empty()) {
        options.project_settings = project / bundle::settings_path(name).str();
        group.settings = hash;
      }
    }
    if (order_.adds_nothing && !(options.installed && options.installed->lock.is_personal())) {
      options.has_copy = false;
    }
    if (source_.tree.has_folder(RelPath(".claude-plugin"))) {
      std::ranges::for_each(
          manifest.packs, [&](const auto& pack) { options.names_in_use.add(pack.first, keys_of(pack.second.files)); });
    }
    group.is_personal = is_own || options.has_copy;
    if (const Strings recalled = order_.forgets_settings ? Strings() : recall_settings(options, installed_name);
        !recalled.empty()) {
      group.remarks.push_back(
          fmt::format("keeps its earlier settings, which `--forget-settings` drops: {}.", code_list(recalled)));
    }
    if (!group.is_personal && !order_.adds_nothing) {
      check_ignored_copy(project);
    }
    return group;
  }

  void check_ignored_copy(const os::Path& project) {
    if (source::holds_any_copy(project, source_)) {
      diagnostics_.warning(
          unused_copy(project, order_.options.layout,
                      "git ignores this copy of the pack, so its edits stay out of files that you commit"));
    }
  }

  Delivery make(const Group& group) {
    const SourceOptions& options = group.options;
    Delivery delivery{.layout = options.layout, .projects = options.projects, .remarks = group.remarks};
    source::Source source = source_;
    // A clone may be in a folder of another name.
    source.name = group.own_name.empty() ? source.name : group.own_name;
    for (const source::LoadedPack& loaded : source::load_packs(source, options, diagnostics_)) {
      if (diagnostics_.has_errors()) {
        break;
      }
      bundle::Bundle& pack = delivery.packs.emplace_back(source::emit_pack(loaded, options.layout, diagnostics_));
      pack.lock.source = source::own_projects(source_, options) > 0 ? "."
                         : source_.checkout                         ? ""
                         : source_.folder                           ? source_.folder->string()
                                                                    : order_.source;
      pack.lock.build = build_of(pack);
      lock_settings(pack.lock, options, loaded.settings, diagnostics_);
      pack.lock.settings = settings_hash(options.projects.empty() ? "." : options.projects.front(), pack.name());
      if (!loaded.carried.empty()) {
        delivery.remarks.push_back(
            fmt::format("has the project's own edits of {}.", short_code_list(loaded.carried, 4)));
      }
    }
    if (options.config && !options.projects.empty() && !delivery.packs.empty() && delivery.packs.front().lock.config) {
      delivery.remarks.emplace_back("has the settings of `--config` in the project's manifest, for later runs.");
    }
    return delivery;
  }

  const Order& order_;
  source::Source source_;
  Diagnostics& diagnostics_;
  std::optional<Strings> names_;
};

/// A release has no Claude Code files to compare a project's with.
void check_unused_copies(const bundle::Bundle& pack, const Order& order, Diagnostics& diagnostics) {
  const Strings& skills = pack.descriptor.skills;
  for (const os::Path& project : order.adds_nothing || pack.descriptor.scope != model::Scope::project
                                     ? std::vector<os::Path>()
                                     : order.options.projects) {
    const auto has_it = [&](const std::string& skill) {
      return os::visible_kind(project / ".claude/skills" / skill) == os::Kind::directory;
    };
    if (std::ranges::count_if(skills, has_it) * 2 > std::ssize(skills)) {
      diagnostics.warning(
          unused_copy(project, pack.layout(),
                      "a release cannot take in this copy's edits of skills, agents, hooks and instructions"));
    }
  }
}

}  // namespace

std::vector<Delivery> open_deliveries(const Order& order, const TrustOptions& trust, Diagnostics& diagnostics) {
  std::vector<Delivery> deliveries;
  diagnostics.attempt([&] {
    if (source::is_release(order.source)) {
      OpenedReleases opened = open_releases(order.source, order.options, trust, diagnostics);
      for (bundle::Bundle& pack : opened.packs) {
        pack.lock.build = build_of(pack);
        source::check_server_names(pack, order.options, diagnostics);
        check_unused_copies(pack, order, diagnostics);
      }
      deliveries.push_back({.layout = order.options.layout,
                            .packs = std::move(opened.packs),
                            .projects = order.options.projects,
                            .seen = opened.seen});
    } else if (trust.pubkey) {
      throw Failure({.code = "usage",
                     .place = {order.source},
                     .message = "`--pubkey` checks a release, and this is a source, which has no signature",
                     .hint = "name an archive in the releases folder, or drop `--pubkey`"});
    } else {
      deliveries = SourceOrder(order, diagnostics).open();
    }
  });
  std::erase_if(deliveries,
                [&](const Delivery& delivery) { return diagnostics.has_errors() || delivery.packs.empty(); });
  return deliveries;
}

std::string settings_hash(const os::Path& project, const std::string& pack) {
  const os::Path file = project / bundle::settings_path(pack).str();
  return os::visible_kind(file) == os::Kind::file ? sha256_hex(clean_text(os::read_file(file).bytes())) : "";
}

}  // namespace ccgs::install
