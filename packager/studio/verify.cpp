// The two scripts that check evidence and write nothing.
#include <fmt/core.h>

#include "studio/game_build.h"
#include "studio/receipts.h"
#include "studio/script.h"

namespace ccgs::studio {
namespace {

/// The first receipt of each image and asset, by its hash.
class Originals {
 public:
  explicit Originals(const std::vector<Receipt>& receipts) {
    for (const Receipt& receipt : receipts) {
      if (receipt.kind == "screenshot") {
        images_.emplace(receipt.text("image_sha256"), &receipt);
      } else if (receipt.kind == "asset" && receipt.faults.empty()) {
        sound_assets_.insert(receipt.file());
      }
    }
  }

  [[nodiscard]] Strings faults_of(const Game& game, const Receipt& receipt) const {
    // An asset that was made again is sound if another receipt has it as it is now.
    if (!receipt.faults.empty()) {
      return receipt.kind == "asset" && sound_assets_.contains(receipt.file()) ? Strings() : receipt.faults;
    }
    Strings faults;
    if (const std::string story = receipt.text("story"); !story.empty() && !game.has(story)) {
      faults.push_back(fmt::format("{} is for {}, which is missing", receipt.path, story));
    }
    // Two captures can have the same pixels, and each is of its own build.
    if (receipt.kind == "screenshot" && !receipt.fields.contains("captured_by")) {
      const Receipt& first = *images_.at(receipt.text("image_sha256"));
      if (first.text("story") != receipt.text("story") || first.text("build") != receipt.text("build")) {
        faults.push_back(fmt::format("{} has the same image as {}", receipt.path, first.path));
      }
    }
    return faults;
  }

 private:
  std::map<std::string, const Receipt*> images_;
  std::set<std::string> sound_assets_;
};

}  // namespace

Outcome verify_receipts(Script& script) {
  const Arguments arguments(script.words, {}, {}, 1, "verify.sh [STORY]");
  const std::string folder = arguments.operands.empty()
                                 ? std::string(kEvidence)
                                 : receipt_folder(script.enter_story(arguments.operands.front()));
  const Game& game = script.game;
  std::vector<Receipt> receipts;
  for (const std::string& path : game.files_below(kEvidence)) {
    if (!receipt_kind(path).empty()) {
      receipts.emplace_back(game, path);
    }
  }
  const Originals originals(receipts);
  int checked = 0;
  int faults = 0;
  for (const Receipt& receipt : receipts) {
    if (receipt.path.starts_with(folder + "/")) {
      ++checked;
      for (const std::string& fault : originals.faults_of(game, receipt)) {
        ++faults;
        say(fault);
      }
    }
  }
  say(fmt::format("Receipts checked: {}. Faults: {}.", checked, faults));
  return faults == 0 ? Outcome::done : Outcome::falls_short;
}

Outcome show_build(Script& script) {
  const Arguments arguments(script.words, {}, {"--files"}, 0, "build-id.sh [--files]");
  const GameBuild build(script.game);
  for (const std::string& line : arguments.has("--files")
                                     ? list_of(build.hashes(), [](const auto& file) { return file.first; })
                                     : Strings{build.id()}) {
    say(line);
  }
  return Outcome::done;
}

}  // namespace ccgs::studio
