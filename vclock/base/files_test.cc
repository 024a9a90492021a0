#include "vclock/base/files.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

#include "vclock/base/descriptor.h"

namespace lockstep::vclock {
namespace {

TEST(Files, StopAtTheLimit) {
  EXPECT_EQ(ReadStart("/dev/zero", 3).value(), std::string(3, '\0'));
  EXPECT_EQ(ReadFile("/dev/null", 1 << 20).value(), "");
  EXPECT_EQ(ReadFile("/dev/zero", 1 << 20).status().message(),
            "/dev/zero: too large: more than 1 MiB");
  EXPECT_TRUE(CheckFileSize(std::string(1 << 20, ' '), "f", 1 << 20).ok());
}

TEST(Files, LeaveTheRestOfAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor from(ends[0]);
  const Descriptor to(ends[1]);
  ASSERT_EQ(write(to.get(), "abcde", 5), 5);
  const std::string path = "/proc/self/fd/" + std::to_string(from.get());
  EXPECT_EQ(ReadStart(path, 2).value(), "ab");
  EXPECT_EQ(ReadStart(path, 3).value(), "cde");
}

TEST(Files, NameTheCauseOfAFailure) {
  EXPECT_EQ(ReadFile("/", 1 << 20).status().message(), "/: cannot be read: Is a directory");
  EXPECT_EQ(ReadStart("/no/such", 1, "no spec").status().message(),
            "no spec: No such file or directory");
}

}  // namespace
}  // namespace lockstep::vclock
