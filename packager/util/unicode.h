#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ccgs {

/// The offset of the first byte that is not UTF-8, or `npos`.
[[nodiscard]] std::size_t find_invalid_utf8(std::string_view bytes);
[[nodiscard]] inline bool is_utf8(std::string_view bytes) { return find_invalid_utf8(bytes) == std::string_view::npos; }

/// UTF-16 without a byte-order mark passes for UTF-8, but for its zeros.
[[nodiscard]] inline bool is_text(std::string_view bytes) {
  return bytes.find('\0') == std::string_view::npos && is_utf8(bytes);
}

/// `bytes` as clean text (see `clean_text`). Throws a `Failure` (not-utf8) that names `file`.
[[nodiscard]] std::string decode_text(std::string_view bytes, const std::string& file);

/// Equal for two names that a case-blind or normalising file system takes for one.
[[nodiscard]] std::string fold_name(std::string_view name);

/// The text in Unicode's composed form, NFC.
[[nodiscard]] std::string composed(std::string_view text);

/// The text without accents: "café" as "cafe".
[[nodiscard]] std::string without_accents(std::string_view text);

/// The text with control characters and invalid bytes as `\xNN`, so that a terminal or JSON shows it and does not obey
/// it.
[[nodiscard]] std::string printable(std::string_view bytes);

/// The text in at most `limit` characters, cut at a space and ending in `…` when longer.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t limit);

/// The characters of UTF-8 text, as Codex counts them. A byte that is not UTF-8 becomes U+FFFD.
[[nodiscard]] std::u32string code_points(std::string_view text);

}  // namespace ccgs
