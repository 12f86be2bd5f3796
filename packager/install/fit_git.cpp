#include "install/fit_git.h"

#include <fmt/format.h>

#include <algorithm>

#include "install/command_hints.h"
#include "os/git.h"
#include "plan/git_rules.h"
#include "plan/merge_base.h"
#include "util/diagnostic.h"

namespace ccgs::install {
namespace {

using bundle::Mode;

/// A role's whole folder for a file of its memory, since the role adds files there. Any other path stays as it is.
RelPath with_its_memory(const RelPath& path) {
  const RelPath memories(bundle::kAgentMemory);
  const auto inner = path.parent().relative_to(memories);
  return inner ? memories / split(inner->str(), '/').front() : path;
}

class GitFit {
 public:
  GitFit(plan::WantedPack& wanted, std::string name, const os::Path& project, bundle::InstalledPack before)
      : wanted_(wanted), name_(std::move(name)), project_(project), before_(std::move(before)), git_(project) {
    paths_ = {RelPath(bundle::kManifestFile), bundle::merge_base_path(name_)};
    for (const auto& [path, file] : wanted.files) {
      paths_.insert({path, plan::ignore_file_of(path), plan::ignore_file_of(path).parent() / ".gitattributes"});
      if (!file.copy_of.is_root()) {
        paths_.insert(file.copy_of);
      }
    }
    ignored_ = git_.ignored(paths_);
  }

  /// A seed stays as private as the Claude Code file that it came from, also in the runs of teammates who lack that.
  void hide_private_seeds(bool is_pack_private) {
    std::set<RelPath> from_ignored;
    for (const auto& [path, file] : wanted_.files) {
      const auto record = before_.files.find(path);
      // A record from an early release does not say whose text the seed has.
      const bool may_be_users =
          record != before_.files.end() && !record->second.copy_of && record->second.sha256 != file.file.sha256();
      if ((file.seed_text != plan::SeedText::pack || may_be_users) && ignored_.contains(file.copy_of)) {
        from_ignored.insert(path);
      }
    }
    const std::set<RelPath> tracked = git_.tracked(from_ignored);
    for (auto& [path, file] : wanted_.files) {
      file.is_copy_private = ignored_.contains(file.copy_of) && !is_pack_private;
      if (file.is_copy_private && file.seed_text == plan::SeedText::user_extra) {
        file.seed_text = plan::SeedText::user_unlisted;
      }
      const bool is_private = from_ignored.contains(path) && !tracked.contains(path);
      if (file.mode == Mode::seed && (is_private || before_.untracked.contains(with_its_memory(path)))) {
        wanted_.untracked.insert(with_its_memory(path));
      }
    }
  }

  void hide_everything(Diagnostics& diagnostics) {
    const std::set<RelPath> tracked = git_.tracked(paths_);
    const auto is_shared = [&](const RelPath& path) {
      const auto record = before_.files.find(path);
      const bool is_ours = record != before_.files.end() && record->second.before.empty();
      return tracked.contains(path) || (exists(path) && !is_ours && !ignored_.contains(path));
    };
    if (tracked.contains(RelPath(bundle::kManifestFile))) {
      refuse_tracked(RelPath(bundle::kManifestFile));
    }
    wanted_.untracked.emplace(bundle::kManifestFolder);
    for (const auto& [path, file] : std::map(wanted_.files)) {
      if (!is_shared(path)) {
        hide(path, file.mode);
      } else if (file.mode == Mode::whole_file) {
        // An untracked one is in the way, and the Plan says so.
        tracked.contains(path) ? refuse_tracked(path) : hide(path, file.mode);
      } else if (file.mode != Mode::seed) {
        wanted_.files.erase(path);
        diagnostics.warning(left_out(path));
      }
    }
    for (const RelPath& path : std::set(wanted_.untracked)) {
      const RelPath folder = plan::ignore_file_of(path).parent();
      for (const RelPath& rules : {folder / ".gitignore", folder / ".gitattributes"}) {
        if (!folder.is_root() && !is_shared(rules)) {
          wanted_.untracked.insert(rules);
        }
      }
    }
  }

  /// The paths that the user ignores on purpose. A rule such as `build/` meets a pack's file only by accident.
  [[nodiscard]] std::set<RelPath> left_ignored() const {
    std::set<RelPath> paths;
    for (const auto& [path, rule] : ignored_) {
      const std::string words = rule.file + " " + rule.pattern;
      const bool names_codex = contains(words, ".codex") || contains(words, ".agents");
      const auto file = wanted_.files.find(path);
      const bool holds_users_text =
          file != wanted_.files.end() && file->second.mode != Mode::whole_file && exists(path);
      if ((names_codex || holds_users_text) && !plan::is_covered(path, before_.untracked)) {
        paths.insert(path);
      }
    }
    return paths;
  }

