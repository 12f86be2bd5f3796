#pragma once

#include <set>
#include <string>
#include <vector>

#include "bundle/descriptor.h"
#include "model/settings.h"
#include "translate/placement.h"

namespace ccgs::translate {

/// What a pack's texts can name, and what each name becomes.
struct Vocabulary {
  std::string pack;
  bundle::Layout layout = bundle::Layout::loose;
  Names skills;  // what follows `/`, to the skill's name, or to `PACK:NAME` for one in another plugin
  Names agents;  // only the aliases that differ from the agent's name
  Placement placement;
  std::vector<model::Rewrite> rewrites;
  std::set<std::string> plain_agents;    // the names that stay as they are
  const Names* family_skills = nullptr;  // as `skills`, for all plugins of the marketplace, which share this list
  Strings
      patched_lines;  // what patches put into the source; they are written for Codex, and show nothing of the author
  bool has_codex_calls = false;  // the skills that the author ships to Codex know its form of a call
  bool traces_changes = false;

  /// The name of the skill that `alias` calls, or null.
  [[nodiscard]] const std::string* find_skill(std::string_view alias) const;
  [[nodiscard]] std::string call(std::string_view skill) const {
    return contains(skill, ":") ? std::string("$").append(skill) : bundle::skill_call(layout, pack, skill);
  }
};

[[nodiscard]] Vocabulary vocabulary_of(const model::Pack& pack, const model::Settings& settings, bundle::Layout layout);

/// A descriptor keeps what its other keys do not say of the vocabulary. So a project's own copy of a seed is
/// translated just as the source's was, also by an install from a release.
[[nodiscard]] bundle::Translation translation_of(const Vocabulary& vocabulary, model::Scope scope);
[[nodiscard]] Vocabulary vocabulary_of(const bundle::Descriptor& descriptor);

}  // namespace ccgs::translate
