#include "transaction/staging.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "util/checked_field.h"
#include "util/parallel.h"

namespace ccgs::transaction {
namespace {

unsigned kept_permissions(const os::Status& old, bool executable) {
  if (old.executable() == executable) {
    return old.permissions;
  }
  return executable ? old.permissions | 0100U | ((old.permissions & 0044U) >> 2U) : old.permissions & 0666U;
}

class StagingPlanner {
 public:
  explicit StagingPlanner(const Root& root) : root_(root), guard_(root) {}

  Staging plan(const FileChanges& changes) && {
    // Removals go first, because they decide what is in the way of the rest.
    for (const FileChange& change : changes.files) {
      if (!change.file) {
        remove(change);
      }
    }
    for (const FileChange& change : changes.files) {
      if (change.file) {
        write(change);
      }
    }
    std::set<RelPath> kept;
    for (const RelPath& folder : changes.make_folders) {
      const RelPath path = destination(folder).path;
      need_folder(path);
      kept.insert(path);
    }
    std::set<RelPath, std::greater<>> deepest_first;
    for (const RelPath& folder : changes.prune_folders) {
      if (const Resolved found = guard_.entry(folder);
          found.status.kind == os::Kind::directory && !kept.contains(found.path)) {
        deepest_first.insert(found.path);
      }
    }
    staging_.journal.prunings.assign(deepest_first.begin(), deepest_first.end());
    return std::move(staging_);
  }

 private:
  void remove(const FileChange& change) {
    const Resolved found = guard_.entry(change.path);
    if (found.status.kind == os::Kind::directory) {
      throw in_the_way(found.path, "this is a folder, where a file was to be removed");
    }
    const std::string before = checked_fingerprint(change, found);
    if (!before.empty() && removed_.insert(found.path).second) {
      staging_.journal.removals.push_back({found.path, before});
      removes_link_ = removes_link_ || found.status.kind == os::Kind::link;
    }
  }

  /// Refuses a way through a link that is to be removed, since nothing would be at `path` afterwards.
  Resolved destination(const RelPath& path) {
    for (RelPath part = path; removes_link_ && !part.is_root(); part = part.parent()) {
      if (const Resolved found = guard_.entry(part);
          found.status.kind == os::Kind::link && removed_.contains(found.path)) {
        throw conflict(found.path);
      }
    }
    return guard_.target(path);
  }

  void write(const FileChange& change) {
    const Resolved found = destination(change.path);
    if (folders_.contains(found.path) || removed_.contains(found.path) || !written_.insert(found.path).second) {
      throw conflict(found.path);
    }
    check_replaceable(found);
    const std::string before = checked_fingerprint(change, found);
    std::optional<unsigned> permissions = change.permissions;
    if (root_.rules().exact_modes) {
      permissions = change.file->executable() ? 0755U : 0644U;
    } else if (!permissions && found.status.kind == os::Kind::file) {
      permissions = kept_permissions(found.status, change.file->executable());
    }
    staging_.files.push_back({stage({found.path, before}), found.path, *change.file, permissions});
  }

  void check_replaceable(const Resolved& found) const {
    if (found.status.kind == os::Kind::other) {
      throw in_the_way(found.path, "this is not a plain file");
    }
    if (found.status.kind == os::Kind::directory) {
      for (const RelPath& path : root_.files_in(found.path)) {
        if (!removed_.contains(path)) {
          throw in_the_way(path, "this is inside `" + found.path.str() + "`, which has to become a file");
        }
      }
    }
  }

  [[nodiscard]] std::string checked_fingerprint(const FileChange& change, const Resolved& found) const {
    std::string before = found.status.kind == os::Kind::missing ? "" : root_.fingerprint(found.path);
    if (change.seen && *change.seen != content_hash(found, before)) {
      throw changed_meanwhile(root_, found.path);
    }
    return before;
  }

  /// What a planner gets by reading the path.
  [[nodiscard]] std::string content_hash(const Resolved& found, const std::string& fingerprint) const {
    if (found.status.kind == os::Kind::link) {
      const auto file = os::read_if_present(root_.at(found.path));
      return file ? file->sha256() : "";
    }
    return found.status.kind == os::Kind::directory ? "" : fingerprint;
  }

  /// The place in the work folder for a step's content. Inside a new folder it needs no step of its own.
  RelPath stage(const Move& step) {
    if (const auto folder = need_folder(step.path.parent())) {
      return *folder / step.path.name();
    }
    staging_.journal.placements.push_back(step);
    return staged_path(staging_.journal.placements.size() - 1);
  }

