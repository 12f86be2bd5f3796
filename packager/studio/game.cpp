#include "studio/game.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "calls/rules.h"
#include "os/environment.h"
#include "os/git.h"
#include "util/unicode.h"

namespace ccgs::studio {
namespace {

std::string real_text(const os::Path& path) {
  const std::string text = os::real_path(path).generic_string();
  return text.ends_with('/') ? text.substr(0, text.size() - 1) : text;
}

bool is_project(const os::Path& folder) {
  for (const char* sign : {".git", ".codex/manifest", "production/epics", "production/stage.txt",
                           "production/review-mode.txt", "production/session-state", "production/session-logs"}) {
    if (os::visible_kind(folder / sign) != os::Kind::missing) {
      return true;
    }
  }
  // Other tools use this name too.
  constexpr std::size_t kLongestStart = 1U << 16U;
  return contains(os::read_head(folder / "project.yaml", kLongestStart), "schema_version");
}

void append_utf8(std::string& text, char32_t point) {
  const unsigned more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((more == 0 ? 0 : 0xFF80U >> more) | point >> (6 * more));
  for (unsigned left = more; left-- > 0;) {
    text += static_cast<char>(0x80U | (point >> (6 * left) & 0x3FU));
  }
}

std::string from_utf16(std::string_view bytes) {
  const std::size_t high = bytes.front() == '\xFF' ? 1 : 0;
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + high]) << 8U | static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    char32_t point = unit(at);
    if (point >= 0xD800 && point < 0xDC00 && at + 3 < bytes.size()) {
      at += 2;
      point = 0x10000 + ((point - 0xD800) << 10U) + (unit(at) & 0x3FFU);
    }
    append_utf8(text, point);
  }
  return text;
}

}  // namespace

Game::Game(const os::Path& root, const os::Path& started_in, Reach reach)
    : root_(real_text(root)), started_in_(real_text(started_in)), reach_(reach) {}

Game Game::around(const os::Path& folder, Reach reach) {
  return {os::nearest_folder(folder, is_project).value_or(folder), folder, reach};
}

std::optional<std::string> Game::inside(std::string_view absolute) const {
  return absolute.starts_with(root_ + "/") ? std::optional<std::string>(absolute.substr(root_.size() + 1))
                                           : std::nullopt;
}

std::optional<std::string> Game::locate(const std::string& typed) const {
  for (const std::string& start : {started_in_, root_}) {
    const os::Path path = os::Path(start + "/") / typed;
    if (os::visible_kind(path) == os::Kind::file) {
      return real_text(path.parent_path()) + "/" + path.filename().string();
    }
  }
  return std::nullopt;
}

os::Kind Game::kind(std::string_view path) const {
  const os::Kind found = os::visible_kind(at(path));
  if (reach_ == Reach::follows_links || found == os::Kind::missing) {
    return found;
  }
  const std::string real = unless_it_fails([&] { return real_text(at(path)); }).value_or("");
  return calls::is_at_or_below(real, root_) ? found : os::Kind::missing;
}

std::string Game::bytes(std::string_view path) const {
  return has(path) ? unless_it_fails([&] { return os::read_file(at(path)).bytes(); }).value_or("") : "";
}

std::string Game::text(std::string_view path) const {
  // A hook shows such text to the model, so a link must not lead it to a `.env` that the sandbox denies.
  const bool is_secret =
      unless_it_fails([&] {
        return os::status(at(path)).kind == os::Kind::link && name_of(real_text(at(path))).starts_with('.');
      }).value_or(true);
  return is_secret ? "" : saved_text(bytes(path));
}

Strings Game::lines(std::string_view path) const { return filled_lines(text(path)); }

std::vector<os::DirectoryEntry> Game::entries(std::string_view folder) const {
  return kind(folder) == os::Kind::directory ? os::visible_entries(at(folder)) : std::vector<os::DirectoryEntry>();
}

Strings Game::files_in(std::string_view folder, std::string_view pattern) const {
  Strings paths;
  for (const os::DirectoryEntry& entry : entries(folder)) {
    std::string path = folder.empty() ? entry.name : fmt::format("{}/{}", folder, entry.name);
    if (calls::wildcard_matches(to_lower(pattern), to_lower(entry.name)) && has(path)) {
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

Strings Game::files_below(std::string_view folder) const {
  Strings paths;
  for (const os::DirectoryEntry& entry : entries(folder)) {
    std::string path = fmt::format("{}/{}", folder, entry.name);
    if (entry.kind == os::Kind::directory) {
      std::ranges::move(files_below(path), std::back_inserter(paths));
    } else if (entry.kind == os::Kind::file) {
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

void Game::create(const std::string& path, std::string bytes) const {
  try {
    os::make_directories(at(path).parent_path());
    os::create_file(at(path), File(std::move(bytes)));
  } catch (const Failure& failure) {
    throw cannot(fmt::format("{} is not writable ({})", path, failure.what()),
                 "check its permissions; in Codex, start the session at the project's root");
  }
}

std::string saved_text(std::string_view bytes) {
  const bool is_wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  return is_wide ? clean_page(from_utf16(bytes)) : clean_page(bytes);
}

Strings filled_lines(std::string_view text) {
  Strings lines;
  for (const std::string_view line : split_lines(text)) {
    if (!trim(line).empty()) {
      lines.emplace_back(trim(line));
    }
  }
  return lines;
}

std::string_view without_leading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

std::string letters_of(std::string_view text) {
  std::string letters = to_lower(text);
  std::erase_if(letters, [](char c) { return !is_lower(c); });
  return letters;
}

std::string shown(std::string_view value, std::size_t limit) { return shortened(printable(one_line(value)), limit); }

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string timestamp() {
  const std::chrono::sys_seconds now{std::chrono::seconds(os::now())};
  const auto midnight = std::chrono::floor<std::chrono::days>(now);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss time(now - midnight);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), time.hours().count(),
                     time.minutes().count(), time.seconds().count());
}

std::optional<std::string> ask_git(const Game& game, const Strings& arguments) {
  // A project needs no git.
  auto result = unless_it_fails([&] { return os::run_process(os::git_command(game.at(""), {}, arguments)); });
  return result && result->status == 0 ? std::optional(std::move(result->out)) : std::nullopt;
}

Failure cannot(std::string cause, std::string hint) {
  return Failure({.code = "cannot-run", .message = std::move(cause), .hint = std::move(hint)});
}

}  // namespace ccgs::studio
