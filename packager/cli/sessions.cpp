#include "commands/sessions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "cli/command.h"
#include "util/unicode.h"

namespace ccgs::cli {
namespace {

using commands::RunningSession;

std::string age_text(std::chrono::seconds age) {
  const std::int64_t minutes = age.count() / 60;
  const std::int64_t hours = minutes / 60;
  if (hours >= 24) {
    return fmt::format("{}d {}h", hours / 24, hours % 24);
  }
  if (hours > 0) {
    return fmt::format("{}h {}m", hours, minutes % 60);
  }
  return minutes > 0 ? fmt::format("{}m", minutes) : fmt::format("{}s", age.count());
}

void add_table(const std::vector<RunningSession>& sessions, Strings& lines) {
  constexpr std::string_view kRow = "{:<9}{:<{}}  {:<13}{:<9}{:<9}{}";
  std::size_t width = std::string_view("PROJECT").size();
  for (const RunningSession& session : sessions) {
    width = std::max(width, printable(session.project).size());
  }
  lines.push_back(fmt::format(kRow, "PROCESS", "PROJECT", width, "KIND", "AGE", "STATE", "RESTART"));
  for (const RunningSession& session : sessions) {
    lines.push_back(fmt::format(kRow, session.found.process.id, printable(session.project), width,
                                session.found.process.kind(), age_text(session.age), session.state,
                                session.needs_restart ? "needed" : "no"));
  }
}

std::string last_line(const std::vector<RunningSession>& sessions) {
  if (sessions.empty()) {
    return "No Codex is running with this Codex home.";
  }
  const auto stale = std::ranges::count_if(sessions, &RunningSession::needs_restart);
  return fmt::format(
      "{}; {}", counted(sessions.size(), "session"),
      stale == 0 ? "none needs a restart." : fmt::format("restart the {} that began before the last install.", stale));
}

void run_sessions(const Arguments& /*arguments*/, Outcome& outcome) {
  const commands::SessionList list = commands::list_sessions();
  outcome.result = {{"codex_home", list.home.string()}, {"sessions", Json::array()}, {"elsewhere", list.elsewhere}};
  for (const RunningSession& session : list.sessions) {
    const codex::Session& found = session.found;
    outcome.result["sessions"].push_back({{"pid", found.process.id},
                                          {"kind", found.process.kind()},
                                          {"project", session.project},
                                          {"folder", found.folder() ? Json(found.folder()->string()) : Json()},
                                          {"id", found.file ? Json(found.file->id) : Json()},
                                          {"age_seconds", session.age.count()},
                                          {"state", session.state},
                                          {"needs_restart", session.needs_restart}});
  }
  if (!list.sessions.empty()) {
    add_table(list.sessions, outcome.lines);
  }
  if (list.elsewhere > 0) {
    outcome.lines.push_back(fmt::format("Not listed: {} running with another CODEX_HOME.", list.elsewhere));
  }
  outcome.lines.push_back(last_line(list.sessions));
}

}  // namespace

Command sessions_command() {
  return {.name = "sessions",
          .summary = "List each running Codex, and whether it needs a restart",
          .examples = {"ccgs-pack sessions", "ccgs-pack sessions --json"},
          .run = run_sessions};
}

}  // namespace ccgs::cli
