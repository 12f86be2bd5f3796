#include "commands/equiv.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/disk.h"
#include "os/environment.h"
#include "source/load.h"

namespace ccgs::commands {
namespace {

using bundle::Layout;

std::vector<equiv::Outputs> outputs_of(const EquivRequest& request, Diagnostics& diagnostics) {
  std::vector<equiv::Outputs> outputs;
  if (request.built) {
    outputs.emplace_back(os::read_folder(request.built->loose), os::read_folder(request.built->plugin));
    return outputs;
  }
  // What the translation loses in both layouts alike is for `build` to tell.
  Diagnostics found;
  for (source::LoadedPack& loaded : source::load_packs({request.source}, request.options, std::nullopt, found)) {
    if (found.has_errors()) {
      break;
    }
    // Its marketplace may give a skill another name in one layout only, so each pack is judged alone.
    loaded.family = std::make_shared<const emit::SiblingNames>();
    FileTree loose = source::emit_pack(loaded, Layout::loose, found).project;
    FileTree plugin = source::emit_pack(loaded, Layout::plugin, found).plugin;
    if (!found.has_errors()) {
      outputs.emplace_back(std::move(loose), std::move(plugin));
    }
  }
  if (found.has_errors()) {
    diagnostics.append(found);
    return {};
  }
  return outputs;
}

equiv::Facts live_facts(const equiv::Outputs& outputs, Layout layout, ComparedPack& pack, Diagnostics& diagnostics) {
  os::show_progress(fmt::format("Running Codex with {} in the {} layout", pack.name, name_of(layout)));
  equiv::LiveFacts seen = equiv::live_facts(outputs, layout);
  pack.failed_runs += seen.failed_runs.size();
  for (const auto& [run, report] : seen.failed_runs) {
    diagnostics.error(
        {.code = "hook-failed",
         .message = fmt::format("{}: a hook failed in the {} layout: {}", pack.name, name_of(layout), run),
         .hint = "Codex goes on as if that hook were not there; run it by hand to see why it fails",
         .notes = {report}});
  }
  for (const std::string& warning : seen.warnings) {
    diagnostics.warning({.code = "codex-warning",
                         .message = fmt::format("{}: Codex warns: {}", pack.name, warning),
                         .hint = "correct what it names in the source"});
  }
  return std::move(seen.facts);
}

void report_differences(const ComparedPack& pack, Diagnostics& diagnostics) {
  for (const equiv::AreaComparison& row : pack.rows) {
    for (const equiv::Difference& difference : row.differences) {
      diagnostics.error({.code = "layouts-differ",
                         .message = fmt::format("{}, {}{}: {} {}", pack.name, row.area, row.live ? " in Codex" : "",
                                                difference.item, difference.problem),
                         .hint = row.live ? "look for a hook or a file that depends on where the pack is installed"
                                          : "make both from the same source and settings, and edit neither",
                         .notes = difference.details});
    }
  }
}

}  // namespace

std::vector<ComparedPack> compare_layouts(const EquivRequest& request, Diagnostics& diagnostics) {
  std::vector<ComparedPack> packs;
  for (const equiv::Outputs& outputs : outputs_of(request, diagnostics)) {
    ComparedPack pack{.name = outputs.loose.name()};
    try {
      pack.rows =
          equiv::compare(equiv::file_facts(outputs, Layout::loose), equiv::file_facts(outputs, Layout::plugin), false);
      if (request.live) {
        const equiv::Facts loose = live_facts(outputs, Layout::loose, pack, diagnostics);
        const equiv::Facts plugin = live_facts(outputs, Layout::plugin, pack, diagnostics);
        std::ranges::move(equiv::compare(loose, plugin, true), std::back_inserter(pack.rows));
      }
    } catch (const Failure& failure) {
      diagnostics.add(failure.diagnostic());
    } catch (const Json::exception& error) {
      // Files given by hand and Codex's answers can be sound JSON of the wrong shape.
      diagnostics.error({.code = "cannot-compare",
                         .message = "a file of the pack or an answer of Codex has an unexpected form",
                         .hint = "build both layouts again, and check that this version of Codex is supported",
                         .notes = {error.what()}});
    }
    report_differences(pack, diagnostics);
    packs.push_back(std::move(pack));
  }
  return packs;
}

}  // namespace ccgs::commands
