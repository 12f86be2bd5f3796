#pragma once

#include <string>
#include <string_view>
#include <tuple>

#include "util/unicode.h"

namespace ccgs::signing {

/// Throws a `Failure` (not-utf8) for what PowerShell's `>` saves. Other bytes may stand in a minisign comment.
inline void refuse_utf16(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ||
      (bytes.size() > 3 && ((bytes[0] == 0 && bytes[2] == 0) != (bytes[1] == 0 && bytes[3] == 0)))) {
    std::ignore = decode_text(bytes, file);
  }
}

}  // namespace ccgs::signing
