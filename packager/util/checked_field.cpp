#include "util/checked_field.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs {
namespace {

// The parser's time grows with the square of the keys in one object.
constexpr std::size_t kMaxEntriesInContainer = 5'000;
constexpr std::size_t kMaxEntriesInFile = 100'000;

Json parse_within_limits(std::string_view json, const std::string& file) {
  std::vector<std::size_t> open;  // the entries so far of each object or list
  std::size_t total = 0;
  for (std::size_t at = 0; at < json.size() && std::cmp_less_equal(open.size(), kMaxJsonDepth + 1); ++at) {
    const char c = json[at];
    if (c == '"') {
      at = json_string_end(json, at);
    } else if (c == '{' || c == '[') {
      open.push_back(1);
      ++total;
    } else if (!open.empty() && (c == '}' || c == ']')) {
      open.pop_back();
    } else if (!open.empty() && c == ',') {
      ++open.back();
      ++total;
    }
    if (total > kMaxEntriesInFile || (!open.empty() && open.back() > kMaxEntriesInContainer)) {
      throw Failure(
          {.code = "bad-json",
           .place = {file, line_at(json, at)},
           .message = total > kMaxEntriesInFile
                          ? fmt::format("this file has more than {} entries", kMaxEntriesInFile)
                          : fmt::format("an object or a list here has more than {} entries", kMaxEntriesInContainer),
           .hint = "shorten it, or list the file in `source.exclude`"});
    }
  }
  return parse_json(json, file);
}

std::vector<std::size_t> line_breaks_of(std::string_view text) {
  std::vector<std::size_t> breaks;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    breaks.push_back(at);
  }
  return breaks;
}

/// Where each member or item starts in the first object or list from offset `at` on. The parser keeps no positions.
std::vector<std::size_t> child_offsets(std::string_view json, std::size_t at) {
  std::vector<std::size_t> offsets;
  int depth = 0;
  for (bool is_due = false; at < json.size(); ++at) {
    const char c = json[at];
    if (is_space(c)) {
      continue;
    }
    if (is_due) {
      offsets.push_back(at);
    }
    if (c == '"') {
      at = json_string_end(json, at);
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && --depth == 0) {
      break;
    }
    is_due = depth == 1 && (c == ',' || c == '{' || c == '[');
  }
  return offsets;
}

}  // namespace

struct CheckedField::Document {
  std::string file;
  Json value;
  Refusal refusal;
  std::string object_form = "an object in braces";
  std::string json_text;                 // empty for TOML and for a stored file
  std::vector<std::size_t> line_breaks;  // in `json_text`
  KeyLines toml_lines;
};

CheckedField::CheckedField(Document document)
    : document_(std::make_shared<const Document>(std::move(document))), value_(&document_->value) {
  require(is_object(), document_->object_form);
}

CheckedField CheckedField::of_json(std::string_view bytes, const std::string& file, Refusal refusal) {
  return CheckedField(Document{.file = file,
                               .value = parse_within_limits(bytes, file),
                               .refusal = std::move(refusal),
                               .json_text = std::string(bytes),
                               .line_breaks = line_breaks_of(bytes)});
}

#ifndef CCGS_RUNNER  // it has no TOML parser
CheckedField CheckedField::of_toml(std::string_view bytes, const std::string& file, Refusal refusal) {
  Document document{.file = file, .refusal = std::move(refusal), .object_form = "a table"};
  document.value = parse_toml(bytes, file, &document.toml_lines);
  return CheckedField(std::move(document));
}
#endif

CheckedField CheckedField::of_stored(std::string_view bytes, const std::string& file, const StoredFormat& format) {
  const auto damaged = [format](const Place& place, const std::string& cause) {
    return Failure(
        {.code = format.code, .place = place, .message = format.message + ": " + cause, .hint = format.hint});
  };
  Document document{.file = file};
  document.refusal = [damaged](const CheckedField& field, const std::string& form) {
    const bool shows_value = field.exists() && field.json().is_primitive();
    return damaged(field.place(),
                   fmt::format("{} must be {}{}", field.path().empty() ? "it" : code_list({field.path()}), form,
                               shows_value ? ", not " + shortened(field.json().dump(), 200) : ""));
  };
  try {
    document.value = parse_json(bytes, file);
  } catch (const Failure& failure) {
    throw format.keeps_bad_json ? failure : damaged(failure.diagnostic().place, failure.what());
  }
  refuse_newer_format(document.value, format.version, {file}, format.hint_if_newer);
  CheckedField root(std::move(document));
  root["format"].require(root["format"].json() == format.version, std::to_string(format.version));
  return root;
}

bool CheckedField::exists() const { return !json().is_null(); }
bool CheckedField::is_object() const { return json().is_object(); }
bool CheckedField::is_array() const { return json().is_array(); }
bool CheckedField::is_text() const { return json().is_string(); }

