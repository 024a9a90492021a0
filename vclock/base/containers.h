// What C++20's ranges lack for vectors.
#ifndef VCLOCK_BASE_CONTAINERS_H_
#define VCLOCK_BASE_CONTAINERS_H_

#include <algorithm>
#include <functional>
#include <vector>

namespace lockstep {

// What `make`, a function or a member, gives for each item, in order.
auto Map(const auto& items, const auto& make) {
  std::vector<std::decay_t<decltype(std::invoke(make, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) results.push_back(std::invoke(make, item));
  return results;
}

auto KeysOf(const auto& map) {
  return Map(map, [](const auto& entry) { return entry.first; });
}

// Returns the new item's position.
template <typename Item>
int Append(std::vector<Item>& items, Item item) {
  items.push_back(std::move(item));
  return static_cast<int>(items.size()) - 1;
}

// Moves all of `more` to the end.
template <typename Item>
void Extend(std::vector<Item>& items, std::vector<Item> more) {
  std::ranges::move(more, std::back_inserter(items));
}

// Keeps the items for which `narrow` is true. Unlike std::erase_if's predicate, it may change them.
template <typename Item>
void KeepIf(std::vector<Item>& items, const auto& narrow) {
  auto kept = items.begin();
  for (Item& item : items) {
    if (!narrow(item)) continue;
    if (&*kept != &item) *kept = std::move(item);
    ++kept;
  }
  items.erase(kept, items.end());
}

template <typename Item>
void SortUnique(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace lockstep

#endif  // VCLOCK_BASE_CONTAINERS_H_
