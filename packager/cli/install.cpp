#include "cli/delivery_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cli/change_output.h"
#include "cli/commands.h"
#include "cli/source_options.h"
#include "commands/mistaken_source.h"
#include "install/command_hints.h"
#include "install/project_change.h"

namespace ccgs::cli {
namespace {

using commands::InstalledPlugin;

/// SOURCE and the options that decide what it yields, as they would be typed in any folder. It holds no credentials.
Strings source_words(const Arguments& arguments, bundle::Origin origin) {
  const auto anywhere = [](const std::string& word) {
    return os::is_missing(word) ? word : os::real_path(word).string();
  };
  const std::string typed = arguments.value("SOURCE").value_or(".");
  Strings words = {origin.contains(install::kAddressKey) ? source::without_credentials(typed, {typed})
                   : origin["url"].empty()               ? anywhere(typed)
                                                         : install::origin_phrase(origin)};
  for (const std::string option : {"--pack", "--set", "--skill", "--agent", "--config", "--pubkey"}) {
    for (const std::string& value : arguments.values(option)) {
      words.insert(words.end(), {option, option == "--config" || option == "--pubkey" ? anywhere(value) : value});
    }
  }
  if (arguments.has("--allow-unsigned")) {
    words.emplace_back("--allow-unsigned");
  }
  return words;
}

void describe_plugin(const InstalledPlugin& plugin, const Strings& source, Strings& lines) {
  const char* scope = plugin.enabled        ? "on in every project"
                      : plugin.has_projects ? "off in your Codex config, and on in its projects"
                                            : "off in your Codex config, and used by no project";
  lines.push_back(fmt::format("{}: {}", plugin.id, scope));
  describe_release(plugin.origin, "  ", lines);
  if (!plugin.left_copy.empty()) {
    lines.push_back(
        fmt::format("Other projects keep the copy that they have, so this one has a new id. Commit `.codex` in {}.",
                    code_list(plugin.left_copy)));
  }
  for (const std::string& path : plugin.kept) {
    lines.push_back(fmt::format("A project keeps the copy that it has. To update it, {}.",
                                install::command_hint(bundle::Layout::plugin, source, path)));
  }
}

Strings steps_left(const commands::Delivered& result, bool is_update) {
  if (std::ranges::none_of(result.plugins, [](const InstalledPlugin& it) { return it.enabled || it.has_projects; })) {
    return {"run the same command with `--into PROJECT`, and no `--plugin-only`, for each project that is to use it"};
  }
  Strings steps = {"start a new Codex session"};
  if (!result.projects.all.empty() && !install::codex_trusts(result.projects)) {
    steps = {"start Codex in the project and trust it"};
  } else if (!result.projects.all.empty() && !is_update) {
    steps = {"start a new Codex session in the project"};
  }
  if (std::ranges::any_of(result.plugins, [](const InstalledPlugin& it) { return it.has_hooks && it.is_new; })) {
    steps.emplace_back(kApproveHooks);
  } else if (std::ranges::any_of(result.plugins, &InstalledPlugin::has_hooks)) {
    // The run that brought them may have been killed before it said so, and Codex skips them in silence.
    steps.emplace_back("approve the hooks if it asks");
  }
  for (const InstalledPlugin& plugin : result.plugins) {
    const bundle::Descriptor& pack = plugin.descriptor;
    if (!plugin.setup.empty() && plugin.enabled) {
      steps.push_back(fmt::format("type `{}` in each project", skill_call(pack.layout, pack.pack, plugin.setup)));
    } else if (!is_update && !pack.start.empty()) {
      steps.push_back(fmt::format("type `{}`", skill_call(pack.layout, pack.pack, pack.start)));
    }
  }
  return steps;
}

std::string last_line(const commands::Delivered& result, const std::string& names, bool dry_run) {
  if (!result.changed) {
    return fmt::format("Up to date with {}.", names);
  }
  const bool is_update = !result.updates.empty() && had_every_pack(result.projects);
  return dry_run ? kDryRunLine
                 : fmt::format("{} {}. Now {}.", is_update ? update_verb(result.updates) : "Installed", names,
                               join(steps_left(result, is_update), "; then "));
}

void run_install(const Arguments& arguments, Outcome& outcome) {
  const commands::DeliveryRequest request = delivery_request(arguments);
  const std::vector<os::Path> projects = folders_of(arguments, "--into");
  if (request.plugin_only && !projects.empty()) {
    throw usage_error("`--plugin-only` leaves projects alone, so it cannot go with `--into`", "drop one of the two");
  }
  outcome.prints_notes = false;
  std::vector<install::Delivery> deliveries;
  outcome.diagnostics.attempt([&] {
    const source::SourceOptions options = source_options(arguments);
    commands::refuse_mistaken_source(arguments.value("SOURCE"), options, bundle::Layout::plugin, projects);
    const bool goes_here = projects.empty() && !request.plugin_only;
    deliveries = install::open_deliveries(
        {.source = arguments.value("SOURCE").value_or("."),
         .options = options.installing_into(goes_here ? std::vector<os::Path>{"."} : projects, bundle::Layout::plugin),
         .forgets_settings = arguments.has("--forget-settings")},
        request.trust, outcome.diagnostics);
  });
  for (install::Delivery& delivery : deliveries) {
    delivery.typed = source_words(arguments, delivery.packs.front().origin);
    delivery.projects.resize(projects.empty() ? 0 : delivery.projects.size());
  }
  const commands::Delivered result = commands::deliver(deliveries, request, outcome.diagnostics);
  outcome.result["packs"] = Json::array();
  for (const InstalledPlugin& plugin : result.plugins) {
    outcome.result["packs"].push_back({{"name", plugin.descriptor.pack},
                                       {"version", plugin.descriptor.version},
                                       {"origin", plugin.origin},
                                       {"plugin", plugin.id},
                                       {"enabled", plugin.enabled},
                                       {"lagging", Json::array()}});
  }
  outcome.result["changed"] = result.changed;
  describe_updates(result.updates, outcome);
  if (describe_plans(result.projects, request.dry_run, outcome)) {
    describe_remarks(deliveries, outcome.lines);
    describe_commands(result.commands, request.dry_run, outcome);
    for (const InstalledPlugin& plugin : result.plugins) {
      describe_plugin(plugin, deliveries.front().typed, outcome.lines);
    }
    describe_restarts(result, request.dry_run, outcome.lines);
    outcome.lines.push_back(last_line(result, delivered_names(deliveries), request.dry_run));
  }
}

}  // namespace

Command install_command() {
  return {.name = "install",
          .summary = "Add a pack to Codex as a plugin and set up projects for it, or update both",
          .options = with_choice_options(
              with_source_options(with_trust_options({kSourceOrRelease,
                                                      {.name = "--into",
                                                       .value_name = "PROJECT",
                                                       .help = "The projects (default: . for a pack that needs one)",
                                                       .many = true},
                                                      {.name = "--plugin-only", .help = "Leave projects alone"},
                                                      kDryRunOption,
                                                      kMergeOption,
                                                      kForceOption,
                                                      kCleanOption}))),
          .examples = {"ccgs-pack install studio-source --into my-game",
                       "ccgs-pack install ccgs-1.0.0.tar.gz --pubkey release.key.pub --into my-game",
                       "ccgs-pack install studio --into game-a game-b --dry-run", "ccgs-pack install . --into .",
                       "ccgs-pack install studio --into my-game --skill 'team-*' --agent producer",
                       "ccgs-pack install builtin:studio-kit --plugin-only"},
          .run = run_install,
          .activity = "Installing"};
}

}  // namespace ccgs::cli