const Json& CheckedField::json() const {
  static const Json kAbsent;
  return value_ == nullptr ? kAbsent : *value_;
}

Place CheckedField::place() const {
  if (!document_) {
    return {};
  }
  if (document_->json_text.empty()) {
    const auto line = document_->toml_lines.find(path_);
    return {document_->file, line == document_->toml_lines.end() ? 0 : std::max(1, line->second)};
  }
  const std::vector<std::size_t>& breaks = document_->line_breaks;
  return {document_->file, 1 + static_cast<int>(std::ranges::lower_bound(breaks, offset_) - breaks.begin())};
}

CheckedField CheckedField::child(const Json* value, std::string key, std::string path, std::size_t offset) const {
  CheckedField made;
  made.document_ = document_;
  made.value_ = value;
  made.key_ = std::move(key);
  made.path_ = std::move(path);
  made.offset_ = offset;
  return made;
}

CheckedField CheckedField::member(const Json* value, const std::string& key, std::size_t offset) const {
  return child(value, key, path_.empty() ? key : path_ + "." + key, offset);
}

CheckedField CheckedField::operator[](const std::string& key) const {
  if (!exists()) {
    return member(nullptr, key, offset_);
  }
  require(is_object(), document_->object_form);
  const std::string_view text = document_->json_text;
  const std::string quoted = text.empty() ? "" : Json(key).dump();
  std::size_t from = offset_;
  for (const std::size_t offset : child_offsets(text, offset_)) {
    from = text.substr(offset).starts_with(quoted) ? offset : from;
  }
  return member(value_at(*value_, {key}), key, from);
}

std::vector<CheckedField> CheckedField::members() const { return exists() ? as_object() : std::vector<CheckedField>(); }

std::vector<CheckedField> CheckedField::items() const {
  if (is_array()) {
    return as_list();
  }
  return exists() ? std::vector{*this} : std::vector<CheckedField>();
}

std::string CheckedField::text() const {
  if (!exists()) {
    return "";
  }
  return json().is_number() || json().is_boolean() ? json().dump() : as_text();
}

Strings CheckedField::texts() const { return list_of(items(), &CheckedField::text); }

std::map<std::string, std::string> CheckedField::text_map() const {
  std::map<std::string, std::string> map;
  for (const CheckedField& entry : members()) {
    map[entry.key()] = entry.text();
  }
  return map;
}

std::vector<CheckedField> CheckedField::as_object() const {
  require(is_object(), document_->object_form);
  const std::string_view text = document_->json_text;
  std::map<std::string_view, std::size_t> offsets;  // by the key in its quotes
  for (const std::size_t offset : child_offsets(text, offset_)) {
    offsets[text.substr(offset, text[offset] == '"' ? json_string_end(text, offset) + 1 - offset : 0)] = offset;
  }
  std::vector<CheckedField> fields;
  for (const auto& entry : value_->items()) {
    const auto found = offsets.find(Json(entry.key()).dump());
    fields.push_back(member(&entry.value(), entry.key(), found == offsets.end() ? offset_ : found->second));
  }
  return fields;
}

std::vector<CheckedField> CheckedField::as_list() const {
  require(is_array(), "a list");
  const std::vector<std::size_t> offsets = child_offsets(document_->json_text, offset_);
  std::vector<CheckedField> fields;
  for (const Json& item : *value_) {
    const std::size_t from = fields.size() < offsets.size() ? offsets[fields.size()] : offset_;
    fields.push_back(child(&item, key_, fmt::format("{}[{}]", path_, fields.size()), from));
  }
  return fields;
}

std::string CheckedField::as_text() const {
  require(is_text(), "text in quotes");
  return value_->get<std::string>();
}

Strings CheckedField::as_texts() const { return list_of(as_list(), &CheckedField::as_text); }

std::string CheckedField::as_one_of(const Strings& choices) const {
  if (!has_item(choices, as_text())) {
    throw must_be(code_list(choices, "or"));
  }
  return as_text();
}

RelPath CheckedField::as_path() const {
  const auto parsed = RelPath::parse(as_text());
  if (!parsed) {
    throw must_be("a relative path that stays inside its folder");
  }
  return *parsed;
}

bool CheckedField::as_flag() const {
  require(json().is_boolean(), "true or false");
  return value_->get<bool>();
}

int CheckedField::as_number(int least, int most) const {
  require(json().is_number_integer() && json() >= least && json() <= most,
          fmt::format("a whole number from {} to {}", least, most));
  return value_->get<int>();
}

Failure CheckedField::must_be(const std::string& form) const { return document_->refusal(*this, form); }

void CheckedField::require(bool holds, const std::string& form) const {
  if (!holds) {
    throw must_be(form);
  }
}

}  // namespace ccgs
