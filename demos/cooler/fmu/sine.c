// A generator: a sine wave that fills the interval from `low` to `high`.
#include <math.h>

#include "physics.h"

enum { kLow, kHigh, kPeriod, kGain, kValue };

const double kStartValues[kMostValues] = {[kHigh] = 6, [kPeriod] = 2400, [kGain] = 1};

void React(double* values, double time) {
  const double swing = values[kGain] * sin(2 * M_PI * time / values[kPeriod]);
  values[kValue] = values[kLow] + ((values[kHigh] - values[kLow]) * (1 + swing) / 2);
}

enum Progress Advance(double* values, double* time, double end) {
  *time = end;
  React(values, end);
  return kArrived;
}
