#include "workflow/plan_services.h"

#include <fmt/chrono.h>

#include "archive/archive.h"
#include "base/environment.h"
#include "base/git.h"
#include "base/process.h"

namespace ccgs::workflow {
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

FileTree open_base_archive(const File& file) {
  FileTree files;
  Diagnostics().attempt([&] { files = archive::unpack(file.bytes(), ""); });
  return files;
}

std::optional<File> find_backup(const os::Path& backups, const RelPath& path, const std::string& sha256) {
  if (os::status(backups).kind != os::Kind::directory) {
    return std::nullopt;
  }
  for (const os::DirectoryEntry& run : os::list_directory(backups)) {
    if (const os::Path copy = backups / run.name / path.str(); os::status(copy).kind == os::Kind::file) {
      if (File file = os::read_file(copy); file.sha256() == sha256) {
        return file;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

install::PlanServices plan_services(const os::Path& project) {
  return {.make_archive = [](const FileTree& files) { return File(archive::pack(files, archive::Format::tar_gz, 0)); },
          .open_archive = open_base_archive,
          .merge = merge_texts,
          .find_backup = [backups = project / install::kBackupsFolder](
                             const RelPath& path,
                             const std::string& sha256) { return find_backup(backups, path, sha256); }};
}

RelPath new_backup_folder(const os::Path& project) {
  const std::string stamp = fmt::format("{}/{:%Y%m%dT%H%M%SZ}", install::kBackupsFolder, fmt::gmtime(os::now()));
  RelPath folder(stamp);
  for (int number = 2; os::status(project / folder.str()).kind != os::Kind::missing; ++number) {
    folder = RelPath(fmt::format("{}-{}", stamp, number));
  }
  return folder;
}

}  // namespace ccgs::workflow
