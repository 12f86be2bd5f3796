#include "emit/ported_fields.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "embedded/embedded.h"
#include "util/toml.h"

namespace ccgs::emit {
namespace {

const Json& row_for(const std::string& kind, const model::Field& field) {
  static const Json kTable = parse_toml(embedded::text("tables/fields.toml"), "tables/fields.toml");
  const Json& rows = kTable.at(kind);
  const std::string key = replace_all(replace_all(to_lower(field.key), "-", ""), "_", "");
  const auto flag = parse_bool(field.value);
  const std::string exact = fmt::format("{}={}", key, !flag ? to_lower(field.value) : *flag ? "true" : "false");
  return rows.contains(exact) ? rows[exact] : rows.contains(key) ? rows[key] : rows.at("*");
}

model::Fate fate_named(const std::string& name) {
  for (const model::Fate fate : {model::Fate::carried, model::Fate::rewritten, model::Fate::approximated}) {
    if (name == name_of(fate)) {
      return fate;
    }
  }
  return model::Fate::dropped;
}

}  // namespace

void record_fields(Emission& emission, const std::vector<model::Field>& fields, const std::string& file,
                   const std::string& kind) {
  for (const model::Field& field : fields) {
    const Json& row = row_for(kind, field);
    emission.record({file, field.line}, field.key, fate_named(row.at("fate")), "", row.value("reason", ""),
                    row.value("risk", ""));
    if (row.contains("warning")) {
      emission.diagnostics.warning(
          {.code = "unsupported-key",
           .place = {file, field.line},
           .message = fmt::format("`{}` is left out: {}", field.key, row["reason"].get<std::string>()),
           .hint = row["warning"]});
    }
  }
}

}  // namespace ccgs::emit
