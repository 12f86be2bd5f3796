#include "workflow/install.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/interrupt.h"
#include "base/json_fields.h"
#include "workflow/load.h"
#include "workflow/plugin_run.h"
#include "workflow/plugin_switches.h"
#include "workflow/succession.h"

namespace ccgs::workflow {
namespace {

bool needs_project(const PluginPack& pack) { return pack.project.descriptor.scope == model::Scope::project; }

bool goes_into_projects(const PluginPack& pack, const InstallRequest& request) {
  return !request.plugin_only && (needs_project(pack) || !request.projects.empty());
}

std::string setup_skill_of(const FileTree& plugin) {
  const RelPath path(codex::kPluginManifest);
  const Json manifest = parse_json(plugin.at(path).bytes(), path.str());
  const Json* named = value_at(manifest, {"extensions", "com.openai", "onboardingSkill"});
  const auto file =
      named != nullptr && named->is_string() ? RelPath().resolve(named->get<std::string>()) : std::nullopt;
  return file ? std::string(file->parent().name()) : "";
}

std::vector<ProjectChange> plan_projects(const std::vector<PluginPack>& packs, const InstallRequest& request,
                                         Diagnostics& diagnostics) {
  std::vector<Installable> due;
  for (const PluginPack& pack : packs) {
    if (goes_into_projects(pack, request)) {
      due.push_back(pack.project);
    }
  }
  if (due.empty()) {
    return {};
  }
  std::vector<ProjectChange> changes = open_projects(
      request.projects.empty() ? std::vector<os::Path>{"."} : request.projects, !request.dry_run, diagnostics);
  std::ranges::for_each(changes, [&](ProjectChange& change) {
    check_succession(change.result(), due, request.trust, diagnostics);
    change.plan(due, {}, request.policy);
  });
  return changes;
}

/// Leaves out what has been said of a project already.
void check_stored_copy(const install::InstalledPack& stored, const Installable& pack, const TrustOptions& trust,
                       Diagnostics& diagnostics) {
  Diagnostics found;
  check_succession(stored, pack, trust, store_folder(), found);
  for (const Diagnostic& problem : found.all()) {
    if (std::ranges::count(diagnostics.all(), problem.message, &Diagnostic::message) == 0) {
      diagnostics.add(problem);
    }
  }
}

/// Whether installing there would change more than the manifest.
bool lags(const os::Path& project, const Installable& pack) {
  Diagnostics found;
  bool differs = false;
  found.attempt([&] {
    ProjectChange change(project, false, found);
    change.plan({pack}, {}, {});
    differs = std::ranges::any_of(change.result().plan.changes.files, [](const install::Change& file) {
      return file.path.str() != install::kManifestFile;
    });
  });
  return differs || found.has_errors();
}

/// Brings `listed` up to date, and returns the projects in it that this run leaves behind.
Strings track_projects(std::set<std::string>& listed, const Installable& pack, const Strings& written) {
  // A folder that is missing may be on a disk that comes back.
  std::erase_if(listed, [&](const std::string& path) {
    return os::target_status(path).kind != os::Kind::missing && !uses_plugin(path, pack.descriptor.pack);
  });
  Strings lagging;
  std::ranges::copy_if(listed, std::back_inserter(lagging), [&](const std::string& path) {
    return !has_item(written, path) && uses_plugin(path, pack.descriptor.pack) && lags(path, pack);
  });
  listed.insert(written.begin(), written.end());
  return lagging;
}

void check_other_copies(const InstalledPlugin& plugin, const CodexConfig& config, bool in_projects,
                        Diagnostics& diagnostics) {
  const std::string& name = plugin.descriptor.pack;
  for (const std::string& id : config.enabled_ids(name)) {
    if (id == plugin.id) {
      continue;
    }
    Diagnostic other{.code = "other-plugin",
                     .place = {config.path().string()},
                     .hint = fmt::format("run `codex plugin remove {}`", shell_quote(id))};
    if (plugin.enabled) {
      other.message = fmt::format("`{}` is on in every project, so each skill and hook would be there twice", id);
      diagnostics.error(other);
    } else if (in_projects) {
      other.message =
          fmt::format("`{}` is the same pack; it goes off in the projects named and stays on elsewhere", id);
      other.hint = "if you do not need it, " + other.hint;
      diagnostics.warning(other);
    }
  }
}

void check_loose_copy(const std::string& pack, Diagnostics& diagnostics) {
  if (os::status(codex::descriptor_path(pack, codex::Layout::loose).str()).kind == os::Kind::file &&
      std::ranges::none_of(plugin_switches({.descriptor = {.pack = pack}}, read_manifest(".")),
                           [&](const auto& entry) { return entry.first == plugin_id(pack); })) {
    diagnostics.warning(
        {.code = "loose-copy",
         .place = {"."},
         .message = fmt::format("this project has `{}` as loose files, so it gets each skill twice", pack),
         .hint = "install with `--into .` to switch it to the plugin"});
  }
}

}  // namespace

std::vector<PluginPack> plugin_packs(const std::string& source, const SourceOptions& options, const TrustOptions& trust,
                                     Diagnostics& diagnostics) {
  std::optional<TrustedRelease> opened;
  if (!diagnostics.attempt(
          [&] { opened = open_trusted(source, codex::Layout::plugin, options, trust, diagnostics); })) {
    return {};
  }
  if (opened) {
    return {{opened->release.plugin, {opened->release.descriptor, opened->release.project, opened->origin}}};
  }
  std::vector<PluginPack> packs;
  for (const LoadedPack& loaded : load_packs({source}, options, std::nullopt, diagnostics)) {
    if (!diagnostics.has_errors()) {
      codex::Emitted emitted = emit_pack(loaded, codex::Layout::plugin, diagnostics);
      packs.push_back(
          {std::move(emitted.plugin), {std::move(emitted.descriptor), std::move(emitted.project), loaded.origin}});
    }
  }
  return diagnostics.has_errors() ? std::vector<PluginPack>() : packs;
}

InstallResult install_packs(std::vector<PluginPack> packs, const InstallRequest& request, Diagnostics& diagnostics) {
  for (PluginPack& pack : packs) {
    pack.project.origin[kMarketplaceKey] = kStoreName;
  }
  std::optional<os::DeferredInterrupt> interrupt;  // first, so that staged files are gone before Ctrl-C takes effect
  PluginStore store(!request.dry_run, diagnostics);
  CodexChange codex;
  std::vector<ProjectChange> projects = plan_projects(packs, request, diagnostics);
  Strings paths;
  std::ranges::for_each(projects, [&](const auto& change) { paths.push_back(listed_path(change.result().project)); });

  InstallResult result;
  store.installs().made_config |= !codex.config().existed();
  codex.plan_registration();
  for (const PluginPack& pack : packs) {
    const std::string& name = pack.project.descriptor.pack;
    const bool in_projects = goes_into_projects(pack, request);
    InstalledPlugin plugin{.descriptor = pack.project.descriptor,
                           .origin = pack.project.origin,
                           .id = plugin_id(name),
                           .setup = setup_skill_of(pack.plugin),
                           .has_hooks = pack.plugin.contains(RelPath("hooks/hooks.json"))};
    install::InstalledPack& record = store.installs().plugins[name];
    if (!record.version.empty()) {
      check_stored_copy(record, pack.project, request.trust, diagnostics);
    }
    review_update(result.updates, projects, pack.project, pack.plugin, record);
    record = {.version = plugin.descriptor.version, .origin = plugin.origin};
    store.put(name, pack.plugin);
    std::set<std::string>& listed = store.installs().projects[name];
    plugin.lagging = track_projects(listed, pack.project, in_projects ? paths : Strings());
    plugin.has_projects = !listed.empty();
    plugin.enabled = !(in_projects && needs_project(pack)) &&
                     codex.config().is_enabled(plugin.id).value_or(!needs_project(pack) || listed.empty());
    plugin.is_new = codex.plan_plugin(name, pack.plugin, plugin.enabled);
    check_other_copies(plugin, codex.config(), in_projects, diagnostics);
    if (plugin.enabled && !in_projects) {
      Diagnostics().attempt([&] { check_loose_copy(name, diagnostics); });
    }
    result.plugins.push_back(std::move(plugin));
  }
  result.changed = store.prepare() || codex.changes_anything();
  result.commands = codex.commands();
  const auto steps = [&] {
    store.commit();
    codex.apply();
  };
  // Stopping halfway would leave the plugin on everywhere, and the user's config as Codex rewrites it.
  interrupt.emplace();
  result.projects = finish_together(steps, store, codex, projects, !request.dry_run, diagnostics);
  result.changed |= std::ranges::any_of(result.projects.all, &ProjectPlan::changes_anything);
  return result;
}

}  // namespace ccgs::workflow
