// Finds the paths by which a text names files of its own source.
#include <algorithm>

#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

/// Stricter than `is_written`: "create the plan from PATH" only reads it.
bool is_target_of_write(const RewritePass& pass, std::size_t offset) {
  const std::string_view line = pass.lead_of(offset);
  const std::string lead = to_lower(line.substr(0, line.find_last_not_of(" `\"'") + 1));
  return ends_with_any(lead, {" >", " >>", "write", "update", "edit", "create", "mkdir -p"}) ||
         (ends_with_any(lead, {" to", " into"}) && (is_written(pass, offset) || contains(lead, "append")));
}

bool in_opening_command(RewritePass& pass, std::size_t offset) {
  const std::string_view lead = pass.skill == nullptr ? "" : pass.lead_of(offset);
  const std::string_view before = lead.substr(0, lead.rfind('`') + 1);
  return (before == "!`" || before.ends_with(" !`")) && pass.in_span(offset);
}

struct Start {
  std::size_t begin = 0;  // of all that names the path
  std::size_t rest = 0;   // of the part that goes on from `folder`
  RelPath folder;
};

/// How the path with a slash at `slash` starts, if it is one that can lead into the pack.
std::optional<Start> start_of_path(const RewritePass& pass, std::size_t slash) {
  std::size_t name = slash;
  while (is_word(pass.at(name - 1)) || pass.at(name - 1) == '-' || pass.at(name - 1) == '.') {
    --name;
  }
  const std::string_view before = pass.text.substr(0, slash - (pass.at(slash - 1) == '"' ? 1 : 0));
  const model::Skill* skill = pass.source.skill;
  const RelPath folder = pass.source.path.parent();
  for (const std::string_view variable : {"${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT"}) {
    if (before.ends_with(variable)) {
      return Start{before.size() - variable.size(), slash + 1, {}};
    }
  }
  for (const std::string_view variable : {"${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR"}) {
    if (skill != nullptr && !skill->is_command && before.ends_with(variable)) {
      return Start{before.size() - variable.size(), slash + 1, skill->source.parent()};
    }
  }
  const std::string_view first = pass.text.substr(name, slash - name);
  if (first == ".claude" || (first == "n.claude" && pass.at(name - 1) == '\\')) {
    name = slash - std::string_view(".claude").size();
    return Start{name, name, {}};
  }
  if (first == "..") {
    return pass.text.substr(0, name).ends_with("../") ? std::nullopt : std::optional(Start{name, name, folder});
  }
  // A script names its neighbour as `./x.js` or `$HERE/x.awk`.
  const bool follows_folder = first == "." || pass.at(name - 1) == '$' || ends_with_any(before, {")", "}"});
  if (follows_folder && !pass.is_for_model() && !folder.is_root()) {
    return Start{slash + 1, slash + 1, folder};
  }
  const bool may_be_own = skill != nullptr && !skill->files.empty() && !first.empty() && pass.at(name - 1) != '/' &&
                          pass.kind == TextKind::markdown;
  return may_be_own ? std::optional(Start{name, name, skill->source.parent()}) : std::nullopt;
}

}  // namespace

bool is_in_source(const RelPath& path, const model::Pack& pack, const Placement& placement) {
  return placement.is_asset(path) || placement.of_skill_file(path) || pack.left_out.contains(path);
}

std::vector<NamedPath> find_named_paths(RewritePass& pass) {
  std::vector<NamedPath> paths;
  if (pass.source.pack == nullptr) {
    return paths;
  }
  NamedPath last{.line = 1};
  for (std::size_t slash = pass.text.find('/'); slash != std::string_view::npos;
       slash = pass.text.find('/', std::max(slash + 1, last.end))) {
    const auto start = start_of_path(pass, slash);
    if (!start || pass.held.at(slash) >= Hold::whole) {
      continue;
    }
    const std::size_t end = path_end(pass, slash);
    // A page's path through a home folder is translated or meant for Claude Code. A script's would fail.
    const bool is_script =
        !pass.is_for_model() && pass.text.substr(start->begin).starts_with(".claude/") && !pass.source.path.is_root();
    const auto own = is_script ? own_path_in_home(pass, start->begin) : std::nullopt;
    const auto source =
        own ? own->source
            : start->folder.resolve(pass.text.substr(start->rest, std::max(end, start->rest) - start->rest));
    if (!source) {
      continue;
    }
    // Any word may look like a relative path, so only one from the root counts where the source has no such file.
    const bool is_rooted = start->folder.is_root() && source->is_under(RelPath(".claude"));
    const bool is_run_first = (is_rooted || pass.at(start->begin) == '$') && in_opening_command(pass, start->begin);
    if ((is_rooted || is_run_first || is_in_source(*source, *pass.source.pack, pass.vocabulary.placement)) &&
        start->begin >= last.end && (own || !pass.in_home(start->begin)) && !pass.in_url(start->begin)) {
      last = {.source = source->str() + (pass.at(end - 1) == '/' ? "/" : ""),
              .line = last.line + line_at(pass.text.substr(last.begin), start->begin - last.begin) - 1,
              .begin = start->begin,
              .end = end,
              .is_written = is_target_of_write(pass, start->begin),
              .is_run_first = is_run_first};
      paths.push_back(last);
    }
  }
  return paths;
}

}  // namespace ccgs::translate
