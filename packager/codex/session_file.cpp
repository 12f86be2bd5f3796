#include "codex/session_file.h"

#include <algorithm>
#include <ctime>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

#include "util/diagnostic.h"
#include "util/json.h"
#include "util/text.h"

namespace ccgs::codex {
namespace {

constexpr std::size_t kEndBytes = 262'144;  // the first line has about 20 KB

/// Null for a line that is broken, or was cut by the limit or by a write under way.
Json parse_line(std::string_view line) {
  Json record;
  Diagnostics().attempt([&] { record = parse_json(line, ""); });
  return record;
}

/// Codex writes UTC, as in 2026-01-31T09:30:00.250Z.
std::optional<os::Time> parse_time(const std::string& text) {
  constexpr int kFirstYear = 70;  // since 1900; `Time` holds no more than a few centuries
  constexpr int kLastYear = 300;
  std::istringstream stream(text);
  std::tm fields{};
  stream >> std::get_time(&fields, "%Y-%m-%dT%H:%M:%S");
  if (!stream || !text.ends_with('Z') || fields.tm_year < kFirstYear || fields.tm_year > kLastYear) {
    return std::nullopt;
  }
  const std::size_t dot = text.find('.');
  const int milliseconds = dot == std::string::npos ? 0 : parse_int(text.substr(dot + 1, 3)).value_or(0);
  return std::chrono::sys_days(std::chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday) +
         std::chrono::hours(fields.tm_hour) + std::chrono::minutes(fields.tm_min) +
         std::chrono::seconds(fields.tm_sec) + std::chrono::milliseconds(milliseconds);
}

bool is_subagent(const Json& head) {
  return !text_field(head, {"payload", "parent_thread_id"}).empty() ||
         text_field(head, {"payload", "thread_source"}) == "subagent" ||
         field(head, {"payload", "source"}).contains("subagent");
}

void collect(const os::Path& folder, std::vector<os::Path>& paths) {
  Diagnostics().attempt([&] {
    for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
      if (entry.kind == os::Kind::directory) {
        collect(folder / entry.name, paths);
      } else if (entry.name.starts_with("rollout-") && entry.name.ends_with(".jsonl")) {
        paths.push_back(folder / entry.name);
      }
    }
  });
}

}  // namespace

std::vector<os::Path> session_paths(const os::Path& home) {
  std::vector<os::Path> paths;
  collect(os::real_path(home / "sessions"), paths);
  return paths;
}

std::optional<SessionFile> read_session_file(const os::Path& path) {
  const Json head = parse_line(rest_of_line(os::read_head(path, kEndBytes), 0));
  const std::string id = text_field(head, {"payload", "id"});
  const auto began = parse_time(text_field(head, {"payload", "timestamp"}));
  const auto times = os::file_times(path);
  if (text_field(head, {"type"}) != "session_meta" || id.empty() || !began || !times || is_subagent(head)) {
    return std::nullopt;
  }
  SessionFile file{.path = path, .id = id, .began = *began, .written = times->written};
  if (const os::Path folder = text_field(head, {"payload", "cwd"}); folder.is_absolute()) {
    Diagnostics().attempt([&] { file.folder = os::real_path(folder); });
  }
  return file;
}

bool is_in_turn(const SessionFile& file, os::Time since) {
  const std::string tail = os::read_tail(file.path, kEndBytes);
  auto lines = split_lines(tail);
  std::ranges::reverse(lines);
  for (const std::string_view line : lines) {
    const Json record = parse_line(line);
    const std::string event =
        text_field(record, {"type"}) == "event_msg" ? text_field(record, {"payload", "type"}) : "";
    if (event == "task_complete" || event == "turn_aborted") {
      return false;
    }
    if (event == "task_started") {
      return parse_time(text_field(record, {"timestamp"})).value_or(since) >= since;
    }
  }
  // Only a turn writes this much without ending one.
  return tail.size() == kEndBytes && file.written >= since;
}

}  // namespace ccgs::codex
