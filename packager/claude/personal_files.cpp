#include "claude/personal_files.h"

#include <algorithm>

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
  static const Strings kNames = {"ccgs-pack.local.toml",
                                 "agent-memory-local",
                                 ".credentials.json",
                                 "credentials.json",
                                 ".dev.vars",
                                 ".envrc",
                                 ".netrc",
                                 ".npmrc",
                                 ".pypirc",
                                 ".ssh",
                                 ".git",
                                 ".git-credentials"};
  return has_item(kNames, name) || name.ends_with(".local.md") || name.ends_with(".local.json") ||
         name.ends_with(".p12") || name.ends_with(".pfx") || name.ends_with(".keystore") || name.ends_with(".jks");
}

/// What Claude Code keeps of conversations, in a home folder that is given as a source.
bool is_session_record(const RelPath& path) {
  const auto names = split(path.str(), '/');
  return names.size() > 1 && names[0] == ".claude" &&
         (has_item({"history.jsonl", "file-history", "shell-snapshots", "session-env", "paste-cache", "plans"},
                   names[1]) ||
          (names[1] == "projects" && names.size() > 2 && names[2].starts_with('-')));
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

}  // namespace ccgs::claude
