#include "install/plan_services.h"

#include <fmt/chrono.h>

#include "os/environment.h"
#include "os/git.h"
#include "os/process.h"
#include "transaction/root.h"

namespace ccgs::install {
namespace {

// `git merge-file` exits with the number of conflicts, up to this.
constexpr int kMostConflicts = 127;

std::optional<std::string> merge_texts(const std::string& base, const std::string& user, const std::string& pack) {
  const os::TempDirectory folder;
  for (const auto& [name, text] : {std::pair{"base", &base}, {"user", &user}, {"pack", &pack}}) {
    os::create_file(folder.path() / name, File(*text));
  }
  os::ProcessResult merged = os::run_git_offline(folder.path(), folder.path() / "no-repository",
                                                 {"merge-file", "--stdout", "user", "base", "pack"});
  if (merged.status > kMostConflicts) {
    throw Failure({.code = "cannot-run",
                   .message = "`git merge-file` failed: " + one_line(merged.err),
                   .hint = "check that git works, then run the command again"});
  }
  return merged.status == 0 ? std::optional(std::move(merged.out)) : std::nullopt;
}

std::optional<plan::Backup> find_backup(const os::Path& backups, const RelPath& path, const std::string& sha256) {
  if (os::status(backups).kind != os::Kind::directory) {
    return std::nullopt;
  }
  for (const os::DirectoryEntry& run : os::list_directory(backups)) {
    if (const os::Path copy = backups / run.name / path.str(); os::status(copy).kind == os::Kind::file) {
      if (File file = os::read_file(copy); file.sha256() == sha256) {
        return plan::Backup{file, os::status(copy).permissions};
      }
    }
  }
  return std::nullopt;
}

std::vector<RelPath> files_under(const os::Path& project, const RelPath& path) {
  const os::Kind kind = os::target_status(project / path.str()).kind;
  if (kind != os::Kind::directory) {
    return std::vector<RelPath>(kind == os::Kind::missing ? 0 : 1, path);
  }
  std::vector<RelPath> files;
  for (const auto& [inner, inner_kind] : transaction::Root(project, {}).contents(path)) {
    if (inner_kind != os::Kind::directory) {
      files.push_back(inner);
    }
  }
  return files;
}

}  // namespace

plan::PlanServices plan_services(const os::Path& project) {
  return {.merge = merge_texts,
          .find_backup = std::bind_front(find_backup, project / plan::kBackupsFolder),
          .files_under = std::bind_front(files_under, project)};
}

RelPath new_backup_folder(const os::Path& project) {
  const std::string stamp = fmt::format("{}/{:%Y%m%dT%H%M%SZ}", plan::kBackupsFolder, fmt::gmtime(os::now()));
  RelPath folder(stamp);
  for (int number = 2; os::status(project / folder.str()).kind != os::Kind::missing; ++number) {
    folder = RelPath(fmt::format("{}-{}", stamp, number));
  }
  return folder;
}

}  // namespace ccgs::install
