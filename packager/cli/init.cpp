#include "commands/init.h"

#include <fmt/core.h>

#include "cli/commands.h"

namespace ccgs::cli {
namespace {

void run_init(const Arguments& arguments, Outcome& outcome) {
  const std::string file = commands::init_settings(arguments.value("SOURCE").value_or(".")).string();
  outcome.result = {{"file", file}};
  outcome.lines = {fmt::format("Wrote {}. It changes nothing until you uncomment a setting.", file)};
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary = "Write a commented ccgs-pack.toml",
          .options = {{.name = "SOURCE", .help = "The folder to write it in (default: .)"}},
          .examples = {"ccgs-pack init", "ccgs-pack init my-studio"},
          .run = run_init};
}

}  // namespace ccgs::cli
