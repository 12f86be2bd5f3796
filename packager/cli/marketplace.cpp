#include "commands/marketplace.h"
#include <fmt/core.h>
#include "cli/command.h"
#include "cli/commands.h"
#include "marketplace/listing_edit.h"
#include "marketplace/marketplace_state.h"
#include "os/disk.h"
#include "os/environment.h"

namespace ccgs::cli {
namespace {

const Option kRootOption = {
    .name = "--root", .value_name = "DIR", .help = "The folder that holds .agents (default: .)"};
const Option kPersonalOption = {.name = "--personal", .help = "Use the marketplace in your home folder"};

os::Path marketplace_root(const Arguments& arguments) {
  if (arguments.has("--personal") && arguments.has("--root")) {
    throw usage_error("--personal and --root each name a marketplace", "give only one of them");
  }
  return os::real_path(arguments.has("--personal") ? os::home_directory()
                                                   : os::Path(arguments.value("--root").value_or(".")));
}

void run_add(const Arguments& arguments, Outcome& outcome) {
  const auto text = [&](const char* name) { return arguments.value(name).value_or(""); };
  if (arguments.has("--no-fetch") && text("--name").empty()) {
    throw usage_error("with --no-fetch the plugin's manifest is not read", "give its name with --name");
  }
  const marketplace::EditOptions options{marketplace_root(arguments), text("--marketplace"), arguments.has("--force"),
                                         arguments.has("--dry-run")};
  const std::vector<Json> entries =
      list_of(marketplace::plugin_sources(text("SOURCE")), [&](const std::string& source) {
        return marketplace::make_entry({.source = source,
                                        .name = text("--name"),
                                        .subfolder = text("--path"),
                                        .ref = text("--ref"),
                                        .sha = text("--sha"),
                                        .installation = text("--installation"),
                                        .authentication = text("--authentication"),
                                        .category = text("--category"),
                                        .fetches = !arguments.has("--no-fetch")},
                                       options.root);
      });
  const marketplace::Edit edit = marketplace::add_entries(entries, options, outcome.diagnostics);
  outcome.result = {{"file", edit.file.string()},
                    {"marketplace", edit.marketplace},
                    {"plugin", entries.front()["name"]},
                    {"source", entries.front()["source"]},
                    {"action", edit.action},
                    {"applied", !options.dry_run && edit.action != "keep"}};
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const Json& entry = entries[index];
    outcome.lines.push_back(fmt::format("{} {}@{} ({}) in {}", edit.actions[index], entry["name"].get<std::string>(),
                                        edit.marketplace, describe(marketplace::source_of(entry)), edit.file.string()));
    if (entries.size() > 1) {
      outcome.result["entries"].push_back(
          {{"plugin", entry["name"]}, {"source", entry["source"]}, {"action", edit.actions[index]}});
    }
  }
  const std::string id =
      (entries.size() == 1 ? entries.front()["name"].get<std::string>() : "PLUGIN") + "@" + edit.marketplace;
  if (options.dry_run) {
    outcome.lines.emplace_back(kDryRunLine);
    return;
  }
  outcome.lines.push_back(entries.size() == 1 ? "It is listed. To install it:"
                                              : counted(entries.size(), "plugin") + " are listed. To install one:");
  if (const auto found = marketplace::read_marketplace(options.root); !found.is_personal && !found.is_registered) {
    outcome.lines.push_back("  ccgs-pack marketplace register " + os::typed_word(options.root.string()));
  }
  outcome.lines.push_back("  codex plugin add " + id);
}

void run_remove(const Arguments& arguments, Outcome& outcome) {
  const std::string name = arguments.value("PLUGIN").value_or("");
  const bool dry_run = arguments.has("--dry-run");
  const marketplace::Edit edit =
      commands::unlist_plugin(name, {.root = marketplace_root(arguments), .dry_run = dry_run}, outcome.diagnostics);
  const std::string id = name + "@" + edit.marketplace;
  outcome.result = {{"file", edit.file.string()},
                    {"marketplace", edit.marketplace},
                    {"plugin", name},
                    {"action", edit.action},
                    {"applied", !dry_run}};
  outcome.lines = {fmt::format("{} {} from {}.", dry_run ? "Would remove" : "Removed", id, edit.file.string())};
  if (dry_run) {
    outcome.lines.emplace_back(kDryRunLine);
  }
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const marketplace::MarketplaceState& found) {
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

void print(const marketplace::MarketplaceState& found, Strings& lines) {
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
  for (const marketplace::MarketplaceState& found : all) {
    outcome.result["marketplaces"].push_back(json_of(found));
    print(found, outcome.lines);
  }
  outcome.lines.push_back(
      fmt::format("{}, {}.", counted(all.size(), "marketplace"), counted(outcome.diagnostics.all().size(), "problem")));
}

void run_register(const Arguments& arguments, Outcome& outcome) {
  const bool dry_run = arguments.has("--dry-run");
  const marketplace::MarketplaceState found =
      commands::register_root(arguments.value("ROOT").value_or("."), dry_run, outcome.diagnostics);
  if (dry_run) {
    outcome.lines = {"Would run: codex plugin marketplace add " + os::typed_word(found.root.string()), kDryRunLine};
  } else {
    outcome.lines = {fmt::format("Codex knows {} as `{}`. Install from it with `codex plugin add PLUGIN@{}`.",
                                 found.root.string(), found.name, found.name)};
  }
  outcome.result = {
      {"marketplace", found.name}, {"root", found.root.string()}, {"applied", !dry_run && !found.is_registered}};
}

void run_unregister(const Arguments& arguments, Outcome& outcome) {
  const bool dry_run = arguments.has("--dry-run");
  const auto [known, installed] =
      commands::unregister(arguments.value("NAME").value_or("."), dry_run, outcome.diagnostics);
  if (dry_run) {
    outcome.lines = {"Would run: codex plugin marketplace remove " + shell_quote(known.name), kDryRunLine};
  } else {
    outcome.lines = {fmt::format("Codex has forgotten the marketplace `{}`.", known.name)};
  }
  outcome.result = {{"marketplace", known.name},
                    {"root", known.root.string()},
                    {"still_installed", installed},
                    {"applied", !dry_run}};
}

}  // namespace

std::vector<Command> marketplace_commands() {
  return {
      {.name = "marketplace",
       .summary = "Edit a marketplace.json, and make Codex know or forget it",
       .examples = {"ccgs-pack marketplace add plugins/my-studio", "ccgs-pack marketplace register",
                    "ccgs-pack marketplace list"}},
      {.name = "marketplace add",
       .summary = "List a plugin in a marketplace.json, or update its entry",
       .options =
           {{.name = "SOURCE",
             .help = "A plugin's folder under the root, a build's output for all its plugins, or a git URL[#REF]",
             .required = true},
            kRootOption,
            kPersonalOption,
            {.name = "--path", .value_name = "DIR", .help = "The plugin's folder inside the repository"},
            {.name = "--ref", .value_name = "REF", .help = "A branch or tag"},
            {.name = "--sha", .value_name = "HASH", .help = "A commit's full hash; it outranks the ref"},
            {.name = "--name", .value_name = "NAME", .help = "The plugin's name (default: its manifest's)"},
            {.name = "--no-fetch", .help = "Do not clone the repository to check it; needs --name"},
            {.name = "--installation",
             .value_name = "POLICY",
             .help = "available, not-available or installed-by-default",
             .choices = {"available", "not-available", "installed-by-default"}},
            {.name = "--authentication",
             .value_name = "POLICY",
             .help = "on-install or on-use",
             .choices = {"on-install", "on-use"}},
            {.name = "--category", .value_name = "TEXT", .help = "The heading that Codex lists it under"},
            {.name = "--marketplace",
             .value_name = "NAME",
             .help = "The name of a new marketplace (default: its folder's, or personal)"},
            {.name = "--force",
             .help =
                 "Replace what is in the way: another source of this name, or a Claude marketplace, which it hides"},
            kDryRunOption},
       .examples =
           {"ccgs-pack marketplace add plugins/my-studio",
            "ccgs-pack marketplace add https://example.com/studio.git#v1.0.0 --path dist/plugins/studio --personal"},
       .run = run_add,
       .activity = "Checking the plugin"},
      {.name = "marketplace remove",
       .summary = "Take a plugin's entry out of a marketplace.json",
       .options = {{.name = "PLUGIN", .help = "The entry's name", .required = true},
                   kRootOption,
                   kPersonalOption,
                   kDryRunOption},
       .examples = {"ccgs-pack marketplace remove my-studio --personal"},
       .run = run_remove},
      {.name = "marketplace list",
       .summary = "Show marketplaces and their entries, and flag the broken ones",
       .options = {{.name = "--root",
                    .value_name = "DIR",
                    .help = "The folder that holds .agents; no other marketplace is shown"},
                   {.name = "--personal", .help = "Use the marketplace in your home folder; no other is shown"}},
       .examples = {"ccgs-pack marketplace list", "ccgs-pack marketplace list --root dist"},
       .run = run_list},
      {.name = "marketplace register",
       .summary = "Make Codex know a marketplace",
       .options = {{.name = "ROOT", .help = "The folder that holds .agents (default: .)"}, kDryRunOption},
       .examples = {"ccgs-pack marketplace register", "ccgs-pack marketplace register dist"},
       .run = run_register,
       .activity = "Registering with Codex"},
      {.name = "marketplace unregister",
       .summary = "Make Codex forget a marketplace; its plugins stay installed",
       .options = {{.name = "NAME", .help = "The marketplace's name, or its folder (default: .)"}, kDryRunOption},
       .examples = {"ccgs-pack marketplace unregister my-studio"},
       .run = run_unregister,
       .activity = "Unregistering from Codex"}};
}

}  // namespace ccgs::cli
