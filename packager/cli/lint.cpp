#include "commands/lint.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/source_options.h"

namespace ccgs::cli {
namespace {

void run_lint(const Arguments& arguments, Outcome& outcome) {
  const commands::LintRequest request{.source = arguments.value("SOURCE").value_or("."),
                                      .options = source_options(arguments),
                                      .strict = arguments.has("--strict"),
                                      .sarif = arguments.value("--sarif"),
                                      .tool_version = CCGS_VERSION};
  if (request.sarif && request.sarif->empty()) {
    throw usage_error("`--sarif` is empty", "name a file, such as lint.sarif");
  }
  outcome.groups_by_code = !arguments.has("--all");
  const Strings packs = commands::lint_source(request, outcome.diagnostics);
  const std::size_t errors = outcome.diagnostics.count(Severity::error);
  const std::size_t warnings = outcome.diagnostics.count(Severity::warning);
  const std::size_t notes = outcome.diagnostics.count(Severity::note);
  outcome.result = {{"packs", packs}, {"errors", errors}, {"warnings", warnings}, {"notes", notes}};
  outcome.lines.push_back(fmt::format("{}: {}, {}, {}.",
                                      packs.size() == 1 ? packs.front() : counted(packs.size(), "pack"),
                                      counted(errors, "error"), counted(warnings, "warning"), counted(notes, "note")));
  if (errors == 0 && warnings + notes > 0) {
    outcome.lines.back() += " To hide one, list CODE or CODE:GLOB in the setting `lint.silence`.";
  }
}

}  // namespace

Command lint_command() {
  return {.name = "lint",
          .summary = "Say what a source would lose or break in Codex, and what it should not publish",
          .options = with_source_options(
              {kSource,
               {.name = "--all", .help = "Show every finding by file and line, not a few for each code"},
               {.name = "--sarif", .value_name = "FILE", .help = "Also write the findings as SARIF 2.1.0"},
               kStrictOption}),
          .examples = {"ccgs-pack lint", "ccgs-pack lint my-plugin --strict --sarif lint.sarif",
                       "ccgs-pack lint --set directory.zip=true"},
          .run = run_lint,
          .activity = "Checking the source"};
}

}  // namespace ccgs::cli
