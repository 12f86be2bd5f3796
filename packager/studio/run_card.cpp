// CCGS's long skills describe every setting. A run card says which of their paths applies here.
#include <fmt/core.h>

#include <algorithm>

#include "studio/status.h"

namespace ccgs::studio {
namespace {

/// The words that could be the start of a story's name. Each such name has a number, and few ordinary words do.
Strings story_words(std::string_view text) {
  constexpr std::size_t kMostWords = 50;
  Strings words;
  const std::string line = one_line(text);
  for (const std::string_view typed : split(line, ' ')) {
    const std::string_view word = leading_run(without_leading(name_of(typed), "`\"'@("), is_word_or_dash);
    if (!word.empty() && is_letter(word.front()) && std::ranges::any_of(word, is_digit) && words.size() < kMostWords) {
      words.emplace_back(word);
    }
  }
  return words;
}

/// The story that the request names. If it tries to name none: the checkpoint's, the task's, or the only one under way.
const Story* story_in_hand(const Status& status, std::string_view request) {
  if (const Story* named = story_named_in(status, request);
      named != nullptr || contains(request, ".md") || !story_words(request).empty()) {
    return named;
  }
  for (const std::string& text : {status.focus.checkpoint, status.focus.task}) {
    if (const Story* story = story_named_in(status, text); story != nullptr && story->is_open()) {
      return story;
    }
  }
  const auto first = std::ranges::find_if(status.stories, &Story::is_under_way);
  return std::ranges::count_if(status.stories, &Story::is_under_way) == 1 ? &*first : nullptr;
}

Setting review_mode_for(const Settings& settings, std::string_view request) {
  for (const char* mode : {"full", "lean", "solo"}) {
    if (contains(one_line(request), fmt::format("--review {}", mode))) {
      return {mode, "from --review"};
    }
  }
  return settings.review_mode;
}

/// A card's lines. Those that are not needed give way when it is too long.
class Card {
 public:
  void add(std::string text, bool is_needed = true) { lines_.emplace_back(std::move(text) + "\n", is_needed); }

  [[nodiscard]] std::string text() const {
    std::size_t room = kLongestCard;
    std::vector<bool> is_kept(lines_.size());
    for (const bool is_needed : {true, false}) {
      for (std::size_t at = 0; at < lines_.size(); ++at) {
        if (lines_[at].second == is_needed && lines_[at].first.size() <= room) {
          is_kept[at] = true;
          room -= lines_[at].first.size();
        }
      }
    }
    std::string text;
    for (std::size_t at = 0; at < lines_.size(); ++at) {
      text += is_kept[at] ? lines_[at].first : "";
    }
    return text;
  }

