#include "codex/scratch_home.h"

#include <fmt/core.h>

#include "codex/codex_program.h"
#include "os/environment.h"
#include "util/toml.h"

namespace ccgs::codex {
namespace {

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

}  // namespace

ScratchHome::ScratchHome(os::Path root, std::string dead_end)
    : root_(std::move(root)),
      dead_end_(std::move(dead_end)),
      settings_(offline_settings()),
      catalogue_lock_(lock_catalogue(root_)) {
  os::make_directories(root_ / "tmp");
}

os::ProcessSpec ScratchHome::program(Strings argv, const os::Path& cwd) const {
  os::ProcessSpec spec{
      .argv = std::move(argv), .cwd = cwd, .timeout = kScratchRunTimeout, .inherits_environment = false};
  spec.environment = {{"PATH", os::environment("PATH")},
                      {"LANG", os::environment("LANG")},
                      {"HOME", (root_ / "home").string()},
                      {"CODEX_HOME", (root_ / "home/.codex").string()},
                      {"TMPDIR", (root_ / "tmp").string()},
                      {"GIT_CONFIG_NOSYSTEM", "1"},
                      {"no_proxy", "127.0.0.1"},
                      {"http_proxy", dead_end_},
                      {"https_proxy", dead_end_}};
  return spec;
}

os::ProcessSpec ScratchHome::codex(const os::Path& cwd) const {
  Strings argv = {require_codex().string()};
  for (const auto& [key, value] : settings_.items()) {
    argv.insert(argv.end(), {"-c", fmt::format("{}={}", key, toml_value(value))});
  }
  return program(std::move(argv), cwd);
}

Json ScratchHome::ask(const Strings& args, const os::Path& cwd) const {
  os::ProcessSpec spec = codex(cwd);
  spec.argv.insert(spec.argv.end(), args.begin(), args.end());
  spec.argv.emplace_back("--json");
  const os::ProcessResult result = os::run_process(spec);
  Json answer = Json::parse(result.out, nullptr, false);
  if (result.status != 0 || answer.is_discarded()) {
    throw codex_failure(fmt::format("`codex {}` failed", join(args, " ")), result.err);
  }
  return answer;
}

}  // namespace ccgs::codex
