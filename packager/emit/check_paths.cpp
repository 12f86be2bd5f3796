// Looks at what became of each path that the source's texts name. It reads the result as a shell or the model would,
// and asks no rewriting step, so it also shows a form of path that the rewriter does not know.
#include <fmt/core.h>

#include <algorithm>

#include "emit/emission.h"
#include "translate/script_reach.h"
#include "util/unicode.h"

namespace ccgs::emit {
namespace {

constexpr std::string_view kPluginRoot = "<plugin>";

/// The installed files of one layout as one tree: the project, with a plugin at `<plugin>`.
class InstalledFiles {
 public:
  explicit InstalledFiles(const Emission& emission)
      : emission_(emission),
        placement_(emission.vocabulary.placement),
        pack_root_(emission.is_plugin() ? RelPath(kPluginRoot) : bundle::loose_plugin_root(emission.name())) {}

  [[nodiscard]] bool has(const std::optional<RelPath>& path) const {
    const auto inner = path ? path->relative_to(RelPath(kPluginRoot)) : std::nullopt;
    const FileTree& tree = inner ? emission_.out.plugin : emission_.out.project;
    const auto next = path ? tree.lower_bound(inner.value_or(*path)) : tree.end();
    return next != tree.end() && (next->first == inner.value_or(*path) || next->first.is_under(inner.value_or(*path)));
  }

  /// Whether a word of what stands for the path leads to a file.
  [[nodiscard]] bool is_reached(const PathUse& use) const {
    const Strings words = split_list(replace_all(use.path.outcome, "\"", ""), " \t\n`';&|");
    return std::ranges::any_of(words, [&](const std::string& word) { return leads_to_file(word, use); });
  }

 private:
  /// Where this layout holds what a loose install has at `path`.
  [[nodiscard]] RelPath in_layout(const RelPath& path) const {
    if (!emission_.is_plugin() || emission_.out.project.contains(path)) {
      return path;
    }
    const auto own = path.relative_to(bundle::loose_plugin_root(emission_.name()));
    return own ? pack_root_ / *own : pack_root_ / bundle::plugin_place(path.str());
  }

  [[nodiscard]] RelPath folder_of_text(const PathUse& use) const {
    for (const auto& target : {use.target, placement_.of_copied_script(use.from), placement_.of_file(use.from)}) {
      if (target) {
        return in_layout(*target).parent();
      }
    }
    return {};
  }

  [[nodiscard]] RelPath folder_of_skill(const RelPath& source) const {
    const auto target = placement_.of_skill_file(source);
    const std::string name =
        target ? std::string(split(target->str(), '/').at(2)) : placement_.skill_made_of(source).value_or("none");
    return in_layout(RelPath(bundle::kLooseSkills) / name);
  }

  [[nodiscard]] bool leads_to_file(std::string_view word, const PathUse& use) const {
    const RelPath hooks = emission_.is_plugin() ? pack_root_ / bundle::kPluginHooks : RelPath(bundle::kLooseHooks);
    const RelPath skill = folder_of_skill(use.from);
    for (const auto& [anchor, folder] : {std::pair<std::string_view, const RelPath&>{"<skill-dir>/", skill},
                                         {"<plugin>/", pack_root_},
                                         {"PLUGIN_ROOT}/", pack_root_},
                                         {"PLUGIN_ROOT/", pack_root_},
                                         {"PACK_HOOKS_DIR/", hooks}}) {
      if (const std::size_t at = word.find(anchor); at != std::string_view::npos) {
        return has(folder.resolve(word.substr(at + anchor.size())));
      }
    }
    if (word.starts_with("../")) {
      return has(folder_of_text(use).resolve(word));
    }
    const std::size_t top = std::min({word.find(".codex/"), word.find(".agents/"), word.find(".claude/")});
    if (top == std::string_view::npos) {
      word.remove_prefix(word.starts_with("<project>/") ? word.find('/') + 1 : 0);
      return has(RelPath().resolve(word)) || has(skill.resolve(word)) || has(folder_of_text(use).resolve(word));
    }
    const auto path = RelPath().resolve(word.substr(top));
    if (path && path->is_under(RelPath(".claude"))) {
      return emission_.settings.stays_in_project || placement_.hook_home() == translate::HookHome::in_place;
    }
    // The model changes a plugin's skill in a copy, which it makes there first.
    const bool is_copy = path && path->is_under(RelPath(bundle::kLooseSkills)) && !use.path.follows_folder &&
                         (use.kind == translate::TextKind::markdown || use.kind == translate::TextKind::data);
    return has(is_copy ? in_layout(*path) : path);
  }

