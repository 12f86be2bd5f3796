#include "cli/app.h"
#include "runner/runner.h"

int main(int argc, char** argv) {
  // A pack with `hooks.runner = "installed"` starts this program in place of ccgs-hook.
  const auto status = ccgs::runner::run(ccgs::Strings(argv + 1, argv + argc));
  return status ? *status : ccgs::cli::run(argc, argv);
}
