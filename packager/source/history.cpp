#include "source/history.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/environment.h"
#include "os/git.h"
#include "source/git_source.h"

namespace ccgs::source {
namespace {

constexpr int kMostCommits = 500;

/// No lines if git fails.
Strings lines_from_git(const os::Path& folder, const os::Path& repository, const Strings& arguments,
                       std::string input) {
  os::ProcessSpec spec = os::git_command(folder, repository, arguments);
  spec.input = std::move(input);
  spec.environment["GIT_ALLOW_PROTOCOL"] = "none";
  const os::ProcessResult result = os::run_process(spec);
  return result.status == 0 ? list_of(split_lines(result.out), [](std::string_view line) { return std::string(line); })
                            : Strings();
}

/// Git's name for the content of each path, or empty for one that the project lacks.
Strings blobs_in(const os::Path& project, const os::Path& repository, const Strings& paths) {
  const os::TempDirectory copies;
  std::string names;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const std::string bytes =
        unless_it_fails([&] { return os::read_file(project / paths[index]); }).value_or(File()).bytes();
    os::create_file(copies.path() / std::to_string(index), File(replace_all(bytes, "\r\n", "\n")));
    names += std::to_string(index) + "\n";
  }
  Strings blobs = lines_from_git(copies.path(), repository, {"hash-object", "--no-filters", "--stdin-paths"}, names);
  for (std::size_t index = 0; index < blobs.size(); ++index) {
    blobs[index] = os::is_missing(project / paths[index]) ? "" : blobs[index];
  }
  return blobs;
}

}  // namespace

std::string likelier_commit(const Source& source, const os::Path& project, const Strings& paths) {
  const os::Path repository = source.checkout ? source.checkout->repository : source.folder.value_or("") / ".git";
  if (!source.folder || os::is_missing(repository) || !os::find_program("git")) {
    return "";
  }
  if (const auto url = source.checkout ? parse_git_url(source.address) : std::nullopt) {
    source.checkout->deepen(*url, kMostCommits);
  }
  // The present commit is the first.
  const Strings commits =
      lines_from_git(*source.folder, repository, {"rev-list", fmt::format("--max-count={}", kMostCommits), "HEAD"}, "");
  std::string questions;
  for (const std::string& commit : commits) {
    for (const std::string& path : paths) {
      questions += fmt::format("{}:{}\n", commit, path);
    }
  }
  const Strings answers =
      lines_from_git(*source.folder, repository, {"cat-file", "--batch-check=%(objectname)"}, questions);
  const Strings mine = blobs_in(project, repository, paths);
  if (commits.empty() || mine.size() != paths.size() || answers.size() != commits.size() * paths.size()) {
    return "";
  }
  std::vector<int> matches(commits.size());
  for (std::size_t index = 0; index < answers.size(); ++index) {
    const std::string& blob = mine[index % paths.size()];
    matches[index / paths.size()] +=
        (blob.empty() ? answers[index].ends_with(" missing") : answers[index] == blob) ? 1 : 0;
  }
  const auto best = static_cast<std::size_t>(std::ranges::max_element(matches) - matches.begin());
  return best == 0 ? "" : commits[best];
}

}  // namespace ccgs::source
