#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/uppaal/passes.h"

namespace lockstep::uppaal {
namespace {

using model::EdgeTerms;
using Label = std::optional<syntax::Expression>;
using Use = Compilation::Use;

class AutomatonCompiler {
 public:
  AutomatonCompiler(const syntax::Template& written, const Scope& scope)
      : written_(written), scope_(scope), work_(scope.compilation()) {}

  void Compile() {
    absl::flat_hash_set<std::string> names;
    for (const syntax::Location& location : written_.locations) {
      AddLocation(location);
      if (!names.insert(location.name.text).second) {
        work_.Error(location.name.place, "there are two locations '", location.name.text, "'");
      }
    }
    if (written_.initial.text.empty())
      work_.Error(written_.initial.place, "there is no initial location");
    const Node* initial = Find(written_.initial);
    if (initial == nullptr) return;
    if (initial->written->is_branchpoint) {
      work_.Error(written_.initial.place, "a process cannot start at a branchpoint");
    }
    for (const syntax::Edge& edge : written_.edges) {
      Node* source = Find(edge.source);
      if (source != nullptr && source->written->is_branchpoint) source->branches.push_back(&edge);
    }
    for (const syntax::Edge& edge : written_.edges) {
      if (work_.Spend(1, edge.target.place)) AddEdge(edge);
    }
    work_.FinishProcess(initial->location, written_.name.place);
  }

 private:
  struct Node {
    const syntax::Location* written = nullptr;
    int location = 0;                           // Unless it is a branchpoint.
    std::vector<const syntax::Edge*> branches;  // If it is.
  };

  Node* Find(const syntax::Name& id) { return work_.diagnostics.Find("location", id, nodes_); }

  const Term* Condition(const Label& label, Use use, const Scope& scope) {
    if (!label) return work_.terms.Constant(1);
    const Diagnostics::Context context(work_.diagnostics,
                                       use == Use::kGuard ? "guard" : "invariant");
    work_.use = use;
    const Term* term = AsCondition(work_, Bind(*label, scope));
    work_.use = Use::kPlain;
    return work_.AsGuard(term, label->place);
  }

  const Term* Update(const Label& label, const Scope& scope) {
    if (!label) return work_.terms.Constant(1);
    const Diagnostics::Context context(work_.diagnostics, "assignment");
    const Term* term = BindEffect(*label, scope);
    work_.Analyze({term}, label->place);
    return term;
  }

  void AddLocation(const syntax::Location& written) {
    std::vector<model::Location>& locations = work_.model.processes.back().locations;
    const Node node = {&written, static_cast<int>(locations.size())};
    if (!nodes_.emplace(written.id, node).second) {
      work_.Error(written.name.place, "there are two locations '", written.id, "'");
    }
    if (written.is_branchpoint) return;
    const Diagnostics::Context context(work_.diagnostics, "location " + written.name.text);
    const Term* invariant = Condition(written.invariant, Use::kInvariant, scope_);
    work_.AddLocation(written.drawn, invariant, written.name.place);
    locations.back().name = written.name.text;
    // A constant has no place of its own.
    if (written.invariant) locations.back().invariant.place = written.invariant->place;
  }

  void AddSelections(const syntax::Edge& written, model::Edge& edge, Scope& scope) {
    const Diagnostics::Context context(work_.diagnostics, "select");
    int64_t combinations = 1;
    for (const syntax::Variable& selection : written.selections) {
      const Value name = BindRunningName(selection.name, *selection.type, scope);
      combinations *= name.type->range.size();
      if (!work_.Within(combinations, kMaxSelections, "choices on one edge", name.place)) return;
      edge.selections.push_back({selection.name.text, name.type->range, name.local});
    }
  }

  const Term* Channel(const syntax::Edge& written, bool has_clock_guard, const Scope& scope) {
    if (!written.channel) return nullptr;
    const Diagnostics::Context context(work_.diagnostics, "synchronisation");
    const Value channel = Bind(*written.channel, scope);
    if (channel.type->kind != Type::Kind::kChannel) {
      work_.Error(channel.place, "expected a channel, but this is " + Describe(*channel.type));
    }
    work_.RequireNoEffects(channel.term, channel.place);
    if (!has_clock_guard) return channel.term;
    for (const int number : work_.Analyze({}, channel.place, {.target = channel.term}).targets) {
      if (!work_.model.channels[number].urgent) continue;
      work_.Unsupported(channel.place, "a clock guard on an edge with an urgent channel");
    }
    return channel.term;
  }

  void AddEdge(const syntax::Edge& written) {
    const Node* source = Find(written.source);
    const Node* target = Find(written.target);
    if (source == nullptr || target == nullptr || source->written->is_branchpoint) return;
    const Diagnostics::Context context(
        work_.diagnostics,
        absl::StrCat("edge ", source->written->name.text, " -> ", target->written->name.text));
    model::Edge edge = written.drawn;
    edge.source = source->location;
    edge.target = target->location;
    edge.weight_text.clear();  // Only a branch has a weight.
    Scope scope = scope_.Inner();
    AddSelections(written, edge, scope);
    EdgeTerms terms = {.place = written.target.place,
                       .guard = Condition(written.guard, Use::kGuard, scope)};
    terms.channel = Channel(written, terms.guard->timed, scope);
    terms.update = Update(written.update, scope);
    if (!work_.ok()) return;
    if (!target->written->is_branchpoint) return work_.AddEdge(std::move(edge), terms);
    if (target->branches.empty())
      work_.Error(written.target.place, "no edge leaves this branchpoint");
    for (const syntax::Edge* branch : target->branches) AddBranch(*branch, edge, terms, scope);
  }

  void AddBranch(const syntax::Edge& branch, model::Edge edge, EdgeTerms terms,
                 const Scope& scope) {
    const Node* target = Find(branch.target);
    if (target == nullptr) return;
    if (target->written->is_branchpoint || branch.guard || branch.channel ||
        !branch.selections.empty()) {
      work_.Error(
          branch.target.place,
          "an edge from a branchpoint goes to a location, with only an update and a weight");
    }
    edge.target = target->location;
    edge.line = branch.drawn.line;
    edge.weight_text = branch.weight ? branch.drawn.weight_text : "1";
    const bool both = !edge.update_text.empty() && branch.update;
    absl::StrAppend(&edge.update_text, both ? ", " : "", branch.drawn.update_text);
    Extend(edge.nails, branch.drawn.nails);
    Extend(edge.test_code, branch.drawn.test_code);
    terms.update = work_.terms.Make(Term::Kind::kSequence, terms.place,
                                    {terms.update, Update(branch.update, scope)});
    if (branch.weight) {
      const Diagnostics::Context context(work_.diagnostics, "probability");
      const Value weight = Bind(*branch.weight, scope);
      if (weight.type->kind != Type::Kind::kIgnored) {
        terms.weight = AsNumber(work_, weight);
        if (terms.weight->writes_other) work_.RequireNoEffects(terms.weight, weight.place);
      }
    }
    work_.AddEdge(std::move(edge), terms);
  }

  const syntax::Template& written_;
  const Scope& scope_;
  Compilation& work_;
  absl::flat_hash_map<std::string, Node> nodes_;
};

}  // namespace

void CompileAutomaton(const syntax::Template& written, const Scope& scope) {
  AutomatonCompiler(written, scope).Compile();
}

}  // namespace lockstep::uppaal
