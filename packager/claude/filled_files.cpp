#include "claude/filled_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "util/glob.h"
#include "util/hash.h"

namespace ccgs::claude {
namespace {

/// A glob for the whole source, or a profile's, is no decision to publish the project's own records.
bool is_named_by_user(const RelPath& path, const model::Settings& settings) {
  const auto names = [&](const char* key, const Strings& globs) {
    const auto origin = settings.origins.find(key);
    return origin != settings.origins.end() && !origin->second.file.starts_with("builtin:") &&
           std::ranges::any_of(globs, [&](const std::string& glob) {
             return !has_item({"*", "**", ".claude", ".claude/", ".claude/*", ".claude/**"}, glob) &&
                    glob_matches(glob, path);
           });
  };
  return settings.stays_in_project || names("source.include", settings.include) ||
         names("documents.starters", settings.starters) || names("documents.seeds", settings.seeds);
}

/// The text between the heading and the next one; all of `text` for no heading.
std::optional<std::string_view> part_under(std::string_view text, const std::string& heading) {
  if (heading.empty()) {
    return text;
  }
  for (const std::string_view line : split_lines(text)) {
    const std::size_t level = line.find_first_not_of('#');
    if (level > 0 && level != std::string_view::npos && to_lower(trim(line.substr(level))) == to_lower(heading)) {
      const std::string_view rest = text.substr(static_cast<std::size_t>(line.data() - text.data()) + line.size());
      return rest.substr(0, rest.find("\n#"));
    }
  }
  return std::nullopt;
}

}  // namespace

Diagnostic filled_file(const Place& place, std::string_view outcome) {
  return {.code = "filled-file",
          .place = place,
          .message = fmt::format("this holds the project's own records, so {}", outcome),
          .hint = "to publish it as it is, list it in `source.include`",
          .severity = Severity::note};
}

void apply_blank_forms(os::SourceTree& source, model::Settings& settings, Diagnostics& diagnostics) {
  for (const model::BlankForm& form : settings.blanks) {
    const os::SourceTree::Entry* entry = source.find_any_case(form.path);
    if (entry == nullptr || entry->is_folder || entry->problem || is_named_by_user(entry->path, settings)) {
      continue;
    }
    const RelPath path = entry->path;
    std::string text = clean_text(source.read(path).bytes());
    const auto part = part_under(text, form.heading);
    if (!part || sha256_hex(trim(*part)) == form.sha256) {
      continue;
    }
    text.replace(static_cast<std::size_t>(part->data() - text.data()), part->size(),
                 form.heading.empty() ? form.text : "\n\n" + form.text);
    source.overlay(path, File(std::move(text)));
    if (form.heading.empty()) {
      std::erase_if(settings.patches, [&](const model::Patch& patch) { return patch.file == form.path.str(); });
    }
    diagnostics.add(filled_file({path.str()}, "the pack gets a blank form in their place"));
  }
}

bool is_left_to_project(const RelPath& path, const model::Settings& settings) {
  const bool is_filled =
      to_lower(path.str()).starts_with(".claude/agent-memory/") || any_glob_matches(settings.filled, path);
  const auto is_its_form = [&](const model::BlankForm& form) {
    return form.heading.empty() && to_lower(form.path.str()) == to_lower(path.str());
  };
  return is_filled && path.name() != ".gitkeep" && !is_named_by_user(path, settings) &&
         std::ranges::none_of(settings.blanks, is_its_form) &&
         std::ranges::find(settings.files, path, &model::AddedFile::path) == settings.files.end();
}

}  // namespace ccgs::claude
