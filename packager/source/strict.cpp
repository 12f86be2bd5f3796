#include "source/strict.h"

#include <algorithm>

#include "lint/silence.h"

namespace ccgs::source {
namespace {

bool accepts(const LoadedPack& loaded, Diagnostic diagnostic) {
  std::string& file = diagnostic.place.file;
  if (file == with_prefix({"."}, loaded.prefix).file) {
    file = ".";
  } else if (file.starts_with(loaded.prefix)) {
    file.erase(0, loaded.prefix.size());
  } else if (with_prefix({file}, loaded.prefix).file != file) {
    return false;  // another source's
  }
  return lint::is_listed(loaded.settings.accepted, diagnostic);
}

}  // namespace

void escalate_warnings(Diagnostics& diagnostics, const std::vector<LoadedPack>& packs) {
  Diagnostics judged;
  for (Diagnostic diagnostic : diagnostics.all()) {
    // A fresh clone gives the same pack without that warning.
    if (diagnostic.severity == Severity::warning && diagnostic.code != "ignored-file" &&
        std::ranges::none_of(packs, [&](const LoadedPack& loaded) { return accepts(loaded, diagnostic); })) {
      diagnostic.severity = Severity::error;
    }
    judged.add(std::move(diagnostic));
  }
  diagnostics = std::move(judged);
}

}  // namespace ccgs::source
