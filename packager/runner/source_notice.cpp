// Says when the project's .claude/ differs from what the pack was made of. It only reads.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "os/git.h"
#include "runner/hook_run.h"
#include "util/hash.h"

namespace ccgs::runner {
namespace {

using Sums = std::map<std::string, std::string>;

void add_sums(Sums& sums, const std::string& root, const RelPath& folder, Strings above) {
  const std::string real = os::real_path(root + "/" + folder.str()).string();
  if (has_item(above, real)) {
    return;  // a link leads back up
  }
  above.push_back(real);
  for (const os::DirectoryEntry& entry : os::visible_entries(real)) {
    const auto path = RelPath::parse(folder.str() + "/" + entry.name);
    if (!path || bundle::varies_by_person(*path)) {
      continue;
    }
    if (const auto text = text_of(root + "/" + path->str())) {
      sums[path->str()] = sha256_hex(*text);
    } else if (os::visible_kind(root + "/" + path->str()) == os::Kind::directory) {
      add_sums(sums, root, *path, above);
    }
  }
}

std::set<std::string> ignored_files(const std::string& root) {
  if (!os::find_program("git")) {
    return {};
  }
  os::ProcessSpec spec = os::git_command(root + "/", {},
                                         {"-c", "safe.bareRepository=explicit", "ls-files", "-z", "--others",
                                          "--ignored", "--exclude-standard", ".claude"});
  spec.environment["GIT_ALLOW_PROTOCOL"] = "none";
  const std::string listed = os::run_process(spec).out;
  std::set<std::string> paths;
  for (const std::string_view path : split(listed, '\0')) {
    paths.emplace(path);
  }
  return paths;
}

Strings changes_between(const Sums& was, const Sums& now, const std::string& root) {
  Strings changes;
  Strings added;
  for (const auto& [path, sum] : now) {
    if (!was.contains(path)) {
      added.push_back(path);
    } else if (was.at(path) != sum) {
      changes.push_back(path);
    }
  }
  // A project that only received the pack has no source of it to compare.
  if (added.size() == now.size()) {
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

void notice_source_changes(HookRun& run) {
  constexpr std::size_t kSumAndGap = 66;
  constexpr std::size_t kMostNamed = 5;
  const std::string listed = os::read_file(pack_file(run, bundle::kSourceSums)).bytes();
  Sums was;
  for (const std::string_view line : split_lines(listed)) {
    if (line.size() > kSumAndGap && !line.starts_with('#')) {
      was.emplace(line.substr(kSumAndGap), line.substr(0, kSumAndGap - 2));
    }
  }
  Sums now;
  add_sums(now, run.project.root, RelPath(".claude"), {});
  if (const Strings changes = changes_between(was, now, run.project.root); !changes.empty()) {
    const std::string notice = fmt::format(
        "The Claude Code source has changed since the pack {} was made from it: {}. Codex uses the earlier version "
        "until the user runs `ccgs-pack install . --into .` in the project's top folder, with `export` in place of "
        "`install` for loose files. If the pack came from elsewhere, that source goes in place of the first dot.",
        run.call.pack, first_few(changes, kMostNamed));
    run.reply.for_user.add(notice);
    run.reply.advise(notice);
  }
}

}  // namespace ccgs::runner
