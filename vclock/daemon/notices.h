// Says aloud what cannot be virtualised: once, with the program's name.
#ifndef VCLOCK_DAEMON_NOTICES_H_
#define VCLOCK_DAEMON_NOTICES_H_

#include <string>

#include "absl/container/flat_hash_set.h"
#include "vclock/page/request.h"

namespace lockstep::vclock {

// What follows the program's name in the notice.
std::string Explain(Notice notice, int pid);

class Notices {
 public:
  void SayOnce(const std::string& program, const std::string& predicate);

 private:
  absl::flat_hash_set<std::string> said_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_NOTICES_H_
