#include "commands/diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/change_output.h"
#include "cli/commands.h"
#include "cli/source_options.h"
#include "cli/translation_output.h"
#include "source/git_source.h"

namespace ccgs::cli {
namespace {

using commands::PackDiff;
using diff::Effect;
using diff::ItemChange;

// More would push the power gained off the screen.
constexpr int kMostFiles = 20;

Json describe_side(const commands::DiffSide& side, bool has_key, Strings& lines) {
  const std::string shown = source::without_credentials(side.argument, {side.argument});
  if (side.is_release) {
    lines.push_back(side.signer.empty()
                        ? fmt::format("{}: signature NOT checked, as no trusted key signed it; see `--pubkey`.", shown)
                        : fmt::format("{}: signature checked, by key {}.", shown, side.signer));
  } else if (has_key) {
    lines.push_back(fmt::format("{}: signature NOT checked, as a source has none.", shown));
  }
  return {
      {"argument", shown}, {"release", side.is_release}, {"signer", side.signer.empty() ? Json() : Json(side.signer)}};
}

std::string heading(const PackDiff& pack) {
  const std::string versions = !pack.old_version   ? fmt::format("{} is new", pack.new_version.value_or(""))
                               : !pack.new_version ? fmt::format("{} is gone", *pack.old_version)
                                                   : fmt::format("{} -> {}", *pack.old_version, *pack.new_version);
  return fmt::format("{} {} ({})", pack.pack, versions,
                     pack.old_layout == pack.new_layout
                         ? fmt::format("{} layout", name_of(pack.new_layout))
                         : fmt::format("{} layout against {}, so wording differs too", name_of(pack.old_layout),
                                       name_of(pack.new_layout)));
}

/// The skill, the agent or the folder of documents that a file belongs to.
std::string owner_of(const ItemChange& change) {
  const auto parts = split(change.name, '/');
  if (change.kind == diff::ItemKind::document) {
    const std::size_t depth = change.name.starts_with('.') && parts.size() > 2 ? 2 : 1;
    return parts.size() == 1 ? change.name : join({parts.begin(), parts.begin() + static_cast<int>(depth)}, "/") + "/";
  }
  return std::string(change.kind == diff::ItemKind::skill ? parts.at(2)
                                                          : parts.back().substr(0, parts.back().rfind('.')));
}

void wrap(const std::string& start, const Strings& names, Strings& lines) {
  constexpr std::size_t kWidth = 110;
  lines.push_back(start);
  for (const std::string& name : names) {
    if (lines.back().size() + name.size() > kWidth) {
      lines.emplace_back(start.size(), ' ');
    }
    lines.back() += fmt::format(" {}{}", name, &name == &names.back() ? "" : ",");
  }
}

/// Skills and agents by name, and documents by folder.
void summarise_content(const std::vector<ItemChange>& changes, Strings& lines) {
  using diff::ItemKind;
  using Group = std::pair<ItemKind, diff::Verb>;
  std::map<std::string, diff::Verb> skills;  // a skill comes and goes with its SKILL.md
  for (const ItemChange& change : changes) {
    if (change.kind == ItemKind::skill && change.name.ends_with("/skills/" + owner_of(change) + "/SKILL.md")) {
      skills[owner_of(change)] = change.verb;
    }
  }
  std::map<Group, std::map<std::string, int>> groups;
  for (const ItemChange& change : changes) {
    if (change.effect == Effect::content) {
      const std::string owner = owner_of(change);
      const auto verb =
          change.kind == ItemKind::skill ? skills.try_emplace(owner, diff::Verb::changed).first->second : change.verb;
      ++groups[{change.kind, verb}][owner];
    }
  }
  lines.push_back(fmt::format("Skills, agents and documents ({} files; `--patch-all` shows each):",
                              std::ranges::count(changes, Effect::content, &ItemChange::effect)));
  for (const auto& [group, owners] : groups) {
    Strings names;
    for (const auto& [owner, count] : owners) {
      names.push_back(owner.ends_with('/') ? fmt::format("{} in {}", count, owner) : owner);
    }
    wrap(fmt::format("  {:<7} {:<13}", name_of(group.second), std::string(name_of(group.first)) + "s"), names, lines);
  }
}

Json describe_pack(const PackDiff& pack, bool names_all, Strings& lines) {
  lines.push_back(heading(pack));
  if (!pack.other_name.empty()) {
    lines.push_back(
        fmt::format("One side is named `{}`. Under that name Codex takes it for another pack.", pack.other_name));
  }
  describe_changes(pack.changes, Effect::gained, lines);
  Json approvals = {{"loose", nullptr}, {"plugin", nullptr}};
  for (const diff::Approval& approval : pack.approvals) {
    describe_approval(approval, lines);
    approvals[name_of(approval.layout)] = approval_json(approval);
  }
  if (pack.new_version && pack.approvals.size() < approvals.size()) {
    lines.emplace_back("To see hook approval in both layouts, keep each release's two archives in one folder.");
  }
  describe_changes(pack.changes, Effect::given_up, lines);
  if (names_all || std::ranges::count(pack.changes, Effect::content, &diff::ItemChange::effect) <= kMostFiles) {
    describe_changes(pack.changes, Effect::content, lines);
  } else {
    summarise_content(pack.changes, lines);
  }
  lines.emplace_back();
  return {{"name", pack.pack},
          {"old_version", pack.old_version ? Json(*pack.old_version) : Json()},
          {"new_version", pack.new_version ? Json(*pack.new_version) : Json()},
          {"layout", name_of(pack.new_layout)},
          {"gained", changes_json(pack.changes, Effect::gained)},
          {"approval", approvals},
          {"given_up", changes_json(pack.changes, Effect::given_up)},
          {"content", changes_json(pack.changes, Effect::content)}};
}

std::string last_line(const std::vector<PackDiff>& packs, commands::Patches patches) {
  std::size_t all = 0;
  std::size_t gained = 0;
  bool has_lines = false;
  for (const PackDiff& pack : packs) {
    for (const diff::ItemChange& change : pack.changes) {
      ++all;
      gained += change.effect == Effect::gained ? 1 : 0;
      has_lines |= change.effect == Effect::gained && change.after;
    }
  }
  const bool hints = has_lines && patches == commands::Patches::none;
  return all == 0 ? "No changes."
                  : fmt::format("{}, {} with power gained.{}", counted(all, "change"), gained,
                                hints ? " Read the changed lines with `--patch`." : "");
}

void show_translation(const Arguments& arguments, Outcome& outcome) {
  if (arguments.has("--pubkey")) {
    throw usage_error("`--pubkey` checks a release, and with one argument `diff` shows how a source is translated",
                      "name both versions, or drop `--pubkey`");
  }
  outcome.groups_by_code = true;
  const commands::TranslationResult result = commands::diff_translation(
      {*arguments.value("SOURCE"), source_options(arguments), chosen_layout(arguments)}, outcome.diagnostics);
  if (!outcome.diagnostics.has_errors()) {
    describe_translation(result, outcome);
  }
}

void compare_versions(const Arguments& arguments, Outcome& outcome) {
  using commands::Patches;
  if (arguments.has("--layout")) {
    throw usage_error("`--layout` is for `diff` with one argument", "drop it, or name an archive of that layout");
  }
  const commands::DiffRequest request{.old_argument = *arguments.value("SOURCE"),
                                      .new_argument = *arguments.value("NEW"),
                                      .options = source_options(arguments),
                                      .pubkeys = arguments.values("--pubkey"),
                                      .patches = arguments.has("--patch-all") ? Patches::all
                                                 : arguments.has("--patch")   ? Patches::power
                                                                              : Patches::none};
  const commands::DiffResult result = commands::diff_packs(request, outcome.diagnostics);
  if (outcome.diagnostics.has_errors()) {
    return;
  }
  outcome.result["old"] = describe_side(result.old_side, !request.pubkeys.empty(), outcome.lines);
  outcome.result["new"] = describe_side(result.new_side, !request.pubkeys.empty(), outcome.lines);
  outcome.result["packs"] = Json::array();
  for (const PackDiff& pack : result.packs) {
    outcome.result["packs"].push_back(describe_pack(pack, request.patches == Patches::all, outcome.lines));
  }
  outcome.lines.push_back(last_line(result.packs, request.patches));
}

void run_diff(const Arguments& arguments, Outcome& outcome) {
  (arguments.has("NEW") ? compare_versions : show_translation)(arguments, outcome);
}

}  // namespace

Command diff_command() {
  return {
      .name = "diff",
      .summary = "Show what translation changes in a source, or what a new version may do that the old one could not",
      .options = with_source_options(
          {{.name = "SOURCE",
            .help = "A folder, a git URL[#REF] or builtin:NAME. With NEW it is the old version, and may be a release "
                    "archive",
            .required = true},
           {.name = "NEW", .help = "The new version, in any of those forms"},
           {.name = "--layout",
            .value_name = "LAYOUT",
            .help = "Only this layout: `plugin` or `loose`, without NEW (default: `plugin` for a Claude plugin, "
                    "`loose` for a project)",
            .choices = {"loose", "plugin"}},
           {.name = "--patch", .help = "With NEW: show the changed lines of scripts and of the files that they load"},
           {.name = "--patch-all", .help = "With NEW: show the changed lines of every file"},
           {.name = "--pubkey",
            .value_name = "FILE",
            .help = "The signer's public key: a release that it did not sign is refused. Give it twice for two signers",
            .repeats = true}}),
      .examples = {"ccgs-pack diff my-plugin", "ccgs-pack diff studio-old studio --patch",
                   "ccgs-pack diff 'https://example.com/studio.git#v1.0.0' https://example.com/studio.git",
                   "ccgs-pack diff studio-1.0.0.tar.gz studio-1.1.0.tar.gz --pubkey release.key.pub"},
      .run = run_diff,
      .activity = "Comparing"};
}

}  // namespace ccgs::cli
