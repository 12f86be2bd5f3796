#pragma once

#include <set>

#include "diff/contents.h"

/// Tells the files that can run, or steer what runs, from those that are only text for the model.
namespace ccgs::diff {

class FileKinds {
 public:
  explicit FileKinds(const Contents& contents);

  /// `key` is one of `Contents::files`, though perhaps of another version.
  [[nodiscard]] Kind kind_of(const std::string& key, const PackFile& file) const;
  /// Whether a hook or a server names the file, or a file that they lead to does.
  [[nodiscard]] bool is_named(const PackFile& file) const;

 private:
  void add_names(std::string_view text);

  std::set<std::string, std::less<>> names_;  // each word that could be a file's name, also with its folder
  bool has_programs_ = false;
};

}  // namespace ccgs::diff
