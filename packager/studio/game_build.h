#pragma once

#include <map>
#include <string>
#include <string_view>

#include "studio/game.h"

namespace ccgs::studio {

inline constexpr std::string_view kBuildIgnoreFile = "production/qa/build-ignore.txt";

/// The names and content of the game's files, committed or not. Making one only reads, so `.git` may be read-only.
class GameBuild {
 public:
  explicit GameBuild(const Game& game);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const std::map<std::string, std::string>& hashes() const { return hashes_; }
  /// Whether a receipt's `build` is this one.
  [[nodiscard]] bool is(const std::string& recorded) const { return recorded == id_ || recorded == stored_id_; }
  /// The files that differ from those of `earlier`, in order.
  [[nodiscard]] Strings changes_since(const GameBuild& earlier) const;
  /// Whether a file at `path` would be one of the game's.
  [[nodiscard]] bool counts(const std::string& path) const;

 private:
  [[nodiscard]] bool is_left_out(const std::string& path) const;
  void add_files_below(const Game& game, const std::string& folder, bool takes_links, Strings& paths) const;

  Strings ignored_;
  std::map<std::string, std::string> hashes_;
  std::string id_;
  std::string stored_id_;  // the first receipts also counted the settings and two folders of output
};

/// The SHA-256 of a file of any size. Throws a `Failure` if it cannot be read.
[[nodiscard]] std::string hash_of_file(const os::Path& file);

}  // namespace ccgs::studio
