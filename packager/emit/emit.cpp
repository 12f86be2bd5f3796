#include "emit/emit.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "emit/emission.h"
#include "util/text.h"

namespace ccgs::emit {
namespace {

void check_named_paths(Emission& emission) {
  constexpr int kMaxNotes = 1'000;
  int notes = 0;
  for (const auto& [text, place] : emission.named_paths) {
    const auto path = RelPath::parse(text);
    const bool is_one_file = path && text.find_first_of("*[<{$~") == std::string::npos && !path->extension().empty();
    if (is_one_file && !emission.out.project.contains(*path) && text != bundle::kConfigFile) {
      emission.diagnostics.note({.code = "dangling-reference",
                                 .place = place,
                                 .message = fmt::format("this names a file that the pack does not hold, `{}`", text),
                                 .hint = "that is fine if a workflow creates it; otherwise add it, or correct the text",
                                 .notes = ++notes == kMaxNotes ? Strings{"later ones are not listed"} : Strings()});
    }
    if (notes == kMaxNotes) {
      return;
    }
  }
}

void report_state_folders(Emission& emission) {
  for (const auto& [folder, place] : emission.state_folders) {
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

void choose_start(Emission& emission) {
  const std::string& start = emission.settings.start_skill;
  if (const std::string* skill = emission.vocabulary.find_skill(start)) {
    emission.out.descriptor.start = *skill;
  } else if (!start.empty()) {
    emission.diagnostics.warning({.code = "bad-setting",
                                  .place = emission.settings.origins.at("pack.start"),
                                  .message = fmt::format("`pack.start` is `{}`, which is no skill of the pack", start),
                                  .hint = slip_hint(start, emission.out.descriptor.skills, "name one of its skills")});
  }
}

}  // namespace

Emitted emit(const model::Pack& pack, const model::Settings& settings, bundle::Layout layout, Diagnostics& diagnostics,
             const SiblingNames& family) {
  std::optional<model::Pack> renamed;
  if (!family.skills.renamed.empty() || !family.agents.renamed.empty()) {
    renamed = with_sibling_names(pack, family, layout, diagnostics);
  }
  Emission emission(renamed ? *renamed : pack, family, settings, layout, diagnostics);
  for (const auto step : {emit_skills, choose_start, emit_agents, emit_documents, emit_hooks, emit_instructions,
                          report_state_folders, emit_exec_rules, emit_config, emit_guides}) {
    step(emission);
  }
  Emitted& out = emission.out;
  std::ranges::sort(out.descriptor.blocks);
  std::set<RelPath> untracked(out.descriptor.untracked.begin(), out.descriptor.untracked.end());
  for (const std::string& folder : settings.untracked) {
    untracked.insert(RelPath().resolve(folder).value());
  }
  out.descriptor.untracked.clear();
  std::ranges::transform(untracked, std::back_inserter(out.descriptor.untracked), &RelPath::str);
  if (std::ranges::any_of(out.descriptor.seeds, [](const auto& seed) { return !seed.second.path.empty(); })) {
    out.descriptor.translation = translate::translation_of(emission.vocabulary, out.descriptor.scope);
  }
  emission.add_to_project(bundle::descriptor_path(emission.name(), layout),
                          File(bundle::descriptor_text(out.descriptor)));
  if (layout == bundle::Layout::loose) {
    check_named_paths(emission);
    return std::move(out);
  }
  for (const std::string& file : emission.naming_plugin_skills) {
    emission.record(
        {file}, "", model::Fate::approximated, "",
        "It names the files of skills. As a plugin it reads them from the plugin and writes to .agents/skills.",
        "As a plugin, a changed skill is a second skill beside the original.");
  }
  for (const auto& [path, file] : out.project) {
    emission.add_to_plugin(RelPath(bundle::kProjectFiles) / path, file);
  }
  emit_setup(emission);
  emit_plugin_manifest(emission);
  return std::move(out);
}

}  // namespace ccgs::emit
