#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace ccgs {

/// A path that cannot leave its root: UTF-8 segments joined by `/`, none of them empty, `.` or `..`, with no
/// backslash, drive letter or control character. The default value is the root itself.
/// A folder sorts directly before its children, and this is the order of all output.
class RelPath {
 public:
  RelPath() = default;
  /// Throws a `Failure` (bad-path) unless `parse` accepts `text`.
  explicit RelPath(std::string_view text);

  /// Accepts exactly the form above, so never the root.
  [[nodiscard]] static std::optional<RelPath> parse(std::string_view text);

  /// Follows `reference` from this folder as people write it, `./` and `..` included. Empty if it leaves the root.
  [[nodiscard]] std::optional<RelPath> resolve(std::string_view reference) const;

  [[nodiscard]] const std::string& str() const { return text_; }
  [[nodiscard]] bool is_root() const { return text_.empty(); }
  [[nodiscard]] RelPath parent() const;
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::string_view stem() const;
  /// The extension in lower case and with its dot; empty if there is none.
  [[nodiscard]] std::string extension() const;

  /// Whether the path lies below `folder`, which is not below itself.
  [[nodiscard]] bool is_under(const RelPath& folder) const;
  [[nodiscard]] std::optional<RelPath> relative_to(const RelPath& folder) const;

  [[nodiscard]] RelPath operator/(const RelPath& inner) const;
  [[nodiscard]] RelPath operator/(std::string_view inner) const { return *this / RelPath(inner); }

  bool operator==(const RelPath&) const = default;
  std::strong_ordering operator<=>(const RelPath& other) const;

 private:
  static RelPath checked_already(std::string text);

  std::string text_;
};

/// Whether the text starts as `C:` does.
[[nodiscard]] bool has_drive(std::string_view text);
/// Whether the text is a whole path on some system: `/a`, `C:\a`, `C:/a` or `\\host\a`.
[[nodiscard]] bool is_absolute_path(std::string_view text);
/// Why Windows cannot hold a file or folder of this name, or would take it for another. Empty if all is well.
[[nodiscard]] std::string fault_on_windows(std::string_view name);

}  // namespace ccgs

template <>
struct std::hash<ccgs::RelPath> {
  std::size_t operator()(const ccgs::RelPath& path) const { return std::hash<std::string>()(path.str()); }
};
