#include "cli/change_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace ccgs::cli {
namespace {

using diff::Effect;
using diff::ItemChange;

void describe_change(const ItemChange& change, Strings& lines) {
  lines.push_back(fmt::format("  {:<7} {:<13} {}{}", name_of(change.verb), replace_all(name_of(change.kind), "-", " "),
                              change.name, change.size.empty() ? "" : " (" + change.size + ")"));
  for (const std::string& detail : change.details) {
    lines.push_back(fmt::format("{:26}{}", "", detail));
  }
  for (const std::string& line : change.patch) {
    lines.push_back("    | " + replace_all(line, "\t", "    "));
  }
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

}  // namespace

Json changes_json(const std::vector<ItemChange>& changes, Effect effect) {
  Json listed = Json::array();
  for (const ItemChange& change : changes) {
    if (change.effect == effect) {
      listed.push_back({{"kind", name_of(change.kind)},
                        {"change", name_of(change.verb)},
                        {"name", change.name},
                        {"details", change.details},
                        {"patch", change.patch}});
    }
  }
  return listed;
}

void describe_changes(const std::vector<ItemChange>& changes, Effect effect, Strings& lines) {
  constexpr std::array kHeadings = {"Power gained", "Power given up", "Skills, agents and documents"};
  const auto count = std::ranges::count(changes, effect, &ItemChange::effect);
  const char* heading = kHeadings.at(static_cast<std::size_t>(effect));
  if (count > 0) {
    lines.push_back(fmt::format("{} ({}):", heading, count));
  } else if (effect == Effect::gained) {
    lines.push_back(fmt::format("{}: none.", heading));
  }
  for (const ItemChange& change : changes) {
    if (change.effect == effect) {
      describe_change(change, lines);
    }
  }
}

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

Json approval_json(const diff::Approval& approval) {
  return {{"hooks", approval.hooks}, {"to_approve", approval.to_approve.size()}, {"names", approval.to_approve}};
}

void describe_approval(const diff::Approval& approval, Strings& lines) {
  const bool is_loose = approval.layout == bundle::Layout::loose;
  const std::string start = is_loose ? "Hook approval as loose files: " : "Hook approval as a plugin: ";
  if (approval.hooks == 0) {
    lines.push_back(start + "there are no hooks.");
  } else if (approval.to_approve.empty()) {
    lines.push_back(start + (is_loose ? "kept. Codex runs a changed script without asking." : "kept."));
  } else {
    lines.push_back(start + fmt::format("needed for {} of {}, which Codex skips until approved in `/hooks`:",
                                        approval.to_approve.size(), counted(approval.hooks, "hook")));
  }
  for (const std::string& name : approval.to_approve) {
    lines.push_back("  " + name);
  }
}

void describe_updates(const std::vector<install::Update>& updates, Outcome& outcome) {
  outcome.result["updates"] = Json::array();
  for (const install::Update& update : updates) {
    outcome.result["updates"].push_back({{"name", update.pack},
                                         {"kind", name_of(update.kind)},
                                         {"projects", update.projects},
                                         {"old_origin", update.old_origin},
                                         {"new_origin", update.new_origin},
                                         {"old_version", update.old_version},
                                         {"new_version", update.new_version},
                                         {"gained", changes_json(update.gained, Effect::gained)},
                                         {"approval", approval_json(update.approval)}});
    const bool is_here = update.projects.empty() || update.projects == Strings{"."};
    constexpr std::array kHeadings = {"Update", "Downgrade", "Replacement"};
    outcome.lines.push_back(fmt::format("{} of {} from {} to {}{}", kHeadings.at(static_cast<std::size_t>(update.kind)),
                                        update.pack, update.old_version, update.new_version,
                                        is_here ? "" : " in " + join(update.projects, ", ")));
    if (update.kind != install::UpdateKind::update && update.old_origin != update.new_origin) {
      outcome.lines.push_back(
          fmt::format("It came from {}, and now comes from {}.", update.old_origin, update.new_origin));
    }
    describe_changes(update.gained, Effect::gained, outcome.lines);
    describe_changes(update.closed, Effect::given_up, outcome.lines);
    if (update.approval.hooks > 0) {
      describe_approval(update.approval, outcome.lines);
    }
  }
}

const char* update_verb(const std::vector<install::Update>& updates) {
  const auto all_are = [&](install::UpdateKind kind) {
    return std::ranges::all_of(updates, [&](const install::Update& update) { return update.kind == kind; });
  };
  return all_are(install::UpdateKind::update)      ? "Updated to"
         : all_are(install::UpdateKind::downgrade) ? "Went back to"
                                                   : "Switched to";
}

}  // namespace ccgs::cli
