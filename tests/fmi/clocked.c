// An FMI 3 FMU with an input clock and an output clock, which refuses every call that the standard
// does not allow then. It logs each step at length.
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// Value references, as in clocks_test.cc.
enum { kTick, kChime, kTicks, kSum, kGain, kChimes, kInterval, kGrowth, kLast, kFailsAt, kAll };

enum { kOk = 0, kError = 3 };
enum { kNotYetKnown, kUnchanged, kChanged };
enum Mode { kInitialising, kInEvent, kStepping };

typedef void (*Log)(void* environment, int status, const char* category, const char* message);

struct State {
  double values[kAll];
  bool has_news;  // Of its interval.
};

struct Clocked {
  struct State state;
  enum Mode mode;
  bool logs;
  void* environment;
  Log log;
};

static int Refuse(const struct Clocked* self, const char* why) {
  if (self->logs) self->log(self->environment, kError, "logStatusError", why);
  return kError;
}

static bool IsAsleep(const struct Clocked* self, uint32_t reference) {
  if (self->mode == kInitialising || reference < kTicks || reference > kChimes) return false;
  return self->state.values[reference == kChimes ? kChime : kTick] == 0;
}

// NOLINTBEGIN(readability-identifier-naming): the standard names these.
void* fmi3InstantiateCoSimulation(const char* name, const char* token, const char* resources,
                                  bool visible, bool logging, bool uses_event_mode,
                                  bool may_return_early, const uint32_t* intermediates,
                                  size_t intermediate_count, void* environment, Log log,
                                  void* intermediate_update) {
  struct Clocked* self = uses_event_mode ? malloc(sizeof *self) : NULL;
  if (self == NULL) return NULL;
  *self = (struct Clocked){
      {{[kLast] = 1e9, [kFailsAt] = 1e9}, true}, kInitialising, logging, environment, log};
  return self;
}

void fmi3FreeInstance(struct Clocked* self) { free(self); }

int fmi3EnterInitializationMode(struct Clocked* self, bool has_tolerance, double tolerance,
                                double start, bool has_end, double end) {
  return kOk;
}

static int Enter(struct Clocked* self, enum Mode from, enum Mode to) {
  if (self->mode != from) return Refuse(self, "a call came in the wrong mode");
  self->mode = to;
  return kOk;
}

int fmi3ExitInitializationMode(struct Clocked* self) {
  return Enter(self, kInitialising, kInEvent);
}
int fmi3EnterEventMode(struct Clocked* self) { return Enter(self, kStepping, kInEvent); }
int fmi3EnterStepMode(struct Clocked* self) { return Enter(self, kInEvent, kStepping); }

// Each third tick chimes.
int fmi3SetClock(struct Clocked* self, const uint32_t* references, size_t count, const bool* on) {
  double* values = self->state.values;
  if (references[0] != kTick || values[kTick] != 0) return Refuse(self, "that cannot tick now");
  values[kTick] = 1;
  values[kTicks] += 1;
  values[kChime] = (int)values[kTicks] % 3 == 0;
  values[kChimes] += values[kChime];
  return Enter(self, kInEvent, kInEvent);
}

int fmi3GetClock(struct Clocked* self, const uint32_t* references, size_t count, bool* on) {
  *on = self->state.values[references[0]] != 0;
  return Enter(self, kInEvent, kInEvent);
}

int fmi3GetIntervalDecimal(struct Clocked* self, const uint32_t* references, size_t count,
                           double* interval, int* qualifier) {
  const double* values = self->state.values;
  *interval = values[kInterval];
  *qualifier = values[kTicks] >= values[kLast] ? kNotYetKnown
               : self->state.has_news          ? kChanged
                                               : kUnchanged;
  self->state.has_news = false;
  return self->mode == kStepping ? Refuse(self, "there is no interval in Step Mode") : kOk;
}

int fmi3GetShiftDecimal(struct Clocked* self, const uint32_t* references, size_t count,
                        double* shift) {
  *shift = self->state.values[kInterval] / 2;
  return Enter(self, kInitialising, kInitialising);
}

int fmi3UpdateDiscreteStates(struct Clocked* self, bool* again, bool* terminates,
                             bool* nominals_changed, bool* states_changed, bool* has_next,
                             double* next) {
  double* values = self->state.values;
  *again = *terminates = *nominals_changed = *states_changed = *has_next = false;
  if (values[kTick] != 0) {
    values[kSum] += values[kGain];
    values[kInterval] += values[kGrowth];
    self->state.has_news = values[kGrowth] != 0;
  }
  values[kTick] = values[kChime] = 0;
  return Enter(self, kInEvent, kInEvent);
}

int fmi3DoStep(struct Clocked* self, double time, double length, bool forgets_the_past,
               bool* has_event, bool* terminates, bool* early, double* reached) {
  *has_event = *terminates = *early = false;
  *reached = time + length;
  const int status = *reached > self->state.values[kFailsAt] ? Refuse(self, "the spring has broken")
                                                             : Enter(self, kStepping, kStepping);
  for (int line = 0; self->logs && line < 12; ++line) {
    self->log(self->environment, kOk, "logEvents", line % 2 == 0 ? "tick" : "tock");
  }
  return status;
}

int fmi3GetFloat64(struct Clocked* self, const uint32_t* references, size_t count, double* value,
                   size_t value_count) {
  const double* values = self->state.values;
  *value = values[references[0]] + (references[0] == kSum ? values[kTick] * values[kGain] : 0);
  return IsAsleep(self, references[0]) ? Refuse(self, "its clock is not active") : kOk;
}

int fmi3SetFloat64(struct Clocked* self, const uint32_t* references, size_t count,
                   const double* value, size_t value_count) {
  self->state.values[references[0]] = *value;
  self->state.has_news = self->state.has_news || references[0] == kInterval;
  return IsAsleep(self, references[0]) ? Refuse(self, "its clock is not active") : kOk;
}

int fmi3GetFMUState(struct Clocked* self, struct State** saved) {
  *saved = malloc(sizeof **saved);
  if (*saved == NULL) return Refuse(self, "out of memory");
  **saved = self->state;
  return kOk;
}

int fmi3SetFMUState(struct Clocked* self, const struct State* saved) {
  self->state = *saved;
  return kOk;
}

int fmi3FreeFMUState(struct Clocked* self, struct State** saved) {
  free(*saved);
  *saved = NULL;
  return kOk;
}
// NOLINTEND(readability-identifier-naming)
