#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "bundle/manifest.h"
#include "transaction/transaction.h"
#include "util/text.h"

namespace ccgs::install {

inline constexpr std::string_view kStoreName = "ccgs-pack";

inline constexpr std::size_t kCopyDigits = 8;

/// The root of one of the store's marketplaces.
[[nodiscard]] os::Path store_folder(std::string_view marketplace = kStoreName);

/// One copy of a pack's plugin. Codex keeps one for each id, so each further copy has a marketplace of its own.
struct PluginId {
  std::string pack;
  std::string marketplace = std::string(kStoreName);  // or that, a dash and `kCopyDigits` hex digits

  [[nodiscard]] std::string str() const { return pack + "@" + marketplace; }
  [[nodiscard]] bool is_usual() const { return marketplace == kStoreName; }
  /// The plugin's folder in the store.
  [[nodiscard]] os::Path folder() const;
  auto operator<=>(const PluginId&) const = default;
};

/// The id of a plugin in the store; empty for a plugin of any other marketplace.
[[nodiscard]] std::optional<PluginId> stored_id(std::string_view id);

/// The one name that a project has in the list of installs.
[[nodiscard]] std::string listed_path(const os::Path& project);

struct StoredCopy {
  std::set<std::string> projects;
  bundle::InstalledPack record;            // only the version and origin
  std::map<std::string, Strings> sources;  // SOURCE and its options, by project; under "" for an install into none
};

/// What `installs.json` holds. See docs/formats.md.
struct Installs {
  std::map<PluginId, StoredCopy> copies;
  std::map<std::string, std::string> folder_ids;  // by project
  bool made_config = false;                       // the user had no Codex config before the first install

  [[nodiscard]] std::vector<PluginId> copies_of(const std::string& pack) const;
  /// Lists a project that was renamed under its new path.
  void follow_move(const std::string& project);
  void unlist(const std::string& pack, const std::string& project);
};

/// A change to the lasting marketplaces and to the list of installs beside them. Each call throws a `Failure`.
class PluginStore {
 public:
  /// Opens the store. With `writes` it holds the lock that keeps two installs apart.
  PluginStore(bool writes, Diagnostics& diagnostics);

  /// The store's plugins, as they will be after this run.
  [[nodiscard]] std::vector<PluginId> plugins() const;
  [[nodiscard]] Installs& installs() { return installs_; }

  void put(const PluginId& id, const FileTree& plugin);
  void remove(const PluginId& id);

  /// Plans the change, and stages it if this one writes. Says whether any marketplace changes.
  bool prepare();
  void commit();
  /// Takes a commit back.
  void undo();

 private:
  void open();
  void read_listing(const std::string& name);
  void replace_folder(const RelPath& folder, const FileTree& files);
  void set_file(const RelPath& path, const std::optional<File>& file);

  Diagnostics& diagnostics_;
  os::Path root_;
  std::unique_ptr<transaction::Transaction> transaction_;
  std::map<std::string, std::map<std::string, std::string>> categories_;  // by marketplace, of each listed pack
  Installs installs_;
  FileChanges changes_;
  std::optional<FileChanges> inverse_;
};

}  // namespace ccgs::install
