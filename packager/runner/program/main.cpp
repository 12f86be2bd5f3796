#include "os/environment.h"
#include "runner/runner.h"

int main(int argc, char** argv) {
  const auto status = ccgs::runner::run(ccgs::Strings(argv + 1, argv + argc));
  if (!status) {
    ccgs::os::write_error("ccgs-hook runs the hooks of a pack that ccgs-pack made. To try one by hand, use run.sh.\n");
  }
  return status.value_or(2);
}
