#include "studio/story.h"

#include <algorithm>
#include <set>

namespace ccgs::studio {
namespace {

constexpr std::string_view kEmphasis = "*_ \t";

/// What follows `label` and one of `signs`, where the label starts the line or a cell of a table.
std::optional<std::string_view> after_label(std::string_view line, std::string_view label, const Strings& signs) {
  const std::string lower = to_lower(line);
  const std::string_view whole = lower;
  for (std::size_t start = 0; start < whole.size(); start = std::min(whole.find('|', start), whole.size()) + 1) {
    std::string_view rest = without_leading(whole.substr(start), start == 0 ? "-+>#*_ \t" : kEmphasis);
    for (const std::string_view lead : {"story ", "current "}) {
      rest.remove_prefix(rest.starts_with(lead) ? lead.size() : 0);
    }
    if (!rest.starts_with(label)) {
      continue;
    }
    rest = without_leading(rest.substr(label.size()), kEmphasis);
    for (const std::string& sign : signs) {
      if (rest.starts_with(sign)) {
        return line.substr(offset_in(whole, rest) + sign.size());
      }
    }
  }
  return std::nullopt;
}

std::string without_markup(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const std::string_view after_tag = without_leading(rest.substr(1), "/abcdefghijklmnopqrstuvwxyz");
    if (rest.starts_with("~~") && contains(rest.substr(2), "~~")) {
      at += rest.find("~~", 2) + 1;
    } else if (rest.starts_with('<') && after_tag.starts_with('>')) {
      at = offset_in(text, after_tag);
    } else if (!contains("*`\"", rest.substr(0, 1))) {
      plain += rest.front() == '\t' ? ' ' : rest.front();
    }
  }
  const std::string_view start = without_leading(plain, " _'");
  return std::string(start.substr(0, start.find_last_not_of(" _'") + 1));
}

StoryStatus status_at(std::string_view page, std::string_view rest) {
  const std::string_view written = rest.substr(0, std::min(rest.find("<!--"), rest.find('|')));
  std::string value = without_markup(written);
  if (const std::size_t at = written.find(value); !value.empty() && at != std::string_view::npos) {
    const std::size_t length = value.size();
    return {std::move(value), offset_in(page, written) + at, length};
  }
  // The value is empty, or has markup inside it.
  const std::string_view inner = trim_end(without_leading(without_leading(written, "*_"), " "));
  return {std::move(value), offset_in(page, inner), inner.size()};
}

/// The text of a heading in lower case, or nothing for any other line.
std::optional<std::string> heading_of(std::string_view line) {
  const std::string_view rest = without_leading(line, "#");
  return line.starts_with('#') && !rest.empty() && is_space(rest.front()) ? std::optional(to_lower(trim(rest)))
                                                                          : std::nullopt;
}

std::string_view yaml_value(std::string_view rest) {
  const std::string_view start = without_leading(rest.substr(0, std::min(rest.find(" #"), rest.find("\t#"))), " \t\"'");
  return start.substr(0, start.find_last_not_of(" \t\"'") + 1);
}

}  // namespace

std::optional<StoryStatus> find_status(std::string_view page) {
  static const Strings kSigns = {":", "=", "- ", "–", "—"};
  bool in_comment = false;
  bool in_code = false;
  bool in_evidence = false;
  bool follows_heading = false;
  for (const std::string_view line : split_lines(without_bom(page))) {
    const std::string_view content = trim(line);
    if (in_comment || (!in_code && content.starts_with("<!--"))) {
      in_comment = !contains(line, "-->");
      continue;
    }
    const bool is_fence = content.starts_with("```") || content.starts_with("~~~");
    in_code = in_code != is_fence;
    if (is_fence || in_code || content.empty()) {
      continue;
    }
    if (const auto heading = heading_of(line)) {
      in_evidence = line.starts_with("##") && heading->starts_with("test evidence");
      follows_heading = heading->starts_with("status") && without_leading(heading->substr(6), " \t:").empty();
      if (follows_heading) {
        continue;
      }
    }
    if (in_evidence) {
      continue;
    }
    // A row of more than two cells is the head of a table about something else.
    const bool is_pair = without_leading(line, "> \t").starts_with('|') && std::ranges::count(line, '|') <= 3 &&
                         to_lower(without_leading(line, "> \t|*_")).starts_with("status");
    auto rest = after_label(line, "status", kSigns);
    rest = !rest && is_pair ? after_label(line, "status", {"|"}) : rest;
    if (rest || follows_heading) {
      return status_at(page, rest.value_or(without_leading(line, "-> \t")));
    }
  }
  return std::nullopt;
}

std::string status_of(std::string_view page) { return find_status(page).value_or(StoryStatus()).value; }

