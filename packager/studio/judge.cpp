#include "studio/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ccgs::studio {
namespace {

constexpr const char* kMissing = "EVIDENCE_MISSING";
constexpr const char* kUnsigned = "SIGNOFF_INCOMPLETE";

using Receipts = std::vector<const Receipt*>;

/// One piece of evidence, or the lack of it.
struct Piece {
  const Receipt* receipt = nullptr;
  std::optional<Reason> reason;
};

/// Of several that would do, a sound one wins, then one that exists.
Piece either(const std::vector<Piece>& pieces, Reason lack) {
  const auto sound = std::ranges::find_if(pieces, [](const Piece& piece) { return !piece.reason; });
  return sound != pieces.end() ? *sound : pieces.empty() ? Piece{nullptr, std::move(lack)} : pieces.front();
}

/// The newest receipt for each `key`, newest first.
Receipts newest_by(const Receipts& receipts, std::string (*key)(const Receipt&)) {
  Receipts newest;
  std::set<std::string> seen;
  std::copy_if(receipts.rbegin(), receipts.rend(), std::back_inserter(newest),
               [&](const Receipt* receipt) { return seen.insert(key(*receipt)).second; });
  return newest;
}

/// A variable before a command changes how its tests run, and not which.
std::string tests_run_by(const Receipt& run) {
  const std::string command = run.text("command");
  std::string_view rest = command;
  rest.remove_prefix(rest.starts_with("env ") ? 4 : 0);
  while (rest.substr(leading_run(rest, is_word).size()).starts_with('=')) {
    char quote = ' ';
    std::size_t end = 0;
    for (; end < rest.size() && (rest[end] != ' ' || quote != ' '); ++end) {
      quote = quote == rest[end] ? ' ' : quote == ' ' && contains("\"'", rest.substr(end, 1)) ? rest[end] : quote;
    }
    rest = without_leading(rest.substr(end), " ");
  }
  return std::string(rest);
}

Strings items_marked(const Receipt& review, std::string_view result) {
  Strings items;
  for (const Json& entry : field(review.fields, {"checklist"})) {
    if (text_field(entry, {"result"}) == result) {
      items.push_back(text_field(entry, {"item"}));
    }
  }
  return items;
}

class Judge {
 public:
  Judge(const Game& game, const Settings& settings, const GameBuild& build, const std::string& story)
      : game_(game), settings_(settings), build_(build), all_(receipts_of(game, story)) {
    const Receipts sound = items_where(of_kind("review"), [](const Receipt* one) { return one->faults.empty(); });
    reviews_ = newest_by(sound, [](const Receipt& one) { return one.text("subject") + "\n" + one.text("reviewer"); });
    read_runs();
  }

  Verdict verdict(const Story& story) {
    const std::vector<Need> needs = needs_of(story.types(), settings_);
    std::ranges::for_each(needs, [&](const Need& need) { meet(need); });
    if (settings_.review_mode.value == "full") {
      take(sign_off("the review mode is full, so the story needs a review"), true);
    }
    report_reviews();
    report_the_rest();
    check_type(story, needs);
    Verdict verdict;
    for (const auto& entry : used_) {
      verdict.used.push_back(*entry.second);
    }
    for (const bool blocks : {true, false}) {
      std::ranges::copy_if(reasons_, std::back_inserter(verdict.reasons),
                           [&](const Reason& reason) { return reason.blocks == blocks; });
    }
    return verdict;
  }

  [[nodiscard]] std::string standing_failure() const {
    return failing_ == nullptr || failing_ == last_run_ ? "" : failure_of(*failing_).text;
  }

 private:
  [[nodiscard]] Receipts of_kind(std::string_view kind) const {
    return items_where(list_of(all_, [](const Receipt& receipt) { return &receipt; }),
                       [&](const Receipt* receipt) { return receipt->kind == kind; });
  }

  /// A change of `commands.test` costs no earlier run its worth. test-command.txt allows no other command.
  [[nodiscard]] bool ran_own_command(const Receipt& run) const {
    const std::string& own = settings_.test_command.value;
    const std::string then = game_.has(kTestCommandFile) ? own : run.text("project_command");
    return own.empty() || then.empty() || run.fields.is_null() || has_item({own, then}, run.text("command"));
  }

  /// Whether `later` passed all of the project's tests, and no fewer than `failed` ran.
  [[nodiscard]] static bool supersedes(const Receipt& later, const Receipt& failed) {
    return later.path > failed.path && later.text("result") == "passed" &&
           later.text("build") == failed.text("build") && field(later.fields, {"is_whole_suite"}) == true &&
           later.number("passed") >= failed.number("passed") + failed.number("failed");
  }

