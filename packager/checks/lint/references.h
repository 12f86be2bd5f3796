#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/pack.h"
#include "os/source_tree.h"
#include "util/diagnostic.h"

namespace ccgs::lint {

/// The skills and agents that the texts of a source can call, in all its packs.
struct Callables {
  std::set<std::string> skills;
  std::set<std::string> agents;
  std::set<std::string> packs;

  void add(const model::Pack& pack);
};

/// A Markdown file as its author saved it.
struct MarkdownFile {
  std::string_view text;
  std::string name;              // for places
  RelPath path;                  // in its source
  RelPath root;                  // of its project or plugin
  std::optional<RelPath> skill;  // the folder of the skill that it belongs to
  bool in_plugin = false;
};

/// Something that a text names and the pack lacks.
struct Dangling {
  std::string target;  // as the text spells it
  Diagnostic diagnostic;
};

/// The paths that `page` names and the pack lacks. `left_out` holds the files of `source` that the pack does not take.
[[nodiscard]] std::vector<Dangling> dangling_paths(const MarkdownFile& page, os::SourceTree& source,
                                                   const std::set<RelPath>& left_out);
[[nodiscard]] std::vector<Dangling> dangling_calls(const MarkdownFile& page, const Callables& known);

/// The agents and skills that frontmatter names.
void check_frontmatter_names(const model::Pack& pack, const Callables& known, Diagnostics& diagnostics);

}  // namespace ccgs::lint
