// `.claude/…`, `CLAUDE.md` and `${CLAUDE_PLUGIN_ROOT}/…`, as the places where those files are installed.
#include <fmt/core.h>

#include <algorithm>

#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

/// `$HOME` and its like, but not `$TOOL_HOME`, which is some program's folder.
bool names_home_variable(std::string_view text) {
  for (std::size_t at = text.find("HOME"); at != std::string_view::npos; at = text.find("HOME", at + 1)) {
    const std::string_view before = text.substr(0, at);
    if (!before.ends_with('_') || ends_with_any(before, {"USER_", "REAL_", "CONFIG_"})) {
      return true;
    }
  }
  return contains(text, "USERPROFILE");
}

/// Whether the path at `offset` goes on from a named folder, as in `some-clone/.claude/x`, and not from the project.
bool in_other_checkout(const RewritePass& pass, std::size_t offset) {
  const std::string_view lead = pass.lead_of(offset);
  const std::string folders = to_lower(lead.substr(lead.find_last_of(" \t`\"'([=:|") + 1));
  return folders.size() > 1 && folders.ends_with('/') && is_word(folders[folders.size() - 2]) &&
         !contains_any(folders, {"$", "project", "repo", "root", "game"});
}

bool in_fence_that_saves(RewritePass& pass, std::size_t offset) {
  constexpr std::size_t kOpening = 200;
  const Code& fence = *pass.code_at(offset);
  return contains(pass.text.substr(fence.begin, std::min(fence.end - fence.begin, kOpening)), "cat >");
}

/// Whether the line goes on speaking of Claude, so that another file's name in it would make it untrue.
bool still_names_claude(const RewritePass& pass, std::size_t offset) {
  const std::size_t begin = offset - pass.lead_of(offset).size();
  const std::string_view line = pass.text.substr(begin, offset - begin + pass.rest_from(offset).size());
  for (std::size_t at = line.find("Claude"); at != std::string_view::npos; at = line.find("Claude", at + 1)) {
    if (!pass.is_replaced(begin + at) && !line.substr(at).starts_with("Claude Code") &&
        !pass.splits_word(begin + at, "Claude")) {
      return true;
    }
  }
  if (pass.text.substr(offset).starts_with("CLAUDE.md")) {
    const bool is_quotation = trim(line).starts_with("- \"") && trim(line).ends_with('"');
    return is_quotation || contains_any(line, {"Anthropic", "~/.claude", "MEMORY.md", ".mcp.json"});
  }
  return pass.text.substr(offset).starts_with(".claude/commands") && contains(to_lower(line), "slash command");
}

/// Whether `.claude/REST` at `offset` leads to files that the pack puts elsewhere.
bool must_follow(RewritePass& pass, std::size_t offset, std::string_view rest) {
  const Placement& placement = pass.vocabulary.placement;
  const std::string_view inner = rest.substr(std::min(rest.find('/'), rest.size()));
  const bool is_own = placement.has_source(fmt::format(".claude/{}", rest));
  // What is copied as a template must keep Claude Code's format.
  const bool is_template =
      (rest.starts_with("agents") || rest.starts_with("commands")) && trim(pass.lead_of(offset)) == "cp";
  if (is_template || (placement.hook_home() == HookHome::in_place && rest.starts_with("hooks")) ||
      pass.in_home(offset) || pass.in_url(offset)) {
    return false;
  }
  if (pass.means_claude(offset) || (pass.is_for_model() && still_names_claude(pass, offset))) {
    // A script that names the new place too picks between them itself.
    if (!pass.is_for_model() && contains_any(pass.text, {placement.of_claude_path(rest), "'.codex'", "\".codex\""})) {
      return false;
    }
    // Even a lesson's command must find the project's own programs, unless it writes a new one.
    if (pass.subject == Subject::claude && pass.in_program(offset) && rest.starts_with("hooks") &&
        placement.moves(rest) && !is_written(pass, offset) && !in_fence_that_saves(pass, offset)) {
      return !in_other_checkout(pass, offset);
    }
    return is_own && !in_other_checkout(pass, offset) && !rest.empty() &&
           (inner.size() > 1 || contains(rest, ".") || (!pass.is_for_model() && rest.starts_with("hooks")));
  }
  if (rest == "CLAUDE.md") {
    return !pass.keeps_claude_md && (pass.is_for_model() || placement.moves_instructions());
  }
  if (!pass.is_for_model()) {
    return !rest.empty() && !rest.starts_with('*') && placement.moves(rest);
  }
  // A new agent or command would be written in Claude Code's format, and their subfolders have no place in Codex.
  const bool is_new_asset = (rest.starts_with("agents") || rest.starts_with("commands")) &&
                            ((!is_own && (is_written(pass, offset) ||
                                          (inner.find('/', 1) != std::string_view::npos && !inner.ends_with(".md")))));
  return ((placement.moves(rest) && !is_new_asset) || rest.starts_with("skills")) && !in_other_checkout(pass, offset);
}

