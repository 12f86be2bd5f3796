#include "install/update_review.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "install/plugin_copies.h"
#include "os/disk.h"
#include "plan/merge_base.h"
#include "util/toml.h"
#include "util/version.h"

namespace ccgs::install {
namespace {

using bundle::Layout;
using bundle::Mode;

std::string value_in(const bundle::Origin& origin, const char* key) {
  const auto found = origin.find(key);
  return found == origin.end() ? "" : found->second;
}

std::string signer_phrase(const bundle::Origin& next, const bundle::Origin& before) {
  if (!next.contains(kPublicKeyKey)) {
    return next.contains(kReleaseKey) ? "this release is unsigned" : "a source has no signature";
  }
  const std::string id = value_in(next, kSignerKey);
  return id == value_in(before, kSignerKey) ? "a different key with the same id signed this release"
                                            : fmt::format("key {} signed this release", id);
}

/// HOST/PATH, which is the same however one repository is reached.
std::string repository_of(const bundle::Origin& origin) {
  std::string url = value_in(origin, "url");
  const std::size_t scheme = url.find("://");
  url.erase(0, scheme == std::string::npos ? 0 : scheme + 3);
  const std::size_t host_end = scheme == std::string::npos ? url.find(':', url.find(']') + 1) : url.find('/');
  std::string host = to_lower(url.substr(0, host_end));
  host.erase(0, host.rfind('@') + 1);
  for (const std::string_view port : {":22", ":80", ":443", ":9418"}) {
    host.resize(host.size() - (host.ends_with(port) ? port.size() : 0));
  }
  std::string_view path = host_end == std::string::npos ? "" : std::string_view(url).substr(host_end + 1);
  path.remove_prefix(std::min(path.size(), path.find_first_not_of('/')));
  for (const std::string_view ending : {"/", ".git", "/"}) {
    while (path.ends_with(ending)) {
      path.remove_suffix(ending.size());
    }
  }
  const bool is_on_disk = value_in(origin, "url").starts_with("file://");
  return fmt::format("{}/{}", is_on_disk ? "" : host, path);
}

bool is_same_origin(const bundle::Origin& one, const bundle::Origin& other) {
  return one.contains(kReleaseKey) == other.contains(kReleaseKey) && repository_of(one) == repository_of(other);
}

/// The version that the ref names, or "" for a branch or a commit.
std::string version_in_ref(const bundle::Origin& origin) {
  std::string ref = value_in(origin, "ref");
  ref.erase(0, ref.starts_with("refs/tags/") ? ref.find("s/", 5) + 2 : 0);
  const std::string version = ref.substr(ref.starts_with('v') ? 1 : 0);
  const bool is_version = !version.empty() && is_digit(version.front()) && !contains(version, "/") &&
                          !value_in(origin, "commit").starts_with(to_lower(ref));
  return is_version ? version : "";
}

bool is_older(const bundle::InstalledPack& before, const bundle::Bundle& next) {
  const std::string& version = next.descriptor.version;
  // A project's own copy is what it is.
  if (next.lock.is_own()) {
    return false;
  }
  const bool is_same_repository = next.origin.contains("url") && is_same_origin(before.origin, next.origin);
  // A source has 0.0.0 when nothing gives it a version, as in a clone without tags.
  if (version == "0.0.0" && !next.origin.contains(kReleaseKey) && !is_same_repository) {
    return false;
  }
  const std::strong_ordering order = compare_versions(version, before.version);
  // Two tags may hold a manifest with one version.
  const std::string tag = version_in_ref(next.origin);
  const std::string old_tag = version_in_ref(before.origin);
  if (std::is_eq(order) && is_same_repository && !tag.empty() && !old_tag.empty() &&
      value_in(next.origin, "commit") != value_in(before.origin, "commit")) {
    return std::is_lt(compare_versions(tag, old_tag));
  }
  return std::is_lt(order);
}

/// A key that has been replaced still counts for the versions before its successor's.
bool changes_signer(const bundle::InstalledPack& before, const bundle::Bundle& next) {
  const std::string was = value_in(before.origin, kPublicKeyKey);
  const std::string now = value_in(next.origin, kPublicKeyKey);
  return !was.empty() && !follows_key(now, was) && !(is_older(before, next) && follows_key(was, now));
}

UpdateKind update_kind(const bundle::InstalledPack& before, const bundle::Bundle& next) {
  if (is_older(before, next)) {
    return UpdateKind::downgrade;
  }
  const std::strong_ordering order = compare_versions(next.descriptor.version, before.version);
  const auto changes = [&](const char* key) { return value_in(before.origin, key) != value_in(next.origin, key); };
  const bool is_other_ref = std::is_eq(order) && changes("ref") && changes("commit") &&
                            (version_in_ref(before.origin).empty() || version_in_ref(next.origin).empty());
  const bool loses_signer = changes_signer(before, next);
  return std::is_lt(order) || is_other_ref || loses_signer || !is_same_origin(before.origin, next.origin)
             ? UpdateKind::replacement
             : UpdateKind::update;
}

std::optional<File> plain_file(const os::Path& path) {
  return os::target_status(path).kind == os::Kind::file ? std::optional(os::read_file(path)) : std::nullopt;
}

/// A file that holds only the pack's entries.
File file_of(const RelPath& path, const std::vector<edit::Entry>& entries) {
  const bool is_hooks = path.str() == bundle::kHooksFile;
  Json root = is_hooks ? Json{{"hooks", Json::object()}} : Json::object();
  for (const edit::Entry& entry : entries) {
    const Json value = parse_json(entry.value, path.str());
    if (value.is_structured() && value.empty()) {
      continue;
    }
    if (is_hooks) {
      root["hooks"][entry.path.at(1)].push_back(value);
    } else {
      Json::json_pointer place;
      std::ranges::for_each(entry.path, [&](const std::string& key) {
        root[place] = root[place].is_object() ? root[place] : Json::object();
        place /= key;
      });
      root[place] = value;
    }
  }
  return File(is_hooks ? json_text(root) : toml_text(root));
}

/// The pack's files as it installed them, whatever the user has done to them since. One that is lost counts as new.
FileTree installed_files(const os::Path& project, const bundle::InstalledPack& record, const bundle::Bundle& pack) {
  const std::string& name = pack.descriptor.pack;
  FileTree stored;
  for (const RelPath& path : {bundle::merge_base_path(name), plan::base_archive_path(name)}) {
    if (const auto file = plain_file(project / path.str())) {
      stored.emplace(path, *file);
    }
  }
  const plan::MergeBase base = plan::read_merge_base(stored, name);
  FileTree files;
  for (const auto& [path, installed] : record.files) {
    const File* wanted = find_file(pack.project, path);
    if (installed.mode == Mode::entries) {
      files.emplace(path, file_of(path, installed.entries));
    } else if (installed.mode != Mode::whole_file) {
      if (wanted != nullptr) {
        files.emplace(path, *wanted);  // a seed and a block are only text
      }
    } else if (const auto text = base.find({path, installed.sha256}); text != base.end()) {
      files.emplace(path, File(text->second.bytes(), installed.executable));
    } else if (const auto file = plain_file(project / path.str()); file && file->sha256() == installed.sha256) {
      files.emplace(path, File(file->bytes(), installed.executable));  // the base holds only text
    }
  }
  return files;
}

/// Without the entries that give way to the user's own.
FileTree planned_files(const bundle::InstalledPack& record, const bundle::Bundle& pack) {
  FileTree files = pack.project;
  for (const auto& [path, planned] : record.files) {
    if (planned.mode == Mode::entries) {
      files.insert_or_assign(path, file_of(path, planned.entries));
    }
  }
  return files;
}

/// Judged on the project's own hooks.json, where the user's hooks and those of other packs take positions too.
diff::Approval project_approval(const ProjectPlan& project) {
  const RelPath path(bundle::kHooksFile);
  const std::optional<File> before = plain_file(project.project / path.str());
  const auto& writes = project.plan.changes.files;
  const auto write = std::ranges::find(writes, path, &FileChange::path);
  const std::optional<File>& after = write == writes.end() ? before : write->file;
  return diff::loose_approval(before ? &*before : nullptr, after ? &*after : nullptr);
}

FileTree stored_plugin(const std::optional<PluginId>& id) {
  return id && os::status(id->folder()).kind == os::Kind::directory ? os::read_folder(id->folder()) : FileTree();
}

bundle::Bundle stored_bundle(const std::string& pack, const FileTree& plugin) {
  try {
    return bundle::read_bundle(pack, Layout::plugin, plugin);
  } catch (const Failure&) {
    // Installing again is the way to repair a damaged copy.
    return {{.pack = pack, .version = "unknown", .layout = Layout::plugin}, {}, plugin};
  }
}

void add(std::vector<Update>& updates, const bundle::Bundle& before, const bundle::Bundle& after,
         const diff::Approval& approval, const Strings& projects, const bundle::InstalledPack& record,
         const bundle::Bundle& pack) {
  Update update{
      after.name(), projects, before.descriptor.version, after.descriptor.version, diff::changes_between(before, after),
      approval};
  update.kind = update_kind(record, pack);
  update.old_origin = origin_phrase(record.origin);
  update.new_origin = origin_phrase(pack.origin);
  update.closed = items_where(update.gained, [](const diff::ItemChange& change) {
    return change.effect == diff::Effect::given_up &&
           (change.kind == diff::ItemKind::writable_path || change.kind == diff::ItemKind::network);
  });
  std::erase_if(update.gained, [](const diff::ItemChange& change) { return change.effect != diff::Effect::gained; });
  add_update(updates, std::move(update));
}

}  // namespace

std::string origin_phrase(const bundle::Origin& origin) {
  if (origin.contains("url")) {
    const std::string ref = value_in(origin, "ref");
    return origin.at("url") + (ref.empty() ? "" : "#" + ref);
  }
  if (origin.contains(kReleaseKey)) {
    return (origin.contains(kSignerKey) ? "a release signed by key " + origin.at(kSignerKey) : "an unsigned release") +
           (origin.contains(kAddressKey) ? " at " + origin.at(kAddressKey) : "");
  }
  return "a local source";
}

const char* name_of(UpdateKind kind) {
  constexpr std::array kNames = {"update", "downgrade", "replacement"};
  return kNames.at(static_cast<std::size_t>(kind));
}

void check_update(const bundle::InstalledPack& before, const bundle::Bundle& next, const TrustOptions& trust,
                  const os::Path& place, Diagnostics& diagnostics) {
  const bundle::Descriptor& pack = next.descriptor;
  const std::string signer = value_in(before.origin, kPublicKeyKey);
  if (!trust.allow_new_signer && changes_signer(before, next)) {
    diagnostics.error(
        {.code = "new-signer",
         .place = {place.string()},
         .message = fmt::format("key {} signed the `{}` installed here, but {}", value_in(before.origin, kSignerKey),
                                pack.pack, signer_phrase(next.origin, before.origin)),
         .hint = "if you expect that change of signer, pass `--allow-new-signer`"});
  }
  if (!trust.allow_new_origin && before.origin.contains("url") && next.origin.contains("url") &&
      !is_same_origin(before.origin, next.origin)) {
    diagnostics.error({.code = "new-origin",
                       .place = {place.string()},
                       .message = fmt::format("the `{}` installed here came from {}, and this one is from {}",
                                              pack.pack, before.origin.at("url"), next.origin.at("url")),
                       .hint = "if the repository has moved, or you mean to switch to this one, pass "
                               "`--allow-new-origin`"});
  }
  const std::string address = value_in(next.origin, kAddressKey);
  const std::string old_address = value_in(before.origin, kAddressKey);
  const auto folder_of = [](const std::string& url) { return url.substr(0, url.rfind('/')); };
  // Only the address vouches for an unsigned release.
  if (!trust.allow_new_origin && signer.empty() && !address.empty() && !old_address.empty() &&
      folder_of(address) != folder_of(old_address)) {
    diagnostics.error({.code = "new-origin",
                       .place = {place.string()},
                       .message = fmt::format("the `{}` installed here came from {}, and this one is from {}",
                                              pack.pack, old_address, address),
                       .hint = "if the channel has moved, pass `--allow-new-origin`"});
  }
  if (!address.empty() && before.layout == name_of(pack.layout) && !before.lock.archive.empty() &&
      before.version == pack.version && before.lock.build != next.lock.build) {
    diagnostics.error(
        {.code = "version-changed",
         .place = {place.string()},
         .message = fmt::format("`{}` {} is installed here, and {} has other bytes under that version", pack.pack,
                                pack.version, address),
         .hint = "ask the publisher for a new version; to take this one all the same, uninstall the pack first"});
  }
  if (!trust.allow_downgrade && is_older(before, next)) {
    const bool by_tag = std::is_eq(compare_versions(pack.version, before.version));
    diagnostics.error(
        {.code = "downgrade",
         .place = {place.string()},
         .message = fmt::format("`{}` {} is installed here, and this {} is the older {}", pack.pack,
                                by_tag ? before.origin.at("ref") : before.version,
                                next.origin.contains(kReleaseKey) ? "release" : "source",
                                by_tag ? next.origin.at("ref") : pack.version),
         .hint = "an old version may have faults that were mended since; to go back, pass `--allow-downgrade`"});
  }
}

void check_update(const ProjectPlan& project, const std::vector<bundle::Bundle>& packs, const TrustOptions& trust,
                  Diagnostics& diagnostics) {
  for (const bundle::Bundle& pack : packs) {
    if (const auto known = project.before.packs.find(pack.descriptor.pack); known != project.before.packs.end()) {
      check_update(known->second, pack, trust, project.project, diagnostics);
    }
  }
}

void add_update(std::vector<Update>& updates, Update update) {
  const auto same = std::ranges::find_if(updates, [&](const Update& other) {
    return std::tie(other.pack, other.old_version, other.gained, other.approval, other.kind, other.old_origin) ==
           std::tie(update.pack, update.old_version, update.gained, update.approval, update.kind, update.old_origin);
  });
  if (same == updates.end()) {
    updates.push_back(std::move(update));
  } else {
    same->projects.insert(same->projects.end(), update.projects.begin(), update.projects.end());
  }
}

void review_update(std::vector<Update>& updates, const std::vector<ProjectChange>& changes, const bundle::Bundle& pack,
                   const std::optional<PluginId>& copy, const bundle::InstalledPack& stored_record) {
  const std::string& name = pack.descriptor.pack;
  const Layout layout = pack.descriptor.layout;
  const FileTree& plugin = pack.plugin;
  bool is_plugin_told = false;
  for (const ProjectChange& change : changes) {
    const ProjectPlan& project = change.result();
    if (!project.plan.conflicts.empty() || !project.before.packs.contains(name) ||
        !project.plan.manifest.packs.contains(name)) {
      continue;
    }
    const bundle::InstalledPack& record = project.before.packs.at(name);
    const bundle::InstalledPack& planned = project.plan.manifest.packs.at(name);
    const FileTree stored = stored_plugin(named_copy(project.before, name));
    const bool plugin_changes = layout == Layout::plugin && stored != plugin;
    // A clone of the project has its files and no plugin. Adding that is a first install.
    if (record.files == planned.files && (!plugin_changes || stored.empty())) {
      continue;
    }
    const bool was_plugin = record.layout == name_of(Layout::plugin);
    const bundle::Bundle before{
        {.pack = name, .version = record.version, .layout = was_plugin ? Layout::plugin : Layout::loose},
        installed_files(project.project, record, pack),
        stored};
    add(updates, before, {pack.descriptor, planned_files(planned, pack), plugin},
        layout == Layout::loose ? project_approval(project) : diff::plugin_approval(before.plugin, plugin),
        {project.project.string()}, record, pack);
    is_plugin_told |= was_plugin;
  }
  if (const FileTree stored = stored_plugin(is_plugin_told ? std::nullopt : copy);
      !stored.empty() && stored != plugin) {
    add(updates, stored_bundle(name, stored), pack, diff::plugin_approval(stored, plugin), {}, stored_record, pack);
  }
}

}  // namespace ccgs::install
