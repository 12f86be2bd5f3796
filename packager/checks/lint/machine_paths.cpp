#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "lint/text_checks.h"
#include "util/text.h"

namespace ccgs::lint {
namespace {

/// Names that stand for anyone, or that an image or a service has on every machine.
bool is_nobody(const std::string& user) {
  static const Strings kNames = {"user",    "username",  "user_name", "name",  "me",   "you",
                                 "example", "foo",       "someone",   "dev",   "test", "shared",
                                 "public",  "default",   "runner",    "node",  "app",  "appuser",
                                 "ubuntu",  "linuxbrew", "vscode",    "alice", "bob"};
  return user.size() < 2 || has_item(kNames, user) || user.starts_with("your") || user.starts_with("my") ||
         user.starts_with('.') || user.starts_with("xx");
}

bool is_user_char(char c) { return is_word(c) || c == '-' || c == '.' || static_cast<unsigned char>(c) > 0x7F; }

/// The first home folder that `line` names by way of `parent`.
std::optional<std::string> find_home(std::string_view line, std::string_view parent) {
  for (std::size_t at = line.find(parent); at != std::string_view::npos; at = line.find(parent, at + 1)) {
    const std::string_view before = line.substr(0, at);
    const std::string_view word = before.substr(before.find_last_of(" \t\"'`(=,") + 1);
    const bool has_drive = word.size() == 2 && ((is_letter(word[0]) && word[1] == ':') || word[0] == '/');
    const bool is_mounted = word.size() == 6 && word.starts_with("/mnt/");
    const bool starts_path = word.empty() || word == "file://" || contains(":@<>[|*", word.substr(word.size() - 1));
    const std::string_view rest = line.substr(at + parent.size());
    const std::string_view user(rest.begin(), std::ranges::find_if_not(rest, is_user_char));
    // `/home/feed` alone may as well be a web page.
    const bool goes_on = parent != "/home/" || rest.substr(user.size()).starts_with('/');
    if ((starts_path || has_drive || is_mounted) && goes_on && !is_nobody(to_lower(user))) {
      return fmt::format("{}{}{}", has_drive || is_mounted ? word : "", parent, user);
    }
  }
  return std::nullopt;
}

}  // namespace

void check_machine_paths(std::string_view text, const std::string& file, Diagnostics& diagnostics) {
  std::set<std::string> seen;
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    for (const std::string_view parent : {"/Users/", "/home/", R"(\Users\)", R"(\\Users\\)"}) {
      if (const auto home = find_home(line, parent); home && seen.insert(*home).second) {
        diagnostics.warning({.code = "machine-path",
                             .place = {file, number},
                             .message = fmt::format("`{}` is a folder on one person's machine", *home),
                             .hint = "use a path from the project, `${CLAUDE_PLUGIN_ROOT}` or `~`"});
        break;
      }
    }
  }
}

}  // namespace ccgs::lint
