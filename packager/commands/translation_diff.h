#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundle/layout.h"
#include "diff/translation.h"
#include "source/source_settings.h"

namespace ccgs::commands {

struct TranslationRequest {
  std::string source;
  source::SourceOptions options;
  std::optional<bundle::Layout> layout;  // by default a plugin stays a plugin, and a project becomes loose files
};

/// What translation changes in one file.
struct FileTranslation {
  std::string path;  // in the source
  std::string pack;  // the first that changes it in this way
  bool is_script = false;
  diff::TextDiff diff;
};

struct TranslationResult {
  std::vector<std::pair<std::string, bundle::Layout>> packs;
  std::vector<FileTranslation> files;  // scripts first, then by path
};

/// Runs nothing of the source, and hides its likely secrets. Throws a `Failure`, or gives no files after an error.
[[nodiscard]] TranslationResult diff_translation(const TranslationRequest& request, Diagnostics& diagnostics);

}  // namespace ccgs::commands
