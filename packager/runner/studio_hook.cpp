// The studio kit's hooks: the status at the start, the run cards, and the story gate.
#include <fmt/core.h>

#include "runner/store.h"
#include "runner/tool_call.h"
#include "studio/gate.h"
#include "studio/script.h"
#include "studio/status.h"
#include "util/hash.h"

namespace ccgs::runner {
namespace {

constexpr const char* kCloseAdvice =
    "Close it with the close-story skill, which checks its evidence and then sets the status.";

/// A model may open the page of a skill that its prompt has called already.
void give_card(HookRun& run, const studio::Game& game, const std::string& skill, std::string_view request) {
  const std::string occasion = "card-" + sha256_hex(skill + run.field("turn_id") + run.field("agent_id"));
  if (is_first_notice(run, occasion.c_str())) {
    run.reply.for_model.add(studio::run_card(studio::Status(game), skill, request, studio::skills_beside(run.folder)));
  }
}

void give_cards_for_prompt(HookRun& run, const studio::Game& game) {
  const std::string prompt = run.field("prompt");
  for (std::size_t at = prompt.find('$'); at != std::string::npos; at = prompt.find('$', at + 1)) {
    const std::string_view call =
        leading_run(std::string_view(prompt).substr(at + 1), [](char c) { return is_word_or_dash(c) || c == ':'; });
    const Strings names = split_list(call, ":");
    if (!names.empty() && has_item(studio::carded_skills(), names.back())) {
      give_card(run, game, names.back(), prompt);
    }
  }
}

void give_cards_for_reading(HookRun& run, const studio::Game& game, const ToolCall& call) {
  for (const std::string& skill : studio::carded_skills()) {
    if (!contains(call.text, skill)) {
      continue;
    }
    // The guard answers for a command that cannot be analysed.
    const calls::FileUses files = unless_it_fails([&] { return files_of(run, call); }).value_or(calls::FileUses());
    if (std::ranges::any_of(files.looks,
                            [&](const calls::Look& look) { return look.path.ends_with("/" + skill + "/SKILL.md"); })) {
      give_card(run, game, skill, "");
    }
  }
}

void warn_of_closing(HookRun& run, const std::string& text) {
  run.reply.for_user.add(text);
  run.reply.for_model.add(text);
}

std::string gate_sentence(const studio::Setting& gate) {
  return gate.value == "error"
             ? fmt::format("The gate's setting is wrong: {}. Ask the user which value they want.", gate.origin)
         : gate.value == "enforce" ? fmt::format("Only the user may relax the gate, which is set to {}.", gate.str())
                                   : fmt::format("The story gate is set to {}.", gate.str());
}

/// The story's own project has the setting that counts.
void judge_ahead(HookRun& run, const studio::Closing& closing) {
  const studio::Setting gate = studio::read_gate(studio::Game(closing.root, closing.root));
  if (gate.value == "warn") {
    warn_of_closing(run, fmt::format("This edit closes {} with no closure receipt. {} {}", closing.str(), kCloseAdvice,
                                     gate_sentence(gate)));
  } else if (gate.value != "off") {
    run.reply.block(
        fmt::format("The story gate refuses this edit, because it would close {}. Nothing was changed. {} "
                    "Send any other changes again without the status. {}",
                    closing.str(), kCloseAdvice, gate_sentence(gate)));
  }
}

/// Compares one project's stories before and after a call, so that no way of changing a file goes unseen.
class StoryWatch {
 public:
  StoryWatch(HookRun& run, const std::string& root, const studio::Forecast& forecast)
      : run_(run),
        game_(root + "/", root + "/"),
        forecast_(forecast),
        gate_(studio::read_gate(game_)),
        folder_(store_folder(run, "stories", Owner::session)),
        latest_(folder_ / sha256_hex(root)),
        call_key_(sha256_hex(root + run.field("tool_use_id") + run.field("agent_id"))) {}

  void before_call() const {
    if (gate_.value == "off") {
      return;
    }
    studio::Survey now(game_);
    // This may be the user's editor, so it is not undone here.
    if (const auto earlier = text_of(latest_.generic_string())) {
      tell_of(now.closings_since(studio::Survey(*earlier), game_),
              "An editor, or a command that still runs, has closed");
    }
    keep(latest_, now);
    for (const studio::Closing& closing : forecast_.closings) {
      if (os::is_same(closing.root, game_.at(""))) {
        now.expect(closing);
      }
    }
    keep(folder_ / call_key_, now);
    drop_stale_folders(folder_);
  }

