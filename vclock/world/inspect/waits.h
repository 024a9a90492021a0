// Who waits for what, and whether anything outside the world could end such a wait.
#ifndef VCLOCK_WORLD_INSPECT_WAITS_H_
#define VCLOCK_WORLD_INSPECT_WAITS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "vclock/page/page.h"
#include "vclock/world/inspect/site.h"

namespace lockstep::vclock {

// What can end a wait. Each is less confined than the one before.
enum class Awaits : uint8_t {
  kMember,
  kSignal,   // It has asked for one, and has no child to send it.
  kOutside,  // Or it cannot be told.
};

struct ThreadWait {
  std::string thread;
  std::string object;  // Such as "the mutex lock, which thread 2 holds". Empty if it does not wait.
  Site site;
};

// The least confined of all the threads' waits. Only the world's daemon may call these.
Awaits SurveyWaits(Page& page);

// In the order of the threads' births.
std::vector<ThreadWait> ListWaits(Page& page);

// An indented paragraph for each of the first threads, with no newline at the end.
std::string Describe(const std::vector<ThreadWait>& waits);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_INSPECT_WAITS_H_
