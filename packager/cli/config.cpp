#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/source_options.h"
#include "model/settings.h"
#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs::cli {
namespace {

/// Lists settings as TOML for people, and as JSON.
class Listing {
 public:
  Listing(Outcome& outcome, std::string prefix, bool explains)
      : outcome_(outcome), prefix_(std::move(prefix)), explains_(explains) {
    outcome_.result = {{"settings", Json::array()}, {"tables", Json::array()}};
  }

  void add_setting(const model::Setting& setting, const Place& origin) {
    const Json value = model::value_of(setting);
    if (explains_) {
      outcome_.lines.push_back("# " + setting.help);
    }
    add("settings", {{"key", setting.key}, {"value", value}}, fmt::format("{} = {}", setting.key, toml_value(value)),
        origin);
  }

  void add_table(const std::string& name, const Json& row, const Place& origin) {
    add("tables", {{"key", name}, {"value", row}}, fmt::format("[[{}]]", name), origin);
    for (const auto& [key, value] : row.items()) {
      outcome_.lines.push_back(fmt::format("{} = {}", key, toml_value(value)));
    }
  }

 private:
  void add(const char* list, Json entry, const std::string& line, const Place& origin) {
    const Place place = origin.file.empty() ? Place{"default"} : source::with_prefix(origin, prefix_);
    entry["origin"] = place.file;
    entry["line"] = place.line > 0 ? Json(place.line) : Json();
    outcome_.result[list].push_back(std::move(entry));
    outcome_.lines.push_back(explains_ ? fmt::format("{}  # {}", line, printable(place.str())) : line);
  }

  Outcome& outcome_;
  std::string prefix_;
  bool explains_;
};

void run_config(const Arguments& arguments, Outcome& outcome) {
  source::Source source = source::open_source(arguments.value("SOURCE").value_or("."));
  Diagnostics found;
  model::Settings settings = source::load_settings(source, source_options(arguments), found);
  source::add_with_prefix(outcome.diagnostics, found, source.prefix);
  if (found.has_errors()) {
    return;
  }
  Listing listing(outcome, source.prefix, arguments.has("--explain"));
  for (const model::Setting& setting : model::setting_table(settings)) {
    listing.add_setting(setting, settings.origins[setting.key]);
  }
  for (const model::Patch& patch : settings.patches) {
    listing.add_table("patch", {{"file", patch.file}, {"old", patch.old_text}, {"new", patch.new_text}}, patch.origin);
  }
  for (const model::Rewrite& rewrite : settings.rewrites) {
    listing.add_table("rewrite", {{"old", rewrite.old_text}, {"new", rewrite.new_text}}, rewrite.origin);
  }
  for (const model::AddedFile& file : settings.files) {
    listing.add_table("file", {{"path", file.path.str()}, {"text", file.text}}, file.origin);
  }
  for (const model::BlankForm& form : settings.blanks) {
    const std::string file = form.path.str() + (form.heading.empty() ? "" : "#" + form.heading);
    listing.add_table("blank", {{"file", file}, {"sha256", form.sha256}, {"text", form.text}}, form.origin);
  }
}

}  // namespace

Command config_command() {
  std::vector<Option> options =
      with_source_options({source_argument("SOURCE"),
                           {.name = "--explain", .help = "Add each setting's meaning, and where it comes from"}});
  // The packs of one source share their settings.
  std::erase_if(options, [](const Option& option) { return option.name == "--pack"; });
  return {.name = "config",
          .summary = "Show the settings in force for a source",
          .options = std::move(options),
          .examples = {"ccgs-pack config --explain", "ccgs-pack config my-studio --set pack.version=1.2.0 --json"},
          .run = run_config};
}

}  // namespace ccgs::cli
