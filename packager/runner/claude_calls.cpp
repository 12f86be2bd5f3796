#include "runner/claude_calls.h"

#include <algorithm>

#include "calls/patch.h"

namespace ccgs::runner {
namespace {

std::string lines_as_text(const calls::Lines& lines) {
  return join(list_of(lines, [](std::string_view line) { return std::string(line); }), "\n");
}

Json edits_of(const calls::FilePatch& file) {
  Json edits = Json::array();
  for (const calls::Hunk& hunk : file.hunks) {
    if (hunk.before != hunk.after) {
      edits.push_back({{"old_string", lines_as_text(hunk.before)}, {"new_string", lines_as_text(hunk.after)}});
    }
  }
  return edits;
}

std::string joined_sides(const Json& edits, const char* side) {
  return join(list_of(edits, [&](const Json& edit) { return text_field(edit, {side}); }), "\n");
}

Json edit_input(const std::string& path, std::string_view old_text, std::string_view new_text) {
  return {{"file_path", path}, {"old_string", old_text}, {"new_string", new_text}, {"replace_all", false}};
}

std::string_view without_line_end(std::string_view text) {
  return text.substr(0, text.size() - (text.ends_with("\r\n") ? 2 : text.ends_with('\n') ? 1 : 0));
}

/// As in Claude Code, the old text is one stretch of the file, and occurs in it once.
Json one_stretch(const std::string& path, std::string_view before, std::string_view after, const calls::Patched& span) {
  std::size_t start = span.same_start;
  std::size_t end = span.same_end;
  for (std::size_t step = 1;; step *= 2) {
    std::string_view old_text = before.substr(start, before.size() - end - start);
    std::string_view new_text = after.substr(start, after.size() - end - start);
    if (!new_text.empty()) {
      old_text = without_line_end(old_text);
      new_text = without_line_end(new_text);
    }
    if ((start == 0 && end == 0) || (!old_text.empty() && before.find(old_text) == start &&
                                     before.find(old_text, start + 1) == std::string::npos)) {
      // A patch has no CRs, so without this every line of the stretch would seem changed.
      const auto with_crlf = [](std::string_view text) {
        return replace_all(replace_all(text, "\r\n", "\n"), "\n", "\r\n");
      };
      return contains(old_text, "\r\n") ? edit_input(path, old_text, with_crlf(new_text))
                                        : edit_input(path, old_text, new_text);
    }
    start -= std::min(start, step);
    start -= start_of_line(before, start).size();
    end -= std::min(end, step - 1);
    end -= end == 0 ? 0 : std::min(end, rest_of_line(before, before.size() - end).size() + 1);
  }
}

Json update_input(const calls::FilePatch& file, const std::string& path, bool is_applied) {
  const Json edits = edits_of(file);
  Json input = edit_input(path, joined_sides(edits, "old_string"), joined_sides(edits, "new_string"));
  // Afterwards the file has the new lines, so the hunks run backward to find the old text.
  std::vector<calls::Hunk> hunks = file.hunks;
  bool can_place = true;
  for (calls::Hunk& hunk : hunks) {
    can_place = can_place && !(is_applied && hunk.after.empty() && !hunk.before.empty());
    if (is_applied) {
      hunk.is_at_end = hunk.is_at_end || hunk.before.empty();
      std::swap(hunk.before, hunk.after);
    }
  }
  if (const auto text = can_place ? text_of(path) : std::nullopt) {
    if (const calls::Patched other = calls::apply_hunks(*text, hunks); other.unplaced == nullptr) {
      input = is_applied ? one_stretch(path, other.text, *text, other) : one_stretch(path, *text, other.text, other);
    }
  }
  if (edits.size() > 1) {
    input["edits"] = edits;
  }
  return input;
}

/// A patch does not hold the text of a file that it moves.
Json move_fields(const calls::FilePatch& file, const std::string& from, const std::string& to, bool is_applied) {
  const Json edits = edits_of(file);
  const auto text = text_of(is_applied ? to : from);
  Json input = {{"file_path", to},
                {"content", !text        ? joined_sides(edits, "new_string")
                            : is_applied ? *text
                                         : calls::apply_hunks(*text, file.hunks).text}};
  if (!text) {
    input["edits"] = edits;
  }
  return {{"tool_input", std::move(input)}, {"move", {{"from", from}, {"edits", edits}}}};
}

}  // namespace

Json agent_input(Json arguments) {
  const std::string role = text_field(arguments, {"agent_type"});
  const Json added = {{"subagent_type", role.empty() ? "general-purpose" : role},
                      {"prompt", text_field(arguments, {"message"})},
                      {"description", text_field(arguments, {"task_name"})}};
  arguments = arguments.is_object() ? std::move(arguments) : Json::object();
  arguments.update(added);
  return arguments;
}

Json todo_input(const Json& arguments) {
  return {{"todos", list_of(field(arguments, {"plan"}), [](const Json& step) {
             const std::string text = text_field(step, {"step"});
             return Json{{"content", text}, {"status", text_field(step, {"status"})}, {"activeForm", text}};
           })}};
}

Json look_input(const calls::Look& look) {
  if (look.tool != "Read") {
    Json input = {{"pattern", look.pattern}, {"path", look.path}};
    if (!look.glob.empty()) {
      input["glob"] = look.glob;
    }
    return input;
  }
  auto [first, lines, bytes] = look.part;
  // Read counts lines from the start, so any other part takes the file to work out.
  if (first < 0 || bytes > 0) {
    const std::string text = text_of(look.path).value_or("");
    const auto lines_in = [](std::string_view part) { return static_cast<int>(split_lines(part).size()); };
    const std::size_t size = std::min(static_cast<std::size_t>(bytes), text.size());
    lines = bytes == 0 ? lines
                       : std::max(lines_in(std::string_view(text).substr(first < 0 ? text.size() - size : 0, size)), 1);
    first = first < 0 ? std::max(lines_in(text) - (bytes == 0 ? -first : lines) + 1, 1) : first;
  }
  Json input = {{"file_path", look.path}};
  if (first > 0) {
    input["offset"] = first;
  }
  if (lines > 0) {
    input["limit"] = lines;
  }
  return input;
}

Json look_response(std::string_view tool, const Json& input, const std::string& output) {
  const std::vector<std::string_view> lines = split_lines(output);
  if (tool == "Read") {
    return {{"type", "text"},
            {"file",
             {{"filePath", input.at("file_path")},
              {"content", output},
              {"numLines", lines.size()},
              {"startLine", input.value("offset", 1)}}}};
  }
  return tool == "Grep"   ? Json{{"mode", "content"}, {"content", output}, {"numLines", lines.size()}}
         : tool == "Glob" ? Json{{"filenames", lines}, {"numFiles", lines.size()}}
                          : Json{{"success", true}, {"commandName", input.at("skill")}};
}

void for_each_edit(const HookRun& run, std::string_view patch,
                   const std::function<void(const char* tool, const std::function<Json()>& fields)>& visit) {
  const bool is_applied = run.call.event == "PostToolUse";
  for (const calls::FilePatch& file : calls::parse_patch(patch)) {
    const std::string path = calls::absolute_path(file.path, run.session_folder);
    if (file.change == calls::Change::add) {
      visit("Write", [&] {
        return Json{{"tool_input", {{"file_path", path}, {"content", calls::apply_hunks("", file.hunks).text}}}};
      });
    } else if (file.change == calls::Change::update && file.moved_to.empty()) {
      visit("Edit", [&] { return Json{{"tool_input", update_input(file, path, is_applied)}}; });
    } else {
      visit("Edit", [&] { return Json{{"tool_input", edit_input(path, text_of(path).value_or(""), "")}}; });
    }
    if (!file.moved_to.empty()) {
      visit("Write", [&] {
        return move_fields(file, path, calls::absolute_path(file.moved_to, run.session_folder), is_applied);
      });
    }
  }
}

}  // namespace ccgs::runner
