#include "studio/status.h"

#include <fmt/core.h>

#include "os/environment.h"
#include "studio/script.h"

namespace ccgs::studio {
namespace {

/// The `Name: value` lines of the first block that is marked as `name`, by the letters of their names.
std::map<std::string, std::string> block_in(const Strings& lines, std::string_view name) {
  std::map<std::string, std::string> fields;
  bool is_inside = false;
  for (const std::string& line : lines) {
    const std::size_t colon = line.find(':');
    if (line.starts_with("<!--") && letters_of(line) == name) {
      if (is_inside && contains(line, "/")) {
        break;
      }
      is_inside = true;
    } else if (is_inside && colon != std::string::npos) {
      const std::string_view value = std::string_view(line).substr(colon + 1);
      fields[letters_of(line.substr(0, colon))] = shown(trim(value.substr(value.starts_with("**") ? 2 : 0)));
    }
  }
  return fields;
}

Focus read_focus(const Game& game) {
  const Strings lines = game.lines("production/session-state/active.md");
  auto focus = block_in(lines, "status");
  auto checkpoint = block_in(lines, "checkpoint");
  // CCGS's template has each value in brackets.
  for (auto* block : {&focus, &checkpoint}) {
    std::erase_if(*block,
                  [](const auto& field) { return field.second.starts_with('[') && field.second.ends_with(']'); });
  }
  return {focus["epic"], focus["feature"], focus["task"], checkpoint["currenttask"], checkpoint["nextstep"]};
}

std::string story_list(std::string_view heading, const Strings& paths, bool lists_all) {
  const std::size_t count = lists_all ? paths.size() : std::min<std::size_t>(paths.size(), 10);
  std::string text = paths.empty() ? "" : fmt::format("{}: {}\n", heading, paths.size());
  for (std::size_t at = 0; at < count; ++at) {
    text += fmt::format("  {}\n", shown(paths[at], 400));
  }
  return count == paths.size()
             ? text
             : fmt::format("{}  and {} more, which studio-status lists with --all\n", text, paths.size() - count);
}

void write_board(const Status& status, const std::string& typed) {
  const Game& game = status.game;
  const os::Path file =
      typed.empty() ? game.at("production/studio-board.html") : os::Path(game.started_in() + "/") / typed;
  constexpr std::size_t kHead = 1000;
  if (!os::is_missing(file) && !contains(os::read_head(file, kHead), kBoardMark)) {
    throw cannot(file.generic_string() + " exists, and is not a board", "name another file after --html");
  }
  os::make_directories(file.parent_path());
  os::replace_file(file, File(board_page(status)));
  say("Wrote " + file.generic_string());
}

}  // namespace

Status::Status(Game project)
    : game(std::move(project)), settings(read_settings(game)), focus(read_focus(game)), stories(read_stories(game)) {}

std::vector<std::pair<const char*, Setting>> Status::values() const {
  std::vector<std::pair<const char*, Setting>> rows = {{"Stage", settings.stage},
                                                       {"Rigor", settings.rigor},
                                                       {"Review mode", settings.review_mode},
                                                       {"QA level", settings.qa_level},
                                                       {"Engine", settings.engine},
                                                       {"Code root", settings.code_root},
                                                       {"Test command", settings.test_command}};
  std::erase_if(rows, [&](const auto& row) { return row.second.value.empty() && !settings.has_rigor; });
  return rows;
}

std::vector<std::pair<const char*, std::string>> Status::work() const {
  const auto newest = [&](std::string_view folder, const char* pattern) {
    const Strings notes = game.files_in(folder, pattern);
    return notes.empty() ? "" : shown(notes.back());
  };
  const auto open = std::ranges::count_if(stories, &Story::is_open);
  const bool has_focus = !(focus.epic + focus.feature + focus.task + focus.checkpoint).empty();
  std::vector<std::pair<const char*, std::string>> rows = {
      {"Epic", focus.epic},
      {"Feature", focus.feature},
      {"Task", focus.task},
      {"Checkpoint", focus.checkpoint},
      {"Focus", has_focus ? "" : "none recorded"},
      {"Stories", stories.empty() ? "" : fmt::format("{} open, {} closed", open, std::ssize(stories) - open)},
      {"Latest handoff", newest(kHandoffs, "handoff-2*.md")},
      {"Latest automation run", newest(kAutomationRuns, "2*.md")}};
  std::erase_if(rows, [](const auto& row) { return row.second.empty(); });
  return rows;
}

std::string Status::summary() const {
  std::string lines;
  for (const auto& [name, setting] : values()) {
    lines += fmt::format("{}: {}\n", name, setting.str());
  }
  for (const std::string& problem : settings.problems) {
    lines += fmt::format("Settings: {}.\n", problem);
  }
  for (const auto& [name, value] : work()) {
    lines += fmt::format("{}: {}\n", name, value);
  }
  return lines;
}

std::string Status::text(bool lists_all) const {
  const Strings unproven = Closures(game).unproven(stories);
  return fmt::format(
      "Studio status\n{}Story gate: {}\n{}{}{}", summary(), read_gate(game).str(),
      story_list("Closed stories with no closure receipt", unproven, lists_all),
      unproven.empty()
          ? ""
          : "If they were closed before receipts, the user can accept them all: close.sh --accept-closed\n",
      story_list(fmt::format("Open stories that {} calls done", kSprintFile),
                 open_but_done(game, game.text(kSprintFile)), lists_all));
}

std::vector<StoryEvidence> evidence_of(const Status& status, const std::vector<const Story*>& stories) {
  const Closures closures(status.game);
  // Only a receipt is worth reading all of the game's files for.
  std::optional<GameBuild> build;
  return list_of(stories, [&](const Story* story) {
    StoryEvidence found{story, needs_of(story->types(), status.settings), receipts_of(status.game, story->path)};
    if (!story->is_open()) {
      found.is_sound = closures.has_receipt(story->path);
      found.standing = found.is_sound                      ? "closed on its evidence"
                       : closures.is_accepted(story->path) ? "accepted without evidence"
                                                           : "closed with no closure receipt";
    } else if (found.receipts.empty()) {
      found.standing = "no evidence yet";
    } else {
      Verdict verdict = judge(status.game, status.settings, build ? *build : build.emplace(status.game), *story);
      found.is_sound = !verdict.blocks();
      found.standing = found.is_sound ? "can be closed" : "cannot be closed yet";
      found.reasons = std::move(verdict.reasons);
    }
    return found;
  });
}

std::string receipt_line(const Receipt& receipt) {
  const std::string detail = !receipt.faults.empty()        ? "damaged"
                             : receipt.kind == "test"       ? receipt.text("summary")
                             : receipt.kind == "screenshot" ? receipt.text("shows")
                             : receipt.kind == "review"
                                 ? fmt::format("{} by {}", receipt.text("verdict"), receipt.text("reviewer"))
                             : receipt.kind == "asset" ? receipt.file()
                                                       : receipt.text("created").substr(0, 10);
  return fmt::format("{}{}{}", receipt.fields.contains("captured_by") ? "capture" : receipt.kind,
                     detail.empty() ? "" : ": ", shown(detail));
}

Outcome show_status(Script& script) {
  const Arguments arguments(script.words, {"--card"}, {"--all", "--html"}, 1,
                            "status.sh [--all | --html [FILE] | --card SKILL [STORY]]");
  const std::string operand = arguments.operands.empty() ? "" : arguments.operands.front();
  const Status status(script.game);
  if (arguments.has("--html")) {
    write_board(status, operand);
  } else if (arguments.has("--card")) {
    if (!has_item(carded_skills(), arguments["--card"])) {
      throw arguments.misuse("--card takes " + code_list(carded_skills(), "or"));
    }
    if (!operand.empty() && story_named_in(status, operand) == nullptr) {
      throw cannot("there is no story at " + operand, "name its file, as in production/epics/EPIC/story-001-NAME.md");
    }
    os::write_output(run_card(status, arguments["--card"], operand, script.skills));
  } else if (operand.empty()) {
    os::write_output(status.text(arguments.has("--all")));
  } else {
    throw arguments.misuse("unexpected argument: " + operand);
  }
  return Outcome::done;
}

}  // namespace ccgs::studio
