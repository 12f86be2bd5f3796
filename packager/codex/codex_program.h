#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "codex/account.h"
#include "os/lock.h"
#include "os/process.h"
#include "util/diagnostic.h"
#include "util/json.h"

/// The real `codex` program.
namespace ccgs::codex {

/// `CODEX_BIN`, else `codex` on PATH. A `CODEX_BIN` that names no program does not fall back.
[[nodiscard]] std::optional<os::Path> find_codex();

/// The same, or a `Failure` (missing-program).
[[nodiscard]] os::Path require_codex();

/// A `Failure` (codex-failed) with the last lines of what Codex said.
[[nodiscard]] Failure codex_failure(std::string message, std::string_view said);

/// Runs it to its end, in `cwd` if given. Throws a `Failure` (missing-program, cannot-run, timed-out).
[[nodiscard]] os::ProcessResult run_codex(const Strings& args, const os::Path& cwd = {});

/// A home in which Codex has none of the user's settings, keys or environment, and does not call out, until `sign_in`.
class ScratchHome {
 public:
  /// Fills the folder `root`. `dead_end` is a local URL that serves as the proxy, and so refuses all web requests.
  explicit ScratchHome(os::Path root, const std::optional<std::string>& dead_end = std::nullopt);

  [[nodiscard]] os::Path codex_home() const { return root_ / "home/.codex"; }
  /// Lets each later run of Codex reach the user's model.
  void sign_in(const Account& account);

  /// Adds keys of config.toml to each later run of Codex. A key may be dotted.
  void set(const Json& settings) { settings_.update(settings, true); }

  [[nodiscard]] os::ProcessSpec program(Strings argv, const os::Path& cwd) const;
  [[nodiscard]] os::ProcessSpec codex(const os::Path& cwd, const Strings& args) const;
  /// What `codex ARGS --json` prints. Throws a `Failure` (codex-failed).
  [[nodiscard]] Json ask(const Strings& args, const os::Path& cwd) const;

 private:
  os::Path root_;
  std::map<std::string, std::string> variables_;
  Json settings_;
  os::FileLock catalogue_lock_;
};

/// A client of `codex app-server`, which speaks JSON-RPC with one object a line. It declines each question for the
/// user. Every call throws a `Failure` (codex-failed, timed-out).
class AppServer {
 public:
  /// Starts it with the settings of `home`. The timeout of one run covers the whole conversation.
  AppServer(const ScratchHome& home, const os::Path& cwd);

  /// Returns the `result` of the reply.
  Json call(const std::string& method, const Json& params);
  /// Calls a method that starts a turn in the thread `params["threadId"]`, and waits for the end of that turn.
  void run_turn(const std::string& method, const Json& params);
  /// Approves the `hooks` that `hooks/list` gave, as the user would.
  void approve(const Json& hooks);
  /// Lets Codex end by itself, which runs the SessionEnd hooks.
  void shut_down();

  /// The `params` of each such notification so far.
  [[nodiscard]] std::vector<Json> notified(const std::string& method) const;
  /// `listener` gets the thread of each turn that ends, a subagent's too.
  void on_turn_end(std::function<void(const std::string&)> listener) { on_turn_end_ = std::move(listener); }

 private:
  void send(const Json& message);
  /// Deals with one message. Returns it if it is a reply, and otherwise null.
  Json receive();

  os::ChildProcess process_;
  int last_id_ = 0;
  std::vector<Json> notifications_;
  std::function<void(const std::string&)> on_turn_end_;
};

}  // namespace ccgs::codex
