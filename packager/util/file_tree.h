#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "util/rel_path.h"

namespace ccgs {

/// Bytes and an execute bit, and no owner or time, so output is reproducible by construction. Copies share the bytes.
class File {
 public:
  explicit File(std::string bytes = "", bool executable = false)
      : content_(std::make_shared<Content>(std::move(bytes))), executable_(executable) {}

  [[nodiscard]] const std::string& bytes() const { return content_->bytes; }
  [[nodiscard]] bool executable() const { return executable_; }
  /// The `sha256_hex` of the bytes, worked out once for all copies.
  [[nodiscard]] const std::string& sha256() const;

  [[nodiscard]] File with_execute_bit(bool executable) const {
    File copy = *this;
    copy.executable_ = executable;
    return copy;
  }

  bool operator==(const File& other) const { return executable_ == other.executable_ && bytes() == other.bytes(); }

 private:
  struct Content {
    explicit Content(std::string text) : bytes(std::move(text)) {}

    const std::string bytes;
    std::once_flag hashed;
    std::string sha256;
  };

  std::shared_ptr<Content> content_;
  bool executable_;
};

/// Whether a file at `path` is one to run. Its name and bytes decide, since Windows, a zip and many a shared drive keep
/// no execute bit.
[[nodiscard]] bool is_program(std::string_view path, std::string_view bytes);

using FileTree = std::map<RelPath, File>;

/// The file at `path`, or null.
[[nodiscard]] const File* find_file(const FileTree& tree, const RelPath& path);

/// Puts the files of `inner` under `folder`, replacing those already there.
void graft(FileTree& tree, const RelPath& folder, const FileTree& inner);

/// The files under `folder`, relative to it.
[[nodiscard]] FileTree subtree(const FileTree& tree, const RelPath& folder);

/// SHA-256, in hex, over every path, execute bit and content.
[[nodiscard]] std::string tree_hash(const FileTree& tree);

}  // namespace ccgs
