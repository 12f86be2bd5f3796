#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "os/disk.h"

/// A cheap look at files that another program is writing. Anything but a readable plain file gives nothing.
namespace ccgs::os {

using Time = std::chrono::time_point<std::chrono::system_clock, std::chrono::nanoseconds>;

struct FileTimes {
  Time written;
  Time placed;  // also moves when it is renamed or unpacked, and no program can set it back
};

[[nodiscard]] std::optional<FileTimes> file_times(const Path& path);

/// At most `limit` bytes.
[[nodiscard]] std::string read_head(const Path& path, std::size_t limit);
[[nodiscard]] std::string read_tail(const Path& path, std::size_t limit);

}  // namespace ccgs::os
