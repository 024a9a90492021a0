// The gMAC protocol, apart from any hardware. All times are ticks of the node's own crystal.
//
// Time is cut into frames of slots. In the first few slots of a frame a node listens, and in one of
// them it sends. It sleeps through the rest. No clock is the master: each node corrects its
// position in the frame by the messages that it hears.
#ifndef DEMOS_GMAC_MAC_H_
#define DEMOS_GMAC_MAC_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace gmac {

inline constexpr int64_t kTicksPerSecond = 32'768;
inline constexpr int kSlotTicks = 29;
inline constexpr int kActiveSlots = 10;
inline constexpr int kFrameTicks = 1129 * kSlotTicks;
inline constexpr int kActiveTicks = kActiveSlots * kSlotTicks;

// Median corrects the position here, when the last message has long ended.
inline constexpr int kCorrectionTick = kFrameTicks / 2;

struct Settings {
  int slot = 0;
  int guard = 9;  // A sender is silent for so many ticks at the start of its slot,
  int tail = 9;   // and for so many at the end.
  bool median = false;
  std::string fault;
};

// The radio takes a tick for each byte. A message's first byte is its sender's slot.
using Message = std::vector<uint8_t>;

// The slots that the receiver was in at the first and the last tick of a message.
struct Heard {
  int first_slot = 0;
  int last_slot = 0;
};

class Mac {
 public:
  enum class Task { kWake, kSend, kCorrect };

  explicit Mac(Settings settings) : settings_(std::move(settings)) {}

  int64_t frame() const { return frame_; }

  // When Step() is due. Nothing else needs the processor, so there is no periodic interrupt.
  int64_t due() const {
    if (task_ == Task::kWake) return frame_start_;
    if (task_ == Task::kCorrect) return frame_start_ + kCorrectionTick;
    const int slot = settings_.slot + (settings_.fault == "wrong-slot" ? 1 : 0);
    return frame_start_ + (slot * kSlotTicks) + settings_.guard -
           (settings_.fault == "short-guard" ? 1 : 0);
  }

  // Returns the task that was due.
  Task Step() {
    const Task done = task_;
    if (done == Task::kWake) {
      task_ = Task::kSend;
    } else if (done == Task::kSend && settings_.median) {
      task_ = Task::kCorrect;
    } else {
      if (done == Task::kCorrect) Correct();
      frame_start_ += kFrameTicks;
      ++frame_;
      task_ = Task::kWake;
    }
    return done;
  }

  // It fills the slot from the guard to the tail.
  Message Compose() const {
    Message message(kSlotTicks - settings_.guard - settings_.tail);
    message.front() = static_cast<uint8_t>(settings_.slot);
    return message;
  }

  // The radio hands a message over at its end, so its length tells when it began.
  Heard Receive(int64_t now, const Message& message) {
    const int64_t began = now - std::ssize(message);
    const int first_slot = PositionAt(began) / kSlotTicks;
    const bool missed = settings_.fault == "missed-sync" && first_slot == kActiveSlots - 1;
    if (first_slot < kActiveSlots && !missed) {
      if (settings_.median) {
        const int expected_end = ((message.front() + 1) * kSlotTicks) - settings_.tail;
        errors_.push_back(expected_end - PositionAt(now));
      } else {
        // The tick that followed its start was tick guard + 1 of the slot, whatever we had counted.
        frame_start_ -= settings_.guard + 1 - (PositionAt(began + 1) % kSlotTicks);
      }
    }
    return {first_slot, PositionAt(now) / kSlotTicks};
  }

 private:
  int PositionAt(int64_t tick) const {
    return static_cast<int>((((tick - frame_start_) % kFrameTicks) + kFrameTicks) % kFrameTicks);
  }

  // By half the first error of one or two, or half the median of more, rounded towards zero. The
  // median of an even number is the upper of the middle two.
  void Correct() {
    if (errors_.empty()) return;
    if (errors_.size() > 2) std::ranges::sort(errors_);
    frame_start_ -= errors_[errors_.size() > 2 ? errors_.size() / 2 : 0] / 2;
    errors_.clear();
  }

  Settings settings_;
  Task task_ = Task::kWake;
  int64_t frame_ = 0;        // That the task belongs to,
  int64_t frame_start_ = 0;  // and its first tick.
  std::vector<int> errors_;  // Positive where we are behind the sender.
};

}  // namespace gmac

#endif  // DEMOS_GMAC_MAC_H_
