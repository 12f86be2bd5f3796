#include "translate/subject.h"

#include <algorithm>

#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"

namespace ccgs::translate {
namespace {

/// A skill such as `create-command` writes Claude Code's own formats.
bool authors_assets(const model::Skill& skill) {
  const Strings words = split_list(skill.name, "-_");
  const auto has_any = [&](const Strings& wanted) {
    return std::ranges::any_of(wanted, [&](const std::string& word) { return has_item(words, word); });
  };
  return has_any({"create", "creating", "creator", "new", "writing", "writer", "scanner", "builder", "authoring",
                  "development"}) &&
         has_any(
             {"command", "commands", "skill", "skills", "subagent", "subagents", "hook", "hooks", "plugin", "agent"});
}

bool is_manual(const TextSource& source) {
  const std::string stem = to_upper(source.path.stem());
  const bool is_skills_page = source.speaker == Speaker::skill_file && source.path.extension() == ".md";
  return source.speaker == Speaker::page_for_people ||
         (is_skills_page && source.skill != nullptr && source.path.parent() == source.skill->source.parent() &&
          (stem == "CHANGELOG" || (has_item({"README", "INSTALL", "INSTALLATION", "HOW_TO_USE"}, stem) &&
                                   !contains(source.skill->text.body, source.path.name()))));
}

/// A plugin's manual speaks to its users and its maintainers, who have Claude Code and the plugin's own repository.
bool is_plugins_manual(const TextSource& source) {
  return source.speaker == Speaker::plugin_document && source.path.is_under(RelPath("docs"));
}

/// How often a text speaks of Claude Code, apart from a longer name and the line with which `/init` opens a file.
std::ptrdiff_t mentions_of_product(std::string_view text) {
  constexpr std::string_view kName = "Claude Code";
  std::ptrdiff_t count = 0;
  for (std::size_t at = text.find(kName); at != std::string_view::npos; at = text.find(kName, at + 1)) {
    const std::vector<std::string_view> after = split(text.substr(at + kName.size(), kName.size()), ' ');
    const bool is_title = after.size() > 2 && after[0].empty() && !leading_run(after[1], is_upper).empty() &&
                          !leading_run(after[2], is_upper).empty();
    count += is_title || text.substr(0, at).ends_with("guidance to ") ? 0 : 1;
  }
  return count;
}

/// A skill's files share its subject.
bool is_about_claude(RewritePass& pass) {
  constexpr std::size_t kOpening = 400;
  constexpr std::ptrdiff_t kManySigns = 5;
  const HostSigns& signs = rewrite_table().signs;
  const model::Skill* skill = pass.source.skill;
  if ((pass.source.speaker == Speaker::skill_file && contains(pass.source.path.stem(), "claude-")) ||
      (is_plugins_manual(pass.source) && mentions_of_product(pass.text) > 0)) {
    return true;
  }
  const std::string_view title = skill != nullptr ? skill->description : pass.text.substr(0, kOpening);
  const bool is_named = contains_any(title, signs.titles);
  const bool is_surely_named =
      skill != nullptr ? contains(skill->name, "claude") || authors_assets(*skill)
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

/// An author who tells CLAUDE.md from AGENTS.md means that very file. So does a skill for Claude Code by name, and a
/// plugin that looks after the file's other kinds.
bool means_claudes_own_file(RewritePass& pass) {
  static const Strings kKinds = {"~/.claude/CLAUDE.md", "CLAUDE.local.md", ".claude.local.md", "CLAUDE_CONFIG_DIR"};
  const model::Skill* skill = pass.source.skill;
  if (pass.authors_words({"CLAUDE.md"}).empty()) {
    return false;
  }
  const bool is_for_product = is_plugins_manual(pass.source) ||
                              (skill != nullptr && mentions_of_product(skill->description) > 0) ||
                              ((skill != nullptr || pass.source.speaker == Speaker::agent) &&
                               mentions_of_product(pass.text) > 0 && !pass.vocabulary.placement.moves_instructions());
  return is_for_product || !pass.authors_words({"AGENTS.md"}).empty() ||
         (!pass.vocabulary.placement.moves_instructions() &&
          (contains_any(pass.text, kKinds) || (skill != nullptr && contains_any(skill->text.body, kKinds))));
}

}  // namespace

void judge_subject(RewritePass& pass) {
  const TextSource& source = pass.source;
  pass.keeps_claude_md = means_claudes_own_file(pass);
  if (source.speaker == Speaker::hook || source.speaker == Speaker::server) {
    return;
  }
  if (is_manual(source)) {
    pass.subject = Subject::manual;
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

}  // namespace ccgs::translate
