#pragma once

#include <span>
#include <string_view>

#include "util/file_tree.h"
#include "util/json.h"

/// The data under plugin-template/, compiled into the binary.
namespace ccgs::embedded {

struct Entry {
  std::string_view path;
  std::string_view bytes;
};

[[nodiscard]] std::span<const Entry> entries();

/// The file at `path`, which must exist.
[[nodiscard]] std::string_view text(std::string_view path);

/// The Mustache template at `path`, filled with `data`. A section is left out for an empty text too.
/// `escape` is applied to each value, except to one written as `{{&key}}`.
[[nodiscard]] std::string filled(std::string_view path, const Json& data,
                                 std::string (*escape)(const std::string&) = nullptr);

/// The files under `folder`, relative to it. One that starts with `#!` is executable.
[[nodiscard]] FileTree tree(std::string_view folder);

}  // namespace ccgs::embedded
