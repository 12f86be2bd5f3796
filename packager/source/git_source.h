#pragma once

#include <optional>
#include <string>

#include "os/disk.h"
#include "os/interrupt.h"
#include "source/git_url.h"
#include "util/diagnostic.h"

namespace ccgs::source {

/// One commit of a repository, in a temporary folder that is removed with this object.
struct GitCheckout {
  /// Throws a `Failure` (missing-program, cannot-fetch, no-such-ref).
  explicit GitCheckout(const GitUrl& url);

  os::DeferredInterrupt interrupt;  // first, so that the folder is gone before Ctrl-C takes effect
  os::TempDirectory temporary;
  os::Path repository;  // beside the files, so that no link or layer can read it
  os::Path folder;
  std::string commit;
  Diagnostics gaps;  // submodules and LFS pointers, with places inside `folder`
};

}  // namespace ccgs::source
