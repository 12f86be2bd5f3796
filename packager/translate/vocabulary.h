#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "bundle/layout.h"
#include "model/settings.h"
#include "util/text.h"

namespace ccgs::translate {

using Names = std::map<std::string, std::string, std::less<>>;

/// What a pack's texts can name, and what each name becomes.
struct Vocabulary {
  std::string pack;
  bundle::Layout layout = bundle::Layout::loose;
  Names skills;  // what follows `/`, to the skill's name, or to `PACK:NAME` for one in another plugin
  Names agents;
  Names moved;                   // a source file that gets another name, to its path in a loose install
  bool hooks_in_project = true;  // or only in the plugin
  bool hooks_in_place = false;   // still under .claude/hooks
  std::vector<model::Rewrite> rewrites;

  [[nodiscard]] std::string call(std::string_view skill) const {
    return contains(skill, ":") ? std::string("$").append(skill) : bundle::skill_call(layout, pack, skill);
  }
};

}  // namespace ccgs::translate
