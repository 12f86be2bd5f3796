#include "install/project_git.h"

#include "os/git.h"
#include "util/diagnostic.h"

namespace ccgs::install {

ProjectGit::ProjectGit(const os::Path& project) : project_(os::real_path(project / ".")) {
  if (os::target_status(project_).kind != os::Kind::directory || !os::find_program("git")) {
    return;
  }
  const os::ProcessResult answer =
      os::run_process(os::git_command(project_, {}, {"rev-parse", "--git-dir", "--git-common-dir", "--show-prefix"}));
  const auto lines = split(answer.out, '\n');
  if (answer.status != 0 || lines.size() < 3) {
    return;
  }
  // A folder that another repository ignores as a whole is no part of it.
  has_repository_ = lines[2].empty() || ask({"check-ignore", "--no-index", "."}).empty();
  if (const os::Path common = os::real_path(project_ / lines[1]);
      common.filename() == ".git" && common != os::real_path(project_ / lines[0])) {
    main_checkout_ = (common.parent_path() / lines[2] / "").parent_path();
  }
}

Strings ProjectGit::ask(const Strings& arguments, std::string input) const {
  os::ProcessSpec spec = os::git_command(project_, {}, arguments);
  spec.input = std::move(input);
  const os::ProcessResult answer = os::run_process(spec);
  // `check-ignore` exits with 1 if nothing is ignored.
  if (answer.status > 1) {
    throw Failure({.code = "cannot-run",
                   .place = {project_.string()},
                   .message = "git cannot say which files it tracks here: " + one_line(answer.err),
                   .hint = "mend the repository until `git status` works, then run the command again"});
  }
  const auto fields = split(answer.out, '\0');
  return answer.out.empty() ? Strings() : Strings(fields.begin(), fields.end());
}

std::set<RelPath> ProjectGit::tracked(const std::set<RelPath>& paths) const {
  std::set<RelPath> found;
  if (!has_repository_ || paths.empty()) {
    return found;
  }
  Strings arguments = {"ls-files", "-z", "--"};
  for (const RelPath& path : paths) {
    if (std::string top = ":(literal)" + std::string(split(path.str(), '/').front()); top != arguments.back()) {
      arguments.push_back(std::move(top));
    }
  }
  for (const std::string& name : ask(arguments)) {
    if (const auto path = RelPath::parse(name); path && paths.contains(*path)) {
      found.insert(*path);
    }
  }
  return found;
}

std::map<RelPath, IgnoreRule> ProjectGit::ignored(const std::set<RelPath>& paths) const {
  std::map<RelPath, IgnoreRule> found;
  if (!has_repository_ || paths.empty()) {
    return found;
  }
  // Git refuses a path that passes through a link.
  std::multimap<std::string, RelPath> by_real_name;
  std::string input;
  for (const RelPath& path : paths) {
    if (const auto real = RelPath::parse(os::real_path(project_ / path.str()).lexically_relative(project_).string())) {
      input += by_real_name.emplace("./" + real->str(), path)->first + '\0';
    }
  }
  const Strings fields = ask({"check-ignore", "--no-index", "--verbose", "-z", "--stdin"}, input);
  std::set<RelPath> matched;
  for (std::size_t at = 0; at + 3 < fields.size(); at += 4) {  // file, line, pattern, path
    const auto [first, last] = by_real_name.equal_range(fields[at + 3]);
    for (auto named = first; named != last && !fields[at + 2].starts_with('!'); ++named) {
      found[named->second] = {fields[at], fields[at + 2]};
      matched.insert(named->second);
    }
  }
  for (const RelPath& path : tracked(matched)) {
    found.erase(path);
  }
  return found;
}

}  // namespace ccgs::install
