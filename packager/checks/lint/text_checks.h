#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/diagnostic.h"

/// Checks that need only the text of one file. Each reports a line at most once.
namespace ccgs::lint {

/// Characters that a model reads and a reviewer does not see. `text` is UTF-8, without its byte-order mark.
void check_hidden_unicode(std::string_view text, const std::string& file, Diagnostics& diagnostics);

/// Paths into one person's home folder.
void check_machine_paths(std::string_view text, const std::string& file, Diagnostics& diagnostics);

struct FoundSecret {
  Diagnostic warning;  // names the kind, and never the value
  std::string value;   // or a piece of it, as the file spells it
};

/// Each likely secret. In a binary file, only private keys.
[[nodiscard]] std::vector<FoundSecret> find_secrets(std::string_view text, const std::string& file);

/// The diagnostic with `•••` for each likely secret, since a message may quote the source.
[[nodiscard]] Diagnostic with_secrets_hidden(Diagnostic diagnostic);

}  // namespace ccgs::lint
