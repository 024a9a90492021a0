#ifndef VCLOCK_BASE_NAME_CLAIM_H_
#define VCLOCK_BASE_NAME_CLAIM_H_

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <optional>
#include <string>

#include "vclock/base/descriptor.h"

namespace lockstep::vclock {

// A lock among the processes of a machine that leaves no file: a socket's abstract name, which the
// kernel frees however we end. Nothing if another has it. Any other error gives an empty claim.
inline std::optional<Descriptor> ClaimName(const std::string& name) {
  Descriptor claim(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_un address = {.sun_family = AF_UNIX};
  const size_t size = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  if (bind(claim.get(), reinterpret_cast<sockaddr*>(&address),
           offsetof(sockaddr_un, sun_path) + 1 + size) == 0) {
    return claim;
  }
  return errno == EADDRINUSE ? std::nullopt : std::optional(Descriptor());
}

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_NAME_CLAIM_H_
