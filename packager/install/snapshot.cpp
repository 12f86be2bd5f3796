#include "install/snapshot.h"

#include <fmt/format.h>

#include "util/unicode.h"

namespace ccgs::install {
namespace {

// `.claude/skills/NAME/FILE` is the deepest place where people share files between the two tools.
constexpr int kLinkDepth = 3;

/// The paths that Claude Code also sees, through a link of its own, each with that link.
class ClaudeAliases {
 public:
  explicit ClaudeAliases(const transaction::Root& root) : root_(root) { scan(RelPath(".claude"), kLinkDepth); }

  /// Throws a `Failure` if a write to `path`, which holds no link, would change what Claude Code reads.
  void check(const RelPath& path) {
    if (path.name() == "AGENTS.md") {
      scan(path.parent() / "CLAUDE.md", 0);
    }
    for (const auto& [target, link] : links_) {
      if (path == target || path.is_under(target)) {
        throw root_.failure(
            link, "unsafe-path",
            fmt::format("this links to `{}`, so a write there would change Claude Code's files", target.str()),
            "put a real file or folder in place of the link");
      }
    }
  }

 private:
  void scan(const RelPath& path, int depth) {
    const os::Kind kind = root_.kind(path);
    if (kind == os::Kind::link) {
      const os::Path target = os::real_path(root_.at(path.parent()) / os::link_target(root_.at(path)));
      if (const auto inner = RelPath::parse(target.lexically_relative(root_.path()).generic_string())) {
        links_.emplace(*inner, path);
      }
    } else if (kind == os::Kind::directory && depth > 0 && path.name() != "worktrees") {
      for (const os::DirectoryEntry& entry : os::visible_entries(root_.at(path))) {
        if (const auto name = RelPath::parse(entry.name); name && entry.kind != os::Kind::file) {
          // Claude Code reads nothing through a link that cannot be resolved.
          succeeds([&] { scan(path / *name, depth - 1); });
        }
      }
    }
  }

  const transaction::Root& root_;
  std::map<RelPath, RelPath> links_;
};

class SnapshotReader {
 public:
  explicit SnapshotReader(const os::Path& project) : root_(project, project_rules()), guard_(root_), aliases_(root_) {
    const std::string typed = (project / "").lexically_normal().generic_string();
    snapshot_.prefix = typed == "." || typed == "./" ? "" : typed;
  }

  plan::Snapshot read(const std::set<RelPath>& paths) && {
    for (const RelPath& path : paths) {
      try {
        aliases_.check(guard_.target(path).path);
      } catch (const Failure& failure) {
        snapshot_.unwritable.emplace(path, failure.diagnostic());
      }
      visit(path);
    }
    return std::move(snapshot_);
  }

 private:
  /// Says whether `path` is a folder.
  bool visit(const RelPath& path) {
    if (path.is_root() || !seen_.insert(path).second) {
      return path.is_root() || snapshot_.folders.contains(path);
    }
    try {
      const os::Status status = visit(path.parent()) ? os::target_status(root_.at(path)) : os::Status();
      if (status.kind == os::Kind::directory) {
        snapshot_.folders.insert(path);
      } else if (status.kind != os::Kind::missing) {
        snapshot_.files.emplace(path, os::read_file(root_.at(path)));
        snapshot_.permissions.emplace(path, status.permissions);
      }
    } catch (const Failure& failure) {
      snapshot_.unreadable.emplace(path, failure.diagnostic());
    }
    return snapshot_.folders.contains(path);
  }

  transaction::Root root_;
  transaction::PathGuard guard_;
  ClaudeAliases aliases_;
  std::set<RelPath> seen_;
  plan::Snapshot snapshot_;
};

}  // namespace

transaction::RootRules project_rules() {
  return {.forbidden = [](std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return name == ".claude" || name == "claude.md" || name == "claude.local.md" || path == ".codex/memories";
  }};
}

bool is_in_claude_folder(const os::Path& folder) {
  const std::string path = fold_name(os::real_path(folder).generic_string()) + "/";
  const std::size_t last = path.rfind("/.claude/");
  return last != std::string::npos && !std::string_view(path).substr(last).starts_with("/.claude/worktrees/");
}

plan::Snapshot take_snapshot(const os::Path& project, const std::set<RelPath>& paths) {
  return SnapshotReader(project).read(paths);
}

}  // namespace ccgs::install
