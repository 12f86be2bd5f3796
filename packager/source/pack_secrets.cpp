#include "source/pack_secrets.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "lint/silence.h"
#include "lint/source_check.h"
#include "model/settings_text.h"
#include "util/glob.h"
#include "util/parallel.h"

namespace ccgs::source {
namespace {

bool emits_text(const emit::Emitted& emitted, const std::vector<model::Disposition>& report, const std::string& text) {
  const auto in_file = [&](const auto& entry) { return contains(entry.second.bytes(), text); };
  return std::ranges::any_of(emitted.project, in_file) || std::ranges::any_of(emitted.plugin, in_file) ||
         std::ranges::any_of(report, [&](const model::Disposition& line) {
           return contains(line.item, text) || contains(line.reason, text) || contains(line.risk, text);
         });
}

std::string silencing_hint(const Place& place, const model::Settings& settings) {
  const std::string entry = "likely-secret:" + (RelPath::parse(place.file) ? glob_for(place.file) : "**");
  Strings entries = settings.silenced;  // `--set` replaces the list
  entries.push_back(entry);
  return fmt::format("; if it is no secret, list \"{}\" in `lint.silence`, as with `--set {}`", entry,
                     shell_quote("lint.silence=" + join(entries, ",")));
}

}  // namespace

std::vector<lint::FoundSecret> secrets_in_files(os::SourceTree& saved, os::SourceTree& patched,
                                                const std::string& label) {
  const FileTree read = patched.files_read();
  const std::vector<std::pair<RelPath, File>> files(read.begin(), read.end());
  std::vector<lint::FoundSecret> secrets;
  for (auto& found : parallel_map(files, [&](const std::pair<RelPath, File>& file) {
         return lint::find_secrets(file.second.bytes(), label + file.first.str());
       })) {
    for (lint::FoundSecret& secret : found) {
      secret.warning.place = lint::saved_place({saved, patched, label}, secret.warning.place);
      secrets.push_back(std::move(secret));
    }
  }
  return secrets;
}

std::vector<lint::FoundSecret> secrets_in_settings(model::Settings settings) {
  std::vector<lint::FoundSecret> secrets;
  const auto scan = [&](const std::string& text, const Place& origin) {
    for (lint::FoundSecret& secret : lint::find_secrets(text, origin.file)) {
      secret.warning.place = origin;
      secrets.push_back(std::move(secret));
    }
  };
  for (const model::Setting& setting : model::setting_table(settings)) {
    const Json value = model::value_of(setting);
    scan(value.is_string() ? value.get<std::string>() : value.dump(), settings.origins[setting.key]);
  }
  for (const model::Rewrite& rewrite : settings.rewrites) {
    scan(rewrite.new_text, rewrite.origin);
  }
  return secrets;
}

void refuse_secrets(const std::vector<lint::FoundSecret>& secrets, const emit::Emitted& emitted,
                    const model::Settings& settings, Diagnostics& diagnostics) {
  // Each search goes through the whole pack, and one error is enough to stop it.
  constexpr std::size_t kMostListed = 100;
  const auto report = secrets.empty() ? std::vector<model::Disposition>() : emitted.report.all();
  std::size_t errors = 0;
  for (const lint::FoundSecret& secret : secrets) {
    Diagnostic found = secret.warning;
    if (errors == kMostListed || lint::is_listed(settings.silenced, found) ||
        !emits_text(emitted, report, secret.value)) {
      continue;
    }
    if (!lint::is_listed(settings.accepted, found)) {
      found.severity = Severity::error;
      found.hint += silencing_hint(found.place, settings);
      ++errors;
    }
    diagnostics.add(std::move(found));
  }
}

}  // namespace ccgs::source
