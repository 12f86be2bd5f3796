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

/// Compares the stories before and after each call, so that no way of changing a file goes unseen.
class StoryGate {
 public:
  StoryGate(HookRun& run, const studio::Game& game)
      : run_(run),
        game_(game),
        call_(run),
        gate_(studio::read_gate(game)),
        folder_(store_folder(run, "stories", Owner::session)),
        latest_(folder_ / sha256_hex(game.root())),
        call_key_(sha256_hex(run.field("tool_use_id") + run.field("agent_id"))) {
    if (call_.kind) {
      forecast_ = studio::forecast(*call_.kind, call_.text, run.places(), run.session_folder);
    }
  }

  void before_call() {
    for (const studio::Closing& closing : forecast_.closings) {
      judge_ahead(closing);
    }
    if (gate_.value == "off" || !run_.reply.reasons_to_block.empty()) {
      return;
    }
    studio::Survey now(game_);
    // This may be the user's editor, so it is never undone.
    if (const auto earlier = text_of(latest_.generic_string())) {
      tell_of(now.closings_since(studio::Survey(*earlier), game_), "Something outside Codex's calls has closed");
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

  void after_call() {
    const auto earlier = text_of((folder_ / call_key_).generic_string());
    if (!earlier) {
      return;
    }
    os::remove_file(folder_ / call_key_);
    studio::Survey now(game_);
    std::vector<studio::Closing> closings = now.closings_since(studio::Survey(*earlier), game_);
    if (!closings.empty() && has_item({"enforce", "error"}, gate_.value) && !forecast_.changes_revision) {
      std::erase_if(closings, [&](const studio::Closing& closing) { return undo(closing); });
      now = studio::Survey(game_);
    }
    tell_of(closings, "This call has closed");
    keep(latest_, now);
  }

 private:
  static std::string setting_of(const studio::Setting& gate) {
    return gate.value == "error"
               ? fmt::format("The gate's setting is wrong: {}. Ask the user which value they want.", gate.origin)
           : gate.value == "enforce" ? fmt::format("Only the user may relax the gate, which is set to {}.", gate.str())
                                     : fmt::format("The story gate is set to {}.", gate.str());
  }

  void warn(const std::string& text) const {
    run_.reply.for_user.add(text);
    run_.reply.for_model.add(text);
  }

  /// The story's own project has the setting that counts.
  void judge_ahead(const studio::Closing& closing) const {
    const studio::Setting gate = studio::read_gate(studio::Game(closing.root, closing.root));
    if (gate.value == "warn") {
      warn(fmt::format("This edit closes {} with no closure receipt. {} {}", closing.str(), kCloseAdvice,
                       setting_of(gate)));
    } else if (gate.value != "off") {
      run_.reply.block(
          fmt::format("The story gate refuses this edit, because it would close {}. Nothing was changed. {} "
                      "Send any other changes again without the status. {}",
                      closing.str(), kCloseAdvice, setting_of(gate)));
    }
  }

  [[nodiscard]] bool undo(const studio::Closing& closing) const {
    if (!studio::reopen(game_, closing)) {
      return false;
    }
    const std::string text = fmt::format(
        "The story gate refuses this call's closing of {}, and has set its status back to \"{}\". "
        "The call's other changes stay.",
        closing.str(), studio::shown(closing.was));
    run_.reply.is_in_script = run_.field("tool_use_id").starts_with("exec-");
    run_.reply.result = run_.field("tool_response");
    run_.reply.for_user.add(text);
    run_.reply.block(fmt::format("{} {} {}", text, kCloseAdvice, setting_of(gate_)));
    return true;
  }

  void tell_of(const std::vector<studio::Closing>& closings, const char* lead) const {
    if (!closings.empty() && gate_.value != "off") {
      warn(fmt::format(
          "{} {} with no closure receipt. The close-story skill checks a story's evidence and writes one. {}", lead,
          first_few(list_of(closings, &studio::Closing::str), 10), setting_of(gate_)));
    }
  }

  /// A state folder that cannot be written must not stop every call, so the user hears of it once.
  void keep(const os::Path& file, const studio::Survey& survey) const {
    if (!succeeds([&] { store_file(file, survey.text(), call_key_); }) && gate_.value == "enforce" &&
        is_first_notice(run_, "no-survey")) {
      run_.reply.for_user.add(
          fmt::format("The story gate cannot write {}, so it misses what a command closes.", folder_.generic_string()));
    }
  }

  HookRun& run_;
  const studio::Game& game_;
  ToolCall call_;
  studio::Setting gate_;
  os::Path folder_;
  os::Path latest_;  // the last survey of this session
  std::string call_key_;
  studio::Forecast forecast_;
};

}  // namespace

void run_studio_hook(HookRun& run) {
  const studio::Game game = studio::Game::around(run.session_folder + "/");
  const std::string& event = run.call.event;
  if (event == "SessionStart") {
    run.reply.for_model.add(studio::Status(game).text(false));
  } else if (event == "UserPromptSubmit") {
    give_cards_for_prompt(run, game);
  } else if (event == "PreToolUse") {
    StoryGate(run, game).before_call();
    give_cards_for_reading(run, game, ToolCall(run));
  } else if (event == "PostToolUse") {
    StoryGate(run, game).after_call();
  }
}

}  // namespace ccgs::runner
