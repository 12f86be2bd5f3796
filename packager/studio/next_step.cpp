// Picks the first thing that the project's stage still lacks. It sees which files exist, not how good they are.
#include <fmt/core.h>

#include <algorithm>

#include "os/environment.h"
#include "studio/script.h"
#include "studio/status.h"

namespace ccgs::studio {
namespace {

/// A step, and whether the project is past it.
struct Rung {
  bool is_done = false;
  NextStep step;
};

class Ladder {
 public:
  explicit Ladder(const Status& status) : status_(status), game_(status.game), settings_(status.settings) {}

  /// The last rung is never done.
  [[nodiscard]] std::vector<Rung> rungs() const {
    const std::string& stage = settings_.stage.value;
    if (stage == "Polish") {
      return {
          {has("production/playtests", "*.md") || has("production/qa/playtests", "*.md"),
           {"Watch a new player, and write it up in production/playtests/.",
            "the three worst problems are written down as tasks.", "playtest-report"}},
          {false,
           {"Fix the worst open bug or playtest finding.", "the steps that showed it no longer do.", "bug-triage"}}};
    }
    if (stage == "Release") {
      return {{false,
               {"Check the release build on a clean machine.",
                "it installs, saves, loads and quits, and the store page and notes match it.", "release-checklist"}}};
    }
    if (settings_.workflow.value == "minimal") {
      return by_the_brief();
    }
    if (stage == "Concept") {
      return {{game_.has("design/gdd/game-concept.md"),
               {"Write the game concept in design/gdd/game-concept.md.",
                "it has a pitch, a core loop, pillars and a scope.", "brainstorm"}},
              systems(),
              gate_to("Systems Design")};
    }
    if (stage == "Systems Design") {
      return {systems(),
              {has_system_design(),
               {"Design the system that the others depend on most, in design/gdd/.",
                "its rules, numbers and edge cases could be built without a question.", "design-system"}},
              gate_to("Technical Setup")};
    }
    if (stage == "Technical Setup") {
      return {engine(),
              {has("docs/architecture", "adr-*.md"),
               {"Record the hardest technical decision to undo, as docs/architecture/adr-0001-TOPIC.md.",
                "it gives the choice, the alternatives and the consequences.", "architecture-decision"}},
              gate_to("Pre-Production")};
    }
    if (stage == "Pre-Production") {
      return {{std::ranges::count(game_.entries("prototypes"), os::Kind::directory, &os::DirectoryEntry::kind) > 0,
               {"Prototype the core loop under prototypes/.",
                "someone else has played it, and you know whether it is fun.", "prototype"}},
              sprint(),
              gate_to("Production")};
    }
    return {story(&Story::is_under_way),
            sprint(),
            {false,
             {"Take the most important open task of the current sprint in production/sprints/.",
              "it meets its acceptance criteria in the running game.", "dev-story"}}};
  }

 private:
  [[nodiscard]] bool has(const char* folder, const char* pattern) const {
    return !game_.files_in(folder, pattern).empty();
  }

  [[nodiscard]] bool has_system_design() const {
    return std::ranges::any_of(game_.files_in("design/gdd", "*.md"), [](const std::string& path) {
      return !has_item({"game-concept.md", "game-pillars.md", "systems-index.md", "README.md", "AGENTS.md"},
                       name_of(path)) &&
             !name_of(path).starts_with("gdd-cross-review");
    });
  }

  /// The minimal workflow has no design documents but the brief, and no sprints.
  [[nodiscard]] std::vector<Rung> by_the_brief() const {
    const bool has_stories = !status_.stories.empty();
    return {story(&Story::is_under_way),
            {has_stories || game_.has("design/game-brief.md") || game_.has("design/gdd/game-concept.md"),
             {"Write the game's brief in design/game-brief.md.",
              "it has a pitch, a core loop and the features in their order.", "brainstorm"}},
            engine(),
            {has_stories,
             {"Turn the brief's features into stories under production/epics/.",
              "each has a type and criteria that can be checked.", "create-stories"}},
            story([](const Story& one) { return has_item({"ready", "notstarted"}, letters_of(one.status)); }),
            {std::ranges::none_of(status_.stories, &Story::is_open),
             {"Settle what keeps the open stories from being ready.", "one of them has the status Ready."}},
            {false,
             {"Play the game, and say what to add or change next.", "the brief has that feature, and it has a story.",
              "create-stories"}}};
  }

  [[nodiscard]] Rung story(const std::function<bool(const Story&)>& fits) const {
    const auto found = std::ranges::find_if(status_.stories, fits);
    if (found == status_.stories.end()) {
      return {true};
    }
    return {false,
            {fmt::format("{} the story {}.", found->is_under_way() ? "Finish" : "Build", shown(found->path)),
             "it meets its acceptance criteria, and close-story has closed it.",
             letters_of(found->status).starts_with("inreview") ? "story-done" : "dev-story"}};
  }

  [[nodiscard]] Rung systems() const {
    return {game_.has("design/gdd/systems-index.md"),
            {"List the systems of the game in design/gdd/systems-index.md.",
             "each system has its dependencies and a priority.", "map-systems"}};
  }

  [[nodiscard]] Rung engine() const {
    return {!settings_.engine.value.empty(),
            {"Choose the engine and pin its version.", "an empty project builds and runs.", "setup-engine"}};
  }

  [[nodiscard]] Rung sprint() const {
    return {has("production/sprints", "*.md"),
            {"Plan a sprint in production/sprints/.", "it has one playable goal and tasks that fit the time.",
             "sprint-plan"}};
  }

  [[nodiscard]] Rung gate_to(const char* stage) const {
    return {false,
            {fmt::format("Check that {} is finished, then move on to {}.", settings_.stage.value, stage),
             fmt::format("the user agrees, and {} says {}.",
                         settings_.has_rigor ? "project.stage in project.yaml" : "production/stage.txt", stage),
             settings_.review_mode.value == "solo" && !settings_.has_rigor ? "" : "gate-check"}};
  }

  const Status& status_;
  const Game& game_;
  const Settings& settings_;
};

}  // namespace

std::string NextStep::str() const {
  return fmt::format("Next: {}\nDone when: {}\n{}", step, done_when,
                     skill.empty() ? "" : "Studio skill: " + skill + "\n");
}

NextStep next_step(const Status& status) {
  const Focus& focus = status.focus;
  if (!focus.next_step.empty()) {
    return {"Go on from the last checkpoint: " + focus.next_step,
            "the CHECKPOINT block in production/session-state/active.md names what follows."};
  }
  if (!focus.task.empty()) {
    return {"Finish the current task: " + focus.task,
            "it works in the game, and the STATUS block in production/session-state/active.md names what follows."};
  }
  if (!(focus.epic + focus.feature).empty()) {
    return {fmt::format("Choose the next task of {}.", focus.feature.empty() ? focus.epic : focus.feature),
            "the STATUS block in production/session-state/active.md has a Task that fits in one session."};
  }
  const std::vector<Rung> rungs = Ladder(status).rungs();
  return std::ranges::find(rungs, false, &Rung::is_done)->step;
}

Outcome show_next_step(Script& script) {
  const Status status(script.game);
  os::write_output(status.summary() + "\n" + next_step(status).str());
  return Outcome::done;
}

}  // namespace ccgs::studio
