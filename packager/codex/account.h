#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "os/path.h"
#include "util/json.h"
#include "util/text.h"

namespace ccgs::codex {

/// What Codex needs of the user's set-up to reach their model, and nothing else of it.
struct Account {
  Json settings = Json::object();                // the keys of config.toml that choose the model and the provider
  std::vector<os::Path> files;                   // those of the login, in the user's Codex home
  std::map<std::string, std::string> variables;  // keys, proxies and certificates
  Strings secret_variables;                      // the names for keys, here or in `.env`
  bool is_in_keyring = false;                    // such a login belongs to one Codex home, so it cannot be lent

  /// Each key and token as it is now, since a run can refresh them.
  [[nodiscard]] Strings secrets() const;
};

/// Throws a `Failure` (bad-toml, cannot-read, no-home).
[[nodiscard]] Account read_account();

}  // namespace ccgs::codex