  const Emission& emission_;
  const translate::Placement& placement_;
  RelPath pack_root_;
};

/// The place in a loose install to which a `.claude/` path was moved, or nothing if the text keeps it.
std::optional<std::string> moved_to(const Emission& emission, const PathUse& use) {
  constexpr std::string_view kFolder = ".claude/";
  if (!use.path.source.starts_with(kFolder) || contains(use.path.outcome, kFolder)) {
    return std::nullopt;
  }
  return emission.vocabulary.placement.of_claude_path(std::string_view(use.path.source).substr(kFolder.size()));
}

void report_state_folders(Emission& emission) {
  std::map<std::string, Place> folders;  // each with the first text that says so
  for (const PathUse& use : emission.path_uses) {
    const auto path = use.from.is_root() ? std::nullopt : moved_to(emission, use);
    if (const auto folder =
            path ? emission.vocabulary.placement.state_folder(*path, use.path.is_written) : std::nullopt) {
      folders.try_emplace(*folder, use.place);
    }
  }
  for (const auto& [folder, place] : folders) {
    emission.diagnostics.warning(
        {.code = "read-only-state",
         .place = place,
         .message = fmt::format("this seems to keep state in `.claude/{0}/`, which becomes `.codex/{0}/`, where "
                                "Codex's sandbox lets the model write only with approval",
                                folder),
         .hint = fmt::format("keep the state in a folder that ships no files, or list `.claude/{}` in "
                             "`source.exclude`; such a folder keeps its path",
                             folder)});
    emission.record({place.file}, "", model::Fate::approximated, "",
                    fmt::format("It seems to keep state in .codex/{}/, which the sandbox makes read-only.", folder),
                    "A write there fails or asks for approval.");
  }
}

void report_scripts_left_alone(Emission& emission) {
  constexpr std::size_t kMostNamed = 3;
  const Strings& scripts = emission.scripts_left_alone;
  if (!scripts.empty()) {
    emission.diagnostics.note(
        {.code = "script-left-alone",
         .place = {scripts.front()},
         .message = fmt::format("Claude Code's names and paths stay in {}: {}", counted(scripts.size(), "script"),
                                short_code_list(scripts, kMostNamed)),
         .hint = "each handles Claude Code's files, runs `claude` or knows Codex; to change one, use a `[[patch]]`"});
  }
}

/// The project may have its own file outside `.claude`, and `pages-left-out` tells of one that the pack lacks.
bool is_left_to_project(const Emission& emission, const RelPath& source) {
  return emission.pack.scope == model::Scope::project && !source.is_under(RelPath(".claude")) &&
         (emission.settings.stays_in_project || emission.pack.left_out.contains(source));
}

void report_dead_path(Emission& emission, const PathUse& use, bool is_left_out) {
  constexpr std::size_t kLongestShown = 120;
  const std::string shown = shortened(one_line(use.path.outcome), kLongestShown);
  emission.diagnostics.warning(
      {.code = "dead-path",
       .place = use.place,
       .message = is_left_out ? fmt::format("this names `{}`, which the pack leaves out", use.path.source)
                              : fmt::format("this names `{}`, but in Codex `{}` leads to no installed file",
                                            use.path.source, shown),
       .hint = is_left_out ? "take the file into the pack, or change the text with a `[[patch]]`"
                           : "change the text with a `[[patch]]`, so that it names a file of the pack from the root"});
}

}  // namespace

void check_paths(Emission& emission) {
  constexpr int kMaxReports = 1'000;
  report_state_folders(emission);
  report_scripts_left_alone(emission);
  const InstalledFiles installed(emission);
  int reports = 0;
  for (const PathUse& use : emission.path_uses) {
    const std::string& named = use.path.source;
    const auto source = named.find_first_of("*[<{$~") == std::string::npos ? RelPath::parse(named) : std::nullopt;
    if (!source || reports == kMaxReports || translate::is_test(use.from) || is_left_to_project(emission, *source)) {
      continue;
    }
    if (translate::is_in_source(*source, emission.pack, emission.vocabulary.placement)) {
      if (!use.path.is_written && !installed.is_reached(use)) {
        report_dead_path(emission, use, emission.pack.left_out.contains(*source));
        ++reports;
      }
      continue;
    }
    // Without the output the skill goes on as if it were empty.
    if (use.path.is_run_first && translate::is_script(*source, "")) {
      emission.diagnostics.warning(
          {.code = "dangling-reference",
           .place = use.place,
           .message = fmt::format("this command runs `{}`, which the pack does not hold", named),
           .hint = "add the script to the source, or correct the path"});
      ++reports;
      continue;
    }
    const auto target = use.kind == translate::TextKind::markdown ? moved_to(emission, use) : std::nullopt;
    if (target && !emission.is_plugin() && !source->extension().empty() && !target->starts_with('~') &&
        *target != bundle::kConfigFile && !installed.has(RelPath::parse(*target))) {
      emission.diagnostics.note({.code = "dangling-reference",
                                 .place = use.place,
                                 .message = fmt::format("this names a file that the pack does not hold, `{}`", *target),
                                 .hint = "that is fine if a workflow creates it; otherwise add it, or correct the text",
                                 .notes = ++reports == kMaxReports ? Strings{"later ones are not listed"} : Strings()});
    }
  }
}

}  // namespace ccgs::emit
