// A temperature monitor. Its probe lags behind the air, and its alarm rings once the probe has been
// above a limit for a delay without a break. With FAULTY, a break only pauses that delay.
#include <math.h>

#include "physics.h"

enum { kAir, kLag, kLimit, kDelay, kProbe, kAlarm, kAbove, kWaited };

const double kStartValues[kMostValues] = {
    [kAir] = 3, [kLag] = 10, [kLimit] = 8.05, [kDelay] = 600, [kProbe] = 3};

static double TimeToCrossing(const double* values) {
  const double side = values[kAbove] != 0 ? -1 : 1;
  if (side * (values[kAir] - values[kLimit]) <= 0) return INFINITY;
  const double ratio = (values[kAir] - values[kProbe]) / (values[kAir] - values[kLimit]);
  return ratio > 1 ? values[kLag] * log(ratio) : 0;
}

enum Progress Advance(double* values, double* time, double end) {
  const int waits = values[kAbove] != 0 && values[kAlarm] == 0;
  const double crossing = *time + TimeToCrossing(values);
  const double ringing = waits ? *time + values[kDelay] - values[kWaited] : INFINITY;
  const double stop = fmin(end, fmin(crossing, ringing));
  values[kProbe] -= (values[kAir] - values[kProbe]) * expm1((*time - stop) / values[kLag]);
  if (waits) values[kWaited] = stop == ringing ? values[kDelay] : values[kWaited] + (stop - *time);
  if (stop == crossing) values[kAbove] = values[kAbove] == 0;
  *time = stop;
  return stop == crossing || stop == ringing ? kAtEvent : kArrived;
}

void React(double* values, double time) {
#ifdef FAULTY
  if (values[kAbove] == 0 && values[kAlarm] != 0) values[kWaited] = 0;
#else
  if (values[kAbove] == 0) values[kWaited] = 0;
#endif
  values[kAlarm] = values[kAbove] != 0 && values[kWaited] >= values[kDelay];
}
