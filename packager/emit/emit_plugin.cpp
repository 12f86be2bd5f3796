// What only a plugin has: its manifest, its icon and the skill that sets a project up.
#include <fmt/core.h>
#include <array>
#include <nlohmann/json.hpp>
#include "bundle/bundle.h"
#include "bundle/launchers.h"
#include "bundle/manifest.h"
#include "edit/entries.h"
#include "embedded/embedded.h"
#include "emit/emission.h"
#include "emit/ported_fields.h"
#include "plan/git_rules.h"
#include "plan/merge_base.h"
#include "plan/plan.h"
#include "util/hash.h"
#include "util/parallel.h"
#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs::emit {
namespace {

constexpr std::size_t kHashDigits = 12;
constexpr std::size_t kShortDescription = 100;

/// Each has a contrast of at least 4.5:1 with white.
const char* colour_of(const std::string& hash) {
  constexpr std::array kColours = {"#1D4ED8", "#047857", "#B45309", "#B91C1C",
                                   "#6D28D9", "#0F766E", "#BE185D", "#4338CA"};
  return kColours.at(static_cast<std::size_t>(hash.back()) % kColours.size());
}

/// A mirrored pattern of squares, which needs no font and differs from pack to pack.
std::string generated_icon(const std::string& hash) {
  constexpr std::size_t kCells = 5;
  std::string squares;
  for (std::size_t row = 0; row < kCells; ++row) {
    for (std::size_t column = 0; column < kCells; ++column) {
      if (hash.at(row * kCells + std::min(column, kCells - 1 - column)) % 2 == 0) {
        squares += fmt::format("M{} {}h16v16h-16z", 24 + 16 * column, 24 + 16 * row);
      }
    }
  }
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="128" height="128" viewBox="0 0 128 128">)"
                     R"(<rect width="128" height="128" rx="24" fill="{}"/><path fill="#fff" d="{}"/></svg>)"
                     "\n",
                     colour_of(hash), squares);
}

/// What the author's own manifest says beyond the pack's identity, with each path as the plugin has it.
Json authors_listing(const Emission& emission) {
  const model::Pack& pack = emission.pack;
  const auto in_skills = [&](const RelPath& source) -> std::optional<std::string> {
    const auto target = emission.vocabulary.placement.of_skill_file(source);
    return target ? std::optional("./" + bundle::plugin_place(target->str())) : std::nullopt;
  };
  std::string text = pack.codex_listing.empty() ? R"({"interface": {}})" : pack.codex_listing;
  for (const RelPath& image : pack.codex_images) {
    const std::string path = in_skills(image).value_or("./" + translate::without_claude_names(image).str());
    text = replace_all(text, Json("./" + image.str()).dump(), Json(path).dump());
  }
  Json listing = Json::parse(text);
  if (const auto skill = pack.onboarding_skill ? in_skills(*pack.onboarding_skill) : std::nullopt) {
    listing["extensions"]["com.openai"]["onboardingSkill"] = *skill;
  }
  return listing;
}

/// `own` is the author's.
Json interface_of(Emission& emission, const Json& own) {
  const model::Identity& identity = emission.pack.identity;
  const std::string hash = sha256_hex(identity.name);
  const auto& own_icon = emission.pack.icon;
  const RelPath icon("assets/plugin-icon" + (own_icon ? own_icon->source.extension() : ".svg"));
  // One image of the author's serves for both.
  const std::string authors = text_field(own, {own.contains("logo") ? "logo" : "composerIcon"});
  const std::string image = authors.empty() ? "./" + icon.str() : authors;
  if (authors.empty()) {
    emission.add_to_plugin(icon, own_icon ? File(own_icon->file.bytes()) : File(generated_icon(hash)));
  }
  const std::string description = one_line(identity.description);
  Json interface = {{"displayName", identity.display_name},
                    {"shortDescription", shortened(description.substr(0, description.find(". ")), kShortDescription)},
                    {"longDescription", identity.description},
                    {"developerName", identity.author},
                    {"category", identity.category},
                    {"capabilities", {"Interactive", "Read", "Write"}},
                    {"brandColor", colour_of(hash)},
                    {"composerIcon", image},
                    {"logo", image}};
  if (!identity.homepage.empty()) {
    interface["websiteURL"] = identity.homepage;
  }
  if (const std::string& start = emission.out.descriptor.start; !start.empty()) {
    interface["defaultPrompt"] = Json::array({emission.vocabulary.call(start)});
  }
  return interface;
}

/// What an install makes of `wanted` in a project that lacks the file.
Json fresh_entries(const RelPath& path, const std::string& wanted) {
  edit::EntriesResult fresh = edit::edit_entries({.file = path.str(), .wanted = wanted});
  return {{"wanted", wanted},
          {"text", fresh.text.value_or("")},
          {"record",
           bundle::records_json({{path, {.mode = bundle::Mode::entries, .entries = std::move(fresh.owned)}}}).at(0)}};
}

/// One for each choice that the user's own settings can force.
Json config_forms(const Emission& emission, const File& file) {
  const RelPath path(bundle::kConfigFile);
  Json full = parse_toml(file.bytes(), path.str());
  full["plugins"][emission.name() + std::string(bundle::kAnyMarketplace)]["enabled"] = true;
  const std::vector<Json> configs = {full, bundle::without_network(full), bundle::without_status_line(full),
                                     bundle::without_status_line(bundle::without_network(full))};
  const auto forms = parallel_map(configs, [&](const Json& config) { return fresh_entries(path, toml_text(config)); });
  return {{"full", forms[0]}, {"no-network", forms[1]}, {"no-status-line", forms[2]}, {"plain", forms[3]}};
}

