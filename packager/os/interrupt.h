#pragma once

namespace ccgs::os {

/// While one lives, Ctrl-C and its kin wait, so that destructors can clean up; the last one to go then ends the
/// process by that signal. Programs that we run still get the terminal's Ctrl-C at once. For the main thread.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  ~DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;

  [[nodiscard]] static bool is_pending();
};

}  // namespace ccgs::os
