#pragma once

#include <string>

#include "util/json.h"
#include "util/text.h"

/// What the editors ask of parsed documents.
namespace ccgs::edit {

/// Equal, whatever the order of keys.
[[nodiscard]] bool same_value(const Json& left, const Json& right);
[[nodiscard]] bool is_within(const Strings& path, const Strings& prefix);
[[nodiscard]] Strings child_of(Strings path, const std::string& key);
[[nodiscard]] Strings parent_of(Strings path);
/// The path as `plugins."a@b".enabled`, without the first `skipped` keys.
[[nodiscard]] std::string dotted(const Strings& path, std::size_t skipped = 0);

}  // namespace ccgs::edit
