#include "os/interrupt.h"

#include <array>
#include <atomic>
#include <csignal>
#include <tuple>

namespace ccgs::os {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};

struct SignalState {
  std::atomic<int> pending = 0;
  int holders = 0;
  std::array<void (*)(int), kSignals.size()> before{};
};

SignalState& state() {
  static SignalState state;
  return state;
}

}  // namespace

DeferredInterrupt::DeferredInterrupt() {
  if (state().holders++ > 0) {
    return;
  }
  for (std::size_t index = 0; const int number : kSignals) {
    const auto before = std::signal(number, [](int caught) { state().pending = caught; });
    if (before == SIG_IGN) {  // as under nohup
      std::ignore = std::signal(number, SIG_IGN);
    }
    state().before.at(index++) = before;
  }
}

DeferredInterrupt::~DeferredInterrupt() {
  if (--state().holders > 0) {
    return;
  }
  for (std::size_t index = 0; const int number : kSignals) {
    std::ignore = std::signal(number, state().before.at(index++));
  }
  if (const int caught = state().pending.exchange(0); caught != 0) {
    std::ignore = std::raise(caught);
  }
}

bool DeferredInterrupt::is_pending() { return state().pending != 0; }

}  // namespace ccgs::os
