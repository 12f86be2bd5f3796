// `@` mentions of files and agents, and the names by which commands mention each other.
#include <fmt/core.h>
#include <algorithm>
#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

std::vector<model::Mention> mentions_in(RewritePass& pass) {
  auto mentions =
      contains(pass.text, "@") ? model::find_mentions(pass.text, pass.code()) : std::vector<model::Mention>();
  // `@/` and `@/components` are a bundler's names for a project's own folders.
  std::erase_if(mentions, [&](const model::Mention& mention) {
    const std::string_view rest = pass.rest_from(mention.end);
    return pass.held.at(mention.begin) >= Hold::whole || rest.starts_with(" decorator") ||
           rest.starts_with(" annotation") || (mention.target.starts_with('/') && !contains(mention.target, "."));
  });
  return mentions;
}

void point_to(RewritePass& pass, const model::Mention& mention, const std::string& path, bool surely_exists) {
  if (mention.is_alone || !in_other_language(pass, mention.begin)) {
    pass.replace(mention.begin, mention.end, import_pointer(mention, path, surely_exists));
  } else if (pass.replace(mention.begin, mention.end, "@" + code_span(path + mention.section))) {
    pass.result.notes.insert("kept-import");
  }
}

/// Whether Claude Code fills `target` in before it looks for the file.
bool names_placeholder(const model::Skill& skill, const std::string& target) {
  return target.size() > 1 && target[0] == '$' &&
         (parse_int(target.substr(1)) || is_upper(target[1]) || target[1] == '{' ||
          has_item(skill.argument_names, target.substr(1)));
}

}  // namespace

void rewrite_imports(RewritePass& pass) {
  for (const model::Mention& mention : mentions_in(pass)) {
    const auto path =
        mention.target.starts_with('~') ? std::nullopt : pass.source.path.parent().resolve(mention.target);
    if (const auto installed = path ? pass.vocabulary.placement.of_document(*path) : std::nullopt) {
      point_to(pass, mention, installed->str(), true);
    } else if (model::looks_like_file(mention.target) && (mention.is_alone || !pass.means_claude(mention.begin))) {
      point_to(pass, mention, path ? path->str() : mention.target, false);
    }
  }
}

void rewrite_skill_mentions(RewritePass& pass) {
  constexpr std::string_view kAgent = "agent-";
  const Names& agents = pass.vocabulary.agents;
  for (const model::Mention& mention : mentions_in(pass)) {
    const std::string& target = mention.target;
    const std::string alias = target.starts_with(kAgent) ? target.substr(kAgent.size()) : "";
    const auto inner = RelPath().resolve(target);
    const bool is_own = inner && pass.skill->files.contains(*inner);
    if (agents.contains(alias) || pass.vocabulary.plain_agents.contains(alias)) {
      const std::string name = code_span(agents.contains(alias) ? agents.at(alias) : alias);
      pass.result.notes.insert("delegation");
      pass.replace(mention.begin, mention.end,
                   in_other_language(pass, mention.begin) ? name + " (`spawn_agent`)"
                                                          : fmt::format("the {} agent (via `spawn_agent`)", name));
    } else if (pass.subject != Subject::portable && (is_own || !pass.means_claude(mention.begin)) &&
               (model::looks_like_file(target) || names_placeholder(*pass.skill, target))) {
      point_to(pass, mention, is_own ? "${CLAUDE_SKILL_DIR}/" + inner->str() : target, true);
    }
  }
}

/// Commands lie side by side and name each other's files; as skills they lie in folders of their own.
void rewrite_sibling_commands(RewritePass& pass) {
  if (!pass.skill->is_command) {
    return;
  }
  const Placement& placement = pass.vocabulary.placement;
  // Outside code and links, a name such as plan.md is as likely a file of the project.
  for (const auto& [opening, closing] : {std::pair<std::string_view, const char*>{"`", "`\n"}, {"](", ")#\n"}}) {
    pass.for_each(opening, [&, size = opening.size(), ends = closing](std::size_t at) {
      const std::size_t begin = at + size;
      const std::size_t end = std::min(pass.text.find_first_of(ends, begin), pass.text.size());
      const std::string_view word = pass.text.substr(begin, end - begin);
      if (pass.at(end) == '\n' || end == pass.text.size() || !to_lower(word).ends_with(".md")) {
        return;
      }
      const auto from_root = word.starts_with('.') ? std::nullopt : RelPath::parse(word);
      for (const auto& path : {pass.source.path.parent().resolve(word), from_root}) {
        if (const auto name = path ? placement.skill_made_of(*path) : std::nullopt) {
          pass.replace(begin, end, fmt::format("${{CLAUDE_SKILL_DIR}}/../{}/SKILL.md", *name));
        }
      }
    });
  }
}

std::string import_pointer(const model::Mention& mention, const std::string& path, bool surely_exists) {
  const char* const condition = surely_exists ? "" : ", if it exists";
  const std::string part = mention.section.empty() ? "" : ", especially " + code_span(mention.section);
  return mention.is_alone ? fmt::format("Read {} before you start work{}{}. It is part of these instructions.",
                                        code_span(path), condition, part)
                          : fmt::format("{} (read it before you start work{}{})", code_span(path), condition, part);
}

}  // namespace ccgs::translate
