// Finds the scripts in which a new path would make another program.
#include <algorithm>
#include <set>

#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"

namespace ccgs::translate {
namespace {

constexpr std::string_view kInstructions = "CLAUDE.md";

bool has_in_code(RewritePass& pass, const Strings& words) {
  return std::ranges::any_of(pass.authors_words(words), [&](std::size_t at) { return !pass.held.holds(at); });
}

bool names_claude_files(RewritePass& pass) {
  return has_in_code(pass, {".claude/", "'.claude'", "\".claude\"", std::string(kInstructions)});
}

bool runs_claude(RewritePass& pass) {
  return std::ranges::any_of(pass.authors_words({"claude"}), [&](std::size_t at) {
    const std::string_view lead = pass.lead_of(at);
    const std::string_view after = pass.rest_from(at + std::string_view("claude").size());
    const bool is_name = (!ends_with_any(lead, {".", "/", "-", "$"}) || lead.ends_with("bin/")) &&
                         (after.empty() || contains(" )", after.substr(0, 1))) && !after.starts_with(" --version");
    const bool is_started = ends_with_any(lead, {"| ", "exec ", "bin/"}) || (after.empty() && trim(lead).empty());
    const bool has_arguments = (after.size() > 1 && contains("-\"'$<", after.substr(1, 1))) ||
                               after.starts_with(" mcp ") || after.starts_with(" plugin ");
    const bool is_first_word = (after.starts_with("\",") || after.starts_with("',")) &&
                               ends_with_any(lead, {"\"", "'"}) &&
                               contains_any(pass.text.substr(at, 80), {"\"-", "'-", ", [", ", args"});
    const bool is_advice = contains_any(lead, {"echo ", "printf "}) && !is_started;
    return !pass.held.holds(at) && !is_advice && ((is_name && (is_started || has_arguments)) || is_first_word);
  });
}

/// Follows CLAUDE.md through a script, by its name and by the variables that get it.
class InstructionUses {
 public:
  explicit InstructionUses(std::string_view script) {
    for (const std::string_view line : code_lines(script)) {
      for (const std::string_view command : commands_in(line)) {
        take(command);
      }
    }
  }

  /// The same on `AGENTS.md` would take the user's own instructions away. An edit of the text keeps them.
  [[nodiscard]] bool destroys() const { return deletes_ || (overwrites_ && !edits_); }

 private:
  static std::vector<std::string_view> commands_in(std::string_view line) {
    std::vector<std::string_view> commands;
    for (std::size_t begin = 0, end = 0; begin < line.size(); begin = end + 1) {
      end = std::min({line.find("; ", begin), line.find("&& ", begin), line.find("| ", begin), line.size()});
      commands.push_back(line.substr(begin, end - begin));
    }
    return commands;
  }

  /// `CLAUDE.md.tmp` and `$FILE.tmp` are other files.
  [[nodiscard]] bool is_file(std::string_view word) const {
    word = word.substr(std::min(word.find_first_not_of("<\"'${"), word.size()));
    const std::string_view name = leading_run(word, is_word);
    const std::size_t at = word.find(kInstructions);
    if (at == std::string_view::npos && !variables_.contains(name)) {
      return false;
    }
    const std::string_view rest = word.substr(at == std::string_view::npos ? name.size() : at + kInstructions.size());
    return std::ranges::none_of(rest, is_word) ||
           contains_any(rest, {".write", ".read", ".unlink", ".rename", ".open"});
  }

  /// `>` and `=` are words of their own, and those that only lead up to a command are left out.
  static Strings words_of(std::string_view command) {
    std::string spaced = replace_all(replace_all(command, "2>/dev/null", ""), "2>&1", "");
    spaced = replace_all(replace_all(replace_all(spaced, ">>", " "), ">", " > "), "=", " = ");
    std::ranges::replace_if(spaced, [](char c) { return c == '(' || c == ',' || c == '\t'; }, ' ');
    Strings words;
    for (const std::string_view word : split(spaced, ' ')) {
      if (!has_item({"", "then", "do", "else", "&", "|", "{", "if", "!", "sudo", "const", "let", "var", "local",
                     "readonly", "export"},
                    word)) {
        words.emplace_back(word);
      }
    }
    return words;
  }