/// Whether `path`, among a loose install's skills, can be one of the pack's. A plugin mostly means the project's own.
bool may_be_own_skill(const RewritePass& pass, std::string_view path) {
  const std::vector<std::string_view> parts = split(path, '/');
  return parts.size() > 2 && is_bare_name(parts[2]) ? pass.vocabulary.skills.contains(parts[2])
                                                    : pass.vocabulary.placement.moves_claude_files();
}

/// Moves a path of a loose install into the plugin, if that is where this layout keeps it.
std::string placed(RewritePass& pass, std::string path, std::size_t offset) {
  const auto is_under = [&](std::string_view folder) {
    return path == folder || path.starts_with(std::string(folder) + "/");
  };
  const bool in_plugin = pass.vocabulary.layout == bundle::Layout::plugin && may_be_own_skill(pass, path);
  pass.result.names_plugin_skills |= in_plugin && is_under(bundle::kLooseSkills);
  if (in_plugin && pass.is_for_model() && pass.at(offset - 1) != '/') {
    if (is_under(bundle::kLooseSkills) && !is_written(pass, offset)) {
      pass.result.notes.insert({"plugin", "plugin-skills"});
      return "<plugin>/" + bundle::plugin_place(path);
    }
    if (is_under(bundle::kLooseHooks) && pass.vocabulary.placement.hook_home() == HookHome::plugin) {
      pass.result.notes.insert("plugin");
      return "<plugin>/" + bundle::plugin_place(path);
    }
  }
  if (pass.is_for_model() && path.starts_with(".codex/")) {
    pass.result.notes.insert("project-paths");
  }
  return path;
}

void rewrite_project_path(RewritePass& pass, std::size_t begin) {
  constexpr std::string_view kFolder = ".claude/";
  const std::size_t end = path_end(pass, begin + kFolder.size());
  const std::string_view rest = pass.text.substr(begin, end - begin).substr(kFolder.size());
  const bool follows_word = is_word(pass.at(begin - 1)) && pass.at(begin - 2) != '\\';
  if (!follows_word && must_follow(pass, begin, rest)) {
    pass.replace(begin, end, placed(pass, pass.vocabulary.placement.of_claude_path(rest), begin));
  }
}

/// A path that a program puts together from quoted names: `join(root, '.claude', 'skills')` or `root / ".claude"`.
void rewrite_joined_path(RewritePass& pass, std::size_t begin, std::size_t end) {
  const char quote = pass.at(end);
  std::string joint;  // from one name's end to the next one's start
  Strings names;
  while (true) {
    const std::string_view rest = pass.rest_from(end + 1);
    const std::size_t open = rest.find(quote);
    const std::size_t close = open == std::string_view::npos ? open : rest.find(quote, open + 1);
    if (close == std::string_view::npos || (trim(rest.substr(0, open)) != "," && trim(rest.substr(0, open)) != "/")) {
      break;
    }
    joint = pass.text.substr(end, open + 2);
    names.emplace_back(rest.substr(open + 1, close - open - 1));
    end += close + 1;
  }
  const std::string rest = join(names, "/");
  // Anything else is a program's own state, which it also reaches through variables that no rewrite can follow.
  const bool is_asset =
      !names.empty() && has_item({"skills", "commands", "agents", "rules", "hooks", "docs"}, names[0]);
  if (is_asset && must_follow(pass, begin, rest)) {
    const std::string path = pass.vocabulary.placement.of_claude_path(rest);
    pass.result.names_plugin_skills |=
        pass.vocabulary.layout == bundle::Layout::plugin && path.starts_with(bundle::kLooseSkills);
    pass.replace(begin, end, replace_all(path, "/", joint));
  }
}

/// A quoted `.claude` in code, where it is a part of a path and not a key or an item of a list.
void rewrite_quoted_folder(RewritePass& pass, std::size_t begin) {
  constexpr std::string_view kName = ".claude";
  const std::size_t end = begin + kName.size();
  const char quote = pass.at(begin - 1);
  if ((quote != '"' && quote != '\'') || pass.at(end) != quote || (pass.is_for_model() && !pass.in_program(begin))) {
    return;
  }
  const std::string_view lead = trim(pass.lead_of(begin - 1));
  const std::string_view call = lead.substr(0, lead.rfind('(') + 1);
  const bool joins = contains(call, "join(") || contains(call, "resolve(") || call.ends_with("Path(");
  if (lead.ends_with('/') || (joins && !contains(lead.substr(call.size()), "["))) {
    rewrite_joined_path(pass, begin, end);
  }
}

void rewrite_instruction_file(RewritePass& pass, std::size_t begin) {
  const std::size_t end = begin + std::string_view("CLAUDE.md").size();
  // `CLAUDE.md.template` is another file, which keeps its name.
  const bool is_whole = !is_word_or_dash(pass.at(begin - 1)) && pass.at(begin - 1) != '.' && !is_word(pass.at(end)) &&
                        (pass.at(end) != '.' || !is_word(pass.at(end + 1)));
  // A program has its paths in strings of their own, and any other is a sentence.
  const bool is_message = pass.kind == TextKind::script && pass.at(begin - 1) == ' ' && is_letter(pass.at(begin - 2)) &&
                          pass.at(end) == ' ';
  if (is_whole && !is_message && !pass.lead_of(begin).ends_with(".claude/") && must_follow(pass, begin, "CLAUDE.md")) {
    pass.replace(begin, end, "AGENTS.md");
  }
}

