// The calls of environment.h that the runner makes, for Windows.
#include "os/environment.h"

#include <cstdlib>

#include "util/diagnostic.h"

namespace ccgs::os {

void set_environment(const std::string& name, const std::string& value) { ::_putenv_s(name.c_str(), value.c_str()); }

std::filesystem::path home_directory() {
  if (const auto home = environment("USERPROFILE")) {
    return *home;
  }
  throw Failure({.code = "no-home", .message = "cannot tell where your home folder is", .hint = "set USERPROFILE"});
}

}  // namespace ccgs::os
