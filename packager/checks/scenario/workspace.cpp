#include "scenario/workspace.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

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

using Lines = std::vector<std::string_view>;
using Body = std::span<const std::string_view>;

constexpr std::string_view kBegin = "*** Begin Patch";
constexpr std::string_view kEnd = "*** End Patch";
constexpr std::string_view kAdd = "*** Add File: ";
constexpr std::string_view kUpdate = "*** Update File: ";
constexpr std::string_view kDelete = "*** Delete File: ";
constexpr std::string_view kMove = "*** Move to: ";
constexpr std::string_view kEndOfFile = "*** End of File";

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

/// Where `wanted` starts, at or after `from`. As in Codex, an exact match wins over one that differs in outer spaces.
std::size_t seek(const Lines& lines, const Lines& wanted, std::size_t from) {
  const Body rest = Body(lines).subspan(from);
  auto found = std::ranges::search(rest, wanted);
  for (const auto relaxed : {trim_end, trim}) {
    found = found.empty() ? std::ranges::search(rest, wanted, {}, relaxed, relaxed) : found;
  }
  if (found.empty()) {
    throw unfit(fmt::format("the file lacks the lines that start with `{}`", wanted.front()));
  }
  return from + static_cast<std::size_t>(found.begin() - rest.begin());
}

std::string updated(const std::string& text, Body body) {
  Lines lines = split_lines(text);
  Lines removed;
  Lines added;
  std::size_t next = 0;
  const auto finish_hunk = [&](bool at_end) {
    if (removed.empty()) {
      lines.insert(lines.end(), added.begin(), added.end());
    } else {
      next = seek(lines, removed, at_end && lines.size() >= removed.size() ? lines.size() - removed.size() : next);
      const auto first = lines.begin() + static_cast<std::ptrdiff_t>(next);
      lines.insert(lines.erase(first, first + std::ssize(removed)), added.begin(), added.end());
      next += added.size();
    }
    removed.clear();
    added.clear();
  };
  for (const std::string_view line : body) {
    const char mark = line.empty() ? ' ' : line.front();
    if (line.starts_with("@@") || line == kEndOfFile) {
      finish_hunk(line == kEndOfFile);
      next = line.starts_with("@@ ") ? seek(lines, {line.substr(3)}, next) + 1 : next;
      continue;
    }
    if (mark != ' ' && mark != '+' && mark != '-') {
      throw unfit(fmt::format("`{}` starts with none of a space, `+` and `-`", line));
    }
    if (mark != '+') {
      removed.push_back(line.substr(line.empty() ? 0 : 1));
    }
    if (mark != '-') {
      added.push_back(line.substr(line.empty() ? 0 : 1));
    }
  }
  finish_hunk(false);
  std::string result;
  for (const std::string_view line : lines) {
    result.append(line).push_back('\n');
  }
  return result;
}

/// Returns the file's line in the tool's answer.
std::string apply_section(std::string_view header, Body body, const Workspace& workspace) {
  std::string_view name = header.substr(header.find(": ") + 2);
  const RelPath path = target(name, workspace);
  if (header.starts_with(kAdd)) {
    if (!std::ranges::all_of(body, [](std::string_view line) { return line.starts_with('+'); })) {
      throw unfit("each line of an added file must start with `+`");
    }
    workspace.write({{path, File(updated("", body))}});
    return fmt::format("A {}\n", name);
  }
  const File before = existing(path, workspace);
  if (header.starts_with(kDelete)) {
    os::remove_file(workspace.project() / path.str());
    return fmt::format("D {}\n", name);
  }
  if (!body.empty() && body.front().starts_with(kMove)) {
    name = body.front().substr(kMove.size());
    body = body.subspan(1);
  }
  const FileTree after = {{target(name, workspace), File(updated(before.bytes(), body), before.executable())}};
  os::remove_file(workspace.project() / path.str());
  workspace.write(after);
  return fmt::format("M {}\n", name);
}

bool is_header(std::string_view line) {
  return line.starts_with(kAdd) || line.starts_with(kUpdate) || line.starts_with(kDelete);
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

std::string patch_text(const ScenarioStep& step, const Workspace& workspace) {
  if (step.action == StepAction::write) {
    return fmt::format("{}\n{}{}\n{}{}", kBegin, kAdd, step.subject, marked("+", step.detail("content")), kEnd);
  }
  if (step.action == StepAction::edit) {
    return fmt::format("{}\n{}{}\n{}{}", kBegin, kUpdate, step.subject, edit_hunk(step, workspace), kEnd);
  }
  std::string patch(trim(step.subject));
  const Lines lines = split_lines(patch);
  if (lines.size() < 3 || lines.front() != kBegin || lines.back() != kEnd || !is_header(lines[1])) {
    throw unfit(fmt::format("a patch names at least one file between `{}` and `{}`", kBegin, kEnd));
  }
  return patch;
}

std::string apply_patch(const std::string& patch, const Workspace& workspace) {
  const Lines lines = split_lines(patch);
  Strings changes;
  for (auto header = lines.begin() + 1; header != lines.end() - 1;) {
    const auto next = std::find_if(header + 1, lines.end() - 1, is_header);
    changes.push_back(apply_section(*header, Body(header + 1, next), workspace));
    header = next;
  }
  std::ranges::stable_sort(changes, {}, [](const std::string& line) { return std::string_view("AMD").find(line[0]); });
  return "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\n" + join(changes, "");
}

}  // namespace ccgs::scenario
