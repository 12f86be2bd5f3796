#pragma once

#include "bundle/bundle.h"
#include "bundle/page_imports.h"

namespace ccgs::bundle {

/// With the first skill or role of a pack, Codex describes its own too. These two sizes are measured.
inline constexpr std::size_t kOwnSkillTokens = 500;
inline constexpr std::size_t kOwnRoleTokens = 600;

/// What a pack adds to a fresh session, in tokens of four bytes. What its hooks print is not known.
struct SessionCost {
  std::size_t skills = 0;  // the list of them, as for the roles
  std::size_t roles = 0;
  std::size_t instructions = 0;
  std::size_t imports = 0;

  [[nodiscard]] std::size_t total() const { return skills + roles + instructions + imports; }
};

/// `in_project` reads a path from the project's root, and `in_skills` one from the folder of the pack's skills.
[[nodiscard]] SessionCost session_cost(const Descriptor& pack, const PageReader& in_project,
                                       const PageReader& in_skills);
[[nodiscard]] SessionCost session_cost(const Bundle& pack);

}  // namespace ccgs::bundle
