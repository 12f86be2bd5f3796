#include "lint/silence.h"

#include <fmt/core.h>

#include <algorithm>

#include "util/glob.h"

namespace ccgs::lint {
namespace {

struct SilenceEntry {
  std::string code;
  std::string glob;  // empty for every place
  std::string text;  // a part of the message
};

SilenceEntry parse_entry(std::string_view typed) {
  const std::size_t hash = std::min(typed.find('#'), typed.size());
  const std::size_t colon = std::min(typed.find(':'), hash);
  std::string_view glob = colon < hash ? trim(typed.substr(colon + 1, hash - colon - 1)) : "";
  glob.remove_prefix(glob.starts_with("./") ? 2 : 0);
  return {replace_all(to_lower(trim(typed.substr(0, colon))), "_", "-"), std::string(glob),
          std::string(typed.substr(std::min(hash + 1, typed.size())))};
}

void check_entry(const std::string& name, const std::string& key, const Place& place, Diagnostics& diagnostics) {
  const codes::Row* known = codes::find(name);
  if (known == nullptr) {
    const Strings names = list_of(codes::kTable, [](const codes::Row& row) { return std::string(row.name); });
    diagnostics.error(
        {.code = "bad-setting",
         .place = place,
         .message = fmt::format("`{}` lists `{}`, which is no code", key, name),
         .hint = slip_hint(name, names, "use the word in brackets after `warning` or `note`, as CODE or CODE:GLOB")});
  } else if (known->severities == codes::kError) {
    diagnostics.error({.code = "bad-setting",
                       .place = place,
                       .message = fmt::format("`{}` lists `{}`, but an error always stops a build", key, name),
                       .hint = "mend its cause, or list the file in `source.exclude`"});
  }
}

}  // namespace

bool is_listed(const Strings& entries, const Diagnostic& diagnostic) {
  return diagnostic.severity != Severity::error && std::ranges::any_of(entries, [&](const std::string& typed) {
           const SilenceEntry entry = parse_entry(typed);
           if (entry.code != diagnostic.code.str() || !contains(diagnostic.message, entry.text)) {
             return false;
           }
           const auto path = RelPath::parse(diagnostic.place.file);
           return entry.glob.empty() || entry.glob == "**" || (path && glob_matches(entry.glob, *path));
         });
}

Diagnostics without_silenced(const Diagnostics& found, const model::Settings& settings) {
  Diagnostics kept;
  kept.append_if(found, [&](const Diagnostic& one) { return !is_listed(settings.silenced, one); });
  return kept;
}

void check_entries(const model::Settings& settings, Diagnostics& diagnostics) {
  for (const std::string& typed : settings.silenced) {
    check_entry(parse_entry(typed).code, "lint.silence", settings.origins.at("lint.silence"), diagnostics);
  }
  for (const std::string& typed : settings.accepted) {
    check_entry(parse_entry(typed).code, "lint.accept", settings.origins.at("lint.accept"), diagnostics);
  }
}

}  // namespace ccgs::lint
