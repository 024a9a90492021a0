// An FMU whose every variable has a closed form, and which can be told to misbehave.
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "demos/cooler/fmu/physics.h"

// In the order of probe.cc's list.
enum {
  kRate,
  kCount,
  kLeak,
  kPeriod,
  kMark,
  kMishap,
  kOnset,
  kLevel,
  kWave,
  kEcho,
  kFull,
  kSteps,
  kPulseAt,
  kPulseLength,
  kPulse,
  kDistance,
  kOwnTime
};

enum { kNone, kCrash, kHang, kError, kExit, kNan, kForgetsState, kChatters, kBursts, kRoundsTime };

const double kStartValues[kMostValues] = {[kPeriod] = 10, [kMark] = 1e9, [kPulseAt] = 1e9};

static enum Progress Misbehave(double* values) {
  static int calls = 0;  // No rollback restores this.
  if (values[kMishap] == kForgetsState) {
    values[kWave] = ++calls;
    return kArrived;
  }
  puts("the probe feels unwell");
  if (values[kMishap] == kCrash) raise(SIGSEGV);
  if (values[kMishap] == kHang && creat("hung", 0600) >= 0) pause();
  if (values[kMishap] == kExit) exit(7);
  if (values[kMishap] == kNan) values[kLevel] = NAN;
  if (values[kMishap] == kChatters) printf("%0100000d\n", 0);
  return values[kMishap] == kError ? kFailed : kArrived;
}

static double NextEdge(const double* values, double time) {
  const double fall = values[kPulseAt] + values[kPulseLength];
  return time < values[kPulseAt] ? values[kPulseAt] : time < fall ? fall : INFINITY;
}

// The level rises at the rate, and leaks in proportion. With no leak, the mark is an event. So are
// the edges of the pulse.
enum Progress Advance(double* values, double* time, double last) {
  const double edge = NextEdge(values, *time);
  const double end = fmin(last, edge);
  const double gap = values[kMark] - values[kLevel];
  const int fills = values[kLeak] == 0 && gap > 0 && values[kRate] * (end - *time) >= gap;
  const double stop = fills ? fmin(*time + (gap / values[kRate]), end) : end;
  const double slope = values[kRate] - (values[kLeak] * values[kLevel]);
  const double length = stop - *time;
  values[kLevel] +=
      slope * (values[kLeak] == 0 ? length : -expm1(-values[kLeak] * length) / values[kLeak]);
  if (fills) values[kLevel] = values[kMark];
  values[kWave] = sin(2 * M_PI * stop / values[kPeriod]);
  values[kDistance] = fabs(stop - values[kPulseAt]);
  values[kSteps] += 1;
  *time = stop;
  values[kOwnTime] = stop;
  if (values[kMishap] == kRoundsTime) {
    values[kWave] = values[kOwnTime] = floor((stop * 5) + 1e-3) / 5;
    return kArrived;
  }
  if (values[kMishap] == kBursts) return values[kLevel] > values[kOnset] ? kFailed : kArrived;
  if (values[kMishap] != kNone && stop > values[kOnset]) return Misbehave(values);
  return fills || stop == edge ? kAtEvent : kArrived;
}

void React(double* values, double time) {
  values[kEcho] = values[kCount];
  values[kPulse] = time >= values[kPulseAt] && time < values[kPulseAt] + values[kPulseLength];
  values[kDistance] = fabs(time - values[kPulseAt]);
  values[kFull] = values[kLevel] >= values[kMark];
}
