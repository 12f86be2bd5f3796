#include "lint/image_size.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>

#include "util/text.h"

namespace ccgs::lint {
namespace {

/// Bytes past the end count as absent.
std::string field(std::string_view bytes, std::size_t offset, std::size_t count) {
  return std::string(bytes.substr(std::min(offset, bytes.size()), count));
}

std::uint32_t big_endian(const std::string& bytes) {
  std::uint32_t value = 0;
  for (const char c : bytes) {
    value = (value << 8U) | static_cast<unsigned char>(c);
  }
  return value;
}

std::uint32_t little_endian(const std::string& bytes) { return big_endian({bytes.rbegin(), bytes.rend()}); }

ImageSize pixels(std::uint32_t width, std::uint32_t height) {
  return {static_cast<double>(width), static_cast<double>(height)};
}

std::optional<ImageSize> jpeg_size(std::string_view bytes) {
  for (std::size_t at = 2; field(bytes, at, 1) == "\xff";) {
    const std::uint32_t marker = big_endian(field(bytes, at + 1, 1));
    if (marker >= 0xC0 && marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {  // a frame's start
      return pixels(big_endian(field(bytes, at + 7, 2)), big_endian(field(bytes, at + 5, 2)));
    }
    at += marker == 0xFF ? 1 : 2 + big_endian(field(bytes, at + 2, 2));
  }
  return std::nullopt;
}

ImageSize webp_size(std::string_view bytes) {
  constexpr std::uint32_t kFourteenBits = 0x3FFF;
  const auto number = [&](std::size_t offset, std::size_t count) { return little_endian(field(bytes, offset, count)); };
  if (field(bytes, 12, 4) == "VP8X") {
    return pixels(number(24, 3) + 1, number(27, 3) + 1);
  }
  if (field(bytes, 12, 4) == "VP8L") {
    return pixels((number(21, 4) & kFourteenBits) + 1, ((number(21, 4) >> 14U) & kFourteenBits) + 1);
  }
  return pixels(number(26, 2) & kFourteenBits, number(28, 2) & kFourteenBits);
}

double number_in(std::string_view text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return text.ends_with('%') ? 0 : value;
}

std::optional<ImageSize> svg_size(std::string_view bytes) {
  const std::size_t start = bytes.find("<svg");
  if (start == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string tag = replace_all(one_line(bytes.substr(start, bytes.find('>', start) - start)), "'", "\"");
  const auto attribute = [&](const std::string& name) {
    const std::size_t at = tag.find(" " + name + "=\"");
    const std::string rest = at == std::string::npos ? "" : tag.substr(at + name.size() + 3);
    return rest.substr(0, rest.find('"'));
  };
  const ImageSize stated{number_in(attribute("width")), number_in(attribute("height"))};
  const Strings box = split_list(attribute("viewBox"), " ,");
  return (stated.width <= 0 || stated.height <= 0) && box.size() == 4 ? ImageSize{number_in(box[2]), number_in(box[3])}
                                                                      : stated;
}

}  // namespace

std::optional<ImageSize> image_size(std::string_view bytes, std::string_view extension) {
  if (extension == ".png" && bytes.starts_with("\x89PNG")) {
    return pixels(big_endian(field(bytes, 16, 4)), big_endian(field(bytes, 20, 4)));
  }
  if ((extension == ".jpg" || extension == ".jpeg") && bytes.starts_with("\xff\xd8")) {
    return jpeg_size(bytes);
  }
  if (extension == ".webp" && bytes.starts_with("RIFF") && field(bytes, 8, 4) == "WEBP") {
    return webp_size(bytes);
  }
  return extension == ".svg" ? svg_size(bytes) : std::nullopt;
}

}  // namespace ccgs::lint
