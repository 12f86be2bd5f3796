#pragma once

#include <span>

#include "embedded/embedded.h"
#include "util/text.h"

/// The runners that this ccgs-pack puts into packs.
namespace ccgs::shipped {

[[nodiscard]] std::span<const embedded::Entry> entries();

/// By name, such as `ccgs-hook-linux-x64`.
[[nodiscard]] const FileTree& runners();
/// A sentence on the platforms that it has no runner for. Empty if it has them all.
[[nodiscard]] std::string missing_platforms();

enum class Likeness { no_runner, same, other };

/// How the runners among `files` compare with ours. One for a platform that we have none for does not count.
[[nodiscard]] Likeness likeness_of(const FileTree& files);

}  // namespace ccgs::shipped
