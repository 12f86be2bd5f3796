#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

namespace ccgs {

/// Sets how many threads share a step, in place of one for each core.
void set_thread_count(std::size_t count);

/// Calls `work(0)` to `work(count - 1)` on a few threads. If calls throw, the exception of the lowest index is rethrown
/// once all have ended, so the result never depends on timing.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

/// `work(item)` for each item, in the items' order.
template <typename Item, typename Work>
[[nodiscard]] auto parallel_map(const std::vector<Item>& items, const Work& work) {
  std::vector<std::invoke_result_t<Work, const Item&>> results(items.size());
  parallel_for(items.size(), [&](std::size_t index) { results[index] = work(items[index]); });
  return results;
}

}  // namespace ccgs