  void read_runs() {
    const Receipts runs = of_kind("test");
    for (const Receipt* run : runs) {
      last_run_ = ran_own_command(*run) ? run : last_run_;
    }
    last_run_ = last_run_ == nullptr && !runs.empty() ? runs.back() : last_run_;
    // A narrower run does not undo another command's failures, nor does an improvised command undo the engine's crash.
    for (const Receipt* run : newest_by(runs, tests_run_by)) {
      const bool has_crashed = run->text("result") == "failed" && !run->text("preset").empty() &&
                               last_run_->text("preset").empty() && settings_.test_command.value.empty();
      if ((run->number("failed") > 0 || has_crashed) &&
          std::ranges::none_of(runs, [&](const Receipt* later) { return supersedes(*later, *run); })) {
        unanswered_.push_back(run);
        failing_ = build_.is(run->text("build")) ? run : failing_;
      }
    }
  }

  [[nodiscard]] Reason failure_of(const Receipt& run) const {
    if (&run == last_run_ || last_run_->text("result") != "passed") {
      return {"TESTS_FAILED",
              fmt::format("{}, in {}. Fix the cause and run the tests again", run.text("summary"), run.path)};
    }
    return {"TESTS_FAILED",
            fmt::format("{}, in {}. The pass in {} does not clear that, because its command may run other tests. Run "
                        "`{}` again, or all of the project's tests, until they pass",
                        run.text("summary"), run.path, last_run_->path, run.text("command"))};
  }

  [[nodiscard]] static std::optional<Reason> damage_of(const Receipt& receipt) {
    return receipt.faults.empty() ? std::nullopt
                                  : std::optional(Reason{kMissing, receipt.faults.front() + ". Record it again"});
  }

  [[nodiscard]] Piece of_this_build(const Receipt& receipt) const {
    if (!receipt.faults.empty() || build_.is(receipt.text("build"))) {
      return {&receipt, damage_of(receipt)};
    }
    return {&receipt,
            Reason{"RECEIPT_STALE", fmt::format("{} is for build {:.12}, and the game is now {:.12}. Record it again",
                                                receipt.path, receipt.text("build"), build_.id())}};
  }

  [[nodiscard]] std::vector<Piece> tests() const {
    if (last_run_ == nullptr) {
      return {};
    }
    const Receipt& run = failing_ != nullptr ? *failing_ : *last_run_;
    const Strings changed =
        list_of(field(run.fields, {"changed_during_run"}), [](const Json& one) { return text_field(one); });
    Piece piece = of_this_build(run);
    if (!run.faults.empty()) {
      return {piece};
    }
    if (run.text("result") == "failed") {
      piece.reason = failure_of(run);
    } else if (run.text("result") != "passed") {
      piece.reason = {kMissing, fmt::format("{} is not evidence: {}", run.path, run.text("summary"))};
    } else if (!changed.empty()) {
      piece.reason = {"BUILD_MISMATCH", fmt::format("{} changed while the tests of {} ran. Run them again",
                                                    join(changed, ", "), run.path)};
    } else if (!ran_own_command(run)) {
      piece.reason = {kMissing, fmt::format("{} ran `{}`, not the command {}. Run receipt.sh test with no command",
                                            run.path, run.text("command"), settings_.test_command.origin)};
    }
    return {piece};
  }

  [[nodiscard]] std::vector<Piece> reviewed(std::string_view subject) const {
    std::vector<Piece> pieces;
    for (const Receipt* review :
         items_where(reviews_, [&](const Receipt* one) { return one->text("subject") == subject; })) {
      Piece& piece = pieces.emplace_back(of_this_build(*review));
      const auto unticked = std::ranges::count_if(game_.lines(review->file()), [](const std::string& line) {
        return contains(replace_all(to_lower(line), "[ ] ", "[ ]"), "[ ]approved");
      });
      if (!piece.reason && items_marked(*review, "pass").empty()) {
        piece.reason = {kUnsigned, "no item passed in " + review->path};
      } else if (!piece.reason && unticked > 0) {
        piece.reason = {kUnsigned,
                        fmt::format("the document of {} has {} unticked \"[ ] Approved\"", review->path, unticked)};
      }
    }
    return pieces;
  }

  [[nodiscard]] std::vector<Piece> tests_or(std::string_view subject) const {
    std::vector<Piece> pieces = tests();
    if (failing_ == nullptr) {
      std::ranges::move(reviewed(subject), std::back_inserter(pieces));
    }
    return pieces;
  }

