#include "install/codex_change.h"

#include <algorithm>

#include "codex/codex_home.h"
#include "codex/codex_program.h"
#include "marketplace/registration.h"
#include "os/disk.h"
#include "os/environment.h"

namespace ccgs::install {
namespace {

Strings marketplace_key(const std::string& name) { return {"marketplaces", name}; }
os::Path cache_folder(const std::string& name) { return codex::codex_home() / "plugins/cache" / name; }
os::Path data_folder(const PluginId& id) {
  return codex::codex_home() / "plugins/data" / (id.pack + "-" + id.marketplace);
}

/// The manifest is among the files, and its version has a hash of them all, so a dropped file shows too.
bool is_cached(const PluginId& id, const FileTree& plugin) {
  const std::vector<os::Path> versions = cached_folders(id);
  return versions.size() == 1 && std::ranges::all_of(plugin, [&](const auto& entry) {
           const os::Path path = versions.front() / entry.first.str();
           return os::status(path).kind == os::Kind::file && os::is_kept_as(os::read_file(path), entry.second);
         });
}

bool is_registered(const std::string& name) {
  const auto known = marketplace::find_registered(name);
  return known && os::real_path(known->root) == os::real_path(store_folder(name));
}

void register_store(const std::string& name) { marketplace::register_marketplace(store_folder(name), name); }

}  // namespace

std::vector<os::Path> cached_folders(const PluginId& id) {
  const os::Path folder = cache_folder(id.marketplace) / id.pack;
  return list_of(os::list_if_folder(folder), [&](const os::DirectoryEntry& entry) { return folder / entry.name; });
}

CodexChange::CodexChange() {
  if (!codex::find_codex()) {
    throw Failure({.code = "missing-program",
                   .message = "this needs Codex, which is neither on PATH nor at CODEX_BIN",
                   .hint =
                       "get it with `npm install -g @openai/codex`; or put `ccgs-pack export` in place of "
                       "`ccgs-pack install` and name the project with `--into`, for loose files that need no Codex"});
  }
}

bool CodexChange::changes_anything() const {
  return !calls_.empty() ||
         std::ranges::any_of(values_, [&](const auto& value) { return config_.value(value.first) != value.second; });
}

void CodexChange::add_call(const std::string& command, std::function<void()> call) {
  commands_.push_back("codex plugin " + command);
  calls_.push_back(std::move(call));
}

bool CodexChange::plan_plugin(const PluginId& id, const FileTree& plugin, bool enabled) {
  const std::string& name = id.marketplace;
  marketplace::check_name_is_free(store_folder(name), name);
  const std::string registration = "marketplace add " + os::typed_word(store_folder(name).string());
  if (!is_registered(name) && !has_item(commands_, "codex plugin " + registration)) {
    add_call(registration, [name] { register_store(name); });
  }
  const bool is_new = !is_cached(id, plugin) || !config_.is_enabled(id.str()).has_value();
  cached_[id] = cached_folders(id);
  if (is_new) {
    add_call("add " + id.str(), [id] { marketplace::add_plugin(id.str()); });
  }
  values_.emplace_back(Strings{"plugins", id.str(), "enabled"}, enabled);
  return is_new;
}

void CodexChange::plan_data_copy(const PluginId& from, const PluginId& to) {
  if (os::leads_to_folder(data_folder(from)) && os::is_missing(data_folder(to))) {
    data_copies_.emplace(data_folder(to), os::real_path(data_folder(from)));
  }
}

void CodexChange::plan_removal(const PluginId& id) {
  marketplace::check_name_is_free(store_folder(id.marketplace), id.marketplace);
  cached_[id] = cached_folders(id);
  if (!cached_[id].empty() || config_.is_enabled(id.str()).has_value()) {
    add_call("remove " + id.str(), [id] { marketplace::remove_plugin(id.str()); });
  }
}

void CodexChange::plan_unregistration(const std::string& marketplace, bool drop_empty_config) {
  drops_empty_config_ = drop_empty_config;
  if (!config_.value(marketplace_key(marketplace)).is_null()) {
    add_call("marketplace remove " + marketplace, [marketplace] { marketplace::unregister_marketplace(marketplace); });
  }
}

void CodexChange::apply() {
  if (!changes_anything() && data_copies_.empty()) {
    return;
  }
  has_begun_ = true;
  for (const auto& [to, from] : data_copies_) {
    os::copy_tree(from, to);
  }
  std::ranges::for_each(calls_, [](const auto& call) { call(); });
  config_.write_values(values_, drops_empty_config_);
  for (const auto& entry : cached_) {
    // Codex leaves this folder behind when its last plugin goes, and it does no harm if it stays.
    succeeds([&] { os::remove_if_empty(cache_folder(entry.first.marketplace)); });
  }
}

void CodexChange::undo(Diagnostics& diagnostics) {
  if (!has_begun_) {
    return;
  }
  for (const auto& entry : data_copies_) {
    diagnostics.attempt([&] { os::remove_tree(entry.first); });
  }
  codex::CodexConfig::Values before;
  for (const auto& entry : cached_) {
    const PluginId& id = entry.first;
    before.emplace_back(marketplace_key(id.marketplace), config_.value(marketplace_key(id.marketplace)));
    before.emplace_back(Strings{"plugins", id.str()}, config_.value({"plugins", id.str()}));
    diagnostics.attempt([&] {
      if (cached_folders(id) == entry.second) {
        return;
      }
      if (entry.second.empty()) {
        marketplace::remove_plugin(id.str());
      } else {
        register_store(id.marketplace);
        marketplace::add_plugin(id.str());
      }
    });
  }
  diagnostics.attempt([&] { config_.write_values(before, !config_.existed()); });
}

}  // namespace ccgs::install
