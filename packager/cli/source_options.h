#pragma once

#include <vector>

#include "cli/command.h"
#include "source/source_settings.h"

/// The options that mean the same in every command that takes a SOURCE.
namespace ccgs::cli {

[[nodiscard]] inline Option source_argument(std::string name, bool many = false) {
  return {
      .name = std::move(name), .help = "A folder, a git URL[#REF], or builtin:studio-kit (default: .)", .many = many};
}

[[nodiscard]] inline std::vector<Option> with_source_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{.name = "--pack",
        .value_name = "NAME",
        .help = "Only these packs; a Claude marketplace can hold several",
        .repeats = true},
       {.name = "--config", .value_name = "FILE", .help = "Settings to use instead of the source's ccgs-pack.toml"},
       {.name = "--set", .value_name = "KEY=VALUE", .help = "Override one setting", .repeats = true}});
  return options;
}

[[nodiscard]] inline source::SourceOptions source_options(const Arguments& arguments) {
  return {arguments.value("--config"), arguments.values("--set"),
          split_list(join(arguments.values("--pack"), ","), ",")};
}

}  // namespace ccgs::cli
