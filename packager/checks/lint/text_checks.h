#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/diagnostic.h"
#include "util/file_tree.h"

/// Checks that need only the text of one file. Each reports a line at most once.
namespace ccgs::lint {

/// Checks the text of one file, if it is UTF-8: secrets, machine paths and hidden characters.
void check_text(const File& file, const std::string& name, Diagnostics& diagnostics);

struct FoundSecret {
  Diagnostic warning;  // names the kind, and never the value
  std::string value;   // or a piece of it, as the file spells it
};

/// Each likely secret. In a binary file, only private keys.
[[nodiscard]] std::vector<FoundSecret> find_secrets(std::string_view text, const std::string& file);

/// `text` with `•••` for each likely secret, and with as many lines as before.
[[nodiscard]] std::string without_secrets(std::string_view text);

/// The diagnostics with `•••` for each likely secret, since a message may quote the source.
[[nodiscard]] Diagnostics with_secrets_hidden(std::vector<Diagnostic> found);

}  // namespace ccgs::lint
