#include "studio/receipts.h"

#include <fmt/core.h>

#include <algorithm>

#include "studio/game_build.h"
#include "util/hash.h"

namespace ccgs::studio {
namespace {

constexpr int kReceiptFormat = 1;

Json read_json(const Game& game, const std::string& path) {
  // The caller reports a receipt that cannot be read, or does without it.
  return unless_it_fails([&] { return parse_json(game.bytes(path), path); }).value_or(Json());
}

/// What `jq -cS` prints, so that anyone can check a seal.
std::string sorted_line(const Json& value) {
  Strings parts;
  if (value.is_array()) {
    return "[" + join(list_of(value, sorted_line), ",") + "]";
  }
  if (!value.is_object()) {
    return replace_all(json_line(value), "\x7f", "\\u007f");
  }
  std::map<std::string, const Json*> members;
  for (auto member = value.begin(); member != value.end(); ++member) {
    members[member.key()] = &*member;
  }
  for (const auto& [key, member] : members) {
    parts.push_back(sorted_line(key) + ":" + sorted_line(*member));
  }
  return "{" + join(parts, ",") + "}";
}

std::string seal_of(Json fields) {
  fields.erase("seal");
  return sha256_hex(sorted_line(fields) + "\n");
}

bool is_text_name(std::string_view path) { return ends_with_any(path, {".txt", ".md", ".json", ".xml"}); }

/// Git may change a text's line ends.
std::string hash_of_text(std::string_view text) { return sha256_hex(replace_all(text, "\r", "")); }

Strings receipt_paths(const Game& game, const std::string& story) {
  return items_where(game.files_in(receipt_folder(story), "*.json"),
                     [](const std::string& path) { return !receipt_kind(path).empty(); });
}

}  // namespace

Receipt::Receipt(const Game& game, std::string file) : path(std::move(file)), kind(receipt_kind(path)) {
  Json read = read_json(game, path);
  if (const Json format = field(read, {"format"}); format != kReceiptFormat) {
    faults.push_back(format.is_number_integer() && format > kReceiptFormat
                         ? fmt::format("{} has format {}, which needs a newer studio kit", path, json_line(format))
                         : path + " is not a readable receipt");
    return;
  }
  if (seal_of(read) != text_field(read, {"seal"})) {
    faults.push_back(path + " was edited after it was written");
    return;
  }
  fields = std::move(read);
  for (const Json& named : field(fields, {"files"})) {
    const std::string other = text_field(named, {"path"});
    if (!game.has(other)) {
      faults.push_back(fmt::format("{} names {}, which is missing", path, other));
    } else if (receipt_hash(game, other) != text_field(named, {"sha256"})) {
      faults.push_back(fmt::format("{} names {}, which has changed", path, other));
    }
  }
}

int Receipt::number(const char* key) const {
  const Json* const value = value_at(fields, {key});
  return value != nullptr && value->is_number_integer() ? value->get<int>() : 0;
}

std::string Receipt::file() const {
  const Json files = field(fields, {"files"});
  return files.is_array() && !files.empty() ? text_field(files.front(), {"path"}) : "";
}

std::string receipt_folder(const std::string& story) {
  std::string inner = is_story(story) ? story.substr(kEpics.size() + 1) : story.empty() ? "project" : story;
  inner.resize(inner.size() - (to_lower(inner).ends_with(".md") ? 3 : 0));
  return fmt::format("{}/{}", kEvidence, inner);
}

std::string receipt_kind(std::string_view path) {
  const std::string_view name = name_of(path);
  const std::string_view number = leading_run(name, is_digit);
  for (const char* kind : {"test", "screenshot", "review", "asset", "closure", "acceptance"}) {
    if (number.size() >= 4 && name.substr(number.size()) == fmt::format("-{}.json", kind)) {
      return kind;
    }
  }
  return "";
}

std::vector<Receipt> receipts_of(const Game& game, const std::string& story) {
  return list_of(receipt_paths(game, story), [&](const std::string& path) {
    Receipt receipt(game, path);
    if (receipt.faults.empty() && receipt.text("story") != story) {
      receipt.fields = nullptr;
      receipt.faults = {path + " is for another story"};
    }
    return receipt;
  });
}

std::string last_closure(const Game& game, const std::string& story) {
  const Strings closures = game.files_in(receipt_folder(story), "*-closure.json");
  return closures.empty() ? "" : closures.back();
}

std::vector<Receipt> receipts_with(const Game& game, std::string_view kind, const std::string& hash) {
  std::vector<Receipt> found;
  for (const std::string& path : game.files_below(kEvidence)) {
    if (receipt_kind(path) == kind && contains(game.bytes(path), hash)) {
      found.emplace_back(game, path);
    }
  }
  return found;
}

std::string receipt_hash(const Game& game, const std::string& path) {
  return is_text_name(path) ? hash_of_text(game.bytes(path)) : hash_of_file(game.at(path));
}

// A session starts with this, so it hashes nothing. verify.sh finds a receipt that was edited.
Closures::Closures(const Game& game) {
  for (const std::string& path : game.files_below(kEvidence)) {
    const Json fields = receipt_kind(path).empty() ? Json() : read_json(game, path);
    if (field(fields, {"format"}) != kReceiptFormat) {
      continue;
    }
    const std::string story = text_field(fields, {"story"});
    const std::string seal = text_field(fields, {"seal"});
    if (text_field(fields, {"kind"}) == "closure") {
      closed_.emplace(story, seal);
    }
    for (const Json& accepted : field(fields, {"accepted"})) {
      accepted_.emplace(text_field(accepted), seal);
    }
    if (fields.contains("reopened_after")) {
      cancelled_.emplace(story, text_field(fields, {"reopened_after"}));
    }
  }
}

bool Closures::stands(const Seals& seals, const std::string& story) const {
  const auto [first, last] = seals.equal_range(story);
  return std::any_of(first, last, [&](const auto& entry) { return !cancelled_.contains({story, entry.second}); });
}

Strings Closures::unproven(const std::vector<Story>& stories) const {
  Strings paths;
  for (const Story& story : stories) {
    if (!story.is_open() && !has_receipt(story.path) && !is_accepted(story.path)) {
      paths.push_back(story.path);
    }
  }
  return paths;
}

// The number orders a story's receipts, which the clocks of a team would not.
NewReceipt::NewReceipt(const Game& game, std::string story, std::string kind)
    : game_(game), story_(std::move(story)), kind_(std::move(kind)) {
  int last = 0;
  for (const os::DirectoryEntry& entry : game.entries(receipt_folder(story_))) {
    if (leading_run(entry.name, is_digit).size() == 4 && entry.name.substr(4).starts_with('-')) {
      last = parse_int(entry.name.substr(0, 4)).value_or(last);
    }
  }
  stem_ = fmt::format("{}/{:04}-{}", receipt_folder(story_), last + 1, kind_);
}

void NewReceipt::attach(const std::string& file) {
  files_.push_back({{"path", file}, {"sha256", receipt_hash(game_, file)}});
}

std::string NewReceipt::attach_copy(const std::string& ending, std::string bytes) {
  std::string file = stem_ + ending;
  files_.push_back({{"path", file}, {"sha256", is_text_name(file) ? hash_of_text(bytes) : sha256_hex(bytes)}});
  copies_[file] = std::move(bytes);
  return file;
}

/// The seal of what closed the story before, if it is open again.
std::string NewReceipt::reopened_after() const {
  if (story_.empty() || !Story(game_, story_).is_open()) {
    return "";
  }
  std::string seal = text_field(read_json(game_, last_closure(game_, story_)), {"seal"});
  for (const std::string& path : seal.empty() ? game_.files_in(receipt_folder(""), "*-acceptance.json") : Strings()) {
    const Json fields = read_json(game_, path);
    const Json accepted = field(fields, {"accepted"});
    seal = std::find(accepted.begin(), accepted.end(), story_) == accepted.end() ? seal : text_field(fields, {"seal"});
  }
  return seal;
}

void NewReceipt::write(const std::string& build, const Json& fields) const {
  Json whole = {
      {"format", kReceiptFormat}, {"kind", kind_}, {"story", story_}, {"build", build}, {"created", timestamp()}};
  if (const std::string seal = reopened_after(); !seal.empty()) {
    whole["reopened_after"] = seal;
  }
  whole.update(fields);
  whole["files"] = files_;
  whole["seal"] = seal_of(whole);
  Strings written;
  try {
    for (const auto& [file, bytes] : copies_) {
      game_.create(file, bytes);
      written.push_back(file);
    }
    game_.create(path(), json_text(whole));
  } catch (const Failure&) {
    for (const std::string& file : written) {
      succeeds([&] { os::remove_file(game_.at(file)); });  // the first failure is the one to report
    }
    throw;
  }
}

}  // namespace ccgs::studio
