#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "emit/emit.h"
#include "model/pack.h"
#include "model/settings.h"
#include "os/source_tree.h"
#include "util/diagnostic.h"

namespace ccgs::lint {

// references.cpp

/// The skills and agents that the texts of a source can call, in all its packs.
struct Callables {
  std::set<std::string> skills;
  std::set<std::string> agents;
  std::set<std::string> packs;
  std::map<RelPath, std::set<std::string>> owners;  // the skills and packs that have a file at each inner path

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
                                                   const std::set<RelPath>& left_out, const Callables& known);
[[nodiscard]] std::vector<Dangling> dangling_calls(const MarkdownFile& page, const Callables& known);

/// The agents and skills that frontmatter names.
void check_frontmatter_names(const model::Pack& pack, const Callables& known, Diagnostics& diagnostics);

// source_check.cpp

/// A source or a layer, before and after the settings' patches.
struct CheckedTrees {
  os::SourceTree& saved;
  os::SourceTree& patched;
  std::string label;  // what goes before its files in places
};

/// Checks each file that `report` says the pack takes from `source`, as saved, so that lines are the author's.
void check_files(const CheckedTrees& source, const model::Pack& pack, const model::Report& report,
                 const Callables& known, Diagnostics& diagnostics);

/// The tools of Claude Code that pages still name in `emitted`, which has traces. Lines are those of the patched files.
void check_tools(const CheckedTrees& source, const model::Pack& pack, const emit::Emitted& emitted,
                 Diagnostics& diagnostics);

/// A place in a patched file, as the place in the saved one.
[[nodiscard]] Place saved_place(const CheckedTrees& source, Place place);

/// Descriptions and instructions of which Codex would not show the model all.
void check_lengths(const model::Pack& pack, const emit::Emitted& loose, os::SourceTree& source,
                   Diagnostics& diagnostics);

/// A note for what `report` lists as dropped, unless the settings ask for that or `diagnostics` has its place already.
/// Those with one cause share a note.
void note_dropped(const model::Report& report, const model::Settings& settings, Diagnostics& diagnostics);

}  // namespace ccgs::lint
