#include "util/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include <system_error>

namespace ccgs {
namespace {

constexpr unsigned kMostThreads = 4;  // more gain little, and each costs memory
std::size_t thread_count = std::min(std::thread::hardware_concurrency(), kMostThreads);

}  // namespace

void set_thread_count(std::size_t count) { thread_count = count; }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> errors(count);
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        errors[index] = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < std::min(thread_count, count)) {
        helpers.emplace_back(drain);
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the threads that did start do all the work
    }
    drain();
  }
  for (const std::exception_ptr& error : errors) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
}

}  // namespace ccgs
