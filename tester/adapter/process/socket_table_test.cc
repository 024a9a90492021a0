#include "tester/adapter/process/socket_table.h"

#include <netinet/in.h>
#include <sys/stat.h>

#include <array>
#include <thread>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "vclock/base/descriptor.h"

namespace lockstep::adapter {
namespace {

using vclock::Descriptor;

Descriptor Listening(int type) {
  const sockaddr_in any_port = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  Descriptor made(socket(AF_INET, type | SOCK_CLOEXEC, 0));
  std::ignore = bind(made.get(), reinterpret_cast<const sockaddr*>(&any_port), sizeof any_port);
  listen(made.get(), 1);
  return made;
}

// The kernel's list then shifts while it is read.
TEST(SocketTable, FindsAListenerWhileOtherSocketsComeAndGo) {
  for (const int type : {SOCK_DGRAM, SOCK_STREAM}) {
    const std::jthread churn([type](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        std::array<Descriptor, 400> others;
        for (Descriptor& other : others) other = Listening(type);
      }
    });
    for (int round = 0; round < 40; ++round) {
      const Descriptor listener = Listening(type);
      SocketAddress address;
      struct stat status;
      ASSERT_EQ(getsockname(listener.get(), address.get(), &address.size), 0);
      ASSERT_EQ(fstat(listener.get(), &status), 0);
      ASSERT_THAT(ListenersAt(address, type), testing::Contains(std::to_string(status.st_ino)));
    }
  }
}

}  // namespace
}  // namespace lockstep::adapter
