// What fmi2.c and fmi3.c share. It refuses calls that are out of order.
#ifndef DEMOS_COOLER_FMU_INSTANCE_H_
#define DEMOS_COOLER_FMU_INSTANCE_H_

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "physics.h"

enum Status { kOk = 0, kError = 3 };

enum Mode { kInstantiated, kInitialising, kStepping, kInEvent, kTerminated };

struct State {
  double time;
  double values[kMostValues];
  bool has_new_inputs;
};

struct Instance {
  struct State state;
  enum Mode mode;
  bool logs;
  void (*complain)(const struct Instance*, const char* message);
};

static inline int Refuse(const struct Instance* self, const char* why) {
  if (self->logs) self->complain(self, why);
  return kError;
}

static inline int ChangeMode(struct Instance* self, enum Mode from, enum Mode to) {
  if (self->mode != from) return Refuse(self, "a call came in the wrong mode");
  self->mode = to;
  return kOk;
}

static inline void Update(struct Instance* self) {
  React(self->state.values, self->state.time);
  self->state.has_new_inputs = false;
}

static inline int BeginStep(struct Instance* self, double time, double length) {
  if (self->mode != kStepping) return Refuse(self, "a step came in the wrong mode");
  if (!(length > 0) || fabs(time - self->state.time) > 1e-14 * time) {
    return Refuse(self, "a step does not go on from the last");
  }
  self->state.time = time;
  if (self->state.has_new_inputs) Update(self);
  return kOk;
}

// Handles the events on the way by itself, and may stop after the first.
static inline int StepUntil(struct Instance* self, double end, bool stops_at_event) {
  for (;;) {
    const enum Progress progress = Advance(self->state.values, &self->state.time, end);
    if (progress == kFailed) return Refuse(self, "the equations have no solution");
    if (progress == kArrived) return kOk;
    Update(self);
    if (stops_at_event) return kOk;
  }
}

static inline int SaveState(const struct Instance* self, struct State** saved) {
  if (*saved == NULL) *saved = malloc(sizeof **saved);
  if (*saved == NULL) return Refuse(self, "out of memory");
  **saved = self->state;
  return kOk;
}

static inline int FreeState(struct State** saved) {
  free(*saved);
  *saved = NULL;
  return kOk;
}

// The bodies of the functions that get and set an array of any type.
#define GET_VALUES(self, references, count, results)                                    \
  if ((self)->mode == kStepping && (self)->state.has_new_inputs) {                      \
    return Refuse(self, "a variable was read after an input, with no step in between"); \
  }                                                                                     \
  (self)->state.values[kTime] = (self)->state.time;                                     \
  for (size_t i = 0; i < (count); ++i) {                                                \
    if ((references)[i] >= kMostValues) return Refuse(self, "no such variable");        \
    (results)[i] = (self)->state.values[(references)[i]];                               \
  }                                                                                     \
  return kOk

#define SET_VALUES(self, references, count, given)                               \
  for (size_t i = 0; i < (count); ++i) {                                         \
    if ((references)[i] >= kMostValues) return Refuse(self, "no such variable"); \
    (self)->state.values[(references)[i]] = (given)[i];                          \
  }                                                                              \
  (self)->state.has_new_inputs = true;                                           \
  return kOk

#endif  // DEMOS_COOLER_FMU_INSTANCE_H_
