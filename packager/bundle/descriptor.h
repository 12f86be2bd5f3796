#pragma once

#include <map>
#include <string>
#include <string_view>

#include "bundle/layout.h"
#include "model/pack.h"
#include "util/file_tree.h"
#include "util/text.h"

namespace ccgs::bundle {

/// A seed's counterpart in a project that also has the Claude Code version.
struct ClaudeCopy {
  std::string path;    // empty if there can be none
  std::string sha256;  // of the source's own copy, as clean text
};

struct AgentModel {
  std::string tier;    // opus, sonnet, haiku or empty
  std::string effort;  // the agent's own, which wins over its tier's
};

/// What the text of the pack was translated with, beyond the names of its skills and agents.
struct Translation {
  using Names = std::map<std::string, std::string, std::less<>>;

  Names paths;   // the source files that do not simply follow their folder
  Names skills;  // other names for skills, and for agents
  Names agents;
  std::vector<std::pair<std::string, std::string>> rewrites;
  bool hooks_in_project = false;
  bool hooks_in_place = false;
};

/// Says how to install the project files that it travels with, so that a release and a source install alike.
/// In a project it also shows that the pack is set up.
struct Descriptor {
  std::string pack;
  std::string version;
  Layout layout = Layout::loose;
  model::Scope scope = model::Scope::project;
  std::string start;  // a skill, or empty
  Strings skills;
  std::map<std::string, AgentModel> agents;
  Strings blocks;   // Markdown files of which the pack owns one marker block
  Strings entries;  // files of which the pack owns some entries
  std::map<std::string, ClaudeCopy> seeds;
  std::vector<model::Withholding> withholdings;
  Strings untracked;  // files and folders that belong to one user's sessions, and so stay out of git
  std::optional<Translation> translation;  // only if a seed can have a Claude Code copy
};

[[nodiscard]] std::string descriptor_text(const Descriptor& descriptor);
/// Throws a `Failure` (bad-descriptor, newer-format).
[[nodiscard]] Descriptor parse_descriptor(std::string_view bytes, const std::string& file);

}  // namespace ccgs::bundle
