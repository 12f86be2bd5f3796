#pragma once

#include "source/git_source.h"

namespace ccgs::source {

/// The file at `url`, fetched with curl; empty if the server has none. It holds at most `limit` bytes. Throws a
/// `Failure` (missing-program, download-failed, download-too-large, truncated, error-page).
[[nodiscard]] std::optional<File> download(const GitUrl& url, std::size_t limit, bool shows_progress);

}  // namespace ccgs::source
