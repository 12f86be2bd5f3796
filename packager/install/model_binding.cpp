#include "install/model_binding.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "codex/codex_program.h"
#include "util/json.h"

namespace ccgs::install {
namespace {

/// The efforts of each model, by slug.
using Catalogue = std::map<std::string, Strings>;

std::string models_path(const os::Path& project) { return (project / bundle::kModelsFile).lexically_normal().string(); }

bundle::ModelMap read_models(const os::Path& project) {
  const std::string path = models_path(project);
  const bool exists = os::target_status(path).kind != os::Kind::missing;
  return exists ? bundle::parse_models(os::read_file(path).bytes(), path) : bundle::default_models();
}

Catalogue read_catalogue(const os::ProcessResult& listed) {
  const auto failure = [](const std::string& cause) {
    return Failure({.message = "`codex debug models` " + cause, .hint = "run it in the project to see why"});
  };
  if (listed.status != 0) {
    throw failure(fmt::format("ended with status {}", listed.status));
  }
  Catalogue catalogue;
  try {
    const Json document = Json::parse(listed.out);
    for (const Json& model : document.at("models")) {
      Strings& efforts = catalogue[model.at("slug").get<std::string>()];
      for (const Json& level : model.value("supported_reasoning_levels", Json::array())) {
        efforts.push_back(level.at("effort").get<std::string>());
      }
    }
  } catch (const Json::exception&) {
    catalogue.clear();
  }
  if (catalogue.empty()) {
    throw failure("printed no list of models");
  }
  return catalogue;
}

void check_choice(const bundle::ModelChoice& choice, const Catalogue& catalogue, Diagnostics& diagnostics) {
  const auto model = catalogue.find(choice.model);
  if (model == catalogue.end()) {
    diagnostics.warning(
        {.code = "unknown-model",
         .place = choice.place,
         .message = fmt::format("Codex has no model `{}`; an agent bound to it cannot patch or delegate", choice.model),
         .hint = slip_hint(choice.model, keys_of(catalogue))});
  } else if (const Strings& efforts = model->second;
             !choice.effort.empty() && !efforts.empty() && !has_item(efforts, choice.effort)) {
    diagnostics.warning({.code = "unknown-effort",
                         .place = choice.place,
                         .message = fmt::format("`{}` has no effort `{}`, so Codex cannot spawn an agent with both",
                                                choice.model, choice.effort),
                         .hint = "use " + code_list(efforts, "or")});
  }
}

/// Those of the packs that this run leaves alone.
Strings other_agents(const std::vector<bundle::Bundle>& packs, const bundle::InstallManifest& installed) {
  Strings names;
  for (const auto& entry : installed.packs) {
    if (std::ranges::any_of(packs, [&](const bundle::Bundle& pack) { return pack.descriptor.pack == entry.first; })) {
      continue;
    }
    for (const auto& [path, file] : entry.second.files) {
      if (path.parent() == RelPath(bundle::kAgents) && path.extension() == ".toml") {
        names.emplace_back(path.stem());
      }
    }
  }
  return names;
}

}  // namespace

void bind_models(plan::WantedPack& wanted, const bundle::Descriptor& descriptor, const os::Path& project) {
  if (descriptor.agents.empty()) {
    return;
  }
  const bundle::ModelMap models = read_models(project);
  for (const auto& [name, agent] : descriptor.agents) {
    if (const auto role = wanted.files.find(bundle::role_file(name)); role != wanted.files.end()) {
      role->second.file = File(bundle::with_model(role->second.file.bytes(), models.choice_for(name, agent)));
      role->second.carry_over = bundle::with_new_binding;
    }
  }
}

void check_choices(const os::Path& project, std::vector<bundle::ModelChoice> choices,
                   const std::function<os::ProcessResult()>& list_models, Diagnostics& diagnostics) {
  std::erase_if(choices, [](const bundle::ModelChoice& choice) { return choice.model.empty(); });
  if (choices.empty()) {
    return;
  }
  try {
    const Catalogue catalogue = read_catalogue(list_models());
    std::ranges::for_each(choices, [&](const auto& choice) { check_choice(choice, catalogue, diagnostics); });
  } catch (const Failure& failure) {
    diagnostics.warning({.code = "models-unchecked",
                         .place = {models_path(project)},
                         .message = "the model slugs were not checked: " + failure.diagnostic().message,
                         .hint = failure.diagnostic().hint});
  }
}

void check_models(const os::Path& project, const std::vector<bundle::Bundle>& packs,
                  const bundle::InstallManifest& installed, Diagnostics& diagnostics) {
  if (std::ranges::all_of(packs, [](const bundle::Bundle& pack) { return pack.descriptor.agents.empty(); })) {
    return;
  }
  const bundle::ModelMap models = read_models(project);
  Strings names = other_agents(packs, installed);
  std::vector<bundle::ModelChoice> choices;
  for (const bundle::Bundle& pack : packs) {
    for (const auto& [name, agent] : pack.descriptor.agents) {
      names.push_back(name);
      choices.push_back(models.choice_for(name, agent));
    }
  }
  for (const auto& [name, choice] : models.agents) {
    if (!has_item(names, name)) {
      diagnostics.warning(
          {.code = "unknown-agent",
           .place = choice.place,
           .message = fmt::format("no pack here has an agent `{}`, so this binds nothing", name),
           .hint = slip_hint(name, names, "name a pack's agent; a role of your own sets `model` in its own file")});
    }
  }
  // In the project, whose configuration may name a catalogue of its own.
  check_choices(
      project, std::move(choices), [&] { return codex::run_codex({"debug", "models"}, project); }, diagnostics);
}

}  // namespace ccgs::install
