#include "os/interrupt.h"

#include <array>
#include <atomic>
#include <csignal>
#include <tuple>

namespace ccgs::os {
namespace {

#ifdef _WIN32
constexpr std::array kSignals = {SIGINT, SIGBREAK};
#else
constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};
#endif

std::atomic<int> pending_signal = 0;
int deferrals = 0;
std::array<void (*)(int), kSignals.size()> usual_handlers{};

}  // namespace

DeferredInterrupt::DeferredInterrupt() {
  if (deferrals++ > 0) {
    return;
  }
  for (std::size_t index = 0; const int number : kSignals) {
    const auto before = std::signal(number, [](int caught) { pending_signal = caught; });
    if (before == SIG_IGN) {  // as under nohup
      std::ignore = std::signal(number, SIG_IGN);
    }
    usual_handlers.at(index++) = before;
  }
}

DeferredInterrupt::~DeferredInterrupt() {
  if (--deferrals > 0) {
    return;
  }
  for (std::size_t index = 0; const int number : kSignals) {
    std::ignore = std::signal(number, usual_handlers.at(index++));
  }
  if (const int caught = pending_signal.exchange(0); caught != 0) {
    std::ignore = std::raise(caught);
  }
}

bool DeferredInterrupt::is_pending() { return pending_signal != 0; }

}  // namespace ccgs::os
