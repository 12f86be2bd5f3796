#include "plan/planning.h"

#include <fmt/format.h>

#include <utility>

#include "util/hash.h"
#include "util/unicode.h"

namespace ccgs::plan {
namespace {

constexpr std::string_view kForce = "`--force` saves yours under .codex/backups and replaces it";

std::string part_name(const Step& step) {
  return step.mode == bundle::Mode::marker_block ? "the block in this file" : "this";
}

/// `text` with the byte-order mark and the line ends that the user's version has throughout.
std::string in_style_of(const std::string& text, const std::string& user) {
  const std::string_view body = without_bom(user);
  const bool is_crlf = contains(body, "\r\n") && replace_all(clean_text(body), "\n", "\r\n") == body;
  return user.substr(0, user.size() - body.size()) + (is_crlf ? replace_all(text, "\n", "\r\n") : text);
}

std::string merged(Planning& planning, const PlannedPath& subject, const std::string& edited) {
  const Step& step = subject.step;
  const std::string& wanted = subject.wanted->file.bytes();
  const auto base = planning.installed_text(step, subject.record->sha256);
  if (!base) {
    throw Failure({.code = "no-merge-base",
                   .place = planning.place(step.path),
                   .message = fmt::format("this cannot be merged, because its installed version is not in `{}`",
                                          bundle::merge_base_path(step.pack).str()),
                   .hint = fmt::format("restore that file from git. If git never had it, run this where the pack was "
                                       "installed and commit the result, or copy `{}.base.*` from there; or {}",
                                       step.pack, kForce)});
  }
  return merge_edit(planning, step, {.base = *base, .yours = edited, .theirs = wanted},
                    fmt::format("your edit and the update of `{}`", step.pack));
}

}  // namespace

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

std::string merge_edit(Planning& planning, const Step& step, const TextVersions& texts, const std::string& sides) {
  const Diagnostic conflict{
      .code = "merge-conflict",
      .place = planning.place(step.path),
      .message = sides + " change the same part",
      .hint = "or add `--force` to save this file under .codex/backups and replace it; the others are still merged"};
  if (!is_text(texts.base) || !is_text(texts.yours) || !is_text(texts.theirs)) {
    throw Failure({conflict.code, conflict.place, conflict.message, "take your edit back, " + conflict.hint});
  }
  return in_style_of(
      planning.request.services.merge({std::string(step.path.name()), clean_text(texts.base), clean_text(texts.yours),
                                       clean_text(texts.theirs), texts.keeps_both},
                                      conflict),
      texts.yours);
}

bool has_content(const std::string& bytes, const std::string& sha256) {
  return sha256_hex(bytes) == sha256 || sha256_hex(clean_text(bytes)) == sha256;
}

bool is_as_installed(Planning& planning, const Step& step, const bundle::InstalledFile& record,
                     const std::string& bytes) {
  return has_content(bytes, record.sha256) || planning.installed_text(step, sha256_hex(clean_text(bytes)));
}

void take_over(Planning& planning, Step& step, const std::string& what) {
  step.found = Found::foreign;
  if (!planning.request.policy.force) {
    throw Failure({.code = "in-the-way",
                   .place = planning.place(step.path),
                   .message = fmt::format("{} is not from ccgs-pack, and `{}` needs its place", what, step.pack),
                   .hint = fmt::format("move it away; or {}", kForce)});
  }
  planning.back_up(step);
}

std::optional<std::string> settle_edit(Planning& planning, const PlannedPath& subject, const std::string& edited) {
  const Policy& policy = planning.request.policy;
  const std::string& wanted = subject.wanted->file.bytes();
  Step& step = subject.step;
  if (!policy.clean && sha256_hex(wanted) == subject.record->sha256) {
    step.action = Action::keep;
    return std::nullopt;
  }
  if (const auto carry_over = policy.clean ? nullptr : subject.wanted->carry_over) {
    const auto base = planning.installed_text(step, subject.record->sha256);
    if (const auto text = base ? carry_over(*base, clean_text(edited), wanted) : std::nullopt) {
      step.action = Action::merge;
      return in_style_of(*text, edited);
    }
  }
  // In a personal pack, both sides are the user's own work.
  const bool is_personal = planning.request.wanted.at(step.pack).lock.is_personal();
  if ((policy.merge || planning.switches_layout(step) || is_personal) && !policy.clean) {
    try {
      step.action = Action::merge;
      return merged(planning, subject, edited);
    } catch (const Failure&) {
      if (!policy.force) {
        throw;
      }
    }
  }
  if (!policy.force && !policy.clean) {
    throw Failure({.code = "both-changed",
                   .place = planning.place(step.path),
                   .message = fmt::format("you edited {}, and `{}` has changed it too", part_name(step), step.pack),
                   .hint = fmt::format("`--merge` combines the two; {}", kForce)});
  }
  planning.back_up(step);
  step.action = Action::update;
  return wanted;
}

void report_set_aside(Planning& planning, const Step& step) {
  if (!step.backup || planning.request.policy.clean) {
    return;
  }
  planning.diagnostics.warning(
      {.code = "edit-set-aside",
       .place = planning.place(step.path),
       .message = fmt::format("you edited this, but `{}` now brings it another way, so your version no longer applies",
                              step.pack),
       .hint = "to have it again, make the edit in the pack's source or in a `[[patch]]`, and run this again",
       .notes = {"yours is saved as " + planning.place(*step.backup).file}});
}

void disown(Planning& planning, Step& step) {
  step.action = Action::disown;
  const bool stays = planning.request.wanted.contains(step.pack);
  planning.diagnostics.warning(
      {.code = "edit-kept",
       .place = planning.place(step.path),
       .message = fmt::format("{}you edited {}, so it stays and is now yours",
                              stays ? fmt::format("`{}` no longer has this, but ", step.pack) : "", part_name(step)),
       .hint = "delete it if you do not need it"});
}

}  // namespace ccgs::plan
