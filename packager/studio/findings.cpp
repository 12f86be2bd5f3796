// Turns the findings of a code review, from GitHub or from a saved file, into a review receipt. It posts nothing.
#include <fmt/core.h>

#include <algorithm>

#include "os/process.h"
#include "studio/evidence_files.h"
#include "studio/script.h"

namespace ccgs::studio {
namespace {

constexpr const char* kCodexOnGitHub = "chatgpt-codex-connector";

struct Finding {
  std::string title;  // with its place
  char priority = ' ';

  [[nodiscard]] bool is_serious() const { return priority == '0' || priority == '1'; }
};

struct Findings {
  std::vector<Finding> all;
  std::string commit;  // the one that was reviewed, if the review says
  std::string state;   // GitHub's
  std::string text;
};

/// The digit of a mark such as `[P1]`, or of the badge `![P1 Badge]`.
char priority_in(std::string_view line) {
  for (std::size_t at = line.find("[P"); at != std::string_view::npos; at = line.find("[P", at + 1)) {
    if (at + 3 < line.size() && is_digit(line[at + 2]) && (line[at + 3] == ']' || line[at + 3] == ' ')) {
      return line[at + 2];
    }
  }
  return ' ';
}

Finding finding_in(const std::string& comment, const std::string& place) {
  const Strings lines = filled_lines(comment);
  std::string_view title = lines.empty() ? std::string_view() : lines.front();
  const char priority = priority_in(title);
  if (priority != ' ') {
    title.remove_prefix(contains(title, "</sub>") ? title.rfind("</sub>") + 6 : title.find(']') + 1);
  }
  const std::string words = shown(trim(replace_all(title, "**", "")));
  return {fmt::format("{}{}{}", priority == ' ' ? "" : fmt::format("P{}: ", priority), words,
                      place.empty() ? "" : " (" + place + ")"),
          priority};
}

void add_marked_lines(Findings& found, const std::string& text) {
  for (const std::string& line : filled_lines(text)) {
    if (without_leading(line, "-*#0123456789. ").starts_with("[P") || contains(line, " Badge](")) {
      if (Finding finding = finding_in(line, ""); finding.priority != ' ') {
        found.all.push_back(std::move(finding));
      }
    }
  }
}

/// What `codex review` prints, which names each file by its whole path.
Findings from_text(const Game& game, const std::string& text) {
  Findings found{.text = replace_all(text, game.root() + "/", "")};
  add_marked_lines(found, found.text);
  // Codex prints the model's answer as it is where that lacks a key.
  for (const Json& one : field(Json::parse(text, nullptr, /*allow_exceptions=*/false), {"findings"})) {
    found.all.push_back(finding_in(text_field(one, {"title"}), ""));
  }
  return found;
}

/// `gh api --paginate` prints one list for each page.
std::vector<Json> items_in(std::string_view text, const std::string& file) {
  std::vector<Json> items;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += text[at] == '[' ? 1 : text[at] == ']' ? -1 : 0;
    if (text[at] == '"') {
      at = json_string_end(text, at);
    } else if (text[at] == ']' && depth == 0) {
      const Json page = parse_json(text.substr(start, at + 1 - start), file);
      items.insert(items.end(), page.begin(), page.end());
      start = at + 1;
    }
  }
  if (!trim(text.substr(start)).empty()) {
    throw cannot(file + " is not a whole list of GitHub's reviews and comments",
                 "save it again, as the review-pr skill says");
  }
  return items;
}

std::string commit_of(const Json& item) {
  constexpr std::string_view kLead = "Reviewed commit:** `";
  const std::string body = text_field(item, {"body"});
  const std::size_t at = body.find(kLead);
  const std::string named =
      text_field(item, {item.contains("original_commit_id") ? "original_commit_id" : "commit_id"});
  return !named.empty() || at == std::string::npos
             ? named
             : std::string(leading_run(std::string_view(body).substr(at + kLead.size()), is_alnum));
}

/// The reviewer's latest verdict, with all that they said of that commit. A reply in a thread is neither.
Findings from_github(std::vector<Json> items, const std::string& reviewer) {
  const auto is_empty_reply = [](const Json& item) {
    return text_field(item, {"state"}) == "COMMENTED" && text_field(item, {"body"}).empty();
  };
  std::erase_if(items, [&](const Json& item) {
    return to_lower(replace_all(text_field(item, {"user", "login"}), "[bot]", "")) !=
               to_lower(replace_all(reviewer, "[bot]", "")) ||
           commit_of(item).empty() || !field(item, {"in_reply_to_id"}).is_null() || is_empty_reply(item) ||
           has_item({"PENDING", "DISMISSED"}, text_field(item, {"state"}));
  });
  if (items.empty()) {
    throw cannot(fmt::format("there is no review by {} yet", reviewer),
                 "wait for it, or name another reviewer's login with --reviewer");
  }
  std::multimap<std::string, const Json*> by_time;
  for (const Json& item : items) {
    by_time.emplace(text_field(item, {item.contains("submitted_at") ? "submitted_at" : "created_at"}), &item);
  }
  Findings found{.commit = commit_of(*by_time.rbegin()->second)};
  for (const auto& [time, item] : by_time) {
    const std::string commit = commit_of(*item);
    if (!commit.starts_with(found.commit) && !found.commit.starts_with(commit)) {
      continue;
    }
    const std::string body = text_field(*item, {"body"});
    std::string place = text_field(*item, {"path"});
    if (const Json line = field(*item, {"original_line"}); line.is_number()) {
      place += ":" + json_line(line);
    }
    if (place.empty()) {
      add_marked_lines(found, body);
    } else {
      found.all.push_back(finding_in(body, place));
    }
    if (const std::string state = text_field(*item, {"state"}); has_item({"APPROVED", "CHANGES_REQUESTED"}, state)) {
      found.state = state;
    }
    found.text += fmt::format("## {}\n\n{}\n\n{}\n\n", place.empty() ? "Commit " + commit : place,
                              text_field(*item, {"html_url"}), body);
  }
  return found;
}

std::string ask_github(const Game& game, int number) {
  if (!os::find_program("gh")) {
    throw cannot("gh is not installed", "install GitHub's gh, or save the findings and name them with --file");
  }
  std::string pages;
  for (const auto& [area, list] : {std::pair{"pulls", "reviews"}, {"pulls", "comments"}, {"issues", "comments"}}) {
    const os::ProcessResult answer =
        os::run_process({.argv = {"gh", "api", "--method", "GET", "--paginate",
                                  fmt::format("repos/{{owner}}/{{repo}}/{}/{}/{}", area, number, list)},
                         .cwd = game.at(""),
                         // Either would make gh colour its JSON.
                         .environment = {{"CLICOLOR_FORCE", std::nullopt}, {"GH_FORCE_TTY", std::nullopt}}});
    if (answer.status != 0) {
      throw cannot(
          fmt::format("gh cannot read pull request {}: {}", number, shown(answer.err)),
          "it needs a login (gh auth login) and api.github.com; in Codex, ask the user to approve this command "
          "outside the sandbox");
    }
    pages += answer.out;
  }
  return pages;
}

/// Says how the game differs from the commit, or nothing.
std::string change_since(const Game& game, const GameBuild& build, const std::string& commit) {
  const bool is_hash = std::ranges::all_of(commit, is_alnum);
  const auto changed =
      is_hash ? ask_git(game, {"diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--"}) : std::nullopt;
  if (!changed) {
    return fmt::format("the review is of commit {:.12}, which this clone lacks. Check out the pull request", commit);
  }
  const std::string paths = *changed + ask_git(game, {"ls-files", "-z", "--others", "--exclude-standard"}).value_or("");
  for (const std::string_view path : split(paths, '\0')) {
    if (!path.empty() && build.counts(std::string(path))) {
      return fmt::format("the review is of commit {:.12}, and {} differs from that. Have this build reviewed", commit,
                         path);
    }
  }
  return "";
}

void add_verdict(Review& review, const Findings& found) {
  const bool is_rejected = found.state == "CHANGES_REQUESTED" || std::ranges::any_of(found.all, &Finding::is_serious);
  // A person who only comments has approved nothing.
  const bool is_clean =
      found.all.empty() && (found.state == "APPROVED" || review.model != "human" || found.commit.empty());
  review.verdict = is_rejected ? "rejected" : is_clean ? "approved" : "concerns";
  review.checklist.push_back(
      {{"item", "The review found nothing that must be fixed first"}, {"result", is_rejected ? "fail" : "pass"}});
  for (const Finding& finding : found.all) {
    review.checklist.push_back({{"item", finding.title}, {"result", "fail"}});
    say("Finding: " + finding.title);
  }
}

}  // namespace

