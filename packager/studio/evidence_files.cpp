// Records the screenshots, reviews and assets that a user brings.
#include "studio/evidence_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "studio/script.h"
#include "studio/settings.h"
#include "util/hash.h"

namespace ccgs::studio {
namespace {

os::Time written_at(const os::Path& file) { return os::file_times(file).value_or(os::FileTimes()).written; }

bool says_pass(const std::string& line) {
  const std::string lower = to_lower(without_leading(line, "#>* "));
  return lower.starts_with("verdict") && without_leading(lower.substr(7), "*: ").starts_with("pass") &&
         !contains(lower, "|");
}

/// CCGS's reviewers have words of their own.
std::string verdict_of(const Arguments& arguments) {
  const std::string word = letters_of(arguments["--verdict"]);
  if (has_item({"approve", "approved", "approvedwithsuggestions", "adequate"}, word)) {
    return "approved";
  }
  if (has_item({"concerns", "gaps"}, word)) {
    return "concerns";
  }
  if (has_item({"reject", "rejected", "changesrequired", "inadequate"}, word)) {
    return "rejected";
  }
  throw arguments.misuse(
      fmt::format("the verdict \"{}\" is not approved, concerns or rejected", arguments["--verdict"]));
}

}  // namespace

std::string image_ending(std::string_view bytes) {
  const auto has = [&](std::size_t at, std::string_view sign) {
    return bytes.substr(std::min(at, bytes.size())).starts_with(sign);
  };
  return has(0, "\x89PNG")                  ? ".png"
         : has(0, "\xFF\xD8\xFF")           ? ".jpg"
         : has(0, "GIF8")                   ? ".gif"
         : has(0, "BM")                     ? ".bmp"
         : has(0, "RIFF") && has(8, "WEBP") ? ".webp"
         : has(0, "RIFF") && has(8, "AVI ") ? ".avi"
         : has(4, "ftyp")                   ? ".mp4"
         : has(0, "\x1A\x45\xDF\xA3")       ? ".webm"
         : has(0, "OggS")                   ? ".ogv"
                                            : "";
}

std::string later_change(const Game& game, const GameBuild& build, const std::string& file, std::string_view what) {
  const std::string bytes = os::read_file(file).bytes();
  os::Time made = written_at(file);
  std::string original;
  // Copying makes nothing newer.
  for (const char* folder : {"production", "docs", "design", "screenshots", "Screenshots", "Saved/Screenshots"}) {
    for (const std::string& path : game.files_below(folder)) {
      if (os::status(game.at(path)).size == bytes.size() && written_at(game.at(path)) < made &&
          game.bytes(path) == bytes) {
        made = written_at(game.at(path));
        original = fmt::format(", a copy of {},", path);
      }
    }
  }
  std::string newest;
  // Some disks keep times to two seconds.
  os::Time latest = made + std::chrono::seconds(2);
  for (const auto& entry : build.hashes()) {
    if (const os::Time changed = written_at(game.at(entry.first)); changed > latest) {
      latest = changed;
      newest = entry.first;
    }
  }
  return newest.empty() ? "" : fmt::format("this {}{} is older than the last change to {}", what, original, newest);
}

void write_review(const Game& game, const GameBuild& build, const std::string& story, const Review& review) {
  const std::string mode = read_settings(game).review_mode.value;
  const std::string note = mode == "solo" ? "Solo mode: there was no independent review." : "";
  NewReceipt receipt(game, story, "review");
  if (!review.document.empty()) {
    receipt.attach_copy(fmt::format("-{}.txt", review.subject == "story" ? "findings" : review.subject),
                        review.document);
  }
  receipt.write(build.id(), {{"subject", review.subject},
                             {"reviewer", review.reviewer},
                             {"model", review.model},
                             {"checklist", review.checklist},
                             {"verdict", review.verdict},
                             {"review_mode", mode},
                             {"independent", note.empty()},
                             {"note", note}});
  say(fmt::format("Wrote {}{}{}", receipt.path(), note.empty() ? "" : ". ", note));
}

Outcome record_screenshot(Script& script) {
  const Arguments arguments(script.words, {"--shows"}, {}, 2, "");
  const std::string story = script.enter_story(arguments.operand(0, "a story"));
  const Game& game = script.game;
  const std::string& typed = arguments.operand(1, "an image");
  const std::string file = script.filled_file(typed);
  const std::string image = os::read_file(file).bytes();
  const std::string ending = image_ending(image);
  if (ending.empty()) {
    throw cannot(typed + " is not an image or a clip", "use PNG, JPEG, GIF, BMP, WebP, AVI, MP4, WebM or Ogg");
  }
  const GameBuild build(game);
  const std::string hash = sha256_hex(image);
  const std::vector<Receipt> earlier = receipts_with(game, "screenshot", hash);
  for (const Receipt& other : earlier) {
    if (other.faults.empty() && other.text("story") == story && build.is(other.text("build"))) {
      say("Already recorded in " + other.path);
      return Outcome::done;
    }
  }
  for (const Receipt& other : items_where(earlier, [](const Receipt& one) { return !one.fields.is_null(); })) {
    if (other.text("story") != story) {
      return refuse("EVIDENCE_MISSING",
                    fmt::format("this image already serves {}. Take one for this story", other.text("story")));
    }
    if (!build.is(other.text("build"))) {
      return refuse("BUILD_MISMATCH",
                    fmt::format("this image was recorded for an earlier build, in {}. Take a new one", other.path));
    }
  }
  for (const auto& [path, known] : build.hashes()) {
    if (known == hash && os::is_same(game.at(path), file)) {
      throw cannot(typed + " is among the game's files, so it is part of the build",
                   fmt::format("move it to {}/ and record it from there", kEvidence));
    }
  }
  if (const auto twin = std::ranges::find_if(build.hashes(), [&](const auto& one) { return one.second == hash; });
      twin != build.hashes().end()) {
    return refuse(
        "EVIDENCE_MISSING",
        fmt::format("this image is a copy of {}, one of the game's files. Capture the running game", twin->first));
  }
  if (const std::string change = later_change(game, build, file, "image"); !change.empty()) {
    return refuse("BUILD_MISMATCH", change + ". Take a new one");
  }
  NewReceipt receipt(game, story, "screenshot");
  receipt.attach_copy(ending, image);
  receipt.write(build.id(), {{"image_sha256", hash}, {"shows", arguments["--shows"]}});
  say("Wrote " + receipt.path());
  return Outcome::done;
}

Outcome record_review(Script& script) {
  const Arguments arguments(
      script.words,
      {"--reviewer", "--model", "--verdict", "--pass", "--fail", "--skip", "--playtest", "--walkthrough", "--smoke"},
      {}, 1, "");
  const std::string story = script.enter_story(arguments.operand(0, "a story"));
  Review review{.reviewer = arguments.needed("--reviewer"), .model = arguments.needed("--model")};
  for (const auto& [option, value] : arguments.given) {
    if (has_item({"--pass", "--fail", "--skip"}, option)) {
      review.checklist.push_back({{"item", value}, {"result", option.substr(2)}});
    } else if (has_item({"--playtest", "--walkthrough", "--smoke"}, option)) {
      review.subject = option.substr(2);
    }
  }
  if (review.checklist.empty()) {
    throw arguments.misuse("this needs a checklist: --pass, --fail or --skip for each item");
  }
  review.verdict = verdict_of(arguments);
  const GameBuild build(script.game);
  if (const std::string typed = arguments["--" + review.subject]; !typed.empty()) {
    const std::string file = script.filled_file(typed);
    review.document = os::read_file(file).bytes();
    const bool is_rejection = review.verdict == "rejected";
    if (!is_rejection && review.subject == "smoke" &&
        std::ranges::none_of(filled_lines(saved_text(review.document)), says_pass)) {
      return refuse("EVIDENCE_MISSING", typed + " has no line \"Verdict: PASS\"");
    }
    if (const std::string change = later_change(script.game, build, file, review.subject + " report");
        !is_rejection && !change.empty()) {
      return refuse("BUILD_MISMATCH", change + ". Check this build, and report on that");
    }
  }
  write_review(script.game, build, story, review);
  return Outcome::done;
}

Outcome record_asset(Script& script) {
  const Arguments arguments(
      script.words, {"--model", "--prompt", "--prompt-file", "--licence", "--license", "--approver"}, {}, 2, "");
  const std::string story = script.enter_story(arguments.operand(0, "a story"));
  const std::string& typed = arguments.operand(1, "a file");
  std::string prompt = arguments.has("--prompt-file") ? "" : arguments.needed("--prompt");
  if (prompt.empty()) {
    prompt = replace_all(os::read_file(script.filled_file(arguments["--prompt-file"])).bytes(), "\r", "");
    prompt.resize(prompt.find_last_not_of('\n') + 1);
  }
  const Json fields = {{"model", arguments.needed("--model")},
                       {"prompt_sha256", sha256_hex(prompt)},
                       {"licence", arguments.needed(arguments.has("--license") ? "--license" : "--licence")},
                       {"approver", arguments.needed("--approver")}};
  const auto path = script.game.inside(script.filled_file(typed));
  if (!path) {
    throw cannot(typed + " is outside the project", "put it where the game loads it, then record it");
  }
  NewReceipt receipt(script.game, story, "asset");
  receipt.attach(*path);
  receipt.write(GameBuild(script.game).id(), fields);
  say("Wrote " + receipt.path());
  return Outcome::done;
}

}  // namespace ccgs::studio
