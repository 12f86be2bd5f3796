// The one writer of a closed status.
#include <fmt/core.h>

#include "studio/judge.h"
#include "studio/script.h"

namespace ccgs::studio {
namespace {

Outcome accept_closed(const Game& game, bool only_checks) {
  const Strings stories = Closures(game).unproven(read_stories(game));
  const std::string count = fmt::format("{} closed {}", stories.size(), stories.size() == 1 ? "story" : "stories");
  if (stories.empty()) {
    say("Every closed story has a closure receipt, or was accepted before.");
  } else if (only_checks) {
    std::ranges::for_each(stories, say);
    say(count + " would be accepted without evidence.");
  } else {
    const NewReceipt receipt(game, "", "acceptance");
    receipt.write(GameBuild(game).id(), {{"accepted", stories}});
    say(fmt::format("Accepted {} without evidence. Commit {}", count, receipt.path()));
  }
  return Outcome::done;
}

bool is_closure_standing(const Game& game, const std::string& story) {
  const std::string path = last_closure(game, story);
  return !path.empty() && Receipt(game, path).faults.empty() && Closures(game).has_receipt(story);
}

void say_evidence(const Verdict& verdict) {
  Strings reviewers;
  for (const Receipt& receipt : verdict.used) {
    say(fmt::format(
        "Evidence: {}{}", receipt.path,
        receipt.kind == "test" ? fmt::format(" ({}; ran: {})", receipt.text("summary"), receipt.text("command")) : ""));
    if (receipt.kind == "review") {
      reviewers.push_back(fmt::format("{} ({}), {}. {}", receipt.text("reviewer"), receipt.text("model"),
                                      receipt.text("verdict"), receipt.text("note")));
    }
  }
  for (const std::string& reviewer : reviewers.empty() ? Strings{"no complete review of this build"} : reviewers) {
    say(fmt::format("Reviewer: {}", trim(reviewer)));
  }
}

Json closure_fields(const Story& story, const Settings& settings, const Verdict& verdict) {
  Json types = Json::object();
  for (const Need& need : needs_of(story.types(), settings)) {
    types[need.type] = need.evidence == Evidence::none ? "waived" : need.level.value;
  }
  std::set<std::string> reviewers;
  for (const Receipt& receipt : verdict.used) {
    if (receipt.kind == "review") {
      reviewers.insert(receipt.text("reviewer"));
    }
  }
  Json advisories = Json::array();
  for (const Reason& reason : verdict.reasons) {
    advisories.push_back({{"code", reason.code}, {"text", reason.text}});
  }
  return {{"types", types},
          {"previous_status", story.status},
          {"review_mode", settings.review_mode.value},
          {"reviewers", Strings(reviewers.begin(), reviewers.end())},
          {"advisories", advisories}};
}

}  // namespace

Outcome close_story(Script& script) {
  const Arguments arguments(script.words, {}, {"--check", "--accept-closed"}, 1,
                            "close.sh [--check] STORY|--accept-closed");
  if (arguments.has("--accept-closed")) {
    if (!arguments.operands.empty()) {
      throw arguments.misuse("--accept-closed takes no story");
    }
    return accept_closed(script.game, arguments.has("--check"));
  }
  const std::string path = script.enter_story(arguments.operand(0, "a story"));
  const Game& game = script.game;
  const std::string page = os::read_file(game.at(path)).bytes();
  if (page.find('\0') != std::string::npos) {
    throw cannot(path + " is not UTF-8 text", "save it as UTF-8");
  }
  const std::optional<StoryStatus> status = find_status(page);
  if (!status) {
    throw cannot(path + " has no status", "add \"> **Status**: In Progress\" under its title");
  }
  const Story story(game, path);
  if (!story.is_open() && is_closure_standing(game, path)) {
    say(fmt::format("{} is already closed. Closure receipt: {}", path, last_closure(game, path)));
    return Outcome::done;
  }
  const Settings settings = read_settings(game);
  const GameBuild build(game);
  const Verdict verdict = judge(game, settings, build, story);
  for (const std::string& problem : settings.problems) {
    say(fmt::format("Settings: {}.", problem));
  }
  for (const Need& need : needs_of(story.types(), settings)) {
    say("Needs for " + need.str());
  }
  for (const Reason& reason : verdict.reasons) {
    say(reason.str());
  }
  if (verdict.blocks()) {
    say(path + " was not closed. Nothing was changed.");
    return Outcome::falls_short;
  }
  say_evidence(verdict);
  if (arguments.has("--check")) {
    say(path + " can be closed.");
    return Outcome::done;
  }
  const std::string closed = with_status(page, *status, "Complete");
  if (story.is_open() && status_of(closed) != "Complete") {
    throw cannot(fmt::format("cannot rewrite the status on line {} of {}", line_at(page, status->offset), path),
                 "write it as \"> **Status**: In Progress\"");
  }
  if (story.is_open() && (os::status(game.at(path)).kind != os::Kind::file || !os::is_writable(game.at(path)))) {
    throw cannot(path + " is a link, or is not writable",
                 "check its permissions; in Codex, start the session at the project's root");
  }
  NewReceipt receipt(game, path, "closure");
  for (const Receipt& used : verdict.used) {
    receipt.attach(used.path);
  }
  // The story changes in one step, and only after its receipt exists.
  receipt.write(build.id(), closure_fields(story, settings, verdict));
  try {
    if (story.is_open()) {
      os::replace_file(game.at(path), File(closed));
    }
  } catch (const Failure&) {
    os::remove_file(game.at(receipt.path()));
    throw;
  }
  say(fmt::format("Closed {}. Closure receipt: {}", path, receipt.path()));
  return Outcome::done;
}

}  // namespace ccgs::studio