  void take(std::string_view command) {
    const Strings words = words_of(command);
    const auto file = std::ranges::find_if(words, [&](const std::string& word) { return is_file(word); });
    if (file == words.end()) {
      return;
    }
    const std::string& verb = words.front();
    const bool reads = contains_any(command, {".read", "cat ", "grep "});
    const bool is_redirected = std::ranges::adjacent_find(words, [&](const auto& one, const auto& next) {
                                 return one == ">" && is_file(next);
                               }) != words.end();
    deletes_ |= has_item({"rm", "ln", "truncate"}, verb) || (verb == "mv" && !is_file(words.back())) ||
                contains_any(command, {"unlink", "remove(", "rmSync", "delete(", "rename(", "renameSync"});
    // Only what comes from a temporary file can be the old text, edited.
    const bool is_written = is_redirected && !contains(command, "-> ") && !contains(command, "=> ");
    deletes_ |= is_written && verb != "cat";
    overwrites_ |= is_written || (has_item({"cp", "mv", "install", "rsync"}, verb) && is_file(words.back())) ||
                   (verb == "tee" && !has_item(words, "-a")) ||
                   contains_any(command, {"write_text", "write_bytes", "writeFile", "File.write", "\"w\"", "'w'",
                                          "copyFile", "shutil."});
    edits_ |=
        (!is_redirected && (has_item({"sed", "awk", "tr", "perl"}, verb) || (has_item(words, ">") && verb != "cat"))) ||
        contains_any(command, {".read(", "read_text", "readFile", "File.read"});
    if (file - words.begin() > 1 && words[1] == "=" && is_bare_name(verb) && !reads) {
      variables_.insert(verb);
    }
  }

  std::set<std::string, std::less<>> variables_;
  bool deletes_ = false;
  bool overwrites_ = false;
  bool edits_ = false;
};

bool copies_into_claudes_home(RewritePass& pass) {
  return std::ranges::any_of(pass.authors_words({"~/.claude", "HOME/.claude", "HOME}/.claude"}), [&](std::size_t at) {
    const std::string_view lead = pass.lead_of(at);
    return !pass.held.holds(at) && contains(lead, ".claude/") && contains_any(lead, {"cp ", "rsync ", "ln "});
  });
}

/// An installer for Claude Code tells its user what to type there.
bool installs_for_claude(RewritePass& pass) {
  return contains(to_lower(pass.source.path.stem()), "install") &&
         has_in_code(pass, {"~/.claude/", "HOME/.claude", "HOME}/.claude", "Claude Code"});
}

bool has_claude_files_as_data(RewritePass& pass) {
  // A role is TOML, where a search for frontmatter finds nothing.
  const bool parses_agents =
      has_in_code(pass, {".claude/agents"}) &&
      has_in_code(pass, {"^---", "frontmatter", "^model:", "^name:", "^description:", "^tools:"});
  return parses_agents || copies_into_claudes_home(pass) ||
         (contains(pass.text, kInstructions) && InstructionUses(pass.text).destroys());
}

bool is_hook_script(const TextSource& source) {
  const auto runs_it = [&](const model::Hook& hook) { return contains(hook.command, source.path.str()); };
  return source.path.is_under(RelPath(".claude/hooks")) ||
         (source.path.is_under(RelPath(".claude")) && source.pack != nullptr &&
          std::ranges::any_of(source.pack->hooks, runs_it));
}

}  // namespace

void judge_script(RewritePass& pass) {
  if (is_test(pass.source.path)) {
    pass.held.raise(0, pass.text.size(), Hold::marked);
    return;
  }
  const bool is_about_claude = names_claude_files(pass);
  const bool runs_it = runs_claude(pass);
  const bool knows_hosts = has_in_code(pass, rewrite_table().signs.hosts_in_scripts);
  const bool must_stay =
      knows_hosts || runs_it || installs_for_claude(pass) || (is_about_claude && has_claude_files_as_data(pass));
  // A plugin's files were never in `.claude/`, so no such path changes. Its messages may still name a skill.
  const bool has_none_of_ours = is_about_claude && !pass.vocabulary.placement.moves_claude_files();
  if (must_stay ? is_about_claude || runs_it : has_none_of_ours) {
    pass.result.left_alone = knows_hosts ? "already knows Codex or another host"
                             : runs_it   ? "runs `claude`"
                                         : "handles Claude Code's files as its data";
  }
  if (must_stay) {
    // A hook that cannot find its own helper fails open, so that path still follows.
    pass.held.raise(0, pass.text.size(), is_hook_script(pass.source) ? Hold::wording : Hold::marked);
  }
}

}  // namespace ccgs::translate
