#include <fmt/core.h>

#include "doctor/checks.h"
#include "install/command_hints.h"
#include "install/model_binding.h"
#include "install/plugin_store.h"
#include "install/release_trust.h"

namespace ccgs::doctor {
namespace {

Strings paths_where(const ProjectFacts& facts, const ExaminedPack& pack, bool (*fits)(const plan::Step&)) {
  const auto steps =
      items_where(facts.files.plan.steps, [&](const auto& it) { return it.pack == pack.name() && fits(it); });
  return list_of(steps, [](const plan::Step& step) { return step.path.str(); });
}

bool is_absent(const plan::Step& step) { return step.found == plan::Found::absent && step.mode != bundle::Mode::seed; }
bool is_edited(const plan::Step& step) { return step.found == plan::Found::edited && step.mode != bundle::Mode::seed; }
bool is_crlf_script(const plan::Step& step) { return step.is_crlf_script; }

/// The files that the plugin now carries in another form than the project was given.
Strings lagging_paths(const ProjectFacts& facts, const ExaminedPack& pack, Diagnostics& problems) {
  if (!pack.cached || !pack.record) {
    return {};
  }
  plan::WantedPack carried;
  for (const auto& [path, file] : pack.record->files) {
    if (file.mode == bundle::Mode::whole_file || has_item(pack.descriptor.blocks, path.str())) {
      const auto copy = os::read_if_present(pack.cached->folder / bundle::kProjectFiles / path.str());
      carried.files[path].file = copy.value_or(File());
    }
  }
  // With a broken models.toml, every bound role would seem to lag.
  if (!problems.attempt([&] { install::bind_models(carried, pack.descriptor, facts.project); })) {
    return {};
  }
  Strings paths;
  for (const auto& [path, wanted] : carried.files) {
    if (wanted.file.sha256() != pack.record->files.at(path).sha256) {
      paths.push_back(path.str());
    }
  }
  return paths;
}

}  // namespace

Verdict check_packs(const ProjectFacts& facts, Diagnostics& problems) {
  problems.append(facts.file_problems);
  if (facts.packs.empty() && !problems.has_errors()) {
    problems.error({.code = "no-pack",
                    .place = {facts.project.string()},
                    .message = "no pack is installed here, and no pack's plugin is on",
                    .hint = install::command_hint(bundle::Layout::plugin, {}, facts.project)});
  }
  for (const ExaminedPack& pack : facts.packs) {
    const auto record = facts.files.before.packs.find(pack.name());
    const auto id = install::stored_id(pack.plugin_id);
    const bundle::Origin origin = record != facts.files.before.packs.end() ? record->second.origin
                                  : id ? install::PluginStore(false, problems).installs().copies[*id].record.origin
                                       : bundle::Origin();
    if (const auto revoked = install::revoked_signer(pack.name(), origin, {facts.project.string()})) {
      problems.error(*revoked);
    }
  }
  const Strings names = list_of(facts.packs, [](const ExaminedPack& pack) {
    return one_line(fmt::format("{} {} ({})", pack.name(), pack.descriptor.version, name_of(pack.descriptor.layout)));
  });
  return {join(names, ", ")};
}

Verdict check_drift(const ProjectFacts& facts, Diagnostics& problems) {
  if (facts.files.before.packs.empty()) {
    return skipped("no pack has files here");
  }
  if (facts.file_problems.has_errors()) {
    return skipped("the files could not be judged");
  }
  for (const ExaminedPack& pack : facts.packs) {
    if (const Strings paths = paths_where(facts, pack, is_absent); !paths.empty()) {
      problems.error({.code = "files-missing",
                      .message = fmt::format("`{}` is missing {}", pack.name(), some_of(paths)),
                      .hint = pack.repair()});
    }
    if (const Strings paths = paths_where(facts, pack, is_crlf_script); !paths.empty()) {
      problems.error({.code = "crlf-script",
                      .message = fmt::format("scripts of `{}` cannot run with CRLF line ends or a byte-order mark: {}",
                                             pack.name(), some_of(paths)),
                      .hint = pack.repair()});
    }
    if (const Strings paths = paths_where(facts, pack, is_edited); !paths.empty()) {
      problems.warning(
          {.code = "files-edited",
           .message = fmt::format("`{}` has edits in {}", pack.name(), some_of(paths)),
           .hint = fmt::format("if you did not mean them, {}, which saves them first", pack.repair("--clean"))});
    }
    if (const Strings paths = lagging_paths(facts, pack, problems); !paths.empty()) {
      problems.warning({.code = "files-lag",
                        .message = fmt::format("the project and `{}` are different builds: they differ in {}",
                                               pack.plugin_id, some_of(paths)),
                        .hint = pack.repair()});
    }
  }
  return {"the packs' files are as they were installed"};
}

}  // namespace ccgs::doctor
