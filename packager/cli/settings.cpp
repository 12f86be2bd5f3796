#include "model/settings.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/source_options.h"
#include "commands/init.h"
#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs::cli {
namespace {

void run_config(const Arguments& arguments, Outcome& outcome) {
  source::Source source = source::open_source(arguments.value("SOURCE").value_or("."));
  Diagnostics found;
  model::Settings settings = source::load_settings(source, source_options(arguments), found);
  source::add_with_prefix(outcome.diagnostics, found, source.prefix);
  if (found.has_errors()) {
    return;
  }
  const bool explains = arguments.has("--explain");
  outcome.result = {{"settings", Json::array()}, {"tables", Json::array()}};
  // Each entry is listed as TOML for people, and as JSON.
  const auto add = [&](const char* list, Json entry, const std::string& line, const Place& origin) {
    const Place place = origin.file.empty() ? Place{"default"} : source::with_prefix(origin, source.prefix);
    entry["origin"] = place.file;
    entry["line"] = place.line > 0 ? Json(place.line) : Json();
    outcome.result[list].push_back(std::move(entry));
    outcome.lines.push_back(explains ? fmt::format("{}  # {}", line, printable(place.str())) : line);
  };
  const auto add_table = [&](const std::string& name, const Json& row, const Place& origin) {
    add("tables", {{"key", name}, {"value", row}}, fmt::format("[[{}]]", name), origin);
    for (const auto& [key, value] : row.items()) {
      outcome.lines.push_back(fmt::format("{} = {}", key, toml_value(value)));
    }
  };
  for (const model::Setting& setting : model::setting_table(settings)) {
    const Json value = model::value_of(setting);
    if (explains) {
      outcome.lines.push_back("# " + setting.help);
    }
    add("settings", {{"key", setting.key}, {"value", value}}, fmt::format("{} = {}", setting.key, toml_value(value)),
        settings.origins[setting.key]);
  }
  for (const model::Patch& patch : settings.patches) {
    add_table("patch", {{"file", patch.file}, {"old", patch.old_text}, {"new", patch.new_text}}, patch.origin);
  }
  for (const model::Rewrite& rewrite : settings.rewrites) {
    add_table("rewrite", {{"old", rewrite.old_text}, {"new", rewrite.new_text}}, rewrite.origin);
  }
  for (const model::AddedFile& file : settings.files) {
    add_table("file", {{"path", file.path.str()}, {"text", file.text}}, file.origin);
  }
  for (const model::BlankForm& form : settings.blanks) {
    const std::string file = form.path.str() + (form.heading.empty() ? "" : "#" + form.heading);
    add_table("blank", {{"file", file}, {"sha256", form.sha256}, {"text", form.text}}, form.origin);
  }
}

void run_init(const Arguments& arguments, Outcome& outcome) {
  const std::string file = commands::init_settings(arguments.value("SOURCE").value_or(".")).string();
  outcome.result = {{"file", file}};
  outcome.lines = {fmt::format("Wrote {}. It changes nothing until you uncomment a setting.", file)};
}

}  // namespace

Command config_command() {
  std::vector<Option> options = with_source_options(
      {kSource, {.name = "--explain", .help = "Add each setting's meaning, and where it comes from"}});
  // The packs of one source share their settings.
  std::erase_if(options, [](const Option& option) { return option.name == "--pack"; });
  return {.name = "config",
          .summary = "Show the settings in force for a source",
          .options = std::move(options),
          .examples = {"ccgs-pack config --explain", "ccgs-pack config my-studio --set pack.version=1.2.0 --json"},
          .run = run_config};
}

Command init_command() {
  return {.name = "init",
          .summary = "Write a commented ccgs-pack.toml",
          .options = {{.name = "SOURCE", .help = "The folder to write it in (default: .)"}},
          .examples = {"ccgs-pack init", "ccgs-pack init my-studio"},
          .run = run_init};
}

}  // namespace ccgs::cli
