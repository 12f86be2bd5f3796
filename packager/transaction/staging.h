#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "transaction/root.h"
#include "util/file_changes.h"
#include "util/rel_path.h"

namespace ccgs::transaction {

struct Move {
  RelPath path;
  std::string before;  // the `Root::fingerprint` expected there

  bool operator==(const Move&) const = default;
};

/// What a transaction does, in this order.
struct Journal {
  std::vector<Move> removals;
  std::vector<Move> placements;  // each moves its `staged_path`, a file or a whole folder, to `path`
  std::vector<RelPath> prunings;

  /// Whether content that exists would be replaced or removed, which is when a power cut could lose something.
  [[nodiscard]] bool destroys() const;
  bool operator==(const Journal&) const = default;
};

/// The transaction is committed once this file exists.
[[nodiscard]] RelPath journal_path();
/// A place in the work folder.
[[nodiscard]] RelPath work_path(std::string_view name, std::size_t index = 0);
[[nodiscard]] inline RelPath staged_path(std::size_t placement) { return work_path("new", placement); }

[[nodiscard]] std::string journal_text(const Journal& journal);
/// Throws a `Failure` (bad-journal, newer-format) that names `file`.
[[nodiscard]] Journal parse_journal(std::string_view text, const std::string& file);

struct StagedFile {
  RelPath path;    // in the work folder
  RelPath target;  // where it ends up
  File file;
  std::optional<unsigned> permissions;
};

/// What to put in the work folder, and the journal that moves it into place.
struct Staging {
  Journal journal;
  std::vector<RelPath> folders;  // parents first
  std::vector<StagedFile> files;
};

/// Plans the staging of `changes`, and only reads. Throws a `Failure` (unsafe-path, in-the-way, changed-meanwhile,
/// conflicting-changes).
[[nodiscard]] Staging plan_staging(const Root& root, const FileChanges& changes);

/// Fills the work folder, which must exist and be empty.
void write_staging(const Root& root, const Staging& staging);

[[nodiscard]] Failure changed_meanwhile(const Root& root, const RelPath& path);

}  // namespace ccgs::transaction
