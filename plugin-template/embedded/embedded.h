#pragma once

#include <span>
#include <string_view>

#include "util/file_tree.h"

/// The data under plugin-template/, compiled into the binary.
namespace ccgs::embedded {

struct Entry {
  std::string_view path;
  std::string_view bytes;
};

[[nodiscard]] std::span<const Entry> entries();

/// The file at `path`, which must exist.
[[nodiscard]] std::string_view text(std::string_view path);

/// The files under `folder`, relative to it. One that starts with `#!` is executable.
[[nodiscard]] FileTree tree(std::string_view folder);

}  // namespace ccgs::embedded
