// Coverage observers, after Blom, Hessel, Jonsson and Pettersson. An observer watches each step of
// a run and is in a set of its nodes, each with arguments. An accepting node with its arguments is
// an item to cover. docs/observers.md describes the language.
#ifndef TESTER_GENERATE_OBSERVER_H_
#define TESTER_GENERATE_OBSERVER_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/generate/numbering.h"
#include "tester/generate/steps.h"
#include "tester/models/timed/model/machine.h"
#include "tester/models/timed/model/outline.h"

namespace lockstep::generate {

// An observer as it was read for one model. Locations and edges are numbered through all processes.
struct Observer {
  enum class Sort : uint8_t { kProcess, kVariable, kChannel, kLocation, kEdge, kInteger };

  struct Operand {
    static constexpr int kConstant = -1;

    int slot = kConstant;  // One of the rule's.
    int32_t constant = 0;
  };

  // Conditions are flattened into these. One that holds binds its operands' empty slots.
  struct Atom {
    enum class Kind : uint8_t {
      kEdge,       // process, edge
      kLocation,   // process, location
      kEvent,      // channel
      kValue,      // variable, value
      kDef,        // variable, edge, process
      kUse,        // variable, edge, process
      kFlow,       // variable, the edge that writes it, the edge that reads that
      kInvariant,  // variable, location
      kMember,     // value, and the number of a parameter
      kEqual,
      kDifferent,
      kLess,
      kAtMost,
      kNone,  // `inner` has no match.
    };

    Kind kind = Kind::kEqual;
    std::vector<Operand> operands;
    std::vector<Atom> inner;
  };

  struct Rule {
    int target = 0;
    int slots = 0;  // The arguments of the node that it leaves fill the first.
    std::vector<Atom> atoms;
    std::vector<Operand> arguments;  // Of the target.
  };

  struct Node {
    std::string name;
    std::vector<Sort> sorts;
    bool accepting = false;
    std::vector<Rule> rules;  // Those that leave it.
  };

  std::string file;
  std::vector<std::vector<std::string>> names;  // By sort and number. Integers have none.
  std::vector<Node> nodes = {{"start"}};
  std::vector<std::vector<int32_t>> parameters;  // Each is a set, ascending.
  std::vector<int32_t> evaluated;                // The variables that eval() may be given.
  bool follows_data = false;                     // It asks what is read or written.
};

// Names of things in the model, or integers, by parameter. One that is left out stands for all.
using Bindings = std::map<std::string, std::vector<std::string>>;

// An error starts with "FILE:LINE: ", unless it is about a binding.
absl::StatusOr<Observer> ReadObserver(absl::string_view text, const std::string& file,
                                      const model::Model& model, const Bindings& bindings = {});
absl::StatusOr<Observer> ReadObserverFile(const std::string& path, const model::Model& model,
                                          const Bindings& bindings);

// The text of one observer for all these criteria, each of which is "locations", "edges",
// "def-use", "states" or "transitions".
std::optional<std::string> BuiltInObserver(const std::set<std::string>& criteria);

// Runs an observer, and numbers the items: the system's purposes first.
class ObserverRunner {
 public:
  struct Effect {
    int marks = 0;           // Numbers the set of nodes that the observer is in. It starts with 0.
    std::vector<int> items;  // Those that the step covers, ascending.
  };

  // Of the variables and locations. The start has no `before`.
  struct Change {
    const semantics::Discrete& before;
    std::span<const semantics::Assignment> chosen;
    const semantics::Discrete& after;
  };

  // Both must outlive this.
  ObserverRunner(const SplitModel& system, const Observer& observer);

  // An error is kept in status().
  Effect Observe(int marks, const Step& step, const Change& change);
  const absl::Status& status() const { return status_; }

  // Whether items() has counted, from the start, all that the model's text leaves possible.
  // Otherwise items are numbered as they are covered.
  bool knows_all_items() const { return knows_all_items_; }
  int items() const { return purposes_ + items_.size(); }
  std::string NameOf(int item) const;

  // Grows with the effort spent.
  int64_t work() const { return work_; }

 private:
  using Fact = std::array<int32_t, 3>;
  using Mark = std::vector<int32_t>;  // A node's arguments, and then the node.

  std::vector<Fact>& FactsOf(Observer::Atom::Kind kind) { return facts_[static_cast<int>(kind)]; }
  void Note(Observer::Atom::Kind kind, Fact fact) { FactsOf(kind).push_back(fact); }
  void NoteEdge(model::Part edge);
  void NoteLocation(model::Part location);
  void NoteStep(const Step& step, const semantics::Discrete& after);
  void NoteDataFlow(const Step& step, const Change& change);
  void NoteAllDataFlow(int process);
  bool NoteAllThatMayHappen();
  void ListItems();
  void Fire(const Mark& mark, std::vector<Mark>& reached);

  // Calls `found` for each way to satisfy the atoms, until it returns true.
  bool Match(std::span<const Observer::Atom> atoms, absl::FunctionRef<bool()> found);
  bool Unify(std::span<const Observer::Operand> operands, std::span<const int32_t> values,
             absl::FunctionRef<bool()> then);
  std::optional<int32_t> ValueOf(Observer::Operand operand) const;

  const SplitModel& system_;
  const Observer& observer_;
  model::Machine machine_;
  int purposes_;
  std::vector<int> first_edges_ = {0};
  std::vector<int> first_locations_ = {0};
  Numbering<Mark> items_;
  Numbering<std::vector<Mark>> marks_;
  bool knows_all_items_ = false;
  absl::Status status_;

  std::array<std::vector<Fact>, static_cast<size_t>(Observer::Atom::Kind::kMember)> facts_;
  std::vector<std::optional<int32_t>> slots_;
  bool listing_ = false;  // The facts are those of all steps, so a negation proves nothing.
  int64_t work_ = 0;
  int64_t work_limit_ = 0;
};

}  // namespace lockstep::generate

#endif  // TESTER_GENERATE_OBSERVER_H_
