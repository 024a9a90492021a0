// The functions of FMI 2.0 that a co-simulation with numbers and rollback needs.
#include <stdio.h>

#include "instance.h"

struct Callbacks {
  void (*log)(void* environment, const char* instance, int status, const char* category,
              const char* format, ...);
  void* (*allocate)(size_t count, size_t size);
  void (*free)(void* memory);
  void (*step_finished)(void* environment, int status);
  void* environment;
};

struct Fmi2 {
  struct Instance instance;
  const struct Callbacks* callbacks;
  char name[64];
};

static void Complain(const struct Instance* instance, const char* message) {
  const struct Fmi2* self = (const struct Fmi2*)instance;
  self->callbacks->log(self->callbacks->environment, self->name, kError, "logStatusError", "%s",
                       message);
}

// NOLINTBEGIN(readability-identifier-naming): the standard names these.
const char* fmi2GetVersion(void) { return "2.0"; }
const char* fmi2GetTypesPlatform(void) { return "default"; }

void* fmi2Instantiate(const char* name, int kind, const char* guid, const char* resources,
                      const struct Callbacks* callbacks, int visible, int logging) {
  struct Fmi2* self = calloc(1, sizeof *self);
  if (self == NULL) return NULL;
  memcpy(self->instance.state.values, kStartValues, sizeof kStartValues);
  self->instance.logs = logging;
  self->instance.complain = Complain;
  self->callbacks = callbacks;
  snprintf(self->name, sizeof self->name, "%s", name);
  return self;
}

void fmi2FreeInstance(struct Instance* self) { free(self); }

int fmi2SetupExperiment(struct Instance* self, int has_tolerance, double tolerance, double start,
                        int has_end, double end) {
  self->state.time = start;
  return ChangeMode(self, kInstantiated, kInstantiated);
}

int fmi2EnterInitializationMode(struct Instance* self) {
  return ChangeMode(self, kInstantiated, kInitialising);
}

int fmi2ExitInitializationMode(struct Instance* self) {
  Update(self);
  return ChangeMode(self, kInitialising, kStepping);
}

int fmi2Terminate(struct Instance* self) { return ChangeMode(self, kStepping, kTerminated); }

int fmi2DoStep(struct Instance* self, double time, double length, int forgets_the_past) {
  const int status = BeginStep(self, time, length);
  return status == kOk ? StepUntil(self, time + length, false) : status;
}

#define ACCESSORS(Name, Type)                                                        \
  int fmi2Get##Name(struct Instance* self, const unsigned* references, size_t count, \
                    Type* values) {                                                  \
    GET_VALUES(self, references, count, values);                                     \
  }                                                                                  \
  int fmi2Set##Name(struct Instance* self, const unsigned* references, size_t count, \
                    const Type* values) {                                            \
    SET_VALUES(self, references, count, values);                                     \
  }

ACCESSORS(Real, double)
ACCESSORS(Integer, int)
ACCESSORS(Boolean, int)

int fmi2GetFMUstate(struct Instance* self, struct State** saved) { return SaveState(self, saved); }
int fmi2FreeFMUstate(struct Instance* self, struct State** saved) { return FreeState(saved); }

int fmi2SetFMUstate(struct Instance* self, const struct State* saved) {
  self->state = *saved;
  return kOk;
}
// NOLINTEND(readability-identifier-naming)