  void after_call() const {
    const auto earlier = text_of((folder_ / call_key_).generic_string());
    if (!earlier || gate_.value == "off") {
      return;
    }
    os::remove_file(folder_ / call_key_);
    studio::Survey now(game_);
    std::vector<studio::Closing> closings = now.closings_since(studio::Survey(*earlier), game_);
    if (!closings.empty() && gate_.value != "warn" && !forecast_.takes_files_from_git) {
      std::erase_if(closings,
                    [&](const studio::Closing& closing) { return !is_committed(game_, closing) && undo(closing); });
      now = studio::Survey(game_);
    }
    tell_of(closings, "This call has closed");
    keep(latest_, now);
  }

 private:
  [[nodiscard]] bool undo(const studio::Closing& closing) const {
    if (!studio::reopen(game_, closing)) {
      return false;
    }
    const std::string text = fmt::format(
        "The story gate refuses this call's closing of {}, and has set its status back to \"{}\". The call's other "
        "changes stay.",
        closing.str(), studio::shown(closing.was));
    run_.reply.is_in_script = run_.field("tool_use_id").starts_with("exec-");
    run_.reply.result = run_.field("tool_response");
    run_.reply.for_user.add(text);
    run_.reply.block(fmt::format("{} {} {}", text, kCloseAdvice, gate_sentence(gate_)));
    return true;
  }

  void tell_of(const std::vector<studio::Closing>& closings, const char* lead) const {
    if (!closings.empty()) {
      warn_of_closing(
          run_, fmt::format(
                    "{} {} with no closure receipt. The close-story skill checks a story's evidence and writes one. {}",
                    lead, first_few(list_of(closings, &studio::Closing::str), 10), gate_sentence(gate_)));
    }
  }

  /// A state folder that cannot be written must not stop every call.
  void keep(const os::Path& file, const studio::Survey& survey) const {
    if (!succeeds([&] { store_file(file, survey.text(), call_key_); }) && gate_.value == "enforce" &&
        is_first_notice(run_, "no-survey")) {
      run_.reply.for_user.add(
          fmt::format("The story gate cannot write {}, so it misses what a command closes.", folder_.generic_string()));
    }
  }

  HookRun& run_;
  studio::Game game_;
  const studio::Forecast& forecast_;
  studio::Setting gate_;
  os::Path folder_;
  os::Path latest_;  // the last survey of this session
  std::string call_key_;
};

/// The projects that a call may change: the session's, a game in one of its folders, and those where the call works.
std::set<std::string> roots_in_reach(const HookRun& run, const studio::Forecast& forecast) {
  std::set<std::string> roots = {studio::Game::around(run.project.root + "/").root()};
  Strings folders(forecast.folders.begin(), forecast.folders.end());
  folders.push_back(run.session_folder);
  for (const os::DirectoryEntry& entry : os::visible_entries(run.project.root + "/")) {
    const std::string folder = run.project.root + "/" + entry.name;
    if (entry.kind == os::Kind::directory && os::visible_kind(folder + "/production") == os::Kind::directory) {
      folders.push_back(folder);
    }
  }
  for (const std::string& folder : folders) {
    // A folder that is closed to us has no stories that a command could change.
    const auto game = unless_it_fails([&] { return studio::Game::around(folder + "/"); });
    if (game && game->kind(studio::kEpics) == os::Kind::directory) {
      roots.insert(game->root());
    }
  }
  return roots;
}

void watch_call(HookRun& run, const ToolCall& call) {
  const studio::Forecast forecast =
      call.kind ? studio::forecast(*call.kind, call.text, run.places(), run.session_folder) : studio::Forecast();
  const bool is_over = run.call.event == "PostToolUse";
  if (!is_over) {
    std::ranges::for_each(forecast.closings, [&](const studio::Closing& closing) { judge_ahead(run, closing); });
  }
  for (const std::string& root :
       run.reply.reasons_to_block.empty() ? roots_in_reach(run, forecast) : std::set<std::string>()) {
    const StoryWatch watch(run, root, forecast);
    is_over ? watch.after_call() : watch.before_call();
  }
}

}  // namespace

void run_studio_hook(HookRun& run) {
  const studio::Game game = studio::Game::around(run.session_folder + "/");
  const std::string& event = run.call.event;
  if (event == "SessionStart") {
    run.reply.for_model.add(studio::Status(game).text(false));
  } else if (event == "UserPromptSubmit") {
    give_cards_for_prompt(run, game);
  } else if (event == "PreToolUse") {
    const ToolCall call(run);
    watch_call(run, call);
    give_cards_for_reading(run, game, call);
  } else if (event == "PostToolUse") {
    watch_call(run, ToolCall(run));
  }
}

}  // namespace ccgs::runner
