#include "studio/game_build.h"

#include <fmt/core.h>

#include <algorithm>

#include "calls/rules.h"
#include "util/hash.h"
#include "util/parallel.h"

namespace ccgs::studio {
namespace {

/// Folders at the root that hold plans, throwaway work, or what engines and tools generate.
bool is_outside_build(std::string_view folder) {
  return has_item({"production",  "design",          "docs",     "prototypes",
                   "screenshots", "Screenshots",     "reports",  "test-results",
                   "build",       "builds",          "Build",    "Builds",
                   "dist",        "Library",         "Temp",     "Logs",
                   "obj",         "UserSettings",    "Binaries", "Intermediate",
                   "Saved",       "DerivedDataCache"},
                  folder);
}

bool is_settings_or_output(std::string_view path) {
  return has_item({"project.yaml", "project.local.yaml", "ccgs-pack.toml", "ccgs-pack.local.toml"}, path) ||
         path.starts_with("dist-single/") || path.starts_with("playwright-report/");
}

/// The hash of a sorted list in the form of `sha256sum`, with one space.
std::string id_of(const std::map<std::string, std::string>& hashes) {
  Strings lines;
  for (const auto& [path, hash] : hashes) {
    const std::string name = replace_all(replace_all(replace_all(path, "\\", "\\\\"), "\n", "\\n"), "\r", "\\r");
    lines.push_back(fmt::format("{}{} {}", name == path ? "" : "\\", hash, name));
  }
  std::ranges::sort(lines);
  return sha256_hex(lines.empty() ? "" : join(lines, "\n") + "\n");
}

std::optional<std::string> files_by_git(const Game& game) {
  // A repository further up may ignore the whole project, and would then list nothing.
  if (game.kind(".git") == os::Kind::missing && ask_git(game, {"check-ignore", "-q", game.root()})) {
    return std::nullopt;
  }
  return ask_git(game, {"ls-files", "-z", "--cached", "--others", "--exclude-standard"});
}

}  // namespace

GameBuild::GameBuild(const Game& game) {
  for (const std::string& line : game.lines(kBuildIgnoreFile)) {
    const std::string pattern = line.substr(line.starts_with("./") ? 2 : line.starts_with('/') ? 1 : 0);
    if (!line.starts_with('#')) {
      ignored_.push_back(pattern.substr(0, pattern.find_last_not_of('/') + 1));
    }
  }
  Strings candidates;
  if (const auto listed = files_by_git(game)) {
    for (const std::string_view path : split(*listed, '\0')) {
      candidates.emplace_back(path.substr(0, path.find_last_not_of('/') + 1));
    }
  } else {
    add_files_below(game, "", true, candidates);
  }
  Strings paths;
  for (const std::string& path : candidates) {
    const os::Kind kind = path.empty() || is_left_out(path) ? os::Kind::missing : game.kind(path);
    if (kind == os::Kind::file) {
      paths.push_back(path);
    } else if (kind == os::Kind::directory && !is_left_out(path + "/")) {
      add_files_below(game, path + "/", false, paths);  // a submodule, a nested repository or a link
    }
  }
  const Strings hashes = parallel_map(paths, [&](const std::string& path) {
    try {
      return hash_of_file(game.at(path));
    } catch (const Failure& failure) {
      throw cannot(fmt::format("{}, one of the game's files: {}", path, failure.what()),
                   fmt::format("check its permissions, or add it to {}", kBuildIgnoreFile));
    }
  });
  for (std::size_t at = 0; at < paths.size(); ++at) {
    hashes_[paths[at]] = hashes[at];
  }
  stored_id_ = id_of(hashes_);
  std::erase_if(hashes_, [](const auto& file) { return is_settings_or_output(file.first); });
  id_ = id_of(hashes_);
}

Strings GameBuild::changes_since(const GameBuild& earlier) const {
  std::map<std::string, std::string> differing;
  std::ranges::set_symmetric_difference(hashes_, earlier.hashes_, std::inserter(differing, differing.end()));
  return list_of(differing, [](const auto& file) { return file.first; });
}

bool GameBuild::counts(const std::string& path) const { return !is_left_out(path) && !is_settings_or_output(path); }

/// A folder's path ends in `/`.
bool GameBuild::is_left_out(const std::string& path) const {
  const std::string slashed = "/" + path;
  const auto is_below = [&](const std::string& pattern) { return calls::wildcard_matches(pattern + "/*", path); };
  return (contains(path, "/") && is_outside_build(path.substr(0, path.find('/')))) || contains(slashed, "/.") ||
         contains(slashed, "/__pycache__/") || contains(slashed, "/node_modules/") || slashed.ends_with("/Thumbs.db") ||
         to_lower(path).ends_with(".md") || path.ends_with(".log") || is_below("Plugins/*/Binaries") ||
         is_below("Plugins/*/Intermediate") || std::ranges::any_of(ignored_, [&](const std::string& pattern) {
           return calls::wildcard_matches(pattern, path) || is_below(pattern);
         });
}

void GameBuild::add_files_below(const Game& game, const std::string& folder, bool takes_links, Strings& paths) const {
  for (const os::DirectoryEntry& entry : game.entries(folder)) {
    std::string path = folder + entry.name;
    if (entry.kind == os::Kind::directory && !is_left_out(path + "/")) {
      add_files_below(game, path + "/", takes_links, paths);
    } else if ((entry.kind == os::Kind::file || (entry.kind == os::Kind::link && takes_links)) && !is_left_out(path)) {
      paths.push_back(std::move(path));
    }
  }
}

std::string hash_of_file(const os::Path& file) {
  constexpr std::uint64_t kPiece = 1U << 20U;
  std::uint64_t offset = 0;
  bool has_ended = false;
  return sha256_of_pieces([&] {
    std::string piece = has_ended ? "" : os::read_part(file, offset, kPiece);
    offset += piece.size();
    has_ended = piece.size() < kPiece;
    return piece;
  });
}

}  // namespace ccgs::studio
