#include "emit/emission.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "edit/marker_block.h"
#include "model/names.h"
#include "model/plugin_values.h"
#include "util/markdown.h"
#include "util/unicode.h"

namespace ccgs::emit {
namespace {

/// The file that is at `path`, below it, or where one of its folders must be. Null if there is none.
const std::pair<const std::string, Place>* find_rival(const std::map<std::string, Place>& taken,
                                                      const std::string& path) {
  if (const auto below = taken.lower_bound(path + "/"); below != taken.end() && below->first.starts_with(path + "/")) {
    return &*below;
  }
  for (std::size_t end = path.size(); end != std::string::npos; end = path.rfind('/', end - 1)) {
    if (const auto found = taken.find(path.substr(0, end)); found != taken.end()) {
      return &*found;
    }
  }
  return nullptr;
}

/// A pack that has no hook gets none unasked, since each costs its users an approval.
bool is_enforced(const model::Pack& pack, const model::Settings& settings) {
  const auto is_kept = [&](const model::Permission& rule) { return is_guarded(rule, settings); };
  return parse_bool(settings.enforce)
      .value_or(!pack.hooks.empty() || std::ranges::any_of(pack.permissions, is_kept) ||
                !settings.json_preflight.empty() || (settings.source_notice && !pack.source_sums.empty()));
}

}  // namespace

bool is_guarded(const model::Permission& permission, const model::Settings& settings) {
  const bool is_whole = permission.pattern.empty();
  return settings.deny_guard && permission.decision == model::Decision::deny &&
         (is_for_shell(permission) || has_item({"Agent", "Task"}, permission.tool) ||
          (permission.tool == "Skill" && !is_whole) ||
          (is_whole && (permission.tool.starts_with("mcp__") || has_item({"WebSearch", "WebFetch"}, permission.tool))));
}

bool is_translated(const File& source, const File& result) {
  // Cleaning never lengthens a text.
  return result.bytes().size() > source.bytes().size() ||
         (result.bytes() != source.bytes() && result.bytes() != clean_text(source.bytes()));
}

Emission::Emission(const model::Pack& source, const SiblingNames& relatives, const model::Settings& chosen,
                   bundle::Layout placement, Diagnostics& found)
    : pack(source),
      family(relatives),
      settings(chosen),
      diagnostics(found),
      vocabulary(translate::vocabulary_of(source, chosen, placement)),
      enforces(is_enforced(source, chosen)) {
  vocabulary.family_skills = vocabulary.layout == bundle::Layout::plugin ? &family.plugin_calls : &family.loose_calls;
  vocabulary.agents.insert(family.renamed_agents.begin(), family.renamed_agents.end());
  out.descriptor = {.pack = name(), .version = pack.identity.version, .layout = placement, .scope = pack.scope};
  out.report = pack.report;
}

translate::Rewritten Emission::translate(std::string_view markdown, translate::TextSource source) const {
  source.pack = &pack;
  return translate::rewrite(markdown, translate::TextKind::markdown, vocabulary, source);
}

std::string Emission::translate_command(std::string_view command, translate::Speaker speaker, const Place& origin) {
  const auto kind = speaker == translate::Speaker::hook ? translate::TextKind::shell : translate::TextKind::script;
  translate::Rewritten result = translate::rewrite(command, kind, vocabulary, {.speaker = speaker, .pack = &pack});
  for (const model::Skill* skill : result.run_skills) {
    copy_for_programs(*skill);
  }
  for (translate::NamedPath& path : result.paths) {
    path_uses.push_back({std::move(path), {}, {}, origin, kind});
  }
  if (result.trace) {
    out.changed_texts.push_back({origin, true, *result.trace});
  }
  return std::move(result.text);
}

void Emission::copy_for_programs(const model::Skill& skill, bool with_main_page) {
  const RelPath folder = vocabulary.placement.program_copy_of(skill);
  const bool in_plugin = is_plugin() && !skill.source.is_under(RelPath(".claude"));
  for (const auto& [path, file] : out.skill_files(skill.name)) {
    if (path == RelPath("SKILL.md") && !with_main_page) {
      continue;
    }
    if (in_plugin && skill.source.parent() != RelPath(bundle::kPluginSkills) / skill.name) {
      add_to_plugin(skill.source.parent() / path, file);
    } else if (!in_plugin && !out.project.contains(folder / path)) {
      add_to_project(folder / path, file);
    }
  }
}

TranslatedFile Emission::translate_file(const File& file, translate::TextSource source, const Place& origin) const {
  const auto kind = translate::text_kind(source.path, file.bytes());
  source.pack = &pack;
  if (!kind) {
    const bool names_paths =
        has_item({".json", ".toml", ".txt", ".tsv", ".csv", ".ps1", ".pl", ".lua"}, source.path.extension()) &&
        contains(file.bytes(), ".claude/");
    return {file, names_paths ? translate::paths_kept_in(file.bytes(), vocabulary, source) : translate::Rewritten(),
            translate::TextKind::script};
  }
  if (pack.verbatim.contains(source.path)) {
    return {
        file,
        is_text(file.bytes()) ? translate::rewrite(file.bytes(), *kind, vocabulary, source) : translate::Rewritten(),
        *kind};
  }
  std::string text;
  try {
    text = decode_text(file.bytes(), origin.file);
  } catch (const Failure& failure) {
    Diagnostic problem = failure.diagnostic();
    problem.hint += "; until then it is copied without translation";
    return {.file = file, .problem = std::move(problem)};
  }
  translate::Rewritten found = translate::rewrite(text, *kind, vocabulary, source);
  text = std::exchange(found.text, {});
  return {text == file.bytes() ? file : File(std::move(text), file.executable()), std::move(found), *kind};
}

void Emission::remember(const translate::Rewritten& result, const Place& origin, translate::TextKind kind) {
  notes_in_use.insert(result.notes.begin(), result.notes.end());
  for (const translate::NamedPath& named : result.paths) {
    path_uses.push_back({named, result.from, result.target, {origin.file, origin.line + named.line - 1}, kind});
  }
  if (result.trace) {
    const bool is_script = kind == translate::TextKind::shell || kind == translate::TextKind::script;
    out.changed_texts.push_back({origin, is_script, *result.trace});
  }
  for (Diagnostic problem : result.problems) {
    problem.place = {origin.file, origin.line + problem.place.line - 1};
    diagnostics.warning(std::move(problem));
  }
  if (!result.left_alone.empty()) {
    scripts_left_alone.push_back(origin.file);
    record(origin, "", model::Fate::approximated, "",
           fmt::format("It {}, so Claude Code's names and paths in it stay.", result.left_alone),
           "It may look for files or a program that a Codex user lacks.");
  }
  if (result.names_plugin_skills) {
    naming_plugin_skills.insert(origin.file);
  }
}

void Emission::remember(const TranslatedFile& result, const Place& origin) {
  if (result.problem) {
    diagnostics.warning(*result.problem);
  }
  remember(result.found, {origin.file, 1}, result.kind);
}

Strings Emission::tool_names(const Strings& tools, const translate::TextSource& source) const {
  const auto role_name = [&](const std::string& typed) {
    const auto known = vocabulary.agents.find(typed);
    return known != vocabulary.agents.end() ? known->second
           : typed == "general-purpose"     ? "default"
           : typed == "Explore"             ? "explorer"
           : contains(typed, "*")           ? typed
                                            : model::plain_name(typed.substr(typed.rfind(':') + 1));
  };
  return list_of(tools, [&](const std::string& tool) {
    const std::size_t open = tool.find('(');
    if (open == std::string::npos || !tool.ends_with(')')) {
      return model::codex_tool_name(tool, pack.servers);
    }
    const std::string name = tool.substr(0, open);
    const std::string pattern = tool.substr(open + 1, tool.size() - open - 2);
    if (has_item({"task", "agent"}, to_lower(name))) {
      return bundle::rule_text(name, join(list_of(split_list(pattern, ","), role_name), ", "));
    }
    const bool names_our_files = contains_any(pattern, {".claude/", "CLAUDE"});
    return names_our_files ? bundle::rule_text(name, text_of_span(translate(code_span(pattern), source).text)) : tool;
  });
}

std::string Emission::notes_text(std::set<std::string> notes) const {
  if (settings.question_picker && notes.contains("choices")) {
    notes.insert("picker");
  }
  return translate::notes_text(notes, vocabulary);
}

std::string Emission::notes_section(std::set<std::string> notes, const Strings& more) const {
  if (notes.contains("delegation") && is_plugin() && pack.scope == model::Scope::everywhere && !pack.agents.empty()) {
    notes.insert({"bundled-roles", "plugin"});
  }
  std::string text;
  for (const std::string& line : more) {
    text += fmt::format("- {}\n", line);
  }
  text += notes_text(notes);
  return text.empty() ? "" : fmt::format("**In Codex**\n\n{}\n", text);
}

void Emission::add(FileTree& tree, const std::string& tree_name, const RelPath& path, const File& file,
                   const Place& origin) {
  for (const std::string_view name : split(path.str(), '/')) {
    if (const std::string fault = fault_on_windows(name); !fault.empty()) {
      diagnostics.warning({.code = "windows-name",
                           .place = origin,
                           .message = fmt::format("Windows cannot hold the name `{}`, because {}", name, fault),
                           .hint = "rename it, or list it in `source.exclude`: git on Windows refuses to check out a "
                                   "repository that has it"});
      break;
    }
  }
  const std::string folded = tree_name + fold_name(path.str());
  const auto* const rival = find_rival(folded_paths_, folded);
  if (rival == nullptr) {
    folded_paths_.emplace(folded, origin);
    tree.emplace(path, file);
    return;
  }
  // A generated file has no origin, and the user can only rename the other one.
  const Place& earlier = rival->second;
  const bool names_both = !origin.file.empty() && !earlier.file.empty();
  diagnostics.error(
      {.code = "path-clash",
       .place = origin.file.empty() ? earlier : origin,
       .message = rival->first == folded
                      ? fmt::format("two files would be installed as `{}`, if letter case is ignored", path.str())
                      : fmt::format("installing `{}` needs one name for both a file and a folder", path.str()),
       .hint = "rename one of them, or list it in `source.exclude`",
       .notes = names_both ? Strings{"the other comes from " + earlier.file} : Strings()});
}

void Emission::add_to_project(const RelPath& path, const File& file, const Place& origin) {
  add(out.project, "project/", path, file, origin);
}

void Emission::add_to_plugin(const RelPath& path, const File& file, const Place& origin) {
  add(out.plugin, "plugin/", path, file, origin);
}

void Emission::add_seed(const RelPath& path, const File& file, bundle::ClaudeCopy copy, const Place& origin) {
  add_to_project(path, file, origin);
  out.descriptor.seeds[path.str()] = std::move(copy);
}

void Emission::add_block(const RelPath& path, std::string_view body) {
  add_to_project(path, File(edit::marker_block(name(), body)));
  out.descriptor.blocks.push_back(path.str());
}

void Emission::add_entries(const RelPath& path, std::string text) {
  add_to_project(path, File(std::move(text)));
  out.descriptor.entries.push_back(path.str());
}

void Emission::add_skill_file(const RelPath& path, const File& file, const Place& origin) {
  if (is_plugin()) {
    add_to_plugin(RelPath(bundle::kPluginSkills) / path, file, origin);
  } else {
    add_to_project(RelPath(bundle::kLooseSkills) / path, file, origin);
  }
}

std::string Emission::notice(bool is_shared) const { return bundle::managed_notice(is_shared ? "" : name()); }

File Emission::marked(const RelPath& path, const File& file) const {
  return File(translate::with_comment(path, file.bytes(), notice()), file.executable());
}

void Emission::record(const Place& origin, std::string item, model::Fate fate, std::string_view target,
                      std::string reason, std::string risk) {
  const Place place = item.empty() ? Place{origin.file} : origin;
  out.report.record({place, std::move(item), fate, std::string(target), std::move(reason), std::move(risk)});
}

void Emission::record_file(const Place& origin, const RelPath& target, bool changed) {
  record(origin, "", changed ? model::Fate::rewritten : model::Fate::carried, target.str(),
         changed ? "Its text is translated for Codex." : "");
}

}  // namespace ccgs::emit
