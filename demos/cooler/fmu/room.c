// A cold room, in degrees Celsius, watts, joules and kilograms. It is not linear: the draught
// through an open door grows with the difference in temperature, and ice on the coil chokes the
// cooling.
#include <math.h>

#include "physics.h"

enum { kAir, kGoods, kIce, kStates, kCompressor = kStates, kFan, kHeater, kDoor, kOutside, kPower };

const double kStartValues[kMostValues] = {
    [kAir] = 3, [kGoods] = 3, [kOutside] = 20, [kPower] = 2400};

static const double kAirCapacity = 250e3;  // With the shelves and the lining.
static const double kGoodsCapacity = 2e6;
static const double kCoil = -15;
static const double kLongestStep = 5;

static void Slopes(const double* values, const double* state, double* slopes) {
  const double gap = values[kOutside] - state[kAir];
  const double through_walls = 30 * gap;
  const double through_door = values[kDoor] * 200 * gap * sqrt(fabs(gap));
  const double from_goods = (values[kFan] != 0 ? 120 : 60) * (state[kGoods] - state[kAir]);
  const double cooling =
      values[kCompressor] * values[kPower] * (state[kAir] - kCoil) / 18 / (1 + (state[kIce] / 10));
  slopes[kAir] = (through_walls + through_door + from_goods + (300 * values[kHeater]) - cooling) /
                 kAirCapacity;
  slopes[kGoods] = -from_goods / kGoodsCapacity;
  slopes[kIce] =
      (cooling * 1e-7 * (1 + (4 * values[kDoor]))) - (values[kHeater] * state[kIce] / 240);
}

// The classic Runge-Kutta method.
static void Integrate(double* values, double length) {
  static const double kReach[] = {0, 0.5, 0.5, 1};
  static const double kWeight[] = {1, 2, 2, 1};
  double slopes[kStates] = {0};
  double sum[kStates] = {0};
  for (int stage = 0; stage < 4; ++stage) {
    double trial[kStates];
    for (int i = 0; i < kStates; ++i) trial[i] = values[i] + (kReach[stage] * length * slopes[i]);
    Slopes(values, trial, slopes);
    for (int i = 0; i < kStates; ++i) sum[i] += kWeight[stage] * slopes[i];
  }
  for (int i = 0; i < kStates; ++i) values[i] += length * sum[i] / 6;
}

enum Progress Advance(double* values, double* time, double end) {
  const long steps = lround(ceil((end - *time) / kLongestStep));
  for (long i = 0; i < steps; ++i) Integrate(values, (end - *time) / (double)steps);
  *time = end;
  return isfinite(values[kAir]) ? kArrived : kFailed;
}

void React(double* values, double time) {}
