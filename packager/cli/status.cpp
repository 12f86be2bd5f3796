#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/source_options.h"
#include "install/command_hints.h"
#include "install/uninstall.h"
#include "util/unicode.h"

namespace ccgs::cli {
namespace {

void describe_pack(const std::string& name, const install::ProjectPlan& project, Outcome& outcome) {
  const bundle::InstalledPack& pack = project.before.packs.at(name);
  outcome.lines.push_back(
      fmt::format("{} {} ({}): {}", name, pack.version, pack.layout, counted(pack.files.size(), "file")));
  if (bundle::Origin origin = pack.origin; origin.contains("url")) {
    outcome.lines.push_back(
        printable(fmt::format("  from {}{}{} at {}", origin["url"], origin["ref"].empty() ? "" : "#", origin["ref"],
                              origin["commit"].substr(0, 12))));
  }
  describe_release(pack.origin, "  from ", outcome.lines);
  if (const auto key = pack.origin.find(install::kPublicKeyKey); key != pack.origin.end()) {
    const auto revoked = install::revoked_signer(name, pack.origin, {project.project.string()});
    const auto is_it = [&](const signing::TrustedKey& known) {
      return known.key.base64() == key->second && known.covers(name);
    };
    if (revoked) {
      outcome.diagnostics.warning(*revoked);
    }
    if (std::ranges::none_of(signing::read_trusted_keys(), is_it)) {
      outcome.lines.emplace_back(revoked ? "  That key is revoked."
                                         : "  That key is not among those that you trust for it.");
    }
  }
  Json changed = Json::array();
  for (const plan::Step& step : install::changed_files(project, name)) {
    changed.push_back({{"path", step.path.str()}, {"mode", name_of(step.mode)}, {"found", name_of(step.found)}});
    const char* remark = step.mode == bundle::Mode::seed ? " (seed)" : "";
    if (step.is_crlf_script) {
      changed.back()["crlf"] = true;
      remark = " (a script cannot run with CRLF line ends or a byte-order mark; an update mends it)";
    }
    const char* found = step.found == plan::Found::as_installed ? "crlf" : name_of(step.found);
    outcome.lines.push_back(fmt::format("  {:<8}{}{}", found, step.path.str(), remark));
  }
  outcome.result["packs"].push_back({{"name", name},
                                     {"version", pack.version},
                                     {"layout", pack.layout},
                                     {"origin", pack.origin},
                                     {"files", pack.files.size()},
                                     {"changed", std::move(changed)}});
}

void run_status(const Arguments& arguments, Outcome& outcome) {
  const os::Path folder = arguments.value("PROJECT").value_or(".");
  outcome.result = {{"project", folder.string()}, {"packs", Json::array()}};
  const install::ProjectPlan project = install::inspect(folder, outcome.diagnostics);
  std::size_t changed = install::count_drift(project);
  for (const auto& entry : project.before.packs) {
    describe_pack(entry.first, project, outcome);
  }
  if (outcome.diagnostics.has_errors()) {
    outcome.lines.emplace_back("Some files could not be judged.");
  } else if (project.before.packs.empty()) {
    outcome.lines.push_back(fmt::format("No pack is installed here. To add one, {}.",
                                        install::command_hint(bundle::Layout::plugin, {}, folder)));
  } else if (changed == 0) {
    outcome.lines.emplace_back("All that the packs own is as it was installed.");
  } else {
    outcome.lines.push_back(fmt::format(
        "{} changed since the install. An update keeps edits and restores what is missing.", counted(changed, "file")));
  }
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary = "List a project's packs, and the files that changed since they were installed",
          .options = {{.name = "PROJECT", .help = "The project (default: .)"}},
          .examples = {"ccgs-pack status", "ccgs-pack status my-game --json"},
          .run = run_status};
}

}  // namespace ccgs::cli
