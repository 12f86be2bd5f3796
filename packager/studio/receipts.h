#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "studio/story.h"
#include "util/json.h"

/// Reads, checks and writes receipts. docs/formats.md has their format.
namespace ccgs::studio {

struct Receipt {
  Receipt(const Game& game, std::string file);

  std::string path;
  std::string kind;  // by its name, which a damaged one has too
  Json fields;       // null unless its seal holds
  Strings faults;    // of itself, or else of the files that it vouches for

  [[nodiscard]] std::string text(const char* key) const { return text_field(fields, {key}); }
  [[nodiscard]] int number(const char* key) const;
  /// The path of the first file that it vouches for, or empty.
  [[nodiscard]] std::string file() const;
};

/// The folder of a story's receipts, or with no story of those of the whole project.
[[nodiscard]] std::string receipt_folder(const std::string& story);
/// The kind of receipt that a file's name shows, or empty.
[[nodiscard]] std::string receipt_kind(std::string_view path);
/// A story's receipts, oldest first. One that was copied from another story is damaged.
[[nodiscard]] std::vector<Receipt> receipts_of(const Game& game, const std::string& story);
/// The path of the story's last closure receipt, or empty.
[[nodiscard]] std::string last_closure(const Game& game, const std::string& story);
/// The receipts of one kind, of any story, that hold a hash.
[[nodiscard]] std::vector<Receipt> receipts_with(const Game& game, std::string_view kind, const std::string& hash);
/// The hash of a file as a receipt has it. Text is hashed without carriage returns, which git may add or drop.
[[nodiscard]] std::string receipt_hash(const Game& game, const std::string& path);

/// What each closed story rests on. A receipt that was written while the story was open again cancels that.
class Closures {
 public:
  explicit Closures(const Game& game);

  [[nodiscard]] bool has_receipt(const std::string& story) const { return stands(closed_, story); }
  [[nodiscard]] bool is_accepted(const std::string& story) const { return stands(accepted_, story); }
  /// The closed stories that have neither.
  [[nodiscard]] Strings unproven(const std::vector<Story>& stories) const;

 private:
  using Seals = std::multimap<std::string, std::string>;  // by story

  [[nodiscard]] bool stands(const Seals& seals, const std::string& story) const;

  Seals closed_;
  Seals accepted_;
  std::set<std::pair<std::string, std::string>> cancelled_;
};

/// The next receipt of a story. Nothing is on the disk until `write`, which writes all of it or none.
class NewReceipt {
 public:
  NewReceipt(const Game& game, std::string story, std::string kind);

  [[nodiscard]] std::string path() const { return stem_ + ".json"; }
  /// Makes it vouch for a file of the project.
  void attach(const std::string& file);
  /// The same for a new file beside it. Gives that file's path.
  std::string attach_copy(const std::string& ending, std::string bytes);
  void write(const std::string& build, const Json& fields) const;

 private:
  [[nodiscard]] std::string reopened_after() const;

  const Game& game_;
  std::string story_;
  std::string kind_;
  std::string stem_;
  Json files_ = Json::array();
  std::map<std::string, std::string> copies_;
};

}  // namespace ccgs::studio
