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
  if (pass.source.speaker == Speaker::skill_file && contains(pass.source.path.stem(), "claude-")) {
    return true;
  }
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

}  // namespace ccgs::translate
