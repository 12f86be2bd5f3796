#include "install/plugin_store.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "bundle/layout.h"
#include "marketplace/marketplace_file.h"
#include "os/disk.h"
#include "os/environment.h"
#include "util/checked_field.h"

namespace ccgs::install {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kInstallsFile = "installs.json";
constexpr std::string_view kMarketplaceFolder = "marketplace";

RelPath root_of(std::string_view name) {
  return RelPath(std::string(kMarketplaceFolder).append(name.substr(kStoreName.size())));
}
RelPath listing_path(std::string_view name) { return root_of(name) / marketplace::kMarketplaceFile; }
RelPath folder_of(const PluginId& id) { return root_of(id.marketplace) / marketplace::plugin_folder(id.pack); }

bool is_store_name(std::string_view name) {
  if (!name.starts_with(kStoreName)) {
    return false;
  }
  name.remove_prefix(kStoreName.size());
  return name.empty() || (name.size() == kCopyDigits + 1 && name.front() == '-' &&
                          name.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos);
}

std::string category_at(const Json& table, const Strings& key) {
  const Json* value = value_at(table, key);
  return value != nullptr && value->is_string() ? value->get<std::string>() : "Other";
}

Installs parse_installs(std::string_view bytes, const std::string& file) {
  const CheckedField list =
      CheckedField::of_stored(bytes, file,
                              {.version = kFormat,
                               .code = "bad-install-list",
                               .message = "this list of installs is damaged",
                               .hint = "delete it; each project is listed again when you next install into it"});
  Installs installs{.made_config = list["made_config"].json() == true};
  const auto copy_of = [&](const CheckedField& entry) -> StoredCopy& {
    const auto id = contains(entry.key(), "@") ? stored_id(entry.key()) : PluginId{entry.key()};
    if (!id) {
      throw entry.must_be("named like a plugin that ccgs-pack installed");
    }
    return installs.copies[*id];
  };
  for (const CheckedField& entry : list["projects"].as_object()) {
    const Strings paths = entry.as_texts();
    copy_of(entry).projects = {paths.begin(), paths.end()};
  }
  for (const CheckedField& entry : list["plugins"].members()) {
    copy_of(entry).record = {.version = entry["version"].as_text(), .origin = entry["origin"].text_map()};
  }
  for (const CheckedField& entry : list["sources"].members()) {
    for (const CheckedField& source : entry.as_object()) {
      copy_of(entry).sources[source.key()] = source.as_texts();
    }
  }
  installs.folder_ids = list["folders"].text_map();
  return installs;
}

std::string installs_text(const Installs& installs) {
  Json list = {{"format", kFormat}, {"made_config", installs.made_config}};
  for (const char* table : {"projects", "plugins", "sources", "folders"}) {
    list[table] = Json::object();
  }
  for (const auto& [id, copy] : installs.copies) {
    const std::string key = id.is_usual() ? id.pack : id.str();
    list["projects"][key] = copy.projects;
    list["sources"][key] = copy.sources;
    if (!copy.record.version.empty()) {
      list["plugins"][key] = {{"version", copy.record.version}, {"origin", copy.record.origin}};
    }
    for (const std::string& path : copy.projects) {
      if (installs.folder_ids.contains(path)) {
        list["folders"][path] = installs.folder_ids.at(path);
      }
    }
  }
  return json_text(list);
}

}  // namespace

os::Path store_folder(std::string_view marketplace) {
  return os::real_path(os::data_home() / kStoreName) / root_of(marketplace).str();
}

os::Path PluginId::folder() const { return store_folder(marketplace) / marketplace::plugin_folder(pack).str(); }

std::optional<PluginId> stored_id(std::string_view id) {
  const auto parts = split(id, '@');
  return parts.size() == 2 && is_store_name(parts[1])
             ? std::optional(PluginId{std::string(parts[0]), std::string(parts[1])})
             : std::nullopt;
}

std::string listed_path(const os::Path& project) { return (os::real_path(project / ".") / "").parent_path().string(); }

std::vector<PluginId> Installs::copies_of(const std::string& pack) const {
  return items_where(keys_of(copies), [&](const PluginId& id) { return id.pack == pack; });
}

void Installs::follow_move(const std::string& project) {
  const std::string id = os::folder_id(project);
  const auto known = std::ranges::find_if(
      folder_ids, [&](const auto& entry) { return !id.empty() && entry.second == id && entry.first != project; });
  // A snapshot of a disk has the same ids, and then both folders exist.
  if (known == folder_ids.end() || os::folder_id(known->first) == id) {
    return;
  }
  const std::string before = known->first;
  folder_ids.erase(known);
  folder_ids[project] = id;
  for (auto& [plugin, copy] : copies) {
    if (copy.projects.erase(before) > 0) {
      copy.projects.insert(project);
    }
    if (auto source = copy.sources.extract(before)) {
      std::ranges::replace(source.mapped(), before, project);
      copy.sources[project] = source.mapped();
    }
  }
}

