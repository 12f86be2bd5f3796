#include "codex/codex_program.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/environment.h"
#include "util/toml.h"

namespace ccgs::codex {
namespace {

constexpr std::chrono::seconds kCodexTimeout(120);
constexpr std::ptrdiff_t kLinesShown = 8;

constexpr std::chrono::minutes kScratchRunTimeout(5);

Json offline_settings() {
  Json settings = Json::object();
  for (const char* key : {"analytics.enabled", "feedback.enabled", "check_for_update_on_startup", "features.apps",
                          "features.remote_plugin", "features.plugin_sharing", "features.daemon_auto_start",
                          "features.daemon_updates", "features.api_key_model_discovery"}) {
    settings[key] = false;
  }
  return settings;
}

/// Codex fetches OpenAI's plugin catalogue at start-up unless another process holds this lock.
os::FileLock lock_catalogue(const os::Path& root) {
  const os::Path folder = root / "home/.codex/.tmp";
  os::make_directories(folder);
  return os::FileLock(folder / "plugins.sync.lock");
}

constexpr int kNoSuchMethod = -32601;

}  // namespace

std::optional<os::Path> find_codex() { return os::find_program(os::environment("CODEX_BIN").value_or("codex")); }

os::Path require_codex() {
  const auto program = find_codex();
  if (!program) {
    const auto chosen = os::environment("CODEX_BIN");
    throw Failure({.code = "missing-program",
                   .message = chosen ? fmt::format("CODEX_BIN is `{}`, which is not a program", *chosen)
                                     : "`codex` is not on PATH",
                   .hint = "install Codex, or set CODEX_BIN to its path"});
  }
  return *program;
}

Failure codex_failure(std::string message, std::string_view said) {
  const std::vector<std::string_view> lines = split_lines(trim(said));
  return Failure({.code = "codex-failed",
                  .message = std::move(message),
                  .hint = "correct what Codex reports, and check that its version is supported",
                  .notes = Strings(lines.end() - std::min(std::ssize(lines), kLinesShown), lines.end())});
}

os::ProcessResult run_codex(const Strings& args, const os::Path& cwd) {
  Strings argv = args;
  argv.insert(argv.begin(), require_codex().string());
  os::ProcessSpec spec{.argv = argv, .cwd = cwd, .timeout = kCodexTimeout};
  // Codex would take a relative one from `cwd`.
  if (const auto home = os::environment("CODEX_HOME"); home && os::Path(*home).is_relative()) {
    spec.environment["CODEX_HOME"] = os::real_path(*home).string();
  }
  return os::run_process(spec);
}

ScratchHome::ScratchHome(os::Path root, const std::optional<std::string>& dead_end)
    : root_(std::move(root)), settings_(offline_settings()), catalogue_lock_(lock_catalogue(root_)) {
  os::make_directories(root_ / "tmp");
  if (dead_end) {
    variables_ = {{"no_proxy", "127.0.0.1"}, {"http_proxy", *dead_end}, {"https_proxy", *dead_end}};
  }
}

void ScratchHome::sign_in(const Account& account) {
  // A provider's table can hold a key, which other users could read in a command line.
  const os::Path file = codex_home() / "config.toml";
  Json config = parse_toml(os::read_if_present(file).value_or(File()).bytes(), file.string());
  config.update(account.settings);
  os::replace_file(file, File(toml_text(config)));
  // A refresh makes the old token void. Codex writes the new one through the link, so the user stays logged in.
  for (const os::Path& login : account.files) {
    os::link_file(os::real_path(login), codex_home() / login.filename());
  }
  variables_ = account.variables;
  set({{"cli_auth_credentials_store", "file"}, {"shell_environment_policy.exclude", account.secret_variables}});
}

os::ProcessSpec ScratchHome::program(Strings argv, const os::Path& cwd) const {
  os::ProcessSpec spec{
      .argv = std::move(argv), .cwd = cwd, .timeout = kScratchRunTimeout, .inherits_environment = false};
  spec.environment = os::variables_for_home(root_ / "home", root_ / "tmp");
  spec.environment.insert({{"PATH", os::environment("PATH")},
                           {"LANG", os::environment("LANG")},
                           {"CODEX_HOME", codex_home().string()},
                           {"GIT_CONFIG_NOSYSTEM", "1"},
                           {"GIT_CEILING_DIRECTORIES", root_.string()}});
  spec.environment.insert(variables_.begin(), variables_.end());
  return spec;
}

os::ProcessSpec ScratchHome::codex(const os::Path& cwd, const Strings& args) const {
  Strings argv = {require_codex().string()};
  for (const auto& [key, value] : settings_.items()) {
    argv.insert(argv.end(), {"-c", fmt::format("{}={}", key, toml_value(value))});
  }
  argv.insert(argv.end(), args.begin(), args.end());
  return program(std::move(argv), cwd);
}

Json ScratchHome::ask(const Strings& args, const os::Path& cwd) const {
  os::ProcessSpec spec = codex(cwd, args);
  spec.argv.emplace_back("--json");
  const os::ProcessResult result = os::run_process(spec);
  Json answer = Json::parse(result.out, nullptr, false);
  if (result.status != 0 || answer.is_discarded()) {
    throw codex_failure(fmt::format("`codex {}` failed", join(args, " ")), result.err);
  }
  return answer;
}

AppServer::AppServer(const ScratchHome& home, const os::Path& cwd) : process_(home.codex(cwd, {"app-server"})) {
  call("initialize",
       {{"clientInfo", {{"name", "ccgs-pack"}, {"version", "0"}}}, {"capabilities", {{"experimentalApi", true}}}});
  send({{"method", "initialized"}});
}

Json AppServer::call(const std::string& method, const Json& params) {
  send({{"id", ++last_id_}, {"method", method}, {"params", params}});
  Json reply;
  while (reply["id"] != last_id_) {
    reply = receive();
  }
  if (reply.contains("error")) {
    throw codex_failure(fmt::format("Codex refused `{}`", method), reply["error"].value("message", ""));
  }
  return reply["result"];
}

void AppServer::run_turn(const std::string& method, const Json& params) {
  std::size_t next = notifications_.size();
  call(method, params);
  for (;; ++next) {
    while (next == notifications_.size()) {
      receive();
    }
    Json& message = notifications_[next];
    if (message["method"] == "turn/completed" && message["params"]["threadId"] == params.at("threadId")) {
      if (const Json& error = message["params"]["turn"]["error"]; error.is_object()) {
        throw codex_failure("Codex could not finish a turn", error.value("message", ""));
      }
      return;
    }
  }
}

void AppServer::approve(const Json& hooks) {
  Json state = Json::object();
  for (const Json& hook : hooks) {
    state[hook.at("key").get<std::string>()]["trusted_hash"] = hook.at("currentHash");
  }
  const Json edit = {{"keyPath", "hooks.state"}, {"value", state}, {"mergeStrategy", "upsert"}};
  call("config/batchWrite", {{"edits", Json::array({edit})}, {"reloadUserConfig", true}});
}

void AppServer::shut_down() {
  process_.close_input();
  while (const auto line = process_.read_line()) {
    if (Json message = Json::parse(*line, nullptr, false); message.contains("method")) {
      notifications_.push_back(std::move(message));
    }
  }
}

std::vector<Json> AppServer::notified(const std::string& method) const {
  const auto found = items_where(notifications_, [&](const Json& message) { return message.at("method") == method; });
  return list_of(found, [](const Json& message) { return message.value("params", Json::object()); });
}

void AppServer::send(const Json& message) { process_.write(message.dump() + "\n"); }

Json AppServer::receive() {
  const auto line = process_.read_line();
  if (!line) {
    throw codex_failure("`codex app-server` ended early", process_.errors());
  }
  Json message = Json::parse(*line, nullptr, false);
  if (!message.is_object()) {
    throw codex_failure("`codex app-server` printed a line that is no message", *line);
  }
  if (!message.contains("method")) {
    return message;
  }
  if (message.contains("id")) {
    send({{"id", message["id"]}, {"error", {{"code", kNoSuchMethod}, {"message", "there is no user to ask"}}}});
    return {};
  }
  if (message["method"] == "turn/completed" && on_turn_end_) {
    on_turn_end_(message["params"].value("threadId", ""));
  }
  notifications_.push_back(std::move(message));
  return {};
}

}  // namespace ccgs::codex
