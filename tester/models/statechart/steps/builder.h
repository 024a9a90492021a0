// A program in the making.
#ifndef TESTER_MODELS_STATECHART_STEPS_BUILDER_H_
#define TESTER_MODELS_STATECHART_STEPS_BUILDER_H_

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/steps/program.h"

namespace lockstep::statechart::steps {

class ProgramBuilder {
 public:
  explicit ProgramBuilder(const LowerOptions& chosen) : options(chosen) {}

  std::string Name(const std::string& prefix, const std::string& words) {
    return names_.Make(prefix, words);
  }

  // These name the new part, and return its position.
  int AddCell(const std::string& prefix, const std::string& words, Cell cell = {}) {
    cell.name = Name(prefix, words);
    return Append(program.cells, std::move(cell));
  }
  int AddFifo(const std::string& words, const std::string& about, int size, int like) {
    return Append(program.fifos, {Name("queue", words), about, size, like});
  }

  // A call of a new routine, or the body itself if that is as short.
  Block Wrap(const std::string& prefix, const std::string& words, Block body);

  Block Tell(const Note& note, Term value = {});
  Block Fail(FaultSite::Kind kind, const std::string& place, const std::string& about);

  // Sorts tasks into groups that cannot affect each other, so that no order among groups matters.
  // Scratch cells are not considered: `linked` says which other pairs belong together.
  std::vector<std::vector<int>> Separate(const std::vector<Option>& tasks,
                                         const std::function<bool(int, int)>& linked = nullptr);

  // The tasks whose guards hold at the outset run one by one, in every order that can matter.
  Block InAnyOrder(std::vector<Option> tasks);

  const LowerOptions options;
  Program program;

 private:
  // Cells by their positions; queues and the outside by negative numbers.
  struct Footprint {
    std::set<int> reads;
    std::set<int> writes;
  };

  static void Trace(const Term& term, Footprint& footprint);
  void Trace(const Block& block, Footprint& footprint) const;

  Names names_;
  std::vector<Footprint> routine_footprints_;
  std::map<std::tuple<Note::Kind, int, int, int>, int> notes_;
  std::map<std::pair<std::string, std::string>, int> faults_;
};

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_BUILDER_H_
