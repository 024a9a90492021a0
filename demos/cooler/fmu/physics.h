// What the source of an FMU defines. fmi2.c or fmi3.c puts that behind the standard's functions.
// All variables and all state are in one array of numbers, indexed by value reference.
#ifndef DEMOS_COOLER_FMU_PHYSICS_H_
#define DEMOS_COOLER_FMU_PHYSICS_H_

enum { kMostValues = 32, kTime = kMostValues - 1 };  // The physics leaves the last one alone.

enum Progress { kArrived, kAtEvent, kFailed };

// As in the FMU's description.
extern const double kStartValues[kMostValues];

// Takes the continuous variables from `*time` to `end`, or to the first event on the way.
enum Progress Advance(double* values, double* time, double end);

// Brings the discrete variables up to date: at the start, at an event, and after inputs.
void React(double* values, double time);

#endif  // DEMOS_COOLER_FMU_PHYSICS_H_
