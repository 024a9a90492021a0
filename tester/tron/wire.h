// TCP connections that carry TRON's big-endian integers and short strings. They are not an
// adapter::Endpoint, which is for a spec's addresses: a thread blocks on its connection to the
// clock, and a host may have several addresses, of which each is tried.
#ifndef TESTER_TRON_WIRE_H_
#define TESTER_TRON_WIRE_H_

#include <poll.h>

#include <cstdint>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/real_time.h"

namespace lockstep::tron {

using vclock::Descriptor;
using vclock::Duration;

// How long to keep trying a port that nobody listens on yet.
inline constexpr Duration kConnectPatience = std::chrono::seconds(20);

absl::StatusOr<Descriptor> Listen(const std::string& address, int port);
int PortOf(const Descriptor& listener);

// Gives no valid descriptor if nobody is waiting.
absl::StatusOr<Descriptor> Accept(const Descriptor& listener);

// One attempt. The error is Unavailable if another may succeed.
absl::StatusOr<Descriptor> Connect(const std::string& host, int port);

// Between two attempts it calls `wait_until`.
absl::StatusOr<Descriptor> ConnectPatiently(
    const std::string& host, int port,
    absl::FunctionRef<absl::Status(vclock::RealInstant)> wait_until);

// In one call, which does not block. False if the peer has gone, or has stopped reading.
bool SendAtOnce(const Descriptor& socket, absl::string_view bytes);

std::string Int16(uint16_t number);
std::string Int32(int32_t number);

// Cut to 127 bytes, since clients read the length as signed.
std::string ShortString(absl::string_view text);

// Reads fields off the front of some bytes. Past their end it gives zeros, and is not complete.
class Fields {
 public:
  explicit Fields(absl::string_view bytes) : rest_(bytes) {}

  uint8_t Byte() { return static_cast<uint8_t>(Number(1)); }
  uint16_t Int16() { return static_cast<uint16_t>(Number(2)); }
  int32_t Int32() { return static_cast<int32_t>(Number(4)); }
  int64_t Int64() { return static_cast<int64_t>(Number(8)); }
  std::string String() { return std::string(Take(Byte())); }

  bool complete() const { return complete_; }
  absl::string_view rest() const { return rest_; }

 private:
  absl::string_view Take(size_t count);
  uint64_t Number(size_t width);

  absl::string_view rest_;
  bool complete_ = true;
};

// "00 00 01", of the first few.
std::string Hex(absl::string_view bytes);

// During `work`, SIGINT, SIGTERM and SIGHUP are noted instead of ending the process.
void NoteInterruptsDuring(absl::FunctionRef<void()> work);

// The signal, or 0.
int CaughtInterrupt();

// Cancelled, once there has been one.
absl::Status CheckInterrupts();

// Lets that check pass until the next one, for tidying up.
void ResumeAfterInterrupt();

// Like poll, and says whether any is ready. It may return early, so that a loop sees an interrupt.
bool AwaitReadable(std::span<pollfd> watched, Duration patience);

}  // namespace lockstep::tron

#endif  // TESTER_TRON_WIRE_H_
