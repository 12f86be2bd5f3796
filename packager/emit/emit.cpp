#include "emit/emit.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "bundle/session_cost.h"
#include "emit/emission.h"
#include "util/text.h"

namespace ccgs::emit {
namespace {

void choose_start(Emission& emission) {
  const std::string& start = emission.settings.start_skill;
  if (const std::string* skill = emission.vocabulary.find_skill(start)) {
    emission.out.descriptor.start = *skill;
  } else if (!start.empty() && emission.settings.part_skills.empty() && emission.settings.part_agents.empty() &&
             !emission.settings.is_personal) {
    emission.diagnostics.warning({.code = "bad-setting",
                                  .place = emission.settings.origins.at("pack.start"),
                                  .message = fmt::format("`pack.start` is `{}`, which is no skill of the pack", start),
                                  .hint = slip_hint(start, emission.out.descriptor.skills, "name one of its skills")});
  }
}

/// Both layouts count the plugin's longer names, so that they warn alike.
void check_skill_list(Emission& emission) {
  const std::size_t prefixes =
      emission.is_plugin() ? 0 : emission.pack.skills.size() * (emission.name().size() + 1) / 4;
  if (bundle::session_cost(emission.out).skills + prefixes > bundle::kMostSkillTokens) {
    emission.diagnostics.warning(
        {.code = "descriptions-cut",
         .message =
             fmt::format("the skills of `{}` pass the {} tokens that Codex can list, so it cuts their descriptions",
                         emission.name(), bundle::kMostSkillTokens),
         .hint = "take a part of the pack with `--skill` and `--agent`, or shorten the descriptions"});
  }
}

/// All that the plugin of a personal pack holds of the project, so that no edit of a document changes it.
FileTree bare_descriptor(const Emission& emission) {
  const bundle::Descriptor& whole = emission.out.descriptor;
  const bundle::Descriptor bare{.pack = whole.pack,
                                .version = whole.version,
                                .layout = whole.layout,
                                .scope = whole.scope,
                                .skills = whole.skills};
  return {{bundle::descriptor_path(whole.pack, whole.layout), File(bundle::descriptor_text(bare))}};
}

}  // namespace

Emitted emit(const model::Pack& pack, const model::Settings& settings, bundle::Layout layout, Diagnostics& diagnostics,
             const SiblingNames& family) {
  std::optional<model::Pack> renamed;
  if (!family.skills.renamed.empty() || !family.agents.renamed.empty()) {
    renamed = with_sibling_names(pack, family, layout, diagnostics);
  }
  Emission emission(renamed ? *renamed : pack, family, settings, layout, diagnostics);
  for (const auto step :
       {emit_skills, choose_start, emit_agents, emit_documents, emit_instructions, emit_hooks, check_hook_writes,
        emit_exec_rules, emit_config, check_paths, check_skill_list, emit_guides}) {
    step(emission);
  }
  Emitted& out = emission.out;
  if (!pack.source_sums.empty()) {
    emission.add_to_project(bundle::source_sums_path(emission.name()), File(pack.source_sums));
  }
  for (const auto& [path, file] : pack.solutions) {
    emission.add_to_project(path, file);
  }
  std::ranges::sort(out.descriptor.blocks);
  std::set<RelPath> untracked(out.descriptor.untracked.begin(), out.descriptor.untracked.end());
  for (const std::string& folder : settings.untracked) {
    untracked.insert(RelPath().resolve(folder).value());
  }
  for (const std::string& file : pack.personal_files) {
    untracked.emplace(file);
  }
  std::ranges::copy_if(
      settings.withholdings, std::back_inserter(out.descriptor.withholdings),
      [&](const model::Withholding& rule) { return out.descriptor.seeds.contains(rule.starter.str()); });
  out.descriptor.untracked.clear();
  std::ranges::transform(untracked, std::back_inserter(out.descriptor.untracked), &RelPath::str);
  if (std::ranges::any_of(out.descriptor.seeds, [](const auto& seed) { return !seed.second.path.empty(); })) {
    out.descriptor.translation = translate::translation_of(emission.vocabulary, out.descriptor.scope);
  }
  emission.add_to_project(bundle::descriptor_path(emission.name(), layout),
                          File(bundle::descriptor_text(out.descriptor)));
  if (layout == bundle::Layout::loose) {
    return std::move(out);
  }
  for (const std::string& file : emission.naming_plugin_skills) {
    emission.record(
        {file}, "", model::Fate::approximated, "",
        "It names the files of skills. As a plugin it reads them from the plugin and writes to .agents/skills.",
        "As a plugin, a changed skill is a second skill beside the original.");
  }
  for (const auto& [path, file] : is_for_one_project(emission) ? bare_descriptor(emission) : out.project) {
    emission.add_to_plugin(RelPath(bundle::kProjectFiles) / path, file);
  }
  emit_setup(emission);
  emit_plugin_manifest(emission);
  return std::move(out);
}

}  // namespace ccgs::emit