  [[nodiscard]] Piece sign_off(std::string_view why) const {
    return either(reviewed("story"), {kUnsigned, fmt::format("{}. Record it with receipt.sh review", why)});
  }

  void add(Reason reason) {
    const auto same = std::ranges::find(reasons_, reason.text, &Reason::text);
    if (same == reasons_.end()) {
      reasons_.push_back(std::move(reason));
    } else {
      same->blocks = same->blocks || reason.blocks;
    }
  }

  void take(const Piece& piece, bool blocks) {
    if (piece.reason) {
      add({piece.reason->code, piece.reason->text, blocks});
    } else if (piece.receipt != nullptr) {
      used_[piece.receipt->path] = piece.receipt;
    }
  }

  void meet(const Need& need) {
    const bool blocks = need.level.value == "blocking";
    const auto take_one = [&](const std::vector<Piece>& pieces, std::string_view what, const char* how) {
      const Piece piece =
          either(pieces, {kMissing, fmt::format("a{} {} story needs {}. Run receipt.sh {}",
                                                need.type == "Integration" ? "n" : "", need.type, what, how)});
      take(piece, blocks);
      return piece.receipt;
    };
    const auto take_image = [&] {
      Receipts images = of_kind("screenshot");
      std::ranges::reverse(images);
      return take_one(list_of(images, [&](const Receipt* image) { return of_this_build(*image); }), "a screenshot",
                      "capture, or receipt.sh screenshot");
    };
    if (need.evidence == Evidence::tests) {
      take_one(tests(), need.what(), "test");
    } else if (need.evidence == Evidence::tests_or_playtest) {
      take_one(tests_or("playtest"), need.what(), "test, or receipt.sh review --playtest FILE");
    } else if (need.evidence == Evidence::tests_or_walkthrough) {
      take_one(tests_or("walkthrough"), need.what(), "review --walkthrough FILE, or receipt.sh test");
    } else if (need.evidence == Evidence::smoke) {
      take_one(reviewed("smoke"), need.what(), "review --smoke FILE");
    } else if (need.evidence == Evidence::screenshot) {
      take_image();
    } else if (need.evidence == Evidence::signed_screenshot) {
      const Receipt* const image = take_image();
      const Piece signed_off = sign_off("a Visual/Feel story needs a lead's sign-off");
      take(signed_off, blocks);
      const Receipt* const review = signed_off.receipt;
      if (image != nullptr && review != nullptr && image->faults.empty() &&
          image->text("build") != review->text("build") &&
          !(build_.is(image->text("build")) && build_.is(review->text("build")))) {
        add({"BUILD_MISMATCH",
             fmt::format("the sign-off {} is for another build than the screenshot {}", review->path, image->path),
             blocks});
      }
    }
  }

  void report_reviews() {
    for (const Receipt* review : reviews_) {
      const std::string reviewer = review->text("reviewer");
      const std::string verdict = review->text("verdict");
      const std::string failed = join(items_marked(*review, "fail"), "; ");
      if (verdict == "concerns") {
        add({kUnsigned, fmt::format("{} has concerns, in {}", reviewer, review->path)});
      } else if (verdict == "rejected" || !failed.empty()) {
        const std::string objection =
            verdict == "rejected" ? "rejected it" : "approved it, but these failed: " + failed;
        add({kUnsigned, fmt::format("{} {}, in {}. It needs their review again", reviewer, objection, review->path),
             true});
      }
    }
    // A damaged review may have been a rejection.
    if (const Receipts all = of_kind("review"); !all.empty()) {
      take({nullptr, damage_of(*all.back())}, true);
    }
    for (const Piece& piece : reviewed("story")) {
      take({piece.reason ? nullptr : piece.receipt}, false);
    }
  }

  /// Evidence that no type asks for still goes into the closure, and so does a failure.
  void report_the_rest() {
    for (const Piece& piece : tests()) {
      take(failing_ != nullptr || !piece.reason ? piece : Piece(), false);
    }
    for (const Receipt* run : unanswered_) {
      if (!build_.is(run->text("build")) && run != last_run_ && settings_.test_command.value.empty()) {
        add({"TESTS_FAILED", fmt::format("`{}` failed on an earlier build, in {}, and has not run since",
                                         run->text("command"), run->path)});
      }
    }
    for (const Receipt* image : of_kind("screenshot")) {
      take({of_this_build(*image).reason ? nullptr : image}, false);
    }
    for (const Receipt* asset : newest_by(of_kind("asset"), [](const Receipt& one) { return one.file(); })) {
      take({asset, damage_of(*asset)}, false);
    }
  }

