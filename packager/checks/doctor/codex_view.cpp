#include "doctor/codex_view.h"

#include <algorithm>

#include "codex/app_server.h"
#include "codex/codex_home.h"
#include "os/disk.h"
#include "os/environment.h"
#include "util/toml.h"

namespace ccgs::doctor {
namespace {

os::Path real_home() { return os::real_path(codex::codex_home()); }

/// Codex resolves the files that a config names from that config's folder.
void anchor_files(Json& table) {
  for (const auto& [key, value] : table.items()) {
    if (value.is_object() && key != "env") {
      anchor_files(value);
    } else if (value.is_string() && (key.ends_with("_file") || key == "model_catalog_json")) {
      const std::string path = value.get<std::string>();
      value = path.starts_with("~/") ? (os::home_directory() / path.substr(2)).string() : (real_home() / path).string();
    }
  }
}

Json config_for_copy() {
  Json config = read_toml(codex::user_config_file());
  if (config.is_null()) {
    return Json::object();
  }
  // These make Codex fetch, report, open the keyring or write outside its home. Cached plugins load without them.
  for (const char* key : {"marketplaces", "otel", "sqlite_home", "log_dir", "cli_auth_credentials_store"}) {
    config.erase(key);
  }
  anchor_files(config);
  return config;
}

/// The answer for the one folder that was asked about.
Json only_entry(const Json& reply) {
  const Json data = field(reply, {"data"});
  return data.empty() ? Json() : data.front();
}

}  // namespace

Json read_toml(const os::Path& file) {
  const auto found = os::read_if_present(file);
  return found ? parse_toml(found->bytes(), file.string()) : Json();
}

CodexView::CodexView(os::Path project, bool live)
    : project_(std::move(project)),
      dead_end_("text/plain", [](const os::LoopbackServer::Request&) { return std::string(); }),
      home_(os::real_path(scratch_.path()), dead_end_.url()) {
  Json config = config_for_copy();
  copy_home();
  write_config(config);
  ask(live);
  const Json all = layers();
  is_trusted_ = std::none_of(all.begin(), all.end(), [&](const Json& layer) {
    return text_field(layer, {"name", "dotCodexFolder"}) == (project_ / ".codex").string() &&
           !field(layer, {"disabledReason"}).is_null();
  });
  if (!is_trusted_) {
    config.merge_patch({{"projects", {{project_.string(), {{"trust_level", "trusted"}}}}}});
    write_config(config);
    ask(live);
  }
}

os::Path CodexView::copy() const { return os::real_path(scratch_.path()) / "home/.codex"; }

void CodexView::copy_home() const {
  std::vector<os::Path> parts = {".hook-trust", "models_cache.json"};
  for (const codex::EnabledPlugin& plugin : codex::enabled_plugins(project_)) {
    const auto id = split(plugin.id, '@');
    parts.push_back(os::Path("plugins/cache") / id.back() / id.front());
  }
  for (const os::Path& part : parts) {
    if (os::target_status(real_home() / part).kind != os::Kind::missing) {
      os::copy_tree(os::real_path(real_home() / part), copy() / part);
    }
  }
}

void CodexView::write_config(const Json& config) const {
  // A skill's switch may name its file in the cache.
  const std::string text =
      replace_all(toml_text(config), (real_home() / "plugins/cache").string(), (copy() / "plugins/cache").string());
  os::write_files(copy(), {{RelPath("config.toml"), File(text)}});
}

void CodexView::ask(bool live) {
  codex::AppServer server(home_.codex(project_));
  const Json folders = {{"cwds", Json::array({project_.string()})}};
  config_ = server.call("config/read", {{"cwd", project_.string()}, {"includeLayers", true}});
  hooks_ = only_entry(server.call("hooks/list", folders));
  if (live) {
    skills_ = only_entry(server.call("skills/list", folders));
  }
  server.shut_down();
  if (live) {
    warnings_ = server.notified("configWarning");
  }
}

os::ProcessResult CodexView::run(const Strings& args) const {
  os::ProcessSpec spec = home_.codex(project_);
  spec.argv.insert(spec.argv.end(), args.begin(), args.end());
  return os::run_process(spec);
}

std::string CodexView::as_at_home(std::string_view text) const {
  return replace_all(text, copy().string(), real_home().string());
}

}  // namespace ccgs::doctor
