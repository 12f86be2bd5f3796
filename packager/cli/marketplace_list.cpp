#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/marketplace_options.h"
#include "marketplace/survey.h"

namespace ccgs::cli {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const marketplace::Survey& found) {
  Json plugins = Json::array();
  for (const marketplace::ListedPlugin& plugin : found.plugins) {
    const marketplace::EntrySource& source = plugin.source;
    plugins.push_back({{"name", plugin.name},
                       {"kind", or_null(source.kind)},
                       {"url", or_null(source.url)},
                       {"path", or_null(source.path)},
                       {"ref", or_null(source.ref)},
                       {"sha", or_null(source.sha)},
                       {"installation", plugin.installation},
                       {"problem", or_null(plugin.fault.value_or(""))}});
  }
  return {{"name", or_null(found.name)},
          {"root", found.root.string()},
          {"file", or_null(found.file.value_or("").string())},
          {"personal", found.is_personal},
          {"registered", found.is_registered},
          {"problem", found.fault ? Json(found.fault->message) : Json()},
          {"plugins", plugins}};
}

void print(const marketplace::Survey& found, Strings& lines) {
  const char* const unregistered = found.is_personal ? "personal" : "not registered";
  lines.push_back(fmt::format("{}  {}  ({}){}", found.name.empty() ? "?" : one_line(found.name), found.root.string(),
                              found.is_registered ? "registered" : unregistered, found.fault ? "  BROKEN" : ""));
  for (const marketplace::ListedPlugin& plugin : found.plugins) {
    lines.push_back(fmt::format("  {}  {}{}{}", one_line(plugin.name), one_line(describe(plugin.source)),
                                plugin.installation == "AVAILABLE" ? "" : "  " + plugin.installation,
                                plugin.fault ? "  BROKEN" : ""));
  }
}

void run_list(const Arguments& arguments, Outcome& outcome) {
  const os::Path root = marketplace_root(arguments);
  const bool is_one = arguments.has("--root") || arguments.has("--personal");
  const auto all = commands::list_marketplaces(root, is_one, outcome.diagnostics);
  outcome.result["marketplaces"] = Json::array();
  for (const marketplace::Survey& found : all) {
    outcome.result["marketplaces"].push_back(json_of(found));
    print(found, outcome.lines);
  }
  outcome.lines.push_back(
      fmt::format("{}, {}.", counted(all.size(), "marketplace"), counted(outcome.diagnostics.all().size(), "problem")));
}

}  // namespace

Command marketplace_list_command() {
  return {.name = "marketplace list",
          .summary = "Show marketplaces and their entries, and flag the broken ones",
          .options = {{.name = "--root",
                       .value_name = "DIR",
                       .help = "The folder that holds .agents; no other marketplace is shown"},
                      {.name = "--personal", .help = "Use the marketplace in your home folder; no other is shown"}},
          .examples = {"ccgs-pack marketplace list", "ccgs-pack marketplace list --root dist"},
          .run = run_list};
}

}  // namespace ccgs::cli
