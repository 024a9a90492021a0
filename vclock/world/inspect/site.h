// Where a thread is, as its author would say it: the call that it makes, and in which function.
#ifndef VCLOCK_WORLD_INSPECT_SITE_H_
#define VCLOCK_WORLD_INSPECT_SITE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "vclock/page/slot.h"
#include "vclock/world/inspect/process_view.h"

namespace lockstep::vclock {

// It stays valid when the process has gone.
struct Site {
  struct Frame {
    std::string function;  // Empty if it has no symbol.
    std::string file;
    uint64_t address = 0;  // Of the call, in the file.
    bool has_lines = false;
  };

  // `fallback` is the call's name if no symbol tells it.
  static Site Of(const ProcessView& process, Registers registers, std::string fallback);

  // "pthread_mutex_lock in Withdraw (bank.c:12), from main (bank.c:30)". Source lines and inlined
  // functions need addr2line, which this may run.
  std::string Text() const;

  std::string call;           // Such as "pthread_mutex_lock".
  std::vector<Frame> frames;  // The innermost, but for those in libc and its like.
};

// "thread 2 (bank)", by the number that --switches takes. A name that the thread has given itself
// follows the program's.
std::string ThreadLabel(uint64_t number, const Name& program, const std::string& own_name = "");
std::string ThreadLabel(const Slot& slot);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_INSPECT_SITE_H_
