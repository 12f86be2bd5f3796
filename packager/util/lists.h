#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <type_traits>
#include <vector>

/// Lists made from other lists. C++20 has views for this, but no way to turn one into a vector.
namespace ccgs {

/// `make(item)` for each item, in order. `make` may be a pointer to a member.
template <typename Items, typename Make>
[[nodiscard]] auto list_of(const Items& items, const Make& make) {
  std::vector<std::decay_t<decltype(std::invoke(make, *std::begin(items)))>> list;
  std::ranges::transform(items, std::back_inserter(list), make);
  return list;
}

template <typename Map>
[[nodiscard]] std::vector<typename Map::key_type> keys_of(const Map& map) {
  return list_of(map, &Map::value_type::first);
}

/// The items for which `fits(item)` holds, in order.
template <typename Items, typename Fits>
[[nodiscard]] auto items_where(const Items& items, const Fits& fits) {
  std::vector<typename Items::value_type> list;
  std::ranges::copy_if(items, std::back_inserter(list), fits);
  return list;
}

}  // namespace ccgs
