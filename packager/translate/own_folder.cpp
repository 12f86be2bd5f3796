#include "translate/own_folder.h"

#include <algorithm>

#include "util/text.h"

namespace ccgs::translate {
namespace {

/// The words that can stand before the start of a path, and keep it a path.
bool only_wraps(std::string_view word) {
  static const Strings kWords = split_list(
      "cd dirname realpath readlink f e P CDPATH os path pathlib Path join abspath normpath normalize resolve str new "
      "URL url fileURLToPath process env environ get getenv import meta",
      " ");
  return has_item(kWords, word);
}

/// How many folders down, or up if below 0, the words of `expression` lead.
int steps_in(std::string_view expression) {
  int steps = 0;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    const std::string_view rest = expression.substr(at);
    const std::string_view word = leading_run(rest, is_word);
    if (rest.starts_with("..") || rest.starts_with("%/*") || word == "dirname" || word == "parent") {
      --steps;
    } else if (word == "parents") {
      steps -= 1 + parse_int(rest.substr(std::min(word.size() + 1, rest.size()), 1)).value_or(0);
    } else if (rest.size() > 1 && rest.front() == '/' && is_word(rest[1]) && !rest.starts_with("/dev/") &&
               !rest.starts_with("/null")) {
      ++steps;
    }
    at += word.empty() ? 0 : word.size() - 1;
  }
  return steps;
}

}  // namespace

OwnFolder::OwnFolder(const std::optional<RelPath>& script, bool is_shell) : is_shell_(is_shell) {
  if (!script) {
    return;
  }
  const int depth = static_cast<int>(std::ranges::count(script->str(), '/')) + 1;
  if (is_shell) {
    depths_ = {{"0", depth}, {"BASH_SOURCE", depth}};
  } else {
    depths_ = {{"__file__", depth}, {"__filename", depth}, {"__dirname", depth - 1}, {"meta", depth}};
  }
}

void OwnFolder::assign(std::string_view name, std::string_view expression) {
  if (const auto depth = depth_of(expression)) {
    depths_[std::string(name)] = *depth;
  } else {
    depths_.erase(std::string(name));
  }
}

std::optional<int> OwnFolder::start_of(std::string_view before, std::string_view name) const {
  const bool is_variable =
      is_shell_ ? ends_with_any(before, {"$", "${"}) : !ends_with_any(before, {"\"", "'", "`", "/"});
  if (name == "CLAUDE_PLUGIN_ROOT" && (is_variable || !is_shell_)) {
    return 0;
  }
  const auto known = depths_.find(name);
  return is_variable && known != depths_.end() ? std::optional(known->second) : std::nullopt;
}

std::optional<int> OwnFolder::depth_of(std::string_view expression) const {
  for (std::size_t at = 0; at < expression.size(); ++at) {
    const std::string_view word = leading_run(expression.substr(at), is_word);
    if (word.empty()) {
      continue;
    }
    if (const auto start = start_of(expression.substr(0, at), word)) {
      const int depth = *start + steps_in(expression);
      return depth < 0 ? std::nullopt : std::optional(depth);
    }
    if (!only_wraps(word)) {
      break;
    }
    at += word.size();
  }
  return std::nullopt;
}

}  // namespace ccgs::translate