 private:
  [[nodiscard]] bool exists(const RelPath& path) const {
    return os::status(project_ / path.str()).kind != os::Kind::missing;
  }

  /// A starter that the project has already is its own work, and needs no rule from us.
  void hide(const RelPath& path, Mode mode) {
    const bool is_own_work =
        mode == Mode::seed && !path.is_under(RelPath(".codex")) && exists(path) && !before_.untracked.contains(path);
    if (!is_own_work && !plan::is_covered(path, wanted_.untracked)) {
      wanted_.untracked.insert(with_its_memory(path));
    }
  }

  [[noreturn]] void refuse_tracked(const RelPath& path) const {
    throw Failure(
        {.code = "private-tracked",
         .place = {(project_ / path.str()).lexically_normal().string()},
         .message = fmt::format("git tracks this file, and `{}` is made from files that git ignores", name_),
         .hint =
             "let git track the Claude Code files that the pack is made from, or leave them out of `source.include`. "
             "If no one else needs anything in `.codex` and `.agents`, untrack both with `git rm -r --cached`"});
  }

  [[nodiscard]] Diagnostic left_out(const RelPath& path) const {
    return {.code = "private-left-out",
            .place = {(project_ / path.str()).lexically_normal().string()},
            .message = fmt::format(
                "`{}` is made from files that git ignores, so its part of this shared file is left out", name_),
            .hint = "have git ignore this file, or track the Claude Code files; then run the command again"};
  }

  plan::WantedPack& wanted_;
  std::string name_;
  os::Path project_;
  bundle::InstalledPack before_;
  ProjectGit git_;
  std::set<RelPath> paths_;
  std::map<RelPath, IgnoreRule> ignored_;
};

}  // namespace

void fit_git(plan::WantedPack& wanted, const bundle::Bundle& pack, const os::Path& project,
             const bundle::InstallManifest& installed, Diagnostics& diagnostics) {
  const std::string& name = pack.descriptor.pack;
  const auto before = installed.packs.find(name);
  GitFit fit(wanted, name, project, before == installed.packs.end() ? bundle::InstalledPack() : before->second);
  fit.hide_private_seeds(pack.is_private);
  // The packs of a project share one manifest, and without it a clone could do nothing with another pack's files.
  const bool joins_private_pack = std::ranges::any_of(
      installed.packs, [&](const auto& other) { return other.first != name && other.second.is_private; });
  wanted.is_private = pack.is_private;
  if (pack.is_private || joins_private_pack) {
    fit.hide_everything(diagnostics);
  }
  plan::add_git_rules(wanted, name, fit.left_ignored());
}

std::vector<Diagnostic> worktree_problems(const os::Path& project, const bundle::InstallManifest& manifest) {
  const std::optional<os::Path> main = ProjectGit(project).main_checkout();
  if (!main) {
    return {};
  }
  const os::Path loaded = *main / bundle::kHooksFile;
  const std::string text = os::read_if_present(loaded).value_or(File()).bytes();
  std::vector<Diagnostic> problems;
  for (const auto& [name, pack] : manifest.packs) {
    const auto hooks = pack.files.find(RelPath(bundle::kHooksFile));
    if (hooks != pack.files.end() &&
        !edit::edit_entries({.file = loaded.string(), .current = text, .installed = hooks->second.entries})
             .absent.empty()) {
      const bundle::Layout layout =
          pack.layout == name_of(bundle::Layout::plugin) ? bundle::Layout::plugin : bundle::Layout::loose;
      problems.push_back(
          {.code = "worktree-hooks",
           .place = {project.string()},
           .message = fmt::format("hooks of `{}` will not run here: in a linked worktree Codex reads only "
                                  "the main checkout's {}, which lacks them",
                                  name, loaded.string()),
           .hint =
               "merge this branch there, or " + command_hint(layout, {}, *main, "", "the source that you used here")});
    }
  }
  return problems;
}

ProjectGit::ProjectGit(const os::Path& project) : project_(os::real_path(project / ".")) {
  if (os::target_status(project_).kind != os::Kind::directory || !os::work_tree_around(project_) ||
      !os::find_program("git")) {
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
    if (const auto real =
            RelPath::parse(os::real_path(project_ / path.str()).lexically_relative(project_).generic_string())) {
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