void Installs::unlist(const std::string& pack, const std::string& project) {
  for (const PluginId& id : copies_of(pack)) {
    copies.at(id).projects.erase(project);
    copies.at(id).sources.erase(project);
  }
}

PluginStore::PluginStore(bool writes, Diagnostics& diagnostics)
    : diagnostics_(diagnostics), root_(store_folder().parent_path()) {
  if (writes) {
    open();
  }
  if (const auto file = os::read_if_present(root_ / kInstallsFile)) {
    installs_ = parse_installs(file->bytes(), (root_ / kInstallsFile).string());
  }
  for (const os::DirectoryEntry& entry : os::list_if_folder(root_)) {
    if (entry.name.starts_with(kMarketplaceFolder)) {
      read_listing(std::string(kStoreName) + entry.name.substr(kMarketplaceFolder.size()));
    }
  }
}

void PluginStore::read_listing(const std::string& name) {
  const os::Path listing = root_ / listing_path(name).str();
  if (const auto file = is_store_name(name) ? os::read_if_present(listing) : std::nullopt) {
    const Json listed = marketplace::parse_marketplace(file->bytes(), listing.string());
    for (const Json& entry : listed["plugins"]) {
      const std::string pack = entry["name"].get<std::string>();
      categories_[name][pack] = category_at(entry, {"category"});
      installs_.copies.try_emplace({pack, name});
    }
  }
}

void PluginStore::open() {
  transaction_.reset();
  transaction_ = std::make_unique<transaction::Transaction>(
      root_, transaction::TransactionOptions{.rules = {.exact_modes = true}}, diagnostics_);
  transaction_->recover(RelPath("backups"));
}

std::vector<PluginId> PluginStore::plugins() const {
  std::vector<PluginId> ids;
  for (const auto& [name, packs] : categories_) {
    for (const auto& entry : packs) {
      ids.push_back({entry.first, name});
    }
  }
  return ids;
}

void PluginStore::put(const PluginId& id, const FileTree& plugin) {
  const RelPath manifest(bundle::kPluginManifest);
  categories_[id.marketplace][id.pack] =
      category_at(parse_json(plugin.at(manifest).bytes(), manifest.str()), {"interface", "category"});
  installs_.copies.try_emplace(id);
  replace_folder(folder_of(id), plugin);
}

void PluginStore::remove(const PluginId& id) {
  categories_[id.marketplace].erase(id.pack);
  installs_.copies.erase(id);
  replace_folder(folder_of(id), {});
}

void PluginStore::set_file(const RelPath& path, const std::optional<File>& file) {
  const os::Kind kind = os::status(root_ / path.str()).kind;
  if (file ? kind == os::Kind::file && os::read_file(root_ / path.str()) == *file : kind == os::Kind::missing) {
    return;
  }
  changes_.files.push_back({path, file});
  for (RelPath folder = path.parent(); !file && !folder.is_root(); folder = folder.parent()) {
    changes_.prune_folders.push_back(folder);
  }
}

void PluginStore::replace_folder(const RelPath& folder, const FileTree& files) {
  FileTree wanted;
  graft(wanted, folder, files);
  if (const transaction::Root root(root_, {}); root.kind(folder) == os::Kind::directory) {
    for (const RelPath& path : root.files_in(folder)) {
      if (!wanted.contains(path)) {
        set_file(path, std::nullopt);
      }
    }
  }
  for (const auto& [path, file] : wanted) {
    set_file(path, file);
  }
}

bool PluginStore::prepare() {
  for (const auto& [name, packs] : categories_) {
    const auto identities = list_of(packs, [](const auto& entry) {
      return model::Identity{.name = entry.first, .display_name = entry.first, .category = entry.second};
    });
    const File listing(json_text(marketplace::marketplace_of(name, identities)));
    set_file(listing_path(name), packs.empty() ? std::nullopt : std::optional(listing));
  }
  const bool changes_plugins = !changes_.files.empty();
  set_file(RelPath(kInstallsFile), plugins().empty() ? std::nullopt : std::optional(File(installs_text(installs_))));
  if (transaction_) {
    transaction_->prepare(changes_);
  }
  return changes_plugins;
}

void PluginStore::commit() {
  FileChanges inverse = transaction::inverse_of(root_, changes_);
  transaction_->commit();
  inverse_ = std::move(inverse);
}

void PluginStore::undo() {
  if (inverse_) {
    open();
    transaction_->prepare(*inverse_);
    transaction_->commit();
    inverse_.reset();
  }
}

}  // namespace ccgs::install
