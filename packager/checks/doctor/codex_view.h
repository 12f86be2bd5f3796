#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "codex/scratch_home.h"
#include "os/loopback_server.h"
#include "util/json.h"

namespace ccgs::doctor {

/// The file's table; null if there is no file. Throws a `Failure` (bad-toml, cannot-read).
[[nodiscard]] Json read_toml(const os::Path& file);

/// What Codex says of a project. Since Codex writes to its home and calls out whenever it starts, it is asked in a
/// scratch copy of the user's settings and plugins. All but `is_trusted` is as it will be once the project is trusted.
class CodexView {
 public:
  /// Asks Codex about `project`. Only with `live` are there `skills` and `warnings`. Throws a `Failure`.
  CodexView(os::Path project, bool live);

  [[nodiscard]] bool is_trusted() const { return is_trusted_; }
  [[nodiscard]] Json setting(const Strings& key) const { return field(field(config_, {"config"}), key); }
  /// The config files in force as `{name, config}`, the strongest first.
  [[nodiscard]] Json layers() const { return field(config_, {"layers"}); }
  [[nodiscard]] const Json& hooks() const { return hooks_; }
  [[nodiscard]] const Json& skills() const { return skills_; }
  [[nodiscard]] const std::vector<Json>& warnings() const { return warnings_; }

  [[nodiscard]] os::ProcessResult run(const Strings& args) const;
  /// `text` with the user's own paths in place of those of the copy.
  [[nodiscard]] std::string as_at_home(std::string_view text) const;

 private:
  [[nodiscard]] os::Path copy() const;
  void copy_home() const;
  void write_config(const Json& config) const;
  void ask(bool live);

  os::Path project_;
  os::TempDirectory scratch_;
  os::LoopbackServer dead_end_;
  codex::ScratchHome home_;
  bool is_trusted_ = false;
  Json config_;
  Json hooks_;
  Json skills_;
  std::vector<Json> warnings_;
};

}  // namespace ccgs::doctor
