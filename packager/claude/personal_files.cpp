#include "claude/personal_files.h"

#include <fmt/core.h>
#include <algorithm>
#include "util/glob.h"
#include "util/hash.h"
#include "util/text.h"

namespace ccgs::claude {
namespace {

bool is_personal_name(std::string_view typed) {
  const std::string name = to_lower(typed);
  if (name == ".env" || name.starts_with(".env.")) {
    return !has_item({"example", "sample", "template", "dist"}, name.substr(name.rfind('.') + 1));
  }
  if (name.ends_with(".env")) {
    return !has_item({"example", "sample", "template", "dist"}, name.substr(0, name.find('.')));
  }
  static const Strings kNames = {"agent-memory-local", ".git", ".dev.vars", ".envrc"};
  static const Strings kLogins = {
      ".credentials.json", "credentials.json", ".git-credentials", ".netrc", ".npmrc", ".pypirc", ".ssh"};
  static const Strings kEndings = {".local.md", ".local.json", ".local.yaml", ".local.yml", ".local.toml",
                                   ".p12",      ".pfx",        ".keystore",   ".jks"};
  return has_item(kNames, name) || has_item(kLogins, name) || ends_with_any(name, kEndings);
}

/// What Claude Code keeps of conversations, in a home folder that is given as a source.
bool is_session_record(const RelPath& path) {
  const auto names = split(path.str(), '/');
  return names.size() > 1 && names[0] == ".claude" &&
         (has_item({"history.jsonl", "file-history", "shell-snapshots", "session-env", "paste-cache", "plans"},
                   names[1]) ||
          (names[1] == "projects" && names.size() > 2 && names[2].starts_with('-')));
}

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
      const std::string_view rest = text.substr(offset_in(text, line) + line.size());
      return rest.substr(0, rest.find("\n#"));
    }
  }
  return std::nullopt;
}

/// A YAML text with only the top-level keys in `kept`, and no comment. Empty if it has no other key.
std::optional<std::string> with_keys_only(std::string_view yaml, const Strings& kept) {
  std::string text;
  bool is_kept = false;
  bool has_others = false;
  for (const std::string_view line : split_lines(yaml)) {
    if (trim(line).empty() || trim(line).starts_with('#') || line.starts_with("---")) {
      continue;
    }
    is_kept = is_space(line.front()) ? is_kept : has_item(kept, trim(line.substr(0, line.find(':'))));
    has_others = has_others || !is_kept;
    if (is_kept) {
      text.append(trim_end(line.substr(0, line.find(" #")))).push_back('\n');
    }
  }
  return has_others ? std::optional(text) : std::nullopt;
}

/// `text` with the part that a project has filled in as a blank form, or nothing if it is still unfilled.
std::optional<std::string> blanked(std::string text, const model::BlankForm& form) {
  if (!form.kept_keys.empty()) {
    return with_keys_only(text, form.kept_keys);
  }
  const auto part = part_under(text, form.heading);
  if (!part || contains(form.sha256, sha256_hex(trim(*part)))) {
    return std::nullopt;
  }
  return text.replace(offset_in(text, *part), part->size(), form.heading.empty() ? form.text : "\n\n" + form.text);
}

}  // namespace

bool is_personal_path(const RelPath& path) {
  return std::ranges::any_of(split(path.str(), '/'), is_personal_name) || is_session_record(path);
}

bool is_secret_key(std::string_view bytes) {
  constexpr std::size_t kHeadBytes = 400;
  const std::string_view head = trim(without_bom(bytes.substr(0, kHeadBytes)));
  const std::string_view line = rest_of_line(head, 0);
  return (line.starts_with("-----BEGIN ") && contains(line, "PRIVATE KEY")) ||
         line.starts_with("PuTTY-User-Key-File") ||
         (line.starts_with("untrusted comment:") && contains(head, "\nRWQAAEIy")) || contains(head, "\nRWRTY0Iy") ||
         (head.starts_with('{') && contains(head, R"("private_key": "-----BEGIN)"));
}

bool is_litter(std::string_view name) {
  static const Strings kNames = {".git",          ".DS_Store",   "Thumbs.db",      "__pycache__",
                                 ".pytest_cache", ".mypy_cache", ".ccgs-pack-work"};
  return has_item(kNames, name) || name.ends_with(".pyc") || name.ends_with(".swp") || name.ends_with('~');
}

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
    const auto text = blanked(clean_text(source.read(path).bytes()), form);
    if (!text) {
      continue;
    }
    source.overlay(path, File(*text));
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
