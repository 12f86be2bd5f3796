#include "install/update_review.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "install/plugin_copies.h"
#include "os/disk.h"
#include "plan/merge_base.h"
#include "util/toml.h"

namespace ccgs::install {
namespace {

using bundle::Layout;
using bundle::Mode;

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
  for (const RelPath& path : {plan::merge_base_path(name), plan::base_archive_path(name)}) {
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
        files.emplace(path, *wanted);  // a seed is never replaced, and a block is only text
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
  const auto same = std::ranges::find_if(updates, [&](const Update& other) {
    return std::tie(other.pack, other.old_version, other.gained, other.approval, other.kind, other.old_origin) ==
           std::tie(update.pack, update.old_version, update.gained, update.approval, update.kind, update.old_origin);
  });
  if (same == updates.end()) {
    updates.push_back(std::move(update));
  } else {
    same->projects.insert(same->projects.end(), projects.begin(), projects.end());
  }
}

}  // namespace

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
