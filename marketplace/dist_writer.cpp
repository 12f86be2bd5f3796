#include "marketplace/dist_writer.h"

#include <fmt/core.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include "transaction/transaction.h"
#include "util/checked_field.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

constexpr int kBuildRecordFormat = 1;
constexpr std::string_view kBackupFolder = ".ccgs-pack-backups";

File record_of(const FileTree& wanted) {
  return File(json_text({{"format", kBuildRecordFormat}, {"files", list_of(keys_of(wanted), &RelPath::str)}}));
}

struct DistPlan {
  DistChanges summary;
  FileChanges changes;
  std::vector<RelPath> in_the_way;
};

void plan_write(DistPlan& plan, const os::Path& out, const RelPath& path, const File& file, bool ours) {
  const os::Kind kind = os::status(out / path.str()).kind;
  // The transaction refuses a folder here unless the removals empty it.
  if (kind == os::Kind::missing || kind == os::Kind::directory) {
    plan.summary.added.push_back(path);
    plan.changes.files.push_back({path, file, ""});
    return;
  }
  const auto present = kind == os::Kind::file ? std::optional(os::read_file(out / path.str())) : std::nullopt;
  if (present && os::is_kept_as(*present, file)) {
    return;
  }
  plan.summary.changed.push_back(path);
  if (present && (ours || present->bytes() == file.bytes())) {
    plan.changes.files.push_back({path, file, present->sha256()});
  } else {
    plan.in_the_way.push_back(path);
  }
}

void plan_removal(DistPlan& plan, const os::Path& out, const RelPath& path) {
  // A build writes only plain files, so anything else there is the user's.
  if (os::status(out / path.str()).kind == os::Kind::file) {
    plan.summary.removed.push_back(path);
    plan.changes.files.push_back({path});
  }
  for (RelPath folder = path.parent(); !folder.is_root(); folder = folder.parent()) {
    plan.changes.prune_folders.push_back(folder);
  }
}

DistPlan plan_dist(const os::Path& out, const FileTree& wanted, std::set<RelPath> ours, const std::set<RelPath>& kept) {
  DistPlan plan;
  for (const RelPath& path : recorded_files(out)) {
    ours.insert(path);
    if (!wanted.contains(path) && !kept.contains(path)) {
      plan_removal(plan, out, path);
    }
  }
  for (const auto& [path, file] : wanted) {
    plan_write(plan, out, path, file, ours.contains(path));
  }
  const DistChanges without_record = plan.summary;
  plan_write(plan, out, RelPath(kBuildRecord), record_of(wanted), true);
  if (!without_record.empty()) {
    plan.summary = without_record;
  }
  return plan;
}

/// A build leaves the user's files alone, but Codex installs all that lies in a plugin's folder.
void report_strays(const os::Path& out, const FileTree& wanted, Diagnostics& diagnostics) {
  std::set<std::string> plugins;
  for (const auto& entry : wanted) {
    if (const auto names = split(entry.first.str(), '/'); names.size() > 2 && names[0] == "plugins") {
      plugins.insert(fmt::format("plugins/{}", names[1]));
    }
  }
  const std::vector<RelPath> recorded = recorded_files(out);
  Strings strays;
  for (const std::string& plugin : plugins) {
    if (!os::leads_to_folder(out / plugin)) {
      continue;
    }
    for (const os::DirectoryEntry& entry : os::files_below(out / plugin)) {
      const std::string name = fmt::format("{}/{}", plugin, entry.name);
      const auto path = RelPath::parse(name);
      if (!path || !(wanted.contains(*path) || std::ranges::binary_search(recorded, *path))) {
        strays.push_back(name);
      }
    }
  }
  if (!strays.empty()) {
    diagnostics.error(
        {.code = "stale",
         .place = {out.string()},
         .message = fmt::format("Codex would install {} that no build wrote", counted(strays.size(), "file")),
         .hint = "delete each, or move it into the source and build again",
         .notes = strays});
  }
}

}  // namespace

DistChanges compare_dist(const os::Path& out, const FileTree& wanted, Diagnostics& diagnostics,
                         const std::set<RelPath>& kept) {
  DistChanges changes;
  diagnostics.attempt([&] {
    changes = plan_dist(out, wanted, {}, kept).summary;
    // Those are told once a build has nothing else to mend.
    if (changes.empty()) {
      report_strays(out, wanted, diagnostics);
    }
    if (transaction::is_unfinished(out)) {
      const RelPath work(transaction::kWorkFolder);
      changes.removed.insert(std::ranges::lower_bound(changes.removed, work), work);
    }
  });
  return changes;
}

DistChanges write_dist(const os::Path& out, const FileTree& wanted, Diagnostics& diagnostics,
                       const std::set<RelPath>& replaceable, const std::set<RelPath>& kept) {
  DistChanges changes;
  diagnostics.attempt([&] {
    transaction::Transaction transaction(out, {.rules = {.exact_modes = true}}, diagnostics);
    transaction.recover(RelPath(kBackupFolder));
    DistPlan plan = plan_dist(out, wanted, replaceable, kept);
    for (const RelPath& path : plan.in_the_way) {
      diagnostics.error({.code = "in-the-way",
                         .place = {(out / path.str()).string()},
                         .message = "the build needs this path, and no earlier build wrote what is there",
                         .hint = "move it away, or build into another folder with --out"});
    }
    if (plan.in_the_way.empty()) {
      transaction.prepare(plan.changes);
      transaction.commit();
      changes = std::move(plan.summary);
    }
  });
  return changes;
}

std::vector<RelPath> recorded_files(const os::Path& out) {
  const os::Path file = out / kBuildRecord;
  const auto bytes = os::read_if_present(file);
  if (!bytes) {
    return {};
  }
  const CheckedField record =
      CheckedField::of_stored(bytes->bytes(), file.string(),
                              {.version = kBuildRecordFormat,
                               .code = "bad-build-record",
                               .message = "the record of the last build is damaged",
                               .hint = "restore it, or delete it together with the files of that build",
                               .hint_if_newer = "update ccgs-pack, or build into another folder with --out"});
  std::set<RelPath> paths;
  for (const CheckedField& entry : record["files"].as_list()) {
    const std::string folded = fold_name(entry.as_text());
    entry.require(!contains("/" + folded + "/", "/.git/") && folded != kBuildRecord, "a path that a build writes");
    paths.insert(entry.as_path());
  }
  return {paths.begin(), paths.end()};
}

void add_git_attributes(FileTree& dist, const os::Path& out) {
  const RelPath path(".gitattributes");
  std::set<std::string> patterns = {path.str(), std::string(kBuildRecord)};
  for (const auto& entry : dist) {
    const auto names = split(entry.first.str(), '/');
    const bool is_plugins = names.size() > 2 && names[0] == "plugins";
    patterns.insert(is_plugins ? "plugins/" + std::string(names[1]) + "/**" : entry.first.str());
  }
  std::string text = "# Written by ccgs-pack: scripts and sums need their exact bytes in every clone.\n";
  for (const std::string& pattern : patterns) {
    text += "/" + pattern + " -text\n";
  }
  const std::vector<RelPath> recorded = recorded_files(out);
  if (os::is_missing(out / path.str()) || std::ranges::count(recorded, path) > 0) {
    dist.emplace(path, File(text));
  }
}

}  // namespace ccgs::marketplace
