#include "tester/online/window.h"

namespace lockstep::online {

void WindowSet::Add(Window added) {
  if (added.empty()) return;
  const auto begin =
      std::ranges::lower_bound(windows_, added.first - kNanosecond, {}, &Window::last);
  auto end = begin;
  for (; end != windows_.end() && end->first <= added.last + kNanosecond; ++end) {
    added = {std::min(added.first, end->first), std::max(added.last, end->last)};
  }
  windows_.insert(windows_.erase(begin, end), added);
}

void WindowSet::Remove(Window removed) {
  if (removed.empty()) return;
  const auto begin = std::ranges::lower_bound(windows_, removed.first, {}, &Window::last);
  const auto end = std::ranges::upper_bound(windows_, removed.last, {}, &Window::first);
  if (begin == end) return;
  const Window before = {begin->first, removed.first - kNanosecond};
  const Window after = {removed.last + kNanosecond, (end - 1)->last};
  windows_.erase(begin, end);
  Add(before);
  Add(after);
}

void WindowSet::KeepWithin(Window kept) {
  for (Window& window : windows_) window = window.Within(kept);
  std::erase_if(windows_, [](Window window) { return window.empty(); });
}

bool WindowSet::Contains(vclock::Duration time) const {
  const auto found = std::ranges::lower_bound(windows_, time, {}, &Window::last);
  return found != windows_.end() && found->Contains(time);
}

}  // namespace lockstep::online
