#pragma once

#include <fmt/core.h>

#include <vector>

#include "cli/command.h"
#include "install/release_trust.h"
#include "source/source_settings.h"
#include "util/unicode.h"

/// The options and output that mean the same in every command that takes a SOURCE or a RELEASE.
namespace ccgs::cli {

inline const Option kSource = {.name = "SOURCE",
                               .help = "A folder, a git URL[#REF], or builtin:studio-kit (default: .)"};

inline const Option kRemoteOption = {.name = "--remote",
                                     .help = "Also fetch a marketplace's plugins that live in other repositories"};

[[nodiscard]] inline std::vector<Option> with_settings_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{.name = "--config", .value_name = "FILE", .help = "Settings to use instead of the source's ccgs-pack.toml"},
       {.name = "--set", .value_name = "KEY=VALUE", .help = "Override one setting", .repeats = true}});
  return options;
}

[[nodiscard]] inline std::vector<Option> with_source_options(std::vector<Option> options) {
  options.push_back({.name = "--pack",
                     .value_name = "NAME",
                     .help = "Only these packs; a Claude marketplace can hold several",
                     .repeats = true});
  return with_settings_options(std::move(options));
}

[[nodiscard]] inline std::optional<bundle::Layout> chosen_layout(const Arguments& arguments) {
  const auto typed = arguments.value("--layout");
  if (!typed) {
    return std::nullopt;
  }
  for (const bundle::Layout layout : {bundle::Layout::loose, bundle::Layout::plugin}) {
    if (to_lower(*typed) == name_of(layout)) {
      return layout;
    }
  }
  throw usage_error(fmt::format("there is no layout `{}`", *typed), "use `loose` or `plugin`");
}

/// The options whose values a project keeps for later runs.
[[nodiscard]] inline std::vector<Option> with_choice_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{.name = "--skill",
                   .value_name = "NAME",
                   .help = "Only these skills, by name or glob, and what they need",
                   .many = true},
                  {.name = "--agent", .value_name = "NAME", .help = "Only these agents, likewise", .many = true},
                  kRemoteOption,
                  {.name = "--forget-settings", .help = "Drop the settings and the part that earlier runs gave"}});
  return options;
}

[[nodiscard]] inline source::SourceOptions source_options(const Arguments& arguments) {
  Strings assignments = arguments.values("--set");
  for (const std::string kind : {"skill", "agent"}) {
    if (arguments.has("--" + kind)) {
      assignments.push_back(fmt::format("part.{}s={}", kind, join(arguments.values("--" + kind), ",")));
    }
  }
  assignments.insert(assignments.end(), arguments.has("--remote") ? 1 : 0, "source.remote=true");
  return {arguments.value("--config"), assignments, split_list(join(arguments.values("--pack"), ","), ",")};
}

inline const Option kSourceOrRelease = {
    .name = "SOURCE",
    .help = "A folder, a git URL[#REF], builtin:studio-kit, a release archive, or a channel[#VERSION] (default: .)"};
inline const Option kPubkeyOption = {
    .name = "--pubkey",
    .value_name = "FILE",
    .help = "The signer's public key: a file, or the base64 key itself (default: the trusted keys)"};

[[nodiscard]] inline std::vector<Option> with_trust_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {kPubkeyOption,
                  {.name = "--allow-unsigned", .help = "Accept a release that has no signature"},
                  {.name = "--allow-downgrade", .help = "Accept a version older than the one installed"},
                  {.name = "--allow-new-origin", .help = "Accept another git repository or channel than last time"},
                  {.name = "--allow-new-signer", .help = "Accept another signer than last time, or none"}});
  return options;
}

[[nodiscard]] inline install::TrustOptions trust_options(const Arguments& arguments) {
  return {.pubkey = arguments.value("--pubkey"),
          .allow_unsigned = arguments.has("--allow-unsigned"),
          .allow_downgrade = arguments.has("--allow-downgrade"),
          .allow_new_signer = arguments.has("--allow-new-signer"),
          .allow_new_origin = arguments.has("--allow-new-origin")};
}

/// Adds a line, after `indent`, if the pack came from a release.
inline void describe_release(bundle::Origin origin, std::string_view indent, Strings& lines) {
  if (origin.contains(install::kReleaseKey)) {
    const std::string signer = origin[install::kSignerKey];
    lines.push_back(printable(fmt::format("{}release {}, {}", indent, origin[install::kReleaseKey],
                                          signer.empty() ? "unsigned" : "signed by key " + signer)));
    lines.back() += origin.contains(install::kAddressKey) ? printable(", at " + origin[install::kAddressKey]) : "";
  }
}

}  // namespace ccgs::cli
