#pragma once

#include "util/text.h"

namespace ccgs::lint {

/// The lists of `tables/lint.toml`, which explains each.
struct KnownNames {
  Strings commands;
  Strings agents;
  Strings folders;
  Strings web_words;
  Strings tools;
  Strings code_like_tools;
  Strings word_like_tools;
};

[[nodiscard]] const KnownNames& known_names();

}  // namespace ccgs::lint
