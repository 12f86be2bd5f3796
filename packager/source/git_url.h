#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/text.h"

namespace ccgs::source {

struct GitUrl {
  std::string for_git;  // as typed, credentials included
  std::string shown;    // for everything else
  std::string ref;      // empty for the default branch
  std::string name;     // of the folder that `git clone` would make
  Strings secrets;      // what `shown` leaves out

  /// `shown`, with the ref.
  [[nodiscard]] std::string label() const { return ref.empty() ? shown : shown + "#" + ref; }
  [[nodiscard]] std::string without_secrets(std::string_view text) const;
};

/// The URL's parts; empty if git would take `argument` for a path. Throws a `Failure` (bad-url) that never quotes it.
[[nodiscard]] std::optional<GitUrl> parse_git_url(std::string_view argument);

/// `text`, which may quote any of `arguments`, without the credentials of those that are URLs.
[[nodiscard]] std::string without_credentials(std::string text, const Strings& arguments);

}  // namespace ccgs::source
