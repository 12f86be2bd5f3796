#pragma once

#include <concepts>
#include <filesystem>
#include <utility>

namespace ccgs::os {

/// A path that holds the system's own separator alone. Ours are often joined from text with `/`, and on Windows a mixed
/// path would differ from the one that Codex or the user writes.
class Path : public std::filesystem::path {
 public:
  Path() = default;
  template <typename Source>
    requires(!std::same_as<std::remove_cvref_t<Source>, Path> && std::convertible_to<Source, std::filesystem::path>)
  Path(Source&& source) : path(std::forward<Source>(source)) {  // NOLINT(*-explicit-*,*-forwarding-reference-overload)
    make_preferred();
  }

  template <typename Inner>
  [[nodiscard]] Path operator/(const Inner& inner) const {
    return Path(*this) /= inner;
  }
  [[nodiscard]] Path parent_path() const { return path::parent_path(); }
};

}  // namespace ccgs::os