 private:
  std::vector<std::pair<std::string, bool>> lines_;
};

void add_gate(Card& card, const Status& status, const std::string& mode) {
  const Settings& settings = status.settings;
  const auto* const next = std::ranges::find(kStages, settings.stage.value) + 1;
  card.add(next >= kStages.end()
               ? "Gate: none follows Release, unless the user names one."
               : fmt::format("Gate: {} to {}, unless the user names another.", settings.stage.value, *next));
  const std::string& tier = settings.workflow.value;
  card.add(
      fmt::format("Reviewers: {}.", mode == "solo"      ? "none. Spawn no director, and judge by the files and checks"
                                    : tier == "minimal" ? "spawn producer"
                                    : tier == "standard"
                                        ? "spawn technical-director and producer"
                                        : "spawn creative-director, technical-director, producer and art-director"));
  const std::string& level = settings.qa_level.value;
  card.add(
      fmt::format("Evidence: {}. The smoke check{} count at every level.",
                  level == "minimal" ? "no test is required"
                  : level == "full"  ? "all tests must pass, with coverage and a regression suite"
                                     : "the Logic and Integration tests must pass",
                  settings.has_rigor ? " and the screenshots of UI and Visual/Feel stories" : " and the playtests"));
  const auto open = std::ranges::count_if(status.stories, &Story::is_open);
  card.add(fmt::format("Stories: {} open, of them {} blocked; {} closed, of them {} with no closure receipt.", open,
                       std::ranges::count_if(status.stories, &Story::is_blocked), std::ssize(status.stories) - open,
                       Closures(status.game).unproven(status.stories).size()));
  card.add(fmt::format("Close the gate: after a pass and the user's yes, {}.",
                       status.game.has(".codex/scripts/set-stage.sh")
                           ? "run bash .codex/scripts/set-stage.sh with the new stage"
                       : settings.has_rigor ? "set project.stage in project.yaml, and production/stage.txt"
                                            : "write the new stage to production/stage.txt"));
}

void add_story(Card& card, const Status& status, const Story* story, const std::string& mode, std::string scripts) {
  const Settings& settings = status.settings;
  const std::vector<Need> needs =
      needs_of(story != nullptr ? story->types() : list_of(settings.levels, [](const auto& one) { return one.first; }),
               settings);
  card.add(story == nullptr
               ? "Story: no one story is named yet, so STORY below stands for its path."
               : fmt::format("Story, STORY below: {} ({})", shown(story->path, 300), shown(story->status, 30)));
  card.add(
      needs.empty()
          ? "Evidence: the story has no known type. Give it one: Logic, Integration, Visual/Feel, UI or Config/Data."
          : "Evidence for " + join(list_of(needs, &Need::str), ".\nEvidence for ") + ".");
  card.add(fmt::format("Reviewers: {}.{}",
                       mode == "full" ? "qa-lead for the tests and lead-programmer for the code, spawned by story-done"
                       : mode == "lean" ? "no agent. story-done asks the user whether code-review ran"
                                        : "no agent, and no independent review",
                       settings.review_mode.value == "full" ? " The story closes only with a review receipt." : ""));
  scripts = scripts.empty() ? "SCRIPTS_OF_CLOSE_STORY" : shell_quote(scripts);
  card.add(fmt::format("Close, when the user says so, only with: bash {}/close.sh STORY", scripts));
  Strings kinds;
  const auto has = [&](Evidence evidence) { return std::ranges::count(needs, evidence, &Need::evidence) > 0; };
  for (const auto& [applies, words] :
       {std::pair{std::ranges::any_of(needs, &Need::takes_tests), "test STORY"},
        {has(Evidence::screenshot) || has(Evidence::signed_screenshot),
         "capture STORY --shows TEXT (then look at the image)"},
        {has(Evidence::smoke) || has(Evidence::signed_screenshot) || settings.review_mode.value == "full",
         "review STORY (the close-story skill has its options)"}}) {
    if (applies) {
      kinds.emplace_back(words);
    }
  }
  if (!kinds.empty()) {
    card.add("Record evidence, once the code is final, with receipt.sh in that folder: " + join(kinds, "; "));
  }
}

}  // namespace

const Strings& carded_skills() {
  static const Strings kSkills = {"dev-story", "story-done", "gate-check"};
  return kSkills;
}

const Story* story_named_in(const Status& status, std::string_view request) {
  const std::string text = replace_all(request, "\\", "/");
  for (const Story& story : status.stories) {
    const std::size_t at = text.find(std::string_view(story.path).substr(kEpics.size() + 1));
    const std::string_view before = std::string_view(text).substr(0, at);
    if (at != std::string::npos &&
        (before.ends_with("epics/") || at == 0 || !(is_word_or_dash(before.back()) || before.back() == '/'))) {
      return &story;
    }
  }
  // A path that is no story's must not pass for another story of that file name.
  for (const std::string& word : contains(text, "epics/") ? Strings() : story_words(text)) {
    const auto fits = [&](const Story& story) {
      const std::string_view name = name_of(story.path);
      return name.starts_with(word) && !is_alnum(name[std::min(word.size(), name.size() - 1)]);
    };
    if (std::ranges::count_if(status.stories, fits) == 1) {
      return &*std::ranges::find_if(status.stories, fits);
    }
  }
  return nullptr;
}

std::string run_card(const Status& status, const std::string& skill, std::string_view request,
                     const std::string& skills_folder) {
  const Settings& settings = status.settings;
  const Setting mode = review_mode_for(settings, request);
  Card card;
  card.add(fmt::format("Run card for {}. In the skill, follow the path for these values.", skill));
  Strings values;
  for (const auto& [name, setting] : {std::pair{"stage", settings.stage},
                                      {"rigor", settings.rigor},
                                      {"workflow", settings.workflow},
                                      {"QA level", settings.qa_level},
                                      {"review mode", mode},
                                      {"engine", settings.engine},
                                      {"code root", settings.code_root}}) {
    if (!setting.value.empty()) {
      values.push_back(fmt::format("{} {}", name, setting.str(40)));
    }
  }
  card.add("In force: " + join(values, "; "));
  if (skill == "gate-check") {
    add_gate(card, status, mode.value);
  } else {
    const std::string scripts = skills_folder.empty() ? "" : skills_folder + "/close-story/scripts";
    const std::string here = status.game.started_in() + "/";
    add_story(card, status, story_in_hand(status, request), mode.value,
              scripts.starts_with(here) ? scripts.substr(here.size()) : scripts);
  }
  if (!settings.test_command.value.empty()) {
    card.add("Test command: " + settings.test_command.str(), false);
  }
  for (const std::string& problem : settings.problems) {
    card.add(fmt::format("Tell the user: {}.", problem), false);
  }
  return card.text();
}

}  // namespace ccgs::studio