  /// Where the folder is staged; empty if it exists already.
  std::optional<RelPath> need_folder(const RelPath& path) {
    if (const auto known = folders_.find(path); known != folders_.end()) {
      return known->second;
    }
    if (written_.contains(path)) {
      throw conflict(path);
    }
    std::optional<RelPath> staged;
    const os::Kind kind = guard_.target(path).status.kind;
    if (kind == os::Kind::missing || removed_.contains(path)) {
      staged = stage({path});
      staging_.folders.push_back(*staged);
    } else if (kind != os::Kind::directory) {
      throw in_the_way(path, "this is a file, where a folder is needed");
    } else if (!path.is_root()) {
      need_folder(path.parent());
    }
    folders_.emplace(path, staged);
    return staged;
  }

  [[nodiscard]] Failure in_the_way(const RelPath& path, const std::string& message) const {
    return root_.failure(path, "in-the-way", message, "move it away and run the command again");
  }

  [[nodiscard]] Failure conflict(const RelPath& path) const {
    return root_.failure(path, "conflicting-changes", "two different changes lead to this path",
                         "if a link joins two paths here, put a real file or folder in its place");
  }

  const Root& root_;
  PathGuard guard_;
  Staging staging_;
  std::set<RelPath> removed_;
  bool removes_link_ = false;
  std::set<RelPath> written_;
  std::map<RelPath, std::optional<RelPath>> folders_;
};

constexpr int kJournalFormat = 1;

Json steps_json(const std::vector<Move>& steps) {
  return list_of(steps, [](const Move& step) { return Json{{"path", step.path.str()}, {"before", step.before}}; });
}

std::vector<Move> read_moves(const CheckedField& list) {
  return list_of(list.as_list(),
                 [](const CheckedField& move) { return Move{move["path"].as_path(), move["before"].as_text()}; });
}

}  // namespace

Staging plan_staging(const Root& root, const FileChanges& changes) { return StagingPlanner(root).plan(changes); }

void write_staging(const Root& root, const Staging& staging) {
  // New files are flushed too when anything is destroyed, since one of them may be its backup.
  const bool durable = staging.journal.destroys();
  // The planner lists a folder before those inside it.
  for (const RelPath& folder : staging.folders) {
    root.create_folder(folder);
  }
  parallel_for(staging.files.size(), [&](std::size_t index) {
    const StagedFile& staged = staging.files[index];
    try {
      root.create_file(staged.path, staged.file, {.permissions = staged.permissions, .durable = durable});
    } catch (const Failure& failure) {
      throw failure.at({root.at(staged.target).string()});
    }
  });
  if (durable) {
    for (const RelPath& folder : staging.folders) {
      root.sync(folder);
    }
  }
}

Failure changed_meanwhile(const Root& root, const RelPath& path) {
  return root.failure(path, "changed-meanwhile", "this changed while ccgs-pack was running", "run the command again");
}

bool Journal::destroys() const {
  return !removals.empty() || std::ranges::any_of(placements, [](const Move& step) { return !step.before.empty(); });
}

RelPath journal_path() { return RelPath(kWorkFolder) / "journal.json"; }

RelPath work_path(std::string_view name, std::size_t index) {
  return RelPath(fmt::format("{}/{}-{}", kWorkFolder, name, index));
}

std::string journal_text(const Journal& journal) {
  return json_text({{"format", kJournalFormat},
                    {"remove", steps_json(journal.removals)},
                    {"place", steps_json(journal.placements)},
                    {"prune", list_of(journal.prunings, &RelPath::str)}});
}

Journal parse_journal(std::string_view text, const std::string& file) {
  const CheckedField stored = CheckedField::of_stored(
      text, file,
      {.version = kJournalFormat,
       .code = "bad-journal",
       .message = "the journal of an interrupted run is damaged",
       .hint = fmt::format("move `{}` away and run the command again; the files that the run had already "
                           "replaced or removed are in it",
                           kWorkFolder),
       .hint_if_newer = "a newer ccgs-pack was interrupted here; run that version again, so that it can finish"});
  return {read_moves(stored["remove"]), read_moves(stored["place"]),
          list_of(stored["prune"].as_list(), &CheckedField::as_path)};
}

}  // namespace ccgs::transaction
