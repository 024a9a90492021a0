// Makes a Model from terms. Each front end, be it a reader of text or a translation, lowers its own
// language to terms and hands them to a Builder, which numbers the data, emits the code, finds the
// footprints and refuses what is too large. So no front end knows how code is laid out.
//
// Declare things before the terms that name them. A process is AddProcess, then its own data,
// locations and edges in any order, then FinishProcess. Queries come last. Only the first error
// counts, and after it every call is harmless, so a front end need only check ok() at its end.
#ifndef TESTER_MODELS_TIMED_MODEL_BUILDER_H_
#define TESTER_MODELS_TIMED_MODEL_BUILDER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "tester/models/timed/model/machine.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/model/term.h"

namespace lockstep::model {

// docs/models.md lists these for users.
inline constexpr int kMaxProcesses = 1000;
inline constexpr int kMaxClocks = 1000;
inline constexpr int kMaxChannels = 100'000;
inline constexpr int kMaxVariables = 100'000;  // Also the most elements in one array.
inline constexpr int kMaxCells = 1'000'000;    // Of local variables, and of constant arrays.
inline constexpr int kMaxTermHeight = 4000;    // Through calls. All passes recurse over terms.
inline constexpr int64_t kMaxTerms = 4'000'000;
inline constexpr int64_t kMaxWork = 100'000'000;  // Steps of analysis and of evaluating constants.
inline constexpr int64_t kPartWork = 400;         // What a location or an edge counts for.
inline constexpr int64_t kAllocationWork = 20;    // Likewise, a symbol or a cell.

// What becomes the code of an edge. Any of the terms may be null.
struct EdgeTerms {
  Place place;
  const Term* guard = nullptr;
  const Term* channel = nullptr;
  const Term* update = nullptr;
  const Term* weight = nullptr;
};

// A front end derives from this to word errors in its own way.
class Builder {
 public:
  explicit Builder(Model& model) : model(model), terms(model.program), machine_(model) {}
  virtual ~Builder() = default;

  virtual bool ok() const = 0;

  // Both report a limit that is exceeded, and return ok().
  bool Within(int64_t count, int64_t limit, absl::string_view what, Place place);
  bool Spend(int64_t work, Place place);

  // Each returns the number, or the address, by which terms name what it adds.
  int32_t AddVariable(Variable variable, Place place = {});
  int32_t AddClock(Clock clock, Place place = {});
  int32_t AddChannel(Channel channel, Place place = {});
  int32_t AddLocal(Local local, Place place = {});
  int32_t AddConstants(const std::vector<int32_t>& cells, Place place);

  // A kFail or kUnsupported term.
  const Term* Failure(Term::Kind kind, Place place, std::string message);

  // Gives `function` its code, so that terms can call it. Those with no result return 0.
  void DefineFunction(Function& function, const Term* body, bool has_result, Place place = {});

  // Sets what runs before, or after, the updates of every transition. Once each, before processes.
  void AddUpdateHook(bool before, const Term* update, Place place);

  // Checks a guard or an invariant, and shapes it as AddLocation and AddEdge need it. A conjunction
  // of clock constraints and of tests with no side effects can do without.
  const Term* AsGuard(const Term* condition, Place place);

  int AddProcess(Process process, Place place = {});
  int AddLocation(Location location, const Term* invariant = nullptr, Place place = {});
  void AddEdge(Edge edge, const EdgeTerms& code);
  void FinishProcess(int initial, Place place = {});

  // Whether a process is at a location. It is for queries, since it needs all the variables.
  const Term* IsAt(int process, int location, Place place = {});

  // Completes a query. `goal` is what a search looks for, and has no side effects.
  void SetGoal(Query& query, const Term* goal, Place place = {});

  // Empty after an error.
  Code Compile(const Term* term);

  // Reports any unsupported feature that the terms may reach.
  Analysis Analyze(const std::vector<const Term*>& roots, Place place,
                   AnalysisOptions options = {});

  // Reports if `term` may write a variable or set a clock.
  void RequireNoEffects(const Term* term, Place place);

  // Computes a term at once. With `from_initial_values` it may read variables.
  int32_t Evaluate(const Term* term, Place place, bool from_initial_values = false);

  Model& model;
  Terms terms;

 private:
  // Each makes ok() false. They are also called for errors after the first.
  virtual void ReportInvalid(Place place, absl::string_view message) = 0;
  virtual void ReportUnsupported(Place place, absl::string_view feature) = 0;

  // Whether there is a term, no error so far, and no danger to the stack in walking it.
  bool CanWalk(const Term* term);

  const Term* Convex(const Term* term);
  Code CompileUnlessTrue(const Term* term);
  void FindFootprints(const absl::flat_hash_set<int>& unchanging, Place place);

  Machine machine_;
  int64_t work_ = 0;
  std::vector<int32_t> initial_values_;
  const Term* before_update_ = nullptr;
  const Term* after_update_ = nullptr;

  // Of the last process. Footprints wait for its end, which tells what variables never change.
  int first_variable_ = 0;
  std::vector<const Term*> invariants_;
  std::vector<EdgeTerms> edges_;
};

}  // namespace lockstep::model

#endif  // TESTER_MODELS_TIMED_MODEL_BUILDER_H_
