#include "scenario/patch.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace ccgs::scenario {
namespace {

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
std::string edit_hunk(const Step& step, const Workspace& workspace) {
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

std::string patch_text(const Step& step, const Workspace& workspace) {
  if (step.action == Action::write) {
    return fmt::format("{}\n{}{}\n{}{}", kBegin, kAdd, step.subject, marked("+", step.detail("content")), kEnd);
  }
  if (step.action == Action::edit) {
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