Outcome record_findings(Script& script) {
  const Arguments arguments(
      script.words, {"--pr", "--file", "--reviewer", "--model"}, {"--no-findings"}, 1,
      "findings.sh STORY (--pr NUMBER | --file FILE [--no-findings]) [--reviewer NAME] [--model MODEL]");
  const std::string story = script.enter_story(arguments.operand(0, "a story"));
  const Game& game = script.game;
  if (arguments.has("--pr") == arguments.has("--file")) {
    throw arguments.misuse("give either --pr or --file");
  }
  const std::string file = arguments.has("--file") ? script.filled_file(arguments["--file"]) : "";
  const std::string text = file.empty() ? ask_github(game, arguments.number("--pr", 0, 100'000'000))
                                        : saved_text(os::read_file(file).bytes());
  const std::string_view start = without_leading(text, "[] \t\n");
  const bool is_from_github =
      file.empty() || (trim(text).starts_with('[') && (start.empty() || start.starts_with('{')));
  Review review{.reviewer = arguments.has("--reviewer") ? arguments["--reviewer"]
                            : is_from_github            ? kCodexOnGitHub
                                                        : "codex review"};
  review.model = arguments.has("--model")                       ? arguments["--model"]
                 : contains(to_lower(review.reviewer), "codex") ? "Codex"
                 : review.reviewer.ends_with("[bot]")           ? "bot"
                 : is_from_github                               ? "human"
                                                                : arguments.needed("--model");
  const Findings found =
      is_from_github ? from_github(items_in(text, file.empty() ? "gh's answer" : arguments["--file"]), review.reviewer)
                     : from_text(game, text);
  // An error message has no findings either.
  if (!is_from_github && found.all.empty() && !arguments.has("--no-findings")) {
    throw cannot(arguments["--file"] + " has no finding, such as \"- [P1] Title\"",
                 "read it, and add --no-findings if it is a review that found nothing");
  }
  const GameBuild build(game);
  const std::string change =
      is_from_github ? change_since(game, build, found.commit) : later_change(game, build, file, "review");
  if (!change.empty()) {
    return refuse("BUILD_MISMATCH", change);
  }
  add_verdict(review, found);
  review.document = found.text;
  write_review(game, build, story, review);
  say(fmt::format("Verdict of {}: {}, with {}.", review.reviewer, review.verdict,
                  counted(found.all.size(), "finding")));
  return Outcome::done;
}

}  // namespace ccgs::studio