  void check_type(const Story& story, const std::vector<Need>& needs) {
    constexpr const char* kLegal = "Logic, Integration, Visual/Feel, UI or Config/Data";
    const std::string stated = story.stated_type();
    if (stated.empty()) {
      add({kMissing, fmt::format("the story has no type, so it asks for no evidence. The types are {}", kLegal)});
    } else if (needs.empty()) {
      add({kMissing, fmt::format("the story's type is \"{}\". Make it {}", shown(stated), kLegal), true});
      return;
    }
    const bool rests_on_tests = last_run_ != nullptr && used_.contains(last_run_->path);
    if (!needs.empty() && (needs.front().evidence == Evidence::tests ||
                           (needs.front().evidence == Evidence::tests_or_playtest && rests_on_tests))) {
      check_named_test(story, needs.front());
    }
  }

  /// A run of other tests says nothing of this story. As in CCGS, another file in the same folder may be the test under
  /// another name, so then this only advises.
  void check_named_test(const Story& story, const Need& need) {
    std::string named;
    bool blocks = need.level.value == "blocking";
    for (const std::string& line : filled_lines(story.page)) {
      // CCGS's template has a line for every type.
      if (letters_of(line.substr(0, line.find(':'))) == (need.type == "Logic" ? "integration" : "logic")) {
        continue;
      }
      const std::vector<std::string_view> parts = split(line, '`');
      for (std::size_t at = 1; at + 1 < parts.size(); at += 2) {
        const std::string path(parts[at]);
        const std::string name(name_of(path));
        if (!path.starts_with("tests/") || !contains(name, ".") || path.find_first_of("[]*") != std::string::npos) {
          continue;
        }
        if (game_.kind(path) != os::Kind::missing ||
            std::ranges::any_of(build_.hashes(), [&](const auto& file) { return name_of(file.first) == name; })) {
          return;
        }
        named = named.empty() ? path : named;
        blocks =
            blocks && std::ranges::all_of(game_.files_in(path.substr(0, path.rfind('/')), "*"),
                                          [](const std::string& other) { return name_of(other).starts_with('.'); });
      }
    }
    if (!named.empty()) {
      add({kMissing,
           fmt::format("the story names the test {}, which does not exist. Write it, or correct the path", named),
           blocks});
    }
  }

  const Game& game_;
  const Settings& settings_;
  const GameBuild& build_;
  std::vector<Receipt> all_;
  Receipts reviews_;                   // each reviewer's newest
  const Receipt* last_run_ = nullptr;  // of the project's own command, if any was
  Receipts unanswered_;                // the runs whose failure no later one has cleared
  const Receipt* failing_ = nullptr;   // the first of those on this build
  std::vector<Reason> reasons_;
  std::map<std::string, const Receipt*> used_;
};

}  // namespace

bool Need::takes_tests() const {
  return evidence == Evidence::tests || evidence == Evidence::tests_or_playtest ||
         evidence == Evidence::tests_or_walkthrough;
}

std::string_view Need::what() const {
  constexpr std::array kWords = {"nothing, since tests are waived at QA level minimal",
                                 "a passing test run",
                                 "a passing test run or a playtest",
                                 "a walkthrough or an interaction test",
                                 "a smoke check that passed",
                                 "a screenshot of each screen that it touches",
                                 "a screenshot and a lead's sign-off"};
  return kWords.at(static_cast<std::size_t>(evidence));
}

std::string Need::str() const {
  const char* const lack = level.value == "blocking" ? ", or it stays open" : ", or it closes with a note";
  return fmt::format("{}: {}{}", type, what(), evidence == Evidence::none ? "" : lack);
}

std::vector<Need> needs_of(const Strings& types, const Settings& settings) {
  return list_of(types, [&](const std::string& type) {
    using enum Evidence;
    const Evidence evidence = type == "Visual/Feel" ? signed_screenshot
                              : type == "UI"        ? (settings.has_rigor ? screenshot : tests_or_walkthrough)
                              : settings.qa_level.value == "minimal" ? none
                              : type == "Logic"                      ? tests
                              : type == "Integration"                ? tests_or_playtest
                                                                     : smoke;
    return Need{type, evidence, settings.levels.at(type)};
  });
}

std::string Reason::str() const { return fmt::format("{} ({}): {}", code, blocks ? "blocking" : "advisory", text); }

Verdict judge(const Game& game, const Settings& settings, const GameBuild& build, const Story& story) {
  return Judge(game, settings, build, story.path).verdict(story);
}

std::string standing_failure(const Game& game, const Settings& settings, const GameBuild& build,
                             const std::string& story) {
  return Judge(game, settings, build, story).standing_failure();
}

}  // namespace ccgs::studio
