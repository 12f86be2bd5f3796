#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "os/disk.h"
#include "util/json.h"
#include "util/text.h"

namespace ccgs::codex {

/// The user's own Codex config, as it was before a run. Codex's commands change its line ends and its mode, so
/// `write_values` makes their changes again in the user's own bytes.
class CodexConfig {
 public:
  /// New values by key, where null removes the key.
  using Values = std::vector<std::pair<Strings, Json>>;

  /// Throws a `Failure` (bad-toml, cannot-read).
  CodexConfig();

  [[nodiscard]] const os::Path& path() const { return path_; }
  [[nodiscard]] bool existed() const { return original_.has_value(); }
  /// The value that the config had at `key`; null if it had none.
  [[nodiscard]] Json value(const Strings& key) const;
  /// Whether the plugin was on; empty if the config had no table for it.
  [[nodiscard]] std::optional<bool> is_enabled(const std::string& id) const;
  /// Each `PACK@MARKETPLACE` that was on.
  [[nodiscard]] Strings enabled_ids(const std::string& pack) const;

  /// Sets `values` in the file as it is now. With `drop_if_empty`, a file with no bytes left is removed.
  void write_values(const Values& values, bool drop_if_empty) const;

 private:
  [[nodiscard]] std::string with_values(std::string text, const Values& values) const;
  [[nodiscard]] std::string in_original_bytes(const std::string& text) const;

  os::Path path_;
  std::optional<std::string> original_;
  std::optional<unsigned> permissions_;
  Json table_;
};

}  // namespace ccgs::codex
