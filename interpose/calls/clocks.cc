#include "interpose/calls/clocks.h"

#include <sys/sysinfo.h>
#include <sys/timex.h>

#include "interpose/calls/spin.h"
#include "interpose/runtime/preemption.h"
#include "interpose/runtime/times.h"
#include "interpose/runtime/waiter.h"

namespace lockstep::shim {
namespace {

Duration Reading(Duration origin, PollPrice price = kClockRead) {
  if (globals.races) PassSwitchPoint(SYS_clock_gettime);
  CountPoll(price);
  return origin + LocalNow().time_since_epoch();
}

Duration WallTime(PollPrice price = kClockRead) {
  return Reading(World().settings.wall_at_start, price);
}

Duration Uptime() { return Reading(OriginOf(CLOCK_BOOTTIME).value_or(kUptimeAtStart)); }

bool IsCoarse(clockid_t clock) {
  return clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_REALTIME_COARSE;
}

long Sleep(const Call& call, LocalInstant deadline, timespec* left) {
  Waiter waiter(call, InWorld(deadline));
  if (waiter.expired()) {
    YieldAsPoll(call.number);
    return 0;
  }
  if (waiter.Sleep() == kTimedOut) return 0;
  return left != nullptr && CopyOut(ToTimespec(TimeLeft(deadline)), left) != 0 ? -EFAULT : -EINTR;
}

}  // namespace

long ReadClock(clockid_t clock, timespec* reading) {
  const std::optional<Duration> origin = OriginOf(clock);
  if (!origin) return Sys(SYS_clock_gettime, clock, reading);
  *reading = ToTimespec(Reading(*origin, IsCoarse(clock) ? kCoarseRead : kClockRead));
  return 0;
}

long ReadTimeOfDay(timeval* reading, void* zone) {
  if (reading != nullptr) *reading = ToTimeval(WallTime());
  return zone == nullptr ? 0 : Sys(SYS_gettimeofday, 0, zone);
}

long ReadSeconds(time_t* reading) {
  const time_t seconds = ToTimespec(WallTime(kCoarseRead)).tv_sec;
  if (reading != nullptr) *reading = seconds;
  return seconds;
}

// The kernel goes first in these, to check the arguments.

long ClockGettime(Call& call) {
  const long result = CallKernel(call);
  return result != 0 ? result : ReadClock(call.Int(0), call.Pointer<timespec>(1));
}

long Gettimeofday(Call& call) {
  const long result = CallKernel(call);
  return result != 0 ? result : ReadTimeOfDay(call.Pointer<timeval>(0), nullptr);
}

long Time(Call& call) {
  const long result = CallKernel(call);
  return result < 0 ? result : ReadSeconds(call.Pointer<time_t>(0));
}

long Times(Call& call) {
  constexpr Duration kTick = std::chrono::milliseconds(10);
  return CallKernel(call) == -EFAULT ? -EFAULT : Uptime() / kTick;
}

long Sysinfo(Call& call) {
  const long result = CallKernel(call);
  if (result == 0) {
    call.Pointer<struct sysinfo>(0)->uptime =
        std::chrono::ceil<std::chrono::seconds>(Uptime()).count();
  }
  return result;
}

// The kernel would set the host's clock, to a virtual time.
long SetClock(Call& /*call*/) {
  Say(vclock::Notice::kSetsClock);
  return -EPERM;
}

long Adjtimex(Call& call) {
  auto* state = call.Pointer<timex>(call.number == SYS_adjtimex ? 0 : 1);
  if (!Readable(state, sizeof(timex))) return -EFAULT;
  if (state->modes != 0 && state->modes != ADJ_OFFSET_SS_READ) return SetClock(call);
  const long result = CallKernel(call);
  if (result >= 0) {
    const timespec now = ToTimespec(WallTime());
    state->time = {now.tv_sec, (state->status & STA_NANO) != 0 ? now.tv_nsec : now.tv_nsec / 1000};
  }
  return result;
}

long Nanosleep(Call& call) {
  Duration span{};
  if (const long error = ReadDuration(call.Pointer<timespec>(0), &span)) return error;
  return Sleep(call, After(span), call.Pointer<timespec>(1));
}

long ClockNanosleep(Call& call) {
  const clockid_t clock = call.Int(0);
  const bool cannot_sleep = clock == CLOCK_MONOTONIC_RAW || IsCoarse(clock);
  if (!OriginOf(clock) || cannot_sleep) return CallKernel(call);
  Duration time{};
  if (const long error = ReadDuration(call.Pointer<timespec>(2), &time)) return error;
  if ((call.Int(1) & TIMER_ABSTIME) != 0) return Sleep(call, At(time, clock), nullptr);
  return Sleep(call, After(time), call.Pointer<timespec>(3));
}

}  // namespace lockstep::shim
