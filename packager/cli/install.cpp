#include "commands/install.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cli/change_output.h"
#include "cli/commands.h"
#include "cli/source_options.h"
#include "commands/mistaken_source.h"
#include "commands/sessions.h"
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
  Strings words = {origin["url"].empty() ? anywhere(arguments.value("SOURCE").value_or("."))
                                         : origin["url"] + (origin["ref"].empty() ? "" : "#") + origin["ref"]};
  for (const std::string option : {"--pack", "--set", "--config", "--pubkey"}) {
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

Strings steps_left(const commands::InstallResult& result, bool is_update) {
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
    steps.emplace_back("approve the hooks in `/hooks`");
  } else if (std::ranges::any_of(result.plugins, &InstalledPlugin::has_hooks)) {
    // The run that brought them may have been killed before it said so, and Codex skips them in silence.
    steps.emplace_back("approve the hooks in `/hooks`, if you have not yet");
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

std::string last_line(const commands::InstallResult& result, bool dry_run) {
  Strings names;
  for (const InstalledPlugin& plugin : result.plugins) {
    if (const std::string name = plugin.descriptor.pack + " " + plugin.descriptor.version; !has_item(names, name)) {
      names.push_back(name);
    }
  }
  if (!result.changed) {
    return fmt::format("Up to date with {}.", join(names, ", "));
  }
  const bool is_update = !result.updates.empty() && had_every_pack(result.projects);
  return dry_run ? kDryRunLine
                 : fmt::format("{} {}. Now {}.", is_update ? update_verb(result.updates) : "Installed",
                               join(names, ", "), join(steps_left(result, is_update), "; then "));
}

void run_install(const Arguments& arguments, Outcome& outcome) {
  commands::InstallRequest request{.projects = folders_of(arguments, "--into"),
                                   .policy = policy_of(arguments),
                                   .trust = trust_options(arguments),
                                   .plugin_only = arguments.has("--plugin-only"),
                                   .dry_run = arguments.has("--dry-run")};
  if (request.plugin_only && !request.projects.empty()) {
    throw usage_error("`--plugin-only` leaves projects alone, so it cannot go with `--into`", "drop one of the two");
  }
  outcome.prints_notes = false;
  commands::InstallResult result;
  outcome.diagnostics.attempt([&] {
    const source::SourceOptions options = source_options(arguments);
    commands::refuse_mistaken_source(arguments.value("SOURCE"), options, bundle::Layout::plugin, request.projects);
    const bool goes_here = request.projects.empty() && !request.plugin_only;
    const std::vector<bundle::Bundle> packs =
        install::open_bundles(arguments.value("SOURCE").value_or("."), bundle::Layout::plugin,
                              options.installing_into(goes_here ? std::vector<os::Path>{"."} : request.projects),
                              request.trust, outcome.diagnostics);
    if (!packs.empty()) {
      request.source = source_words(arguments, packs.front().origin);
      result = commands::install_packs(packs, request, outcome.diagnostics);
    }
  });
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
    describe_commands(result.commands, request.dry_run, outcome);
    Strings renewed;
    for (const InstalledPlugin& plugin : result.plugins) {
      describe_plugin(plugin, request.source, outcome.lines);
      if (plugin.is_new) {
        renewed.push_back(plugin.id);
      }
    }
    if (!request.dry_run) {
      std::ranges::move(commands::restart_notices(result.projects, renewed), std::back_inserter(outcome.lines));
    }
    outcome.lines.push_back(last_line(result, request.dry_run));
  }
}

}  // namespace

Command install_command() {
  return {
      .name = "install",
      .summary = "Add a pack to Codex as a plugin and set up projects for it, or update both",
      .options = with_source_options(with_trust_options({kSourceOrRelease,
                                                         {.name = "--into",
                                                          .value_name = "PROJECT",
                                                          .help = "The projects (default: . for a pack that needs one)",
                                                          .many = true},
                                                         {.name = "--plugin-only", .help = "Leave projects alone"},
                                                         kDryRunOption,
                                                         kMergeOption,
                                                         kForceOption,
                                                         kCleanOption})),
      .examples = {"ccgs-pack install studio-source --into my-game",
                   "ccgs-pack install ccgs-1.0.0.tar.gz --pubkey release.key.pub --into my-game",
                   "ccgs-pack install studio --into game-a game-b --dry-run",
                   "ccgs-pack install builtin:studio-kit --plugin-only"},
      .run = run_install,
      .activity = "Installing"};
}

}  // namespace ccgs::cli
