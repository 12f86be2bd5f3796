#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "emit/emission.h"
#include "util/hash.h"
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

Json interface_of(Emission& emission) {
  const model::Identity& identity = emission.pack.identity;
  const std::string hash = sha256_hex(identity.name);
  const auto& own_icon = emission.pack.icon;
  const RelPath icon("assets/plugin-icon" + (own_icon ? own_icon->source.extension() : ".svg"));
  emission.add_to_plugin(icon, own_icon ? File(own_icon->file.bytes()) : File(generated_icon(hash)));
  const std::string description = one_line(identity.description);
  Json interface = {{"displayName", identity.display_name},
                    {"shortDescription", shortened(description.substr(0, description.find(". ")), kShortDescription)},
                    {"longDescription", identity.description},
                    {"developerName", identity.author},
                    {"category", identity.category},
                    {"capabilities", {"Interactive", "Read", "Write"}},
                    {"brandColor", colour_of(hash)},
                    {"composerIcon", "./" + icon.str()},
                    {"logo", "./" + icon.str()}};
  if (!identity.homepage.empty()) {
    interface["websiteURL"] = identity.homepage;
  }
  if (const std::string& start = emission.out.descriptor.start; !start.empty()) {
    interface["defaultPrompt"] = Json::array({emission.vocabulary.call(start)});
  }
  return interface;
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
  manifest["interface"] = interface_of(emission);
  if (const std::string setup = setup_skill(emission); !setup.empty()) {
    manifest["extensions"]["com.openai"]["onboardingSkill"] = fmt::format("./skills/{}/SKILL.md", setup);
  }

  // Codex refreshes its cache only when the version changes. Semver allows one `+`.
  const std::string hash = sha256_hex(tree_hash(emission.out.plugin) + json_text(manifest)).substr(0, kHashDigits);
  manifest["version"] = identity.version + (contains(identity.version, "+") ? "." : "+") + hash;
  emission.add_to_plugin(RelPath(bundle::kPluginManifest), File(json_text(manifest)));
}

}  // namespace ccgs::emit
