#include "plan/planning.h"

#include <utility>

namespace ccgs::plan {

Planning::Planning(const PlanRequest& asked, bundle::InstallManifest installed, const Snapshot& actual,
                   Diagnostics& found)
    : request(asked), manifest(std::move(installed)), diagnostics(found), actual_(actual) {
  for (const auto& [name, pack] : manifest.packs) {
    if (const auto wanted = request.wanted.find(name);
        wanted != request.wanted.end() && wanted->second.layout != pack.layout) {
      switching_.insert(name);
    }
    for (const auto& [path, record] : pack.files) {
      enter(name, path, record);
    }
  }
}

const File* Planning::file(const RelPath& path) const {
  if (const auto draft = drafts_.find(path); draft != drafts_.end()) {
    const std::optional<File>& drafted = draft->second;
    return drafted ? &*drafted : nullptr;
  }
  if (const auto problem = actual_.unreadable.find(path); problem != actual_.unreadable.end()) {
    throw Failure(problem->second);
  }
  return find_file(actual_.files, path);
}

void Planning::check_writable(const RelPath& path) const {
  if (const auto problem = actual_.unwritable.find(path); problem != actual_.unwritable.end()) {
    throw Failure(problem->second);
  }
}

void Planning::write(const RelPath& path, const File& file) {
  check_writable(path);
  drafts_.insert_or_assign(path, file);
}

void Planning::restore(const RelPath& path, const Backup& backup) {
  write(path, backup.file);
  restored_permissions_[path] = backup.permissions;
}

bool Planning::removes(const RelPath& path) const {
  const auto draft = drafts_.find(path);
  return draft != drafts_.end() && !draft->second;
}

void Planning::remove(const RelPath& path) {
  check_writable(path);
  drafts_.insert_or_assign(path, std::nullopt);
}

void Planning::back_up(Step& step) {
  check_writable(step.path);
  if (const File* original = find_file(actual_.files, step.path)) {
    step.backup = request.backup_folder / step.path;
    backups_.emplace(*step.backup, Backup{*original, actual_.permissions.at(step.path)});
  }
}

void Planning::enter(const std::string& pack, const RelPath& path, const bundle::InstalledFile& record) {
  Holdings& held = holdings_[path];
  held.owners.emplace(pack, &record);
  edit::count_entries(held.entries, record.entries, 1);
}

void Planning::withdraw(const std::string& pack, const RelPath& path, const bundle::InstalledFile& record) {
  Holdings& held = holdings_[path];
  held.owners.erase(pack);
  edit::count_entries(held.entries, record.entries, -1);
}

edit::BlockFile& Planning::blocks(const RelPath& path) {
  const File current = file(path) == nullptr ? File() : *file(path);
  std::optional<edit::BlockFile>& last = holdings_[path].blocks;
  return last && last->text() == current.bytes() ? *last : last.emplace(current.bytes(), place(path).file);
}

std::string Planning::hash_before(const Step& step) {
  const File* current = file(step.path);
  if (current == nullptr) {
    return "";
  }
  const auto& owners = co_owners(step);
  return owners.empty() ? current->sha256() : owners.begin()->second->before;
}

const MergeBase& Planning::merge_base(const std::string& pack) {
  const auto known = bases_.find(pack);
  return (known != bases_.end() ? known : bases_.emplace(pack, read_merge_base(actual_.files, pack)).first)->second;
}

std::optional<std::string> Planning::installed_text(const Step& step, const std::string& sha256) {
  const MergeBase& base = merge_base(step.pack);
  const auto text = base.find({step.path, sha256});
  return text == base.end() ? std::nullopt : std::optional(text->second.bytes());
}

FileChanges Planning::changes() const {
  FileChanges changes;
  for (const auto& [path, draft] : drafts_) {
    const File* old = find_file(actual_.files, path);
    if (old == nullptr ? draft.has_value() : draft != *old) {
      changes.files.push_back({path, draft, old == nullptr ? "" : old->sha256()});
      if (restored_permissions_.contains(path)) {
        changes.files.back().permissions = restored_permissions_.at(path);
      }
    }
  }
  for (const auto& [path, saved] : backups_) {
    changes.files.push_back({path, saved.file, "", saved.permissions});
  }
  if (const RelPath ignore = RelPath(kBackupsFolder) / ".gitignore"; !backups_.empty() && file(ignore) == nullptr) {
    changes.files.push_back({ignore, File("*\n"), ""});
  }
  return changes;
}

}  // namespace ccgs::plan
