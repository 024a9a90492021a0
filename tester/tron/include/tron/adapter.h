// What an adapter library for `lockstep tron -I LIBRARY` is written against. Sources written for
// UPPAAL TRON 1.5 compile with it, so its names and layout are TRON's. See tron.md in the manual.
#ifndef TRON_ADAPTER_H_
#define TRON_ADAPTER_H_

#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(readability-identifier-naming, modernize-use-nullptr)

// The tester's side. Each function takes the Reporter first. A negative result is an error, which
// getErrorMessage puts into words.
struct Reporter {
  // Reports an output, from any thread, but not from inside `perform`.
  void (*report_now)(Reporter*, int32_t chan, uint16_t n, const int32_t* data);

  // These six belong in adapter_new. The first two return the channel's id.
  int32_t (*getInputEncoding)(Reporter*, const char* channel);
  int32_t (*getOutputEncoding)(Reporter*, const char* channel);
  int32_t (*addVarToInput)(Reporter*, int32_t chan, const char* variable);
  int32_t (*addVarToOutput)(Reporter*, int32_t chan, const char* variable);
  int32_t (*setTimeUnit)(Reporter*, const int64_t& microseconds);
  int32_t (*setTimeout)(Reporter*, int32_t units);

  const char* (*getErrorMessage)(Reporter*, int32_t code);
  int32_t (*getInitialValue)(Reporter*, const char* variable);

  // Binds a signal that the model tracks between two global integers. It takes two places in
  // `data`: the low end and then the high one.
  int32_t (*addBoundsToInput)(Reporter*, int32_t chan, const char* low, const char* high);
  int32_t (*addBoundsToOutput)(Reporter*, int32_t chan, const char* low, const char* high);

  // From inside `perform`: says which value the adapter picked for the input's signal of that
  // number, counted from 0. Without this call the model keeps the whole interval.
  int32_t (*reportPicked)(Reporter*, uint16_t signal, double value);
};

// The adapter's side. Derive from it, and set both pointers.
struct TestAdapter {
  // Model time 0 is when this returns.
  void (*start)(TestAdapter*);

  // Hands over an input. It must only queue it, and return.
  void (*perform)(TestAdapter*, int32_t chan, uint16_t n, const int32_t* data);

  Reporter* const rep;

  TestAdapter(Reporter* reporter) : start(NULL), perform(NULL), rep(reporter) {}
  virtual ~TestAdapter() {}
};

#pragma GCC visibility push(default)
extern "C" {

// The library defines these two. `args` holds the words after --, and then a null pointer.
TestAdapter* adapter_new(Reporter* reporter, int argc, const char* args[]);
void adapter_delete(void* adapter);

// For a program that holds the adapter itself, and links liblockstep-tron.so. tron_main takes the
// command line of `lockstep tron` after a program name, with no -I, and returns its exit code.
void set_main_adapter_new(void* function);
void set_main_adapter_delete(void* function);
int tron_main(int argc, const char* argv[]);
}
#pragma GCC visibility pop

// NOLINTEND(readability-identifier-naming, modernize-use-nullptr)

#endif  // TRON_ADAPTER_H_