std::string with_status(std::string text, const StoryStatus& status, std::string_view value) {
  const bool needs_space = status.length == 0 && status.offset > 0 && text[status.offset - 1] != ' ';
  text.replace(status.offset, status.length, (needs_space ? " " : "") + std::string(value));
  return text;
}

bool is_closed(std::string_view status) {
  const std::string lower = to_lower(status);
  std::string_view rest = lower;
  if (const std::string_view past = without_leading(rest, "abcdefghijklmnopqrstuvwxyz ");
      (past.starts_with("->") || past.starts_with("→")) && is_closed(past.substr(2))) {
    return true;
  }
  rest.remove_prefix(rest.starts_with("[x]") ? 3 : 0);
  rest.remove_prefix(leading_run(rest, [](char c) { return !is_lower(c) && c != '['; }).size());
  rest.remove_prefix(rest.starts_with('[') ? 1 : 0);
  return has_item({"complete", "completed", "done", "closed", "finished"}, leading_run(rest, is_lower));
}

bool is_story(std::string_view path) {
  const std::string lower = to_lower(path);
  return lower.starts_with(std::string(kEpics) + "/") && lower.ends_with(".md") &&
         !has_item({"epic.md", "index.md", "readme.md", "agents.md", "claude.md"}, name_of(lower));
}

std::optional<std::pair<std::string, std::string>> split_story_path(const std::string& path) {
  const std::size_t at = to_lower(path).rfind("/" + std::string(kEpics) + "/");
  if (at == std::string::npos || !is_story(path.substr(at + 1))) {
    return std::nullopt;
  }
  return std::pair(path.substr(0, at + 1), path.substr(at + 1));
}

Story::Story(const Game& game, std::string file)
    : path(std::move(file)), page(game.text(path)), status(status_of(page)) {}

bool Story::is_under_way() const {
  return letters_of(status).starts_with("inprogress") || letters_of(status).starts_with("inreview");
}

std::string Story::title() const {
  const Strings lines = filled_lines(page);
  const auto heading = std::ranges::find_if(lines, [](const std::string& line) { return line.starts_with("# "); });
  return heading == lines.end() ? std::string(name_of(path)) : heading->substr(2);
}

std::string Story::stated_type() const {
  Strings stated;
  for (const std::string& line : filled_lines(page)) {
    const auto rest = stated.empty() || without_leading(line, "*_").starts_with("Story Type")
                          ? after_label(line, "type", {":", "|"})
                          : std::nullopt;
    const std::string_view value = without_leading(rest.value_or(""), kEmphasis);
    const bool is_placeholder = value.starts_with('[');
    const std::string type(is_placeholder ? value : trim(value.substr(0, value.find('|'))));
    if (rest && (stated.empty() || (!is_placeholder && type != stated.front()))) {
      stated.push_back(type);
    }
  }
  return join(stated, ", ");
}

Strings Story::types() const {
  std::string words = " ";
  int depth = 0;
  for (const char c : to_lower(stated_type()) + " ") {
    depth += c == '(' ? 1 : c == ')' && depth > 0 ? -1 : 0;
    words += depth == 0 && is_lower(c) ? c : ' ';
  }
  Strings types = {"Logic", "Integration", "Visual/Feel", "UI", "Config/Data"};
  std::erase_if(types, [&](const std::string& type) {
    return std::ranges::none_of(split_list(to_lower(type), "/"),
                                [&](const std::string& word) { return contains(words, " " + word + " "); });
  });
  return types;
}

std::vector<Story> read_stories(const Game& game) {
  Strings paths = items_where(game.files_below(kEpics), is_story);
  std::ranges::sort(paths);
  return list_of(paths, [&](const std::string& path) { return Story(game, path); });
}

std::vector<SprintEntry> sprint_entries(std::string_view text) {
  std::vector<SprintEntry> entries(1);
  for (const std::string_view line : split_lines(text)) {
    const std::string_view content = without_leading(line, "- \t");
    const std::string_view key = leading_run(content, is_word);
    if (!content.substr(key.size()).starts_with(':')) {
      continue;
    }
    if (trim(line).starts_with('-')) {
      entries.emplace_back();
    }
    const std::string_view value = yaml_value(content.substr(key.size() + 1));
    if (key == "status") {
      entries.back().status = {std::string(value), offset_in(text, value), value.size()};
    } else if (key == "file") {
      entries.back().story = value.substr(value.starts_with("./") ? 2 : 0);
    }
  }
  std::erase_if(entries, [](const SprintEntry& entry) { return entry.status.value.empty() || !is_story(entry.story); });
  return entries;
}

Strings open_but_done(const Game& game, std::string_view sprint) {
  std::set<std::string> paths;
  for (const SprintEntry& entry : sprint_entries(sprint)) {
    if (is_closed(entry.status.value) && game.has(entry.story) && Story(game, entry.story).is_open()) {
      paths.insert(entry.story);
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace ccgs::studio
