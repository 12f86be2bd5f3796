#include "marketplace/checksums.h"

#include <algorithm>

#include "util/diagnostic.h"
#include "util/text.h"

namespace ccgs::marketplace {
namespace {

constexpr std::size_t kDigits = 64;

/// The digits, a space, a space or `*`, and the name.
std::optional<Checksum> parse_line(std::string_view line) {
  const std::string sum = to_lower(line.substr(0, kDigits));
  const std::string_view rest = line.substr(sum.size());
  if (sum.find_first_not_of("0123456789abcdef") != std::string::npos ||
      !(rest.starts_with("  ") || rest.starts_with(" *"))) {
    return std::nullopt;
  }
  const auto path = RelPath().resolve(rest.substr(2));
  return path && !path->is_root() ? std::optional(Checksum{*path, sum}) : std::nullopt;
}

}  // namespace

std::vector<Checksum> parse_checksums(std::string_view text, const std::string& file) {
  const auto bad = [&](int line, std::string message) {
    return Failure({.code = "bad-checksums",
                    .place = {file, line},
                    .message = std::move(message),
                    .hint = "build the release again, or write the list with `sha256sum` in its own folder"});
  };
  std::vector<Checksum> listed;
  int number = 0;
  for (const std::string_view line : split_lines(without_bom(text))) {
    ++number;
    if (const auto checksum = parse_line(line)) {
      listed.push_back(*checksum);
    } else if (!trim(line).empty() && !line.starts_with('#')) {
      throw bad(number, "this line is not a SHA-256 sum and the name of a file inside this folder");
    }
  }
  if (listed.empty()) {
    throw bad(0, "this lists no file");
  }
  return listed;
}

File read_listed_file(const os::Path& folder, const Checksum& listed) {
  const os::Path path = folder / listed.path.str();
  const auto file = os::read_if_present(path);
  if (!file) {
    throw Failure({.code = "missing-file",
                   .place = {path.string()},
                   .message = "SHA256SUMS lists this file, but it is not here",
                   .hint = "put it beside SHA256SUMS, or name only the archives that you have"});
  }
  if (file->sha256() != listed.sha256) {
    throw Failure({.code = "checksum-mismatch",
                   .place = {path.string()},
                   .message = "this file does not have the sum that SHA256SUMS lists",
                   .hint = "do not use it; download or build the whole release again"});
  }
  return *file;
}

}  // namespace ccgs::marketplace
