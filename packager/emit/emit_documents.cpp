#include <algorithm>
#include <utility>

#include "emit/emission.h"
#include "emit/node_packages.h"
#include "model/named_paths.h"
#include "translate/script_reach.h"
#include "util/hash.h"
#include "util/parallel.h"

namespace ccgs::emit {
namespace {

bool is_hook_script(const model::Document& document) {
  return document.role == model::Role::project_support && document.source.is_under(RelPath(".claude/hooks"));
}

bool stays_in_place(const Emission& emission, const model::Document& document) {
  return emission.vocabulary.placement.hook_home() == translate::HookHome::in_place && is_hook_script(document);
}

/// Whether it is the project's own AGENTS.md, which Codex loads where it is.
bool is_loaded_in_place(const Emission& emission, const model::Document& document) {
  return emission.settings.stays_in_project && document.role == model::Role::imported &&
         document.source.name() == "AGENTS.md" && document.origin.file == document.source.str() &&
         std::ranges::count(emission.pack.instructions, document.source.parent(), &model::Instructions::folder) > 0;
}

struct TranslatedDocument {
  TranslatedFile text;
  RelPath target;
  bool is_changed = false;
};

bool is_in(const std::set<RelPath>& places, const RelPath& path) {
  return !path.is_root() && (places.contains(path) || is_in(places, path.parent()));
}

TranslatedDocument translate_document(const Emission& emission, const model::Document& document,
                                      const std::set<RelPath>& script_data) {
  const bool is_plugins = document.role == model::Role::plugin_support;
  const translate::Speaker speaker = document.is_for_people                 ? translate::Speaker::page_for_people
                                     : document.source.extension() != ".md" ? translate::Speaker::other
                                     : is_plugins                           ? translate::Speaker::plugin_document
                                                                            : translate::Speaker::document;
  RelPath target = emission.vocabulary.placement.of(document);
  TranslatedFile text = emission.translate_file(
      document.file, {.speaker = speaker, .path = document.source, .target = target}, document.origin);
  const bool is_changed = is_translated(document.file, text.file);
  // A seed is the user's own. Scripts may parse or copy the files of a plugin or a skill, and those that they name.
  if (!document.is_seed && !is_plugins && !target.is_under(RelPath(bundle::kLooseSkills)) &&
      !is_in(script_data, document.source) && !emission.pack.verbatim.contains(document.source)) {
    text.file = emission.marked(target, text.file);
  }
  return {std::move(text), std::move(target), is_changed};
}

void emit_document(Emission& emission, const model::Document& document, TranslatedDocument translated) {
  if (is_loaded_in_place(emission, document)) {
    emission.record(document.origin, "", model::Fate::carried, document.source.str(), "Codex loads it where it is.");
    return;
  }
  if (stays_in_place(emission, document)) {
    emission.record(document.origin, "", model::Fate::approximated, document.source.str(),
                    "It stays where it is and runs unchanged, as `hooks.scripts` says.",
                    "Each project needs its own copy, and paths in it still mean Claude Code's files.");
    return;
  }
  emission.remember(translated.text, document.origin);
  emission.notes_in_documents.merge(translated.text.found.notes);
  const File& file = translated.text.file;
  const RelPath& target = translated.target;
  emission.record_file(document.origin, target, translated.is_changed);
  if (document.is_seed) {
    const bool has_copy = document.role == model::Role::project_support;
    emission.add_seed(
        target, file,
        has_copy ? bundle::ClaudeCopy{document.source.str(), sha256_hex(clean_text(document.unpatched.bytes()))}
                 : bundle::ClaudeCopy(),
        document.origin);
  } else if (document.role == model::Role::plugin_support && emission.is_plugin()) {
    emission.add_to_plugin(target.relative_to(bundle::loose_plugin_root(emission.name())).value(), file,
                           document.origin);
  } else if (const auto in_skills = target.relative_to(RelPath(bundle::kLooseSkills))) {
    emission.add_skill_file(*in_skills, file, document.origin);
  } else if (is_hook_script(document) && emission.vocabulary.placement.hook_home() == translate::HookHome::plugin) {
    emission.add_to_plugin(RelPath(bundle::plugin_place(target.str())), file, document.origin);
  } else {
    emission.add_to_project(target, file, document.origin);
  }
}

/// Whether a program of a Claude plugin reaches into a skill's folder from the plugin's root.
bool programs_name(const model::Pack& pack, const std::string& path) {
  const auto in_script = [&](const model::Document& document) {
    return document.role == model::Role::plugin_support &&
           translate::is_script(document.source, document.file.bytes()) && !document.source.str().starts_with("test") &&
           contains(document.file.bytes(), path);
  };
  const auto in_hook = [&](const model::Hook& hook) {
    return contains(hook.command, "ROOT}/" + path) || contains(hook.command, "ROOT/" + path);
  };
  const auto in_server = [&](const model::McpServer& server) {
    return contains(server.command + join(server.args, " "), "ROOT}/" + path) ||
           std::ranges::any_of(server.env, [&](const auto& entry) { return contains(entry.second, "ROOT}/" + path); });
  };
  return std::ranges::any_of(pack.hooks, in_hook) || std::ranges::any_of(pack.servers, in_server) ||
         (!pack.hooks.empty() && std::ranges::any_of(pack.documents, in_script));
}

/// A script that runs from a copy of its skill needs what it names in the folder of all skills beside that copy.
void copy_neighbours(Emission& emission, const model::Skill& skill) {
  const translate::Placement& placement = emission.vocabulary.placement;
  const RelPath skills = skill.source.parent().parent();
  const FileTree& installed = emission.is_plugin() ? emission.out.plugin : emission.out.project;
  for (const auto& [path, script] : skill.files) {
    if (!translate::is_script(path, script.bytes()) || translate::is_test(path)) {
      continue;
    }
    for (const std::string_view word : model::paths_in(script.bytes())) {
      const RelPath source = skills.resolve(word).value_or(RelPath());
      const auto target =
          placement.of_skill_file(source) ? placement.of_skill_file(source) : placement.of_document(source);
      // Codex would load a second SKILL.md as a skill.
      if (!target || !source.is_under(skills) || !target->is_under(RelPath(bundle::kLooseSkills)) ||
          source.name() == "SKILL.md") {
        continue;
      }
      const File* file =
          find_file(installed, emission.is_plugin() ? RelPath(bundle::plugin_place(target->str())) : *target);
      const RelPath copy = placement.program_copy_of(skill).parent() / source.relative_to(skills).value();
      const bool has_own_copy = emission.is_plugin() && !source.is_under(RelPath(".claude"));
      if (file != nullptr && !has_own_copy && !emission.out.project.contains(copy)) {
        emission.add_to_project(copy, *file);
      }
    }
  }
}

/// Hooks and servers find a skill's files where the source has them, in a copy that the model cannot write.
void copy_skills_for_programs(Emission& emission) {
  for (const model::Skill& skill : emission.pack.skills) {
    const RelPath folder = skill.source.parent();
    const bool is_named = !skill.is_command && !folder.is_root() && programs_name(emission.pack, folder.str() + "/");
    if (is_named || emission.vocabulary.placement.runs_from_copy(skill)) {
      // A second SKILL.md under a plugin's skills/ would load as a skill.
      const RelPath skills(bundle::kPluginSkills);
      emission.copy_for_programs(skill, programs_name(emission.pack, skill.source.str()) &&
                                            (folder == skills / skill.name || !folder.is_under(skills)));
    }
    if (emission.vocabulary.placement.runs_from_copy(skill)) {
      copy_neighbours(emission, skill);
    }
  }
}

}  // namespace

void emit_documents(Emission& emission) {
  const std::set<RelPath> script_data = translate::data_of_scripts(emission.pack);
  auto translated = parallel_map(emission.pack.documents, [&](const model::Document& document) {
    return stays_in_place(emission, document) ? TranslatedDocument()
                                              : translate_document(emission, document, script_data);
  });
  for (std::size_t i = 0; i < translated.size(); ++i) {
    emit_document(emission, emission.pack.documents[i], std::move(translated[i]));
  }
  add_node_packages(emission);
  copy_skills_for_programs(emission);
}

}  // namespace ccgs::emit
