#include "claude/bare_tree.h"

#include <algorithm>

#include "claude/frontmatter.h"
#include "claude/personal_files.h"
#include "util/diagnostic.h"
#include "util/text.h"

namespace ccgs::claude {
namespace {

constexpr int kDeepestFolder = 3;

enum class Sign { none, command, agent };

bool is_about_repository(const RelPath& page) {
  return has_item({"readme", "license", "licence", "changelog", "contributing", "code_of_conduct", "security", "agents",
                   "claude", "gemini"},
                  split(to_lower(page.name()), '.').front()) &&
         (to_lower(page.stem()).starts_with("readme") || !is_lower(page.name().front()));
}

bool is_searched(os::SourceTree& source, const os::SourceTree::Entry& folder) {
  const std::string name = to_lower(folder.path.name());
  const auto holds = [&](const char* inner) { return source.find(folder.path / inner) != nullptr; };
  return !folder.target && !name.starts_with('.') && name != "node_modules" && !source.is_output(folder.path) &&
         !has_item({"docs", "doc", "examples", "example", "templates", "template", "tests", "test", "vendor"}, name) &&
         std::ranges::none_of(std::vector{".git", ".claude", ".claude-plugin"}, holds);
}

Sign sign_of(os::SourceTree& source, const RelPath& file, Diagnostics& unread) {
  Sign sign = Sign::none;
  unread.attempt([&] {
    const Page page(clean_text(source.read(file).bytes()), file.str());
    const bool takes_arguments = page.has("argument-hint") || contains(page.body().body, "$ARGUMENTS");
    // A page of a web site has a description too, but also a title.
    const bool is_described = page.has("description") && !page.has("title");
    if (is_described && page.has("name") && (page.has("tools") || !takes_arguments)) {
      sign = Sign::agent;
    } else if (takes_arguments || is_described || page.has("allowed-tools")) {
      sign = Sign::command;
    }
  });
  return sign;
}

/// A command needs no frontmatter, so a page with no sign is a command if one beside it is. An agent needs its keys.
void sort_pages(os::SourceTree& source, const std::vector<RelPath>& pages, const std::string& name,
                BareAssets& assets) {
  std::vector<RelPath> others;
  bool holds_commands = name == "commands";
  for (const RelPath& page : pages) {
    const Sign sign = name == "commands" ? Sign::command
                      : name == "agents" ? Sign::agent
                                         : sign_of(source, page, assets.unread);
    (sign == Sign::agent ? assets.agents : others).push_back(page);
    holds_commands = holds_commands || sign == Sign::command;
  }
  if (holds_commands) {
    assets.commands.insert(assets.commands.end(), others.begin(), others.end());
  }
}

void search(os::SourceTree& source, const RelPath& folder, const std::string& name, int depth, BareAssets& assets) {
  std::vector<RelPath> pages;
  for (const os::SourceTree::Entry& entry : source.list(folder)) {
    if (is_personal_path(entry.path) || entry.path.name().starts_with('.')) {
      continue;
    }
    assets.unread.attempt([&] {
      if (!entry.is_folder) {
        if (entry.path.extension() == ".md" && !is_about_repository(entry.path)) {
          pages.push_back(entry.path);
        }
      } else if (source.find_any_case(entry.path / "SKILL.md") != nullptr) {
        assets.skill_folders.push_back(entry.path);
      } else if (depth < kDeepestFolder && is_searched(source, entry)) {
        const bool names_kind = name == "commands" || name == "agents";
        search(source, entry.path, names_kind ? name : to_lower(entry.path.name()), depth + 1, assets);
      }
    });
  }
  sort_pages(source, pages, name, assets);
}

}  // namespace

BareAssets find_bare_assets(os::SourceTree& source, const RelPath& folder, const std::string& name) {
  BareAssets assets;
  assets.unread.attempt([&] { search(source, folder, to_lower(name), 0, assets); });
  return assets;
}

}  // namespace ccgs::claude
