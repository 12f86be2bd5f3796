#include "scenario/workspace.h"

#include <fmt/core.h>

#include "os/disk.h"
#include "os/environment.h"
#include "util/glob.h"

namespace ccgs::scenario {
namespace {

constexpr int kGitSeconds = 120;
constexpr std::string_view kGitConfig =
    "[user]\nname = Scenario\nemail = scenario@example.invalid\n[maintenance]\nauto = false\n[gc]\nauto = 0\n";

void list_files(const os::Path& root, const RelPath& path, std::vector<RelPath>& files) {
  const os::Kind kind = os::status(path.is_root() ? root : root / path.str()).kind;
  if (kind == os::Kind::file) {
    files.push_back(path);
  } else if (kind == os::Kind::directory) {
    for (const os::DirectoryEntry& entry : os::list_directory(root / path.str())) {
      list_files(root, path / entry.name, files);
    }
  }
}

}  // namespace

Workspace::Workspace(const bundle::Bundle& pack, const Scenario& scenario)
    : pack_(pack),
      root_(os::real_path(scratch_.path())),
      project_(root_ / "my project"),  // the space finds scripts that do not quote a path
      codex_home_(root_ / "home/.codex"),
      plugin_(codex_home_ / "plugins/cache" / pack.name() / pack.name() / "local"),
      start_(scenario.start) {
  os::write_files(root_, {{RelPath("home/.gitconfig"), File(std::string(kGitConfig))}});
  os::write_files(transcript().parent_path(), {{RelPath(transcript().filename().string()), File()}});
  os::write_files(plugin_, pack.plugin);
  os::make_directories(root_ / "tmp");
  os::make_directories(cwd());
  write(pack.project);
  write(scenario.files);
  if (scenario.branch) {
    git({"init", "--quiet", "--initial-branch=" + *scenario.branch, project_.string()});
    git({"add", "--all"});
    git({"commit", "--quiet", "--allow-empty", "--message=Fixture"});
  }
  if (!scenario.staged.empty()) {
    write(scenario.staged);
    git({"add", "--all"});
  }
}

void Workspace::write(const FileTree& files) const { os::write_files(project_, files); }

std::vector<RelPath> Workspace::find(const std::string& glob) const {
  std::vector<RelPath> paths;
  list_files(project_, glob_base(glob), paths);
  std::erase_if(paths, [&](const RelPath& path) { return !glob_matches(glob, path); });
  return paths;
}

os::ProcessSpec Workspace::process(Strings argv, std::string input, int seconds) const {
  os::ProcessSpec spec{.argv = std::move(argv),
                       .cwd = cwd(),
                       .environment = {{"HOME", codex_home_.parent_path().string()},
                                       {"CODEX_HOME", codex_home_.string()},
                                       {"TMPDIR", (root_ / "tmp").string()},
                                       {"PATH", os::environment("PATH")},
                                       {"LANG", os::environment("LANG")},
                                       {"GIT_CONFIG_NOSYSTEM", "1"},
                                       {"GIT_CEILING_DIRECTORIES", root_.string()}},
                       .input = std::move(input),
                       .timeout = std::chrono::seconds(seconds)};
  // Inside a git hook, for one, our own variables would lead git to the user's repository.
  spec.inherits_environment = false;
  return spec;
}

void Workspace::git(Strings arguments) const {
  arguments.insert(arguments.begin(), "git");
  const os::ProcessResult result = os::run_process(process(arguments, "", kGitSeconds));
  if (result.status != 0) {
    throw failed(fmt::format("`git {}` failed on the fixture: {}", arguments.at(1), one_line(result.err)),
                 "correct the `[git]` table");
  }
}

os::ProcessResult Workspace::run_hook(const std::string& command, std::string input, int seconds) const {
  os::ProcessSpec spec = process({"bash", "-c", command}, std::move(input), seconds);
  if (pack_.layout() == bundle::Layout::plugin) {
    for (const std::string prefix : {"", "CLAUDE_"}) {
      spec.environment[prefix + "PLUGIN_ROOT"] = plugin_.string();
      spec.environment[prefix + "PLUGIN_DATA"] =
          (codex_home_ / "plugins/data" / fmt::format("{0}-{0}", pack_.name())).string();
    }
  }
  return os::run_process(spec);
}

os::ProcessResult Workspace::run_command(const std::string& command, std::string input, int seconds) const {
  os::ProcessSpec spec = process({"bash", "-ec", "exec 2>&1; " + command}, std::move(input), seconds);
  spec.environment["SKILLS"] =
      (pack_.layout() == bundle::Layout::plugin ? plugin_ / bundle::kPluginSkills : project_ / bundle::kLooseSkills)
          .string();
  spec.environment["LAYOUT"] = name_of(pack_.layout());
  os::ProcessResult result = os::run_process(spec);
  result.out += result.err;  // a syntax error comes before the `exec`
  return result;
}

Strings Workspace::plugin_changes() const {
  FileTree now = os::status(plugin_).kind == os::Kind::directory ? os::read_folder(plugin_) : FileTree();
  Strings changed;
  for (const auto& [path, file] : pack_.plugin) {
    if (const auto found = now.extract(path); !found || found.mapped() != file) {
      changed.push_back(path.str());
    }
  }
  for (const auto& added : now) {
    changed.push_back(added.first.str());
  }
  return changed;
}

}  // namespace ccgs::scenario
