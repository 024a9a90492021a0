// Guards against nodes that run away. The devices of a network share one, and stop at the first
// limit that any of them finds passed.
#ifndef VCLOCK_NET_QUOTA_H_
#define VCLOCK_NET_QUOTA_H_

#include <cstddef>
#include <string>

#include "absl/strings/str_cat.h"

namespace lockstep::net {

class Quota {
 public:
  // Counts what the node has printed or sent.
  void Spend(int node, size_t bytes) {
    constexpr size_t kMostBytesInARound = size_t{64} << 20;
    spent_ += bytes;
    if (spent_ <= kMostBytesInARound || exceeded()) return;
    flooded_ = true;
    Exceed(absl::StrCat("node ", node, " kept printing or sending without letting time pass"));
  }

  // All nodes have come to rest.
  void Renew() { spent_ = 0; }

  // `why` is a clause. The first stands.
  void Exceed(std::string why) {
    if (!exceeded()) why_ = std::move(why);
  }

  bool exceeded() const { return !why_.empty(); }
  bool flooded() const { return flooded_; }  // It was Spend() that found it.
  const std::string& why() const { return why_; }

 private:
  size_t spent_ = 0;
  bool flooded_ = false;
  std::string why_;
};

}  // namespace lockstep::net

#endif  // VCLOCK_NET_QUOTA_H_
