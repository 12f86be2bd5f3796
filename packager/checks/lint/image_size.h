#pragma once

#include <optional>
#include <string_view>

namespace ccgs::lint {

struct ImageSize {
  double width = 0;
  double height = 0;
};

/// From the header of a PNG, JPEG, WebP or SVG. Empty unless `bytes` are what `extension` says.
[[nodiscard]] std::optional<ImageSize> image_size(std::string_view bytes, std::string_view extension);

}  // namespace ccgs::lint
