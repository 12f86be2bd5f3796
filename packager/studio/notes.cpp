// Handoffs, and the summaries of automations. Each is a new file whose name sorts by time.
#include <fmt/core.h>

#include <algorithm>

#include "os/environment.h"
#include "studio/script.h"
#include "studio/status.h"

namespace ccgs::studio {
namespace {

std::string git_line(const Game& game, const Strings& arguments, const char* otherwise) {
  return std::string(trim(ask_git(game, arguments).value_or(otherwise)));
}

bool is_in_repository(const Game& game) { return ask_git(game, {"rev-parse", "--git-dir"}).has_value(); }

std::string branch_line(const Game& game) {
  return fmt::format("Branch: {}\n", git_line(game, {"symbolic-ref", "--short", "-q", "HEAD"}, "detached"));
}

std::string uncommitted(const Game& game, std::string_view indent) {
  constexpr std::size_t kMostLines = 50;
  const std::string changes =
      ask_git(game, {"--no-optional-locks", "-c", "color.status=false", "status", "--short"}).value_or("");
  std::string text;
  for (std::size_t count = 0; const std::string_view line : split_lines(changes)) {
    if (++count > kMostLines) {
      return fmt::format("{}{}(and more)\n", text, indent);
    }
    text += fmt::format("{}{}\n", indent, line);
  }
  return text;
}

std::string state_section(const Game& game, std::string time) {
  time[time.find('T')] = ' ';
  std::string text = fmt::format("## State when saved\n\nSaved: {} UTC\n{}", time.substr(0, time.size() - 1),
                                 replace_all(Status(game).summary(), "\nLatest ", "\nPrevious "));
  if (is_in_repository(game)) {
    const std::string changes = uncommitted(game, "    ");
    text += fmt::format("{}Commit: {}\n{}{}", branch_line(game),
                        git_line(game, {"rev-parse", "-q", "--verify", "HEAD"}, "none"),
                        changes.empty() ? "" : "\nUncommitted:\n\n", changes);
  }
  return text;
}

/// The note comes on standard input. Its name is `lead`, the time in UTC so that teammates agree, and `ending`.
Outcome save_note(const Game& game, std::string_view title, const std::string& lead, const std::string& ending) {
  try {
    const std::string note = saved_text(os::read_input());
    if (trim(note).empty()) {
      throw cannot("the note is empty", "pass its text on standard input");
    }
    const std::string time = timestamp();
    const std::string text =
        fmt::format("# {}\n\n{}\n\n{}", one_line(title), trim_end(note), state_section(game, time));
    std::string stamp = time;
    std::erase_if(stamp, [](char c) { return !is_digit(c) && c != 'T'; });
    std::string path;
    for (int count = 1; path.empty() || game.kind(path) != os::Kind::missing; ++count) {
      path = fmt::format("{}{}-{}{}", lead, replace_all(stamp, "T", "-"), count, ending);
    }
    game.create(path, text);
    say("Saved " + path);
    if (ask_git(game, {"check-ignore", "-q", path})) {
      say("Git ignores this note. To share it: git add -f " + path);
    }
    return Outcome::done;
  } catch (const Failure& failure) {
    os::write_error(fmt::format("Nothing was saved: {}; {}.\n", failure.what(), failure.diagnostic().hint));
    return Outcome::falls_short;
  }
}

std::string changes_since(const Game& game, const std::string& note) {
  std::string commit;
  for (const std::string& line : game.lines(note)) {
    constexpr std::string_view kLead = "Commit: ";
    if (line.starts_with(kLead) && line.size() >= kLead.size() + 40 &&
        std::ranges::all_of(line.substr(kLead.size()), is_alnum)) {
      commit = line.substr(kLead.size());
    }
  }
  std::string text = branch_line(game);
  if (!commit.empty() && ask_git(game, {"merge-base", "--is-ancestor", commit, "HEAD"})) {
    text +=
        fmt::format("Commits since the note: {}\n{}", git_line(game, {"rev-list", "--count", commit + "..HEAD"}, ""),
                    ask_git(game, {"log", "--no-color", "--oneline", "-20", commit + "..HEAD"}).value_or(""));
  } else if (!commit.empty()) {
    text += "The note's commit is not in this branch's history, so its work may be missing here.\n";
  }
  const std::string changes = uncommitted(game, "");
  return changes.empty() ? text : text + "Uncommitted:\n" + changes;
}

}  // namespace

Outcome save_handoff(Script& script) {
  const std::string title = join(script.words, " ");
  return save_note(script.game, title.empty() ? "Handoff" : title, fmt::format("{}/handoff-", kHandoffs), ".md");
}

Outcome save_automation_run(Script& script) {
  const Arguments arguments(script.words, {}, {}, 1, "save.sh NAME < SUMMARY");
  const std::string& name = arguments.operand(0, "the automation's name");
  if (!is_bare_name(name)) {
    throw arguments.misuse("the name may have only letters, digits, - and _");
  }
  return save_note(script.game, "Automation: " + name, fmt::format("{}/", kAutomationRuns),
                   fmt::format("-{}.md", name));
}

Outcome resume_handoff(Script& script) {
  const Game& game = script.game;
  const std::string typed = join(script.words, " ");
  // A note's name has its date without dashes.
  const bool is_date = typed.size() == 10 && typed[4] == '-' && typed[7] == '-' && is_digit(typed.front());
  const std::string wanted = to_lower(is_date ? replace_all(typed, "-", "") : typed);
  std::string list;
  std::string note;
  for (const std::string& path : game.files_in(kHandoffs, "handoff-2*.md")) {
    const Strings lines = game.lines(path);
    const std::string row =
        fmt::format("{}\t{}\n", path, lines.empty() ? "" : shown(without_leading(lines.front(), "# ")));
    list += row;
    note = contains(to_lower(row), wanted) ? path : note;
  }
  if (list.empty()) {
    os::write_output(fmt::format("There is no handoff in {}/ yet.\n{}", kHandoffs, Status(game).summary()));
  } else if (typed == "--list") {
    os::write_output(list);
  } else if (note.empty()) {
    os::write_error(fmt::format("No handoff matches \"{}\". These exist:\n{}", typed, list));
    return Outcome::falls_short;
  } else {
    os::write_output(fmt::format("=== {} ===\n{}\n=== Now ===\n{}{}", note, game.text(note), Status(game).summary(),
                                 is_in_repository(game) ? changes_since(game, note) : ""));
  }
  return Outcome::done;
}

}  // namespace ccgs::studio
