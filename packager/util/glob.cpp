#include "util/glob.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "util/unicode.h"

namespace ccgs {
namespace {

std::vector<std::string_view> segments_of(std::string_view pattern) {
  std::vector<std::string_view> segments = split(pattern, '/');
  std::erase_if(segments, [](std::string_view segment) { return segment.empty() || segment == "."; });
  return segments;
}

/// `pattern` with each `{a,b}` spelt out.
Strings alternatives_of(std::string_view pattern) {
  constexpr std::size_t kMaxAlternatives = 256;
  constexpr std::size_t kMaxBytes = 4096;
  const auto refuse = [&](std::string_view excess) {
    constexpr std::size_t kQuoted = 60;
    return Failure({.code = "glob-too-large",
                    .message = fmt::format("the glob `{}` {}", shortened(pattern, kQuoted), excess),
                    .hint = "use `*`, or split it into several globs"});
  };
  if (pattern.size() > kMaxBytes) {
    throw refuse(fmt::format("has more than {} bytes", kMaxBytes));
  }
  Strings done;
  Strings pending = {std::string(pattern)};
  while (!pending.empty()) {
    const std::string text = std::move(pending.back());
    pending.pop_back();
    std::size_t open = std::string::npos;
    std::size_t close = text.find('}');
    for (; close != std::string::npos; close = text.find('}', close + 1)) {
      open = text.rfind('{', close);
      if (open != std::string::npos && text.find('}', open) == close && text.find(',', open) < close) {
        break;
      }
    }
    if (close == std::string::npos) {
      done.push_back(text);
      continue;
    }
    for (const std::string_view choice : split(std::string_view(text).substr(open + 1, close - open - 1), ',')) {
      pending.push_back(text.substr(0, open).append(choice).append(text, close + 1));
    }
    if (done.size() + pending.size() > kMaxAlternatives) {
      throw refuse(fmt::format("stands for more than {} patterns", kMaxAlternatives));
    }
  }
  return done;
}

/// How much of `pattern` stands for the one character `c`; 0 if its start does not.
std::size_t length_matching(std::string_view pattern, char c) {
  const bool is_negated = pattern.starts_with("[!") || pattern.starts_with("[^");
  const std::size_t first = is_negated ? 2 : 1;
  const std::size_t close = pattern.starts_with('[') ? pattern.find(']', first + 1) : std::string_view::npos;
  if (close == std::string_view::npos) {
    const std::size_t length = pattern.size() > 1 && pattern.front() == '\\' ? 2 : 1;
    return pattern.front() == '?' || pattern[length - 1] == c ? length : 0;
  }
  bool is_member = false;
  for (std::size_t at = first; at < close; ++at) {
    const char low = pattern[at];
    at += at + 2 < close && pattern[at + 1] == '-' ? 2 : 0;
    is_member = is_member || (c >= low && c <= pattern[at]);
  }
  return is_member != is_negated ? close + 1 : 0;
}

/// Windows has no `fnmatch`.
bool name_matches(std::string_view pattern, std::string_view name) {
  std::optional<std::pair<std::string_view, std::string_view>> after_star;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      after_star = {pattern, name};
    } else if (const std::size_t length = pattern.empty() ? 0 : length_matching(pattern, name.front()); length > 0) {
      pattern.remove_prefix(length);
      name.remove_prefix(1);
    } else if (after_star) {
      after_star->second.remove_prefix(1);
      std::tie(pattern, name) = *after_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

bool segments_match(std::string_view pattern, const RelPath& path) {
  const std::vector<std::string_view> names = split(path.str(), '/');
  // The counts of leading names that the pattern so far can stand for, in rising order.
  std::vector<std::size_t> reached = {0};
  for (const std::string_view segment : segments_of(pattern)) {
    std::vector<std::size_t> next;
    for (std::size_t count = reached.front(); segment == "**" && count <= names.size(); ++count) {
      next.push_back(count);
    }
    for (const std::size_t count : reached) {
      if (segment != "**" && count < names.size() && name_matches(segment, names[count])) {
        next.push_back(count + 1);
      }
    }
    if (next.empty()) {
      return false;
    }
    reached = std::move(next);
  }
  return reached.back() > 0;
}

}  // namespace

void check_glob(std::string_view pattern, const Place& origin) {
  try {
    alternatives_of(pattern);
  } catch (const Failure& failure) {
    throw failure.at(origin);
  }
}

bool glob_matches(std::string_view pattern, const RelPath& path) {
  // A path that lacks the pattern's plain start cannot match, and the first letter mostly tells.
  if (!pattern.empty() && is_alnum(pattern.front()) && !path.str().starts_with(pattern.front())) {
    return false;
  }
  const std::string_view start =
      pattern.substr(0, std::min({pattern.find_first_of("*?[{\\"), pattern.find("//"), pattern.find("/.")}));
  if (!start.starts_with("./") && !start.starts_with('/') && start != "." &&
      !path.str().starts_with(start.substr(0, start.find_last_not_of('/') + 1))) {
    return false;
  }
  return std::ranges::any_of(alternatives_of(pattern),
                             [&](const std::string& plain) { return segments_match(plain, path); });
}

bool any_glob_matches(const Strings& patterns, const RelPath& path) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return glob_matches(pattern, path); });
}

RelPath glob_base(std::string_view pattern) {
  RelPath base;
  for (const std::string_view segment : segments_of(pattern)) {
    const auto name = RelPath::parse(segment);
    if (!name || segment.find_first_of("*?[{!") != std::string_view::npos) {
      break;
    }
    base = base / *name;
  }
  return base;
}

std::string glob_for(std::string path) {
  std::ranges::replace_if(path, [](char c) { return contains("*[]{}(),#\"", {&c, 1}); }, '?');
  return path;
}

}  // namespace ccgs
