// Each method of a queue takes its lock, but a caller needs two of them to hold together.
#include <deque>
#include <mutex>
#include <thread>

#include "tests/races/programs/race.h"

namespace {

class Queue {
 public:
  bool Empty() {
    const std::lock_guard guard(mutex_);
    return items_.empty();
  }

  bool Pop() {
    const std::lock_guard guard(mutex_);
    if (items_.empty()) return false;
    items_.pop_front();
    return true;
  }

 private:
  std::mutex mutex_;
  std::deque<int> items_ = {1, 2};
};

}  // namespace

int main(int count, char** words) {
  ReadKind(count, words);
  Queue queue;
  std::mutex turn;
  const auto drain = [&] {
    while (true) {
      std::unique_lock both(turn, std::defer_lock);
      if (fixed) both.lock();
      if (queue.Empty()) return;
      Expect(queue.Pop(), "an empty queue was popped");
    }
  };
  std::thread other(drain);
  drain();
  other.join();
  return 0;
}
