#include "install/wanted.h"

#include <algorithm>

#include "install/fit_config.h"
#include "install/fit_git.h"
#include "install/model_binding.h"
#include "install/plugin_switches.h"
#include "install/seeds.h"
#include "plan/plan.h"

namespace ccgs::install {
namespace {

/// Codex loads every file in the rules folder, so the second pack with rules takes a name of its own.
void share_rules_folder(plan::WantedPack& wanted, const std::string& name, const bundle::InstallManifest& installed) {
  const RelPath usual(bundle::kExecRulesFile);
  const RelPath own = usual.parent() / (name + "." + std::string(usual.name()));
  const bool needs_own = std::ranges::any_of(
      installed.packs, [&](const auto& pack) { return pack.second.files.contains(pack.first == name ? own : usual); });
  if (needs_own && wanted.files.contains(usual)) {
    auto rules = wanted.files.extract(usual);
    wanted.files.emplace(own, std::move(rules.mapped()));
  }
}

}  // namespace

plan::WantedPack wanted_in(const os::Path& project, const Installable& pack, const bundle::InstallManifest& installed,
                           Diagnostics& diagnostics) {
  const bundle::Descriptor& descriptor = pack.descriptor;
  plan::WantedPack wanted = plan::wanted_pack(descriptor, pack.project);
  wanted.origin = pack.origin;
  add_personal_seeds(wanted, descriptor, project, diagnostics);
  share_rules_folder(wanted, descriptor.pack, installed);
  bind_models(wanted, descriptor, project);
  add_plugin_switches(wanted, plugin_switches(pack, installed));
  fit_config(wanted, descriptor.pack, project, installed, diagnostics);
  fit_git(wanted, pack, project, installed, diagnostics);
  return wanted;
}

}  // namespace ccgs::install
