#include "util/rel_path.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "util/diagnostic.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs {
namespace {

/// Cuts the first segment, and the slash after it, off `text`.
std::string_view take_segment(std::string_view& text) {
  const std::string_view segment = text.substr(0, text.find('/'));
  text.remove_prefix(std::min(segment.size() + 1, text.size()));
  return segment;
}

bool has_plain_characters(std::string_view text) {
  return !has_drive(text) && std::ranges::none_of(text, [](char c) { return c == '\\' || is_control(c); }) &&
         is_utf8(text);
}

}  // namespace

bool has_drive(std::string_view text) { return text.size() >= 2 && is_letter(text[0]) && text[1] == ':'; }

bool is_absolute_path(std::string_view text) {
  return text.starts_with('/') || text.starts_with("\\\\") || (has_drive(text) && text.find_first_of("/\\") == 2);
}

std::string fault_on_windows(std::string_view name) {
  if (const std::size_t at = name.find_first_of(R"(<>:"|?*)"); at != std::string_view::npos) {
    return fmt::format("it has a `{}`", name[at]);
  }
  if (name.ends_with('.') || name.ends_with(' ')) {
    return "it ends in a dot or a space";
  }
  const std::string stem = to_upper(trim(name.substr(0, name.find('.'))));
  // `GIT~1` can stand for `.git`.
  constexpr std::size_t kShortName = 8;
  const std::string_view number = std::string_view(stem).substr(stem.rfind('~') + 1);
  if (stem.size() <= kShortName && contains(stem, "~") && !number.empty() && std::ranges::all_of(number, is_digit)) {
    return "it has the form of another name's short form";
  }
  const bool is_port = stem.size() == 4 && (stem.starts_with("COM") || stem.starts_with("LPT")) && is_digit(stem[3]);
  return is_port || has_item({"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem)
             ? fmt::format("`{}` is a device there", stem)
             : "";
}

RelPath::RelPath(std::string_view text) {
  auto parsed = parse(text);
  if (!parsed) {
    throw Failure({.code = "bad-path",
                   .message = fmt::format("`{}` is not a plain relative path", printable(text)),
                   .hint = "use names joined by `/`, without `..`, backslashes or control characters"});
  }
  text_ = std::move(parsed->text_);
}

RelPath RelPath::checked_already(std::string text) {
  RelPath path;
  path.text_ = std::move(text);
  return path;
}

std::optional<RelPath> RelPath::parse(std::string_view text) {
  if (text.empty() || text.ends_with('/') || !has_plain_characters(text)) {
    return std::nullopt;
  }
  for (std::string_view rest = text; !rest.empty();) {
    if (const std::string_view segment = take_segment(rest); segment.empty() || segment == "." || segment == "..") {
      return std::nullopt;
    }
  }
  return checked_already(std::string(text));
}

std::optional<RelPath> RelPath::resolve(std::string_view reference) const {
  if (reference.starts_with('/')) {
    return std::nullopt;
  }
  std::string result = text_;
  while (!reference.empty()) {
    const std::string_view segment = take_segment(reference);
    if (segment == ".." ? result.empty() : !has_plain_characters(segment)) {
      return std::nullopt;
    }
    if (segment == "..") {
      const std::size_t slash = result.rfind('/');
      result.resize(slash == std::string::npos ? 0 : slash);
    } else if (!segment.empty() && segment != ".") {
      result.append(result.empty() ? 0 : 1, '/').append(segment);
    }
  }
  return checked_already(std::move(result));
}

RelPath RelPath::parent() const {
  const std::size_t slash = text_.rfind('/');
  return checked_already(text_.substr(0, slash == std::string::npos ? 0 : slash));
}

std::string_view RelPath::name() const { return std::string_view(text_).substr(text_.rfind('/') + 1); }

std::string_view RelPath::stem() const {
  const std::size_t dot = name().rfind('.');
  return dot == 0 ? name() : name().substr(0, dot);
}

std::string RelPath::extension() const { return to_lower(name().substr(stem().size())); }

bool RelPath::is_under(const RelPath& folder) const {
  if (folder.is_root()) {
    return !is_root();
  }
  return text_.size() > folder.text_.size() && text_[folder.text_.size()] == '/' && text_.starts_with(folder.text_);
}

std::optional<RelPath> RelPath::relative_to(const RelPath& folder) const {
  if (!is_under(folder)) {
    return std::nullopt;
  }
  return folder.is_root() ? *this : checked_already(text_.substr(folder.text_.size() + 1));
}

RelPath RelPath::operator/(const RelPath& inner) const {
  return checked_already(text_ + (is_root() || inner.is_root() ? "" : "/") + inner.text_);
}

std::strong_ordering RelPath::operator<=>(const RelPath& other) const {
  // Neighbours in a tree share most of their path.
  constexpr std::size_t kStep = 8;
  std::size_t same = 0;
  while (same + kStep <= std::min(text_.size(), other.text_.size()) &&
         std::memcmp(&text_[same], &other.text_[same], kStep) == 0) {
    same += kStep;
  }
  const auto skipped = static_cast<std::ptrdiff_t>(same);
  const auto [mine, theirs] =
      std::mismatch(text_.begin() + skipped, text_.end(), other.text_.begin() + skipped, other.text_.end());
  if (mine == text_.end() || theirs == other.text_.end()) {
    return text_.size() <=> other.text_.size();
  }
  const auto rank = [](char c) { return c == '/' ? 0 : static_cast<int>(static_cast<unsigned char>(c)); };
  return rank(*mine) <=> rank(*theirs);
}

}  // namespace ccgs
