// hybrid/ has networks of linear hybrid automata, as spaceex/ reads them, and the geometry that
// their states need. In each location the derivatives lie in a constant convex set, and invariants,
// guards and assignments are linear. So a step takes a convex set to another, which polyhedron.h
// holds over fractions: a rounding error could turn a correct program into a failing one. region.h
// uses a zone while that is as exact, and widening.h bounds sets that would grow without end.
//
// A row has a term for each variable, and a last one for the time since the start, which is 0.
#ifndef TESTER_MODELS_HYBRID_AUTOMATON_H_
#define TESTER_MODELS_HYBRID_AUTOMATON_H_

#include <string>
#include <vector>

#include "tester/models/hybrid/linear.h"
#include "tester/models/timed/model/model.h"

namespace lockstep::hybrid {

struct Variable {
  std::string name;       // "level", or "pump.t" for one that is private to an instance.
  bool constant = false;  // Its value is unknown, but never changes.
  bool loose = false;     // No instance controls it, so it may change at any jump.
};

struct Location {
  Rows invariant;
  Rows flow;               // On the derivatives.
  std::vector<int> edges;  // Those that leave it.
};

inline constexpr int kNoLabel = -1;

struct Edge {
  int target = 0;
  int label = kNoLabel;
  Rows guard;
  Rows assignment;            // On the old values and then the new, so twice as wide.
  std::vector<int> assigned;  // The others keep their values.
};

struct Instance {
  std::vector<Location> locations;
  std::vector<Edge> edges;
  std::vector<int> labels;  // It takes part in every jump that has one of these.
};

// A convex set of states.
struct Condition {
  struct Test {
    int instance = 0;
    int location = 0;
    bool there = true;
  };

  std::vector<Test> tests;
  Rows rows;
  std::string text;
};

struct Network {
  std::vector<Variable> variables;
  std::vector<Instance> instances;
  std::vector<Condition> initial;    // Any one of them.
  std::vector<Condition> forbidden;  // Likewise.
  std::string config;                // The file that gave those; empty if there was none.

  // The names, texts and positions, for binding actions and for reports. It has a process for each
  // instance, a channel for each label and a clock for each variable, but no code.
  model::Model drawing;

  size_t time() const { return variables.size(); }
  size_t width() const { return variables.size() + 1; }
};

}  // namespace lockstep::hybrid

#endif  // TESTER_MODELS_HYBRID_AUTOMATON_H_