void rewrite_plugin_path(RewritePass& pass, std::size_t begin, std::string_view variable) {
  const std::size_t after = begin + variable.size();
  if (is_word(pass.at(after)) && !variable.ends_with('}')) {
    return;
  }
  const std::size_t end = pass.at(after) == '/' ? path_end(pass, after) : after;
  const std::string_view rest = pass.text.substr(after, end - after);
  const bool is_own = rest.size() > 1 && pass.vocabulary.placement.has_source(rest.substr(1));
  if (!is_own && (pass.subject == Subject::claude || (rest.empty() && speaks_of_variable(pass, begin)))) {
    return;
  }
  std::string path = pass.vocabulary.placement.of_plugin_path(rest.substr(rest.empty() ? 0 : 1)).value_or("");
  if (pass.vocabulary.layout == bundle::Layout::loose) {
    pass.result.notes.insert("project-paths");
    path = path.empty() ? bundle::loose_plugin_root(pass.vocabulary.pack).str() + std::string(rest) : path;
    if (follows_cd(pass, begin)) {
      pass.result.notes.insert("project");
      path.insert(0, "<project>/");
    }
  } else {
    pass.result.notes.insert("plugin");
    path = path.starts_with(bundle::kLooseSkills) ? "<plugin>/" + bundle::plugin_place(path)
                                                  : fmt::format("<plugin>{}", rest);
  }
  pass.replace(begin, end, std::move(path));
}

}  // namespace

std::size_t path_end(const RewritePass& pass, std::size_t from) {
  constexpr std::size_t kLongestPath = 512;
  std::size_t end = from;
  int open = 0;
  for (char c = pass.at(end); end - from < kLongestPath &&
                              (is_word(c) || contains("-./*[<{$", {&c, 1}) || (open > 0 && contains("]>}", {&c, 1})));
       c = pass.at(++end)) {
    open += contains("[<{", {&c, 1}) ? 1 : contains("]>}", {&c, 1}) ? -1 : 0;
  }
  while (end > from && (pass.at(end - 1) == '.' ||
                        (pass.at(end - 1) == '*' && contains(pass.text.substr(from, end - from), ".md*")))) {
    --end;
  }
  return end;
}

bool is_written(const RewritePass& pass, std::size_t offset) {
  const std::string_view line = pass.lead_of(offset);
  const std::string clause = to_lower(line.substr(line.rfind(". ") + 1));
  return contains_any(clause, {"write", "writing", "creat", "save", "edit ", "update ", "add ", "mkdir"});
}

bool RewritePass::in_home(std::size_t offset) const {
  const std::string_view line = lead_of(offset);
  const std::string_view word = line.substr(line.find_last_of(" \t`(=") + 1);
  if (word.starts_with('~') || contains(word, "~/") || names_home_variable(word) || contains(word, "/home/") ||
      contains(word, "/Users/") || contains(word, "/root/.")) {
    return true;
  }
  // A program joins the home folder to the rest, as in `join(homedir(), ".claude")`.
  constexpr std::size_t kReach = 32;
  const std::string lead = to_lower(line.substr(line.size() - std::min(line.size(), kReach)));
  static const Strings kHomes = {"homedir",  "home_dir", "home()", "(home,", "(home /",
                                 "env.home", "\"home\"", "'home'", "\"~\"",  "'~'"};
  return contains_any(lead, kHomes);
}

void rewrite_paths(RewritePass& pass) {
  pass.for_each(".claude/", [&](std::size_t begin) { rewrite_project_path(pass, begin); });
  pass.for_each(".claude", [&](std::size_t begin) { rewrite_quoted_folder(pass, begin); });
  pass.for_each("CLAUDE.md", [&](std::size_t begin) { rewrite_instruction_file(pass, begin); });
  if (!pass.is_for_model()) {
    return;  // the hook adapter gives scripts the variable itself
  }
  constexpr std::string_view kVariable = "$CLAUDE_PLUGIN_ROOT";
  pass.for_each(kVariable, [&](std::size_t begin) { rewrite_plugin_path(pass, begin, kVariable); });
  constexpr std::string_view kOpening = "${CLAUDE_PLUGIN_ROOT";
  pass.for_each(kOpening, [&](std::size_t begin) {
    if (const std::size_t close = skip_default(pass, begin + kOpening.size()); pass.at(close) == '}') {
      // In `${OTHER:-${CLAUDE_PLUGIN_ROOT}}/skills/x`, no value of the outer variable would lead to the skill.
      const std::string_view lead = pass.lead_of(begin);
      const bool is_inner =
          lead.ends_with(":-") && contains(lead, "${") && pass.rest_from(close).starts_with("}}/skills/");
      const std::size_t first = is_inner ? begin - lead.size() + lead.rfind("${") : begin;
      rewrite_plugin_path(pass, first, pass.text.substr(first, close + (is_inner ? 2 : 1) - first));
    }
  });
}

}  // namespace ccgs::translate
