#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "util/diagnostic.h"
#include "util/json.h"
#include "util/rel_path.h"
#include "util/text.h"

namespace ccgs {

/// A kind of JSON file that ccgs-pack writes with a `format` number, and reads back.
struct StoredFormat {
  int version = 1;
  DiagnosticCode code;  // of a damaged file
  std::string message;  // of a damaged file; the cause follows it
  std::string hint;
  std::string hint_if_newer = "update ccgs-pack";
  bool keeps_bad_json = false;  // text that is not JSON is reported as that, and not under `code`
};

/// A value in a JSON or TOML file, which can say where it is and refuse a wrong type by name. It may be absent.
class CheckedField {
 public:
  /// Words the failure for a `field` that does not have the `form` that it must have, such as "true or false".
  using Refusal = std::function<Failure(const CheckedField& field, const std::string& form)>;

  CheckedField() = default;
  /// Each of these gives the whole file, and throws a `Failure` unless it is an object.
  [[nodiscard]] static CheckedField of_json(std::string_view bytes, const std::string& file, Refusal refusal);
  [[nodiscard]] static CheckedField of_toml(std::string_view bytes, const std::string& file, Refusal refusal);
  /// A fault of a stored file is `format.code`, and a file from a later version is newer-format.
  [[nodiscard]] static CheckedField of_stored(std::string_view bytes, const std::string& file,
                                              const StoredFormat& format);

  [[nodiscard]] bool exists() const;
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_text() const;
  /// The value; JSON's null if it is absent.
  [[nodiscard]] const Json& json() const;

  /// The last key on the way here, which an item shares with its list.
  [[nodiscard]] const std::string& key() const { return key_; }
  /// The way here, such as `hooks.Stop[0].matcher`.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Place place() const;

  // These give nothing for an absent value, and refuse one of another type.
  [[nodiscard]] CheckedField operator[](const std::string& key) const;
  [[nodiscard]] std::vector<CheckedField> members() const;
  /// The items of a list; any other value counts as a list of one.
  [[nodiscard]] std::vector<CheckedField> items() const;
  /// A number or a boolean counts as its text.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Strings texts() const;
  [[nodiscard]] std::map<std::string, std::string> text_map() const;

  // These refuse an absent value too, and convert nothing.
  [[nodiscard]] std::vector<CheckedField> as_object() const;
  [[nodiscard]] std::vector<CheckedField> as_list() const;
  [[nodiscard]] std::string as_text() const;
  [[nodiscard]] Strings as_texts() const;
  [[nodiscard]] std::string as_one_of(const Strings& choices) const;
  [[nodiscard]] RelPath as_path() const;
  [[nodiscard]] bool as_flag() const;
  [[nodiscard]] int as_number(int least, int most) const;

  [[nodiscard]] Failure must_be(const std::string& form) const;
  /// Throws `must_be(form)` unless the condition `holds`.
  void require(bool holds, const std::string& form) const;

 private:
  struct Document;

  explicit CheckedField(Document document);
  [[nodiscard]] CheckedField child(const Json* value, std::string key, std::string path, std::size_t offset) const;
  [[nodiscard]] CheckedField member(const Json* value, const std::string& key, std::size_t offset) const;

  std::shared_ptr<const Document> document_;
  const Json* value_ = nullptr;
  std::string key_;
  std::string path_;
  std::size_t offset_ = 0;  // in a JSON file's text
};

}  // namespace ccgs
