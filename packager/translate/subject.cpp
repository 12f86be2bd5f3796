#include "translate/subject.h"

#include <algorithm>

#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"

namespace ccgs::translate {
namespace {

/// A skill's files share its subject.
bool is_about_claude(RewritePass& pass) {
  constexpr std::size_t kOpening = 400;
  constexpr std::ptrdiff_t kManySigns = 5;
  const HostSigns& signs = rewrite_table().signs;
  const model::Skill* skill = pass.source.skill;
  const std::string_view title = skill != nullptr ? skill->description : pass.text.substr(0, kOpening);
  const bool is_named = contains_any(title, signs.titles);
  const bool is_surely_named =
      skill != nullptr ? contains(skill->name, "claude")
                       : pass.source.path.name() == "README.md" && pass.source.path.is_under(RelPath(".claude"));
  // An agent or a rule that guards the project's own hooks has many signs too.
  const bool is_at_work = pass.source.speaker == Speaker::agent || pass.source.speaker == Speaker::rule;
  const std::ptrdiff_t needed = is_surely_named    ? 1
                                : !is_named        ? kManySigns + (is_at_work ? 2 : 0)
                                : skill != nullptr ? 2
                                                   : 3;
  const std::ptrdiff_t own = std::ranges::count_if(
      signs.formats, [&](const std::string& sign) { return !pass.authors_words({sign}).empty(); });
  if (own >= needed || skill == nullptr || pass.skill != nullptr || (own == 0 && needed == kManySigns)) {
    return own >= needed;
  }
  return std::ranges::count_if(signs.formats, [&](const std::string& sign) {
           return contains(skill->text.body, sign) || contains(pass.text, sign);
         }) >= needed;
}

/// An author who tells CLAUDE.md from AGENTS.md means that very file. So does a plugin that looks after its other
/// kinds.
bool means_claudes_own_file(RewritePass& pass) {
  static const Strings kKinds = {"~/.claude/CLAUDE.md", "CLAUDE.local.md", ".claude.local.md", "CLAUDE_CONFIG_DIR"};
  const model::Skill* skill = pass.source.skill;
  if (pass.authors_words({"CLAUDE.md"}).empty()) {
    return false;
  }
  return !pass.authors_words({"AGENTS.md"}).empty() ||
         (!pass.vocabulary.placement.moves_instructions() &&
          (contains_any(pass.text, kKinds) || (skill != nullptr && contains_any(skill->text.body, kKinds))));
}

bool has_in_code(RewritePass& pass, const Strings& words) {
  return std::ranges::any_of(pass.authors_words(words), [&](std::size_t at) { return !pass.held.holds(at); });
}

bool names_claude_files(RewritePass& pass) {
  return has_in_code(pass, {".claude/", "'.claude'", "\".claude\"", "CLAUDE.md"});
}

bool runs_claude(RewritePass& pass) {
  return std::ranges::any_of(pass.authors_words({"claude"}), [&](std::size_t at) {
    const std::string_view before = trim(pass.lead_of(at));
    const std::string_view after = pass.rest_from(at + std::string_view("claude").size());
    const bool is_command =
        after.size() > 1 && after[0] == ' ' && !after.starts_with(" --version") &&
        (contains("-\"'$", after.substr(1, 1)) || after.starts_with(" mcp ") || after.starts_with(" plugin ")) &&
        !ends_with_any(pass.lead_of(at), {".", "/", "-", "$"});
    const bool is_first_word = (after.starts_with("\",") || after.starts_with("',")) &&
                               ends_with_any(before, {"\"", "'"}) &&
                               contains_any(pass.text.substr(at, 80), {"\"-", "'-", ", [", ", args"});
    const bool is_advice = contains_any(before, {"echo ", "printf "}) && !before.ends_with('|');
    return !pass.held.holds(at) && !is_advice && (is_command || is_first_word);
  });
}

/// The same on `AGENTS.md` would take the user's own instructions away.
bool replaces_instructions(RewritePass& pass) {
  return std::ranges::any_of(pass.authors_words({"CLAUDE.md"}), [&](std::size_t at) {
    const std::string_view line = pass.lead_of(at);
    const std::string_view lead = trim(line.substr(0, line.find_last_of(" >(") + 1));
    const std::string_view command = trim(lead.substr(lead.find_last_of(";&|") + 1));
    const std::string_view after = pass.rest_from(at);
    const bool is_copy_target = command.starts_with("cp ") && split_list(after, " ").size() == 1;
    return !pass.held.holds(at) &&
           ((lead.ends_with(" >") && !lead.ends_with("->")) || is_copy_target || command.starts_with("rm") ||
            command.starts_with("ln ") || contains_any(line, {"writeFile", "unlink", "os.remove"}) ||
            contains_any(after, {".write_text(", ", \"w\"", ", 'w'"}));
  });
}

/// Why the script must keep its meaning, or nothing.
std::string_view reason_to_leave(RewritePass& pass) {
  if (has_in_code(pass, rewrite_table().signs.codex_in_scripts)) {
    return "already knows Codex";
  }
  if (runs_claude(pass)) {
    return "runs `claude`";
  }
  const bool has_none_of_ours = !pass.vocabulary.placement.moves_claude_files() && names_claude_files(pass);
  // A role is TOML, where a search for frontmatter finds nothing.
  const bool parses_agents =
      has_in_code(pass, {".claude/agents"}) && has_in_code(pass, {"^---", "frontmatter", "^model:"});
  return has_none_of_ours || parses_agents || replaces_instructions(pass) ? "handles Claude Code's files as its data"
                                                                          : "";
}

void judge_script(RewritePass& pass) {
  if (is_test(pass.source.path)) {
    pass.held.raise(0, pass.text.size(), Hold::marked);
    return;
  }
  const std::string_view reason = reason_to_leave(pass);
  if (reason.empty()) {
    return;
  }
  if (names_claude_files(pass) || runs_claude(pass)) {
    pass.result.left_alone = reason;
  }
  // A hook that cannot find its own helper fails open, so that path still follows. And where only the data is
  // Claude's, a message may still name a skill, and a list of folders to skip needs ours.
  const bool needs_helpers = pass.source.path.is_under(RelPath(".claude/hooks")) &&
                             !contains_any(pass.text, {".codex/hooks", "'.codex'", "\".codex\""});
  const bool has_only_data = reason.starts_with("handles") && !pass.vocabulary.placement.moves_claude_files();
  pass.held.raise(0, pass.text.size(), needs_helpers || has_only_data ? Hold::wording : Hold::marked);
}

/// How many more words of `text`, outside its inline code, show another language than show English.
int foreign_lead(std::string_view text) {
  const HostSigns& signs = rewrite_table().signs;
  int lead = 0;
  bool in_code = false;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view word = leading_run(text.substr(at), is_letter);
    const auto byte = static_cast<unsigned char>(text[at]);
    in_code = text[at] != '\n' && in_code != (text[at] == '`');
    // These bytes start the letters past ASCII. The rest start marks, arrows and emoji.
    const bool is_foreign_letter = byte >= 0xC3 && byte <= 0xED && byte != 0xE2;
    if (!in_code && (is_foreign_letter || has_item(signs.foreign_words, word))) {
      ++lead;
    } else if (!in_code && has_item(signs.english_words, to_lower(word))) {
      --lead;
    }
    at += std::max<std::size_t>(word.size(), 1);
  }
  return lead;
}

}  // namespace

