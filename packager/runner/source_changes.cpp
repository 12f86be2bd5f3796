#include "runner/source_changes.h"

#include <algorithm>
#include <map>
#include <set>

#include "os/git.h"
#include "runner/hook_run.h"
#include "util/hash.h"

namespace ccgs::runner {
namespace {

using Sums = std::map<std::string, std::string>;

void add_sums(Sums& sums, const std::string& root, const RelPath& folder, bool is_own, Strings above) {
  const std::string real = os::real_path(root + "/" + folder.str()).string();
  if (has_item(above, real)) {
    return;  // a link leads back up
  }
  above.push_back(real);
  for (const os::DirectoryEntry& entry : os::visible_entries(real)) {
    const auto path = RelPath::parse(folder.str() + "/" + entry.name);
    if (!path || bundle::varies_by_person(*path, is_own)) {
      continue;
    }
    if (const auto text = text_of(root + "/" + path->str())) {
      sums[path->str()] = sha256_hex(clean_text(*text));
    } else if (os::visible_kind(root + "/" + path->str()) == os::Kind::directory) {
      add_sums(sums, root, *path, is_own, above);
    }
  }
}

const Strings kTopFiles = {"CLAUDE.md", ".mcp.json", "ccgs-pack.toml"};

/// What `git ls-files` prints with `arguments`; nothing outside a repository.
std::set<std::string> listed_files(const std::string& root, const Strings& arguments) {
  if (!os::find_program("git")) {
    return {};
  }
  os::ProcessSpec spec = os::git_command(
      root + "/", {}, {"-c", "safe.bareRepository=explicit", "ls-files", "-z", "--others", "--exclude-standard"});
  spec.argv.insert(spec.argv.end(), arguments.begin(), arguments.end());
  spec.environment["GIT_ALLOW_PROTOCOL"] = "none";
  const std::string listed = os::run_process(spec).out;
  std::set<std::string> paths;
  for (const std::string_view path : split(listed, '\0')) {
    paths.emplace(path);
  }
  return paths;
}

std::set<std::string> ignored_files(const std::string& root) {
  Strings arguments = {"--ignored", ".claude"};
  arguments.insert(arguments.end(), kTopFiles.begin(), kTopFiles.end());
  return listed_files(root, arguments);
}

bool is_in_plain_folder(const RelPath& path) {
  return path.parent().is_root() || (!bundle::varies_by_person(path.parent()) && is_in_plain_folder(path.parent()));
}

/// The files outside `.claude/` that a pack of the project would take, if they exist.
Strings outer_files(const std::string& root) {
  Strings paths = kTopFiles;
  for (const std::string& listed : listed_files(root, {"--cached", "*/CLAUDE.md"})) {
    if (const auto path = RelPath::parse(listed); path && is_in_plain_folder(*path)) {
      paths.push_back(listed);
    }
  }
  return paths;
}

Strings changes_between(const Sums& was, const Sums& now, const std::string& root) {
  Strings changes;
  Strings added;
  for (const auto& [path, sum] : now) {
    if (!was.contains(path)) {
      added.push_back(path);
    } else if (was.at(path) != sum && was.at(path) != bundle::kAnySum) {
      changes.push_back(path);
    }
  }
  // A project that only received the pack has no source of it to compare.
  if (added.size() == now.size() && !was.empty()) {
    return {};
  }
  // A pack leaves out what git ignores, unless it is made of nothing else.
  const std::set<std::string> ignored = added.empty() ? std::set<std::string>() : ignored_files(root);
  const bool is_public = std::ranges::any_of(was, [&](const auto& entry) { return !ignored.contains(entry.first); });
  for (const std::string& path : added) {
    changes.insert(changes.end(), is_public && ignored.contains(path) ? 0 : 1, path + " (new)");
  }
  for (const auto& entry : was) {
    changes.insert(changes.end(), now.contains(entry.first) ? 0 : 1, entry.first + " (removed)");
  }
  std::ranges::sort(changes);
  return changes;
}

}  // namespace

Strings source_changes(const std::string& root, std::string_view sums) {
  constexpr std::size_t kSumAndGap = 66;
  Sums was;
  Sums now;
  for (const std::string_view line : split_lines(sums)) {
    const auto path =
        line.size() > kSumAndGap && !line.starts_with('#') ? RelPath::parse(line.substr(kSumAndGap)) : std::nullopt;
    if (path) {
      was.emplace(path->str(), line.substr(0, kSumAndGap - 2));
    }
  }
  const bool is_own = sums.starts_with(trim(bundle::kOwnSums));
  for (const Strings& paths : {keys_of(was), is_own ? outer_files(root) : Strings()}) {
    for (const std::string& path : paths) {
      if (const auto text = path.starts_with(".claude/") ? std::nullopt : text_of(root + "/" + path)) {
        now[path] = sha256_hex(clean_text(*text));
      }
    }
  }
  add_sums(now, root, RelPath(".claude"), is_own, {});
  return changes_between(was, now, root);
}

}  // namespace ccgs::runner
