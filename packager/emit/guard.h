#pragma once

#include "emit/emission.h"

/// The pack's own hooks: the deny guard, the JSON preflight and the source notice.
namespace ccgs::emit {

/// Whether the deny guard enforces this rule.
[[nodiscard]] bool is_guarded(const model::Permission& permission, const model::Settings& settings);

struct Guard {
  bool checks_calls = false;
  bool notices_changes = false;
  FileTree files;  // empty if it has nothing to do
};

[[nodiscard]] Guard make_guard(const Emission& emission);

}  // namespace ccgs::emit
