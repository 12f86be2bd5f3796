#include "studio/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "os/environment.h"
#include "studio/story.h"
#include "util/unicode.h"

namespace ccgs::studio {
namespace {

using Verb = std::pair<std::string_view, Outcome (*)(Script&)>;

constexpr const char* kReceiptUsage =
    R"(receipt.sh test STORY|--project [--preset godot|unity|unity-playmode|unreal|web] [--filter TESTS]
        receipt.sh test STORY|--project [--no-counts] -- COMMAND...
        receipt.sh capture STORY [--shows TEXT] [--scene SCENE | --page PAGE | -- COMMAND...] [--size WxH] [--seconds N]
        receipt.sh screenshot STORY IMAGE [--shows TEXT]
        receipt.sh review STORY --reviewer NAME --model MODEL|human --verdict approved|concerns|rejected
          (--pass ITEM | --fail ITEM | --skip ITEM)... [--playtest FILE | --walkthrough FILE | --smoke FILE]
        receipt.sh asset STORY FILE --model MODEL (--prompt TEXT | --prompt-file FILE) --licence NAME --approver NAME)";

/// Takes the first word off the script's, and runs the verb that it names.
template <std::size_t kCount>
std::optional<Outcome> run_verb(const std::array<Verb, kCount>& verbs, Script& script) {
  const auto verb = std::ranges::find(verbs, script.words.empty() ? "" : script.words.front(), &Verb::first);
  if (verb == verbs.end()) {
    return std::nullopt;
  }
  script.words.erase(script.words.begin());
  return verb->second(script);
}

Outcome write_receipt(Script& script) {
  constexpr auto kKinds = std::to_array<Verb>({{"test", record_test},
                                               {"capture", record_capture},
                                               {"screenshot", record_screenshot},
                                               {"review", record_review},
                                               {"asset", record_asset}});
  if (script.words == Strings{"--help"} || script.words == Strings{"-h"}) {
    os::write_output(fmt::format("usage:  {}\n", kReceiptUsage));
    return Outcome::done;
  }
  if (const auto outcome = run_verb(kKinds, script)) {
    return *outcome;
  }
  throw cannot("the first argument is test, capture, screenshot, review or asset", kReceiptUsage);
}

}  // namespace

Arguments::Arguments(const Strings& words, const Strings& options, const Strings& switches, std::size_t most_operands,
                     std::string usage)
    : usage_(usage.empty() ? kReceiptUsage : "usage: " + std::move(usage)) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (has_item(switches, *word)) {
      given.emplace_back(*word, "");
    } else if (!has_item(options, *word)) {
      if (word->starts_with('-') || operands.size() == most_operands) {
        throw misuse("unexpected argument: " + *word);
      }
      operands.push_back(*word);
    } else if (word + 1 == words.end() || trim(word[1]).empty()) {
      throw misuse("this needs a value after " + *word);
    } else if (*word == "--") {
      // One word is a line of shell. Several are a program and its arguments.
      const Strings command(word + 1, words.end());
      given.emplace_back("--", command.size() == 1 ? command.front() : join(list_of(command, shell_quote), " "));
      return;
    } else {
      given.emplace_back(*word, word[1]);
      ++word;
    }
  }
}

bool Arguments::has(std::string_view option) const {
  return std::ranges::any_of(given, [&](const auto& one) { return one.first == option; });
}

std::string Arguments::operator[](std::string_view option) const {
  const auto last = std::find_if(given.rbegin(), given.rend(), [&](const auto& one) { return one.first == option; });
  return last == given.rend() ? "" : last->second;
}

std::string Arguments::needed(std::string_view option) const {
  if (!has(option)) {
    throw misuse(fmt::format("this needs {}", option));
  }
  return (*this)[option];
}

const std::string& Arguments::operand(std::size_t number, std::string_view what) const {
  if (number >= operands.size()) {
    throw misuse(fmt::format("this needs {}", what));
  }
  return operands[number];
}

int Arguments::number(std::string_view option, int usual, int most) const {
  const int value = has(option) ? parse_int((*this)[option]).value_or(0) : usual;
  if (value < 1 || value > most) {
    throw misuse(fmt::format("{} takes a whole number from 1 to {}", option, most));
  }
  return value;
}

Failure Arguments::misuse(std::string cause) const { return cannot(std::move(cause), usage_); }

std::string Script::enter_story(const std::string& typed) {
  const auto file = game.locate(typed);
  if (!file) {
    throw cannot("there is no story at " + typed, "name its file, as in production/epics/EPIC/story-001-NAME.md");
  }
  if (const auto parts = split_story_path(*file)) {
    game = Game(parts->first, game.started_in() + "/");
  }
  if (auto path = game.inside(*file)) {
    return std::move(*path);
  }
  throw cannot(fmt::format("{} is outside the project, {}", typed, game.root()),
               "run this inside the project that has the story");
}

std::string Script::filled_file(const std::string& typed) const {
  auto file = game.locate(typed);
  if (!file || os::target_status(*file).size == 0) {
    throw cannot(file ? typed + " is empty" : "there is no file at " + typed);
  }
  return std::move(*file);
}

int run_script(const std::string& folder, const Strings& words) {
  constexpr auto kVerbs = std::to_array<Verb>({{"status", show_status},
                                               {"next", show_next_step},
                                               {"handoff", save_handoff},
                                               {"resume", resume_handoff},
                                               {"automation", save_automation_run},
                                               {"receipt", write_receipt},
                                               {"findings", record_findings},
                                               {"close", close_story},
                                               {"verify", verify_receipts},
                                               {"build-id", show_build},
                                               {"serve", serve}});
  try {
    Script script{Game::around(os::working_folder()), skills_beside(folder), words};
    if (const auto outcome = run_verb(kVerbs, script)) {
      return *outcome == Outcome::done ? 0 : 1;
    }
    throw cannot("this runner does not know that script", "install or export the pack again");
  } catch (const Failure& failure) {
    const Diagnostic& cause = failure.diagnostic();
    os::write_error(fmt::format("error: {}{}\n", cause.place.file.empty() ? "" : cause.place.str() + ": ",
                                printable(cause.message)));
    os::write_error(cause.hint.empty() ? "" : fmt::format("  hint: {}\n", cause.hint));
    return 2;
  } catch (const std::exception& error) {
    os::write_error(fmt::format("error: {}\n", printable(error.what())));
    return 2;
  }
}

std::string skills_beside(const std::string& folder) {
  for (const char* skills : {"/../../skills", "/../../../.agents/skills"}) {
    if (os::visible_kind(folder + skills + "/close-story/SKILL.md") == os::Kind::file) {
      return os::real_path(folder + skills).generic_string();
    }
  }
  return "";
}

void say(std::string_view line) { os::write_output(printable(line) + "\n"); }

Outcome refuse(std::string_view code, std::string_view why) {
  say(fmt::format("{}: {}", code, why));
  return Outcome::falls_short;
}

}  // namespace ccgs::studio
