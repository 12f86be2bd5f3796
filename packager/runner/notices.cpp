// Says when what Codex has loaded is behind the project. It changes nothing there.
#include <fmt/core.h>

#include "bundle/manifest.h"
#include "runner/source_changes.h"
#include "runner/store.h"

namespace ccgs::runner {
namespace {

void tell_both(HookRun& run, const std::string& notice) {
  run.reply.for_user.add(notice);
  run.reply.advise(notice);
}

}  // namespace

void notice_source_changes(HookRun& run) {
  constexpr std::size_t kMostNamed = 5;
  const auto sums = text_of(run.project.root + "/" + bundle::source_sums_path(run.call.pack).str());
  if (const Strings changes = sums ? source_changes(run.project.root, *sums) : Strings(); !changes.empty()) {
    const bool is_own = sums.value_or("").starts_with(trim(bundle::kOwnSums));
    tell_both(run, fmt::format("The Claude Code source has changed since the pack {} was made from it: {}. Codex uses "
                               "the earlier version until the user {}.",
                               run.call.pack, first_few(changes, kMostNamed),
                               is_own ? "runs `ccgs-pack sync` in the project's top folder"
                                      : "installs or exports the pack again from a source that has these changes"));
  }
}

void notice_other_build(HookRun& run) {
  if (run.layout != bundle::Layout::plugin || !run.field("agent_id").empty()) {
    return;
  }
  const Json plugin = Json::parse(
      text_of(fmt::format("{}/{}", plugin_folder(run), bundle::kPluginManifest)).value_or(""), nullptr, false);
  const std::string loaded = text_field(plugin, {"version"});
  // This runs before each call, so the manifest is parsed only if a search finds something amiss.
  const std::string text = text_of(fmt::format("{}/{}", run.project.root, bundle::kManifestFile)).value_or("");
  if (loaded.empty() || !contains(text, R"("build": )") || contains(text, json_line(loaded))) {
    return;
  }
  const Json record = field(Json::parse(text, nullptr, false), {"packs", run.call.pack});
  const std::string wanted = text_field(record, {"layout"}) == "plugin" ? text_field(record, {"lock", "build"}) : "";
  if (!wanted.empty() && is_first_notice(run, "other-build")) {
    tell_both(run, fmt::format("This project is made for {0} {1}, but Codex has loaded {0} {2}. The user should run "
                               "`ccgs-pack sync` in the project's top folder, and start Codex again.",
                               run.call.pack, wanted, loaded));
  }
}

}  // namespace ccgs::runner
