#include "scenario/workspace.h"

#include <fmt/core.h>

#include <algorithm>

#include "calls/patch.h"
#include "os/environment.h"
#include "util/glob.h"
#include "util/text.h"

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

// Codex's `apply_patch` format. What cannot apply throws a `Failure` (scenario-failed).

Failure unfit(const std::string& cause) { return failed("the change does not apply: " + cause, "correct this step"); }

RelPath target(std::string_view written, const Workspace& workspace) {
  const auto path = written.starts_with('/') ? std::nullopt : workspace.start().resolve(trim(written));
  if (!path || path->is_root()) {
    throw unfit(fmt::format("`{}` is no path inside the project", written));
  }
  return *path;
}

File existing(const RelPath& path, const Workspace& workspace) {
  const auto file = os::read_if_present(workspace.project() / path.str());
  if (!file) {
    throw unfit(fmt::format("`{}` does not exist", path.str()));
  }
  return *file;
}

std::string marked(std::string_view mark, std::string_view text) {
  std::string lines;
  for (const std::string_view line : split_lines(text)) {
    lines += fmt::format("{}{}\n", mark, line);
  }
  return lines;
}

/// A patch replaces whole lines, so `old` grows to the lines that hold it.
std::string edit_hunk(const ScenarioStep& step, const Workspace& workspace) {
  const std::string text = existing(target(step.subject, workspace), workspace).bytes();
  const std::string old_text = step.detail("old");
  const std::size_t at = text.find(old_text);
  if (at == std::string::npos || at != text.rfind(old_text) || old_text.empty()) {
    throw unfit(fmt::format("`{}` must hold the text of `old` exactly once", step.subject));
  }
  const std::size_t end = at + old_text.size();
  const std::size_t from = at - start_of_line(text, at).size();
  const std::string before = text.substr(from, at - from);
  const std::string after = end == text.size() ? "" : fmt::format("{}\n", rest_of_line(text, end));
  return "@@\n" + marked("-", before + old_text + after) + marked("+", before + step.detail("new") + after);
}

/// Returns the file's line in the tool's answer.
std::string apply_to_file(const calls::FilePatch& patch, const Workspace& workspace) {
  const RelPath path = target(patch.path, workspace);
  const bool is_new = patch.change == calls::Change::add;
  if (!patch.stray_line.empty()) {
    throw unfit(is_new ? "each line of an added file must start with `+`"
                       : fmt::format("`{}` starts with none of a space, `+` and `-`", patch.stray_line));
  }
  const File before = is_new ? File() : existing(path, workspace);
  const calls::Patched after = calls::apply_hunks(before.bytes(), patch.hunks);
  if (const calls::Hunk* hunk = after.unplaced) {
    throw unfit(fmt::format("the file lacks the lines that start with `{}`",
                            hunk->before.empty() ? hunk->anchor : hunk->before.front()));
  }
  const std::string_view name = patch.moved_to.empty() ? patch.path : patch.moved_to;
  const FileTree written = {{target(name, workspace), File(after.text, before.executable())}};
  os::remove_file(workspace.project() / path.str());
  if (patch.change == calls::Change::remove) {
    return fmt::format("D {}\n", name);
  }
  workspace.write(written);
  return fmt::format("{} {}\n", is_new ? 'A' : 'M', name);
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
                       .environment = {{"CODEX_HOME", codex_home_.string()},
                                       {"PATH", os::environment("PATH")},
                                       {"LANG", os::environment("LANG")},
                                       {"GIT_CONFIG_NOSYSTEM", "1"},
                                       {"GIT_CEILING_DIRECTORIES", root_.string()}},
                       .input = std::move(input),
                       .timeout = std::chrono::seconds(seconds)};
  spec.environment.merge(os::variables_for_home(codex_home_.parent_path(), root_ / "tmp"));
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
  os::ProcessSpec spec = process({os::find_bash().string(), "-c", command}, std::move(input), seconds);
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
  os::ProcessSpec spec = process({os::find_bash().string(), "-ec", "exec 2>&1; " + command}, std::move(input), seconds);
  spec.environment["SKILLS"] =
      (pack_.layout() == bundle::Layout::plugin ? plugin_ / bundle::kPluginSkills : project_ / bundle::kLooseSkills)
          .generic_string();
  spec.environment["LAYOUT"] = name_of(pack_.layout());
  os::ProcessResult result = os::run_process(spec);
  result.out += result.err;  // a syntax error comes before the `exec`
  return result;
}

Strings Workspace::plugin_changes() const {
  FileTree now = os::status(plugin_).kind == os::Kind::directory ? os::read_folder(plugin_) : FileTree();
  Strings changed;
  for (const auto& [path, file] : pack_.plugin) {
    if (const auto found = now.extract(path); !found || !os::is_kept_as(found.mapped(), file)) {
      changed.push_back(path.str());
    }
  }
  for (const auto& added : now) {
    changed.push_back(added.first.str());
  }
  return changed;
}

std::string patch_text(const ScenarioStep& step, const Workspace& workspace) {
  if (step.action == StepAction::write) {
    return fmt::format("{}\n{}{}\n{}{}", calls::kBeginPatch, calls::kAddFile, step.subject,
                       marked("+", step.detail("content")), calls::kEndPatch);
  }
  if (step.action == StepAction::edit) {
    return fmt::format("{}\n{}{}\n{}{}", calls::kBeginPatch, calls::kUpdateFile, step.subject,
                       edit_hunk(step, workspace), calls::kEndPatch);
  }
  std::string patch(trim(step.subject));
  const calls::Lines lines = split_lines(patch);
  if (lines.size() < 3 || lines.front() != calls::kBeginPatch || lines.back() != calls::kEndPatch ||
      calls::parse_patch(lines[1]).empty()) {
    throw unfit(
        fmt::format("a patch names at least one file between `{}` and `{}`", calls::kBeginPatch, calls::kEndPatch));
  }
  return patch;
}

std::string apply_patch(const std::string& patch, const Workspace& workspace) {
  Strings changes =
      list_of(calls::parse_patch(patch), [&](const calls::FilePatch& file) { return apply_to_file(file, workspace); });
  std::ranges::stable_sort(changes, {}, [](const std::string& line) { return std::string_view("AMD").find(line[0]); });
  return "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\n" + join(changes, "");
}

}  // namespace ccgs::scenario
