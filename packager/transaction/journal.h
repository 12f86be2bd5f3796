#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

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

}  // namespace ccgs::transaction