void judge_subject(RewritePass& pass) {
  const TextSource& source = pass.source;
  pass.keeps_claude_md = means_claudes_own_file(pass);
  if (source.speaker == Speaker::hook || source.speaker == Speaker::server) {
    return;
  }
  if (source.pack != nullptr && source.skill != nullptr && source.pack->codex_skills.contains(source.skill->source)) {
    pass.subject = Subject::portable;

  } else if (pass.is_for_model() && source.pack != nullptr && is_about_claude(pass)) {
    pass.subject = Subject::claude;
  }
  if (!pass.is_for_model()) {
    judge_script(pass);
  }
  // A command about Claude Code still uses its host's tools, outside its samples.
  if (pass.subject == Subject::claude && source.skill != nullptr && source.skill->is_command) {
    for (const Code& code : pass.code().all()) {
      pass.held.raise(code.begin, code.is_block ? code.end : code.begin, Hold::wording);
    }
  } else if (pass.subject != Subject::work) {
    pass.held.raise(0, pass.text.size(), Hold::wording);
  }
}

bool in_other_language(RewritePass& pass, std::size_t offset) {
  constexpr std::size_t kReach = 300;
  constexpr std::size_t kSample = 2048;
  const std::string_view lead = pass.lead_of(offset);
  const int line = foreign_lead(pass.text.substr(offset - lead.size(), lead.size() + pass.rest_from(offset).size()));
  // A line with few words is in the language around it.
  return line > 1 || (line > -2 && foreign_lead(pass.text.substr(offset - std::min(offset, kReach), kSample)) > 0);
}

}  // namespace ccgs::translate
