// The functions of FMI 3.0 that a co-simulation with numbers, rollback, early return and Event Mode
// needs.
#include <stdint.h>

#include "instance.h"

typedef void (*Log)(void* environment, int status, const char* category, const char* message);

struct Fmi3 {
  struct Instance instance;
  bool uses_event_mode;
  bool may_return_early;
  void* environment;
  Log log;
};

static void Complain(const struct Instance* instance, const char* message) {
  const struct Fmi3* self = (const struct Fmi3*)instance;
  if (self->log != NULL) self->log(self->environment, kError, "logStatusError", message);
}

// NOLINTBEGIN(readability-identifier-naming): the standard names these.
const char* fmi3GetVersion(void) { return "3.0"; }

void* fmi3InstantiateCoSimulation(const char* name, const char* token, const char* resources,
                                  bool visible, bool logging, bool uses_event_mode,
                                  bool may_return_early, const uint32_t* intermediates,
                                  size_t intermediate_count, void* environment, Log log,
                                  void* intermediate_update) {
  struct Fmi3* self = malloc(sizeof *self);
  if (self == NULL) return NULL;
  *self = (struct Fmi3){
      {.logs = logging, .complain = Complain}, uses_event_mode, may_return_early, environment, log};
  memcpy(self->instance.state.values, kStartValues, sizeof kStartValues);
  return self;
}

void fmi3FreeInstance(struct Instance* self) { free(self); }

int fmi3EnterInitializationMode(struct Instance* self, bool has_tolerance, double tolerance,
                                double start, bool has_end, double end) {
  self->state.time = start;
  return ChangeMode(self, kInstantiated, kInitialising);
}

int fmi3ExitInitializationMode(struct Fmi3* self) {
  Update(&self->instance);
  return ChangeMode(&self->instance, kInitialising, self->uses_event_mode ? kInEvent : kStepping);
}

int fmi3Terminate(struct Instance* self) {
  self->mode = kTerminated;
  return kOk;
}

int fmi3EnterEventMode(struct Instance* self) { return ChangeMode(self, kStepping, kInEvent); }
int fmi3EnterStepMode(struct Instance* self) { return ChangeMode(self, kInEvent, kStepping); }

int fmi3UpdateDiscreteStates(struct Instance* self, bool* again, bool* terminates,
                             bool* nominals_changed, bool* states_changed, bool* has_next,
                             double* next) {
  *again = *terminates = *nominals_changed = *states_changed = *has_next = false;
  Update(self);
  return ChangeMode(self, kInEvent, kInEvent);
}

int fmi3DoStep(struct Fmi3* self, double time, double length, bool forgets_the_past,
               bool* has_event, bool* terminates, bool* early, double* reached) {
  struct State* state = &self->instance.state;
  const double end = time + length;
  *has_event = *terminates = false;
  int status = BeginStep(&self->instance, time, length);
  if (status != kOk) return status;
  if (self->uses_event_mode && self->may_return_early) {
    const enum Progress progress = Advance(state->values, &state->time, end);
    if (progress == kFailed) return Refuse(&self->instance, "the equations have no solution");
    *has_event = progress == kAtEvent;
  } else {
    status = StepUntil(&self->instance, end, self->may_return_early);
  }
  *early = state->time < end;
  *reached = state->time;
  return status;
}

#define ACCESSORS(Name, Type)                                                                      \
  int fmi3Get##Name(struct Instance* self, const uint32_t* references, size_t count, Type* values, \
                    size_t value_count) {                                                          \
    GET_VALUES(self, references, count, values);                                                   \
  }                                                                                                \
  int fmi3Set##Name(struct Instance* self, const uint32_t* references, size_t count,               \
                    const Type* values, size_t value_count) {                                      \
    SET_VALUES(self, references, count, values);                                                   \
  }

ACCESSORS(Float64, double)
ACCESSORS(Int32, int32_t)
ACCESSORS(Boolean, bool)

int fmi3GetFMUState(struct Instance* self, struct State** saved) { return SaveState(self, saved); }
int fmi3FreeFMUState(struct Instance* self, struct State** saved) { return FreeState(saved); }

int fmi3SetFMUState(struct Instance* self, const struct State* saved) {
  self->state = *saved;
  return kOk;
}
// NOLINTEND(readability-identifier-naming)