/// What the runner is too small to work out. `windows_runner` is a path in the plugin, or empty for ccgs-pack.
std::string plan_text(const Emission& emission, const std::string& windows_runner) {
  using enum bundle::Mode;
  plan::WantedPack wanted = plan::wanted_pack(emission.out.descriptor, emission.out.project);
  plan::add_git_rules(wanted, emission.name());
  std::map<RelPath, bundle::InstalledFile> records;
  Json forms = Json::object();
  Json git_rules = Json::object();
  Json executables = Json::array();
  for (const auto& [path, one] : wanted.files) {
    const File& file = one.file;
    records[path] = {.mode = one.mode,
                     .sha256 = file.sha256(),
                     .executable = one.mode == whole_file && file.executable(),
                     .copy_of = one.mode == seed ? std::optional(RelPath()) : std::nullopt};
    if (one.mode == entries) {
      forms[path.str()] = path.str() == bundle::kConfigFile ? config_forms(emission, file)
                                                            : Json{{"full", fresh_entries(path, file.bytes())}};
    }
    if (file.executable()) {
      executables.push_back(path.str());
    }
    if (!emission.out.project.contains(path)) {
      git_rules[path.str()] = file.bytes();
    }
  }
  Json base = Json::array();
  for (const auto& text : plan::merge_base_of(wanted)) {
    base.push_back(text.first.first.str());
  }
  return json_text({{"format", 1},
                    {"pack", emission.name()},
                    {"windows_runner", windows_runner},
                    {"files", bundle::records_json(records)},
                    {"executables", executables},
                    {"git_rules", git_rules},
                    {"base", base},
                    {"forms", forms}});
}

}  // namespace

void emit_plugin_manifest(Emission& emission) {
  const model::Identity& identity = emission.pack.identity;
  Json manifest = {{"name", identity.name},
                   {"version", identity.version},
                   {"description", identity.description},
                   {"author", {{"name", identity.author}}}};
  for (const auto& [key, value] :
       {std::pair{"homepage", identity.homepage}, {"repository", identity.repository}, {"license", identity.license}}) {
    if (!value.empty()) {
      manifest[key] = value;
    }
  }
  if (!identity.keywords.empty()) {
    manifest["keywords"] = identity.keywords;
  }
  manifest["skills"] = "./skills/";
  const Json listing = authors_listing(emission);
  manifest["interface"] = interface_of(emission, listing.at("interface"));
  manifest.update(listing, /*merge_objects=*/true);
  if (const std::string setup = setup_skill(emission); !setup.empty()) {
    manifest["extensions"]["com.openai"]["onboardingSkill"] = fmt::format("./skills/{}/SKILL.md", setup);
  }

  // Codex refreshes its cache only when the version changes. Semver allows one `+`.
  const std::string hash = sha256_hex(tree_hash(emission.out.plugin) + json_text(manifest)).substr(0, kHashDigits);
  manifest["version"] = identity.version + (contains(identity.version, "+") ? "." : "+") + hash;
  emission.add_to_plugin(RelPath(bundle::kPluginManifest), File(json_text(manifest)));
}

std::string setup_skill(const Emission& emission) {
  if (!emission.is_plugin() || emission.pack.scope != model::Scope::project || is_for_one_project(emission)) {
    return "";
  }
  std::string name = "setup";
  for (int number = 1; emission.vocabulary.skills.contains(name); ++number) {
    name = number == 1 ? "setup-project" : fmt::format("setup-project-{}", number);
  }
  return name;
}

void emit_setup(Emission& emission) {
  const std::string name = setup_skill(emission);
  if (name.empty()) {
    return;
  }
  const RelPath folder(name);
  const std::string description =
      fmt::format("Add the agents, instructions and settings of {} to this project.", emission.name());
  const bundle::HookCall call = call_of_pack(emission);
  const RelPath adapter = bundle::runner_folder(emission.name(), bundle::Layout::plugin);
  const bool has_runners = emission.out.plugin.contains(adapter / bundle::kHookTable);
  const RelPath runners = has_runners ? adapter : RelPath(bundle::kPluginSkills) / folder / "scripts";
  const std::string windows_runner =
      call.is_installed ? "" : fmt::format("{}/{}win32-x64.exe", runners.str(), bundle::kRunnerPrefix);
  const std::string body =
      embedded::filled("runtime/setup/SKILL.md",
                       {{"pack", emission.name()},
                        {"call", emission.vocabulary.call(name)},
                        {"windows_runner", call.is_installed ? "ccgs-pack" : "SKILL_FOLDER/../../" + windows_runner}});
  emission.add_skill_file(folder / "SKILL.md", File(skill_frontmatter(name, description, emission.notice()) + body));
  emission.add_skill_file(folder / model::kSkillPolicy, File(manual_only_policy(name, description, emission.notice())));
  const File script(bundle::launcher_script(call, "--run-setup", "../../../" + runners.str()), true);
  emission.add_skill_file(folder / bundle::kSetupScript, script);
  emission.add_skill_file(folder / bundle::kSetupPlan, File(plan_text(emission, windows_runner)));
  if (!has_runners) {
    add_runners(emission, runners);
  }
}

}  // namespace ccgs::emit
