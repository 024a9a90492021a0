// Finds the actions whose guards hold in a state: who synchronises with whom, and where in the
// zone. Internal to this folder.
#ifndef TESTER_MODELS_TIMED_SEMANTICS_ACTIONS_H_
#define TESTER_MODELS_TIMED_SEMANTICS_ACTIONS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/models/timed/semantics/evaluator.h"
#include "tester/models/timed/semantics/semantics.h"

namespace lockstep::semantics {

// A broadcast multiplies the choices of its receivers, so a short model can ask for any number.
inline constexpr int64_t kMaxActions = 1 << 22;

template <typename Int>
class ActionFinder {
 public:
  // The zone is the part where all the guards hold. It is scratch, which the visitor may change.
  using Visitor = absl::FunctionRef<void(const Transition&, zone::Zone<Int>&)>;

  // There is one role for each channel.
  ActionFinder(const model::Model& model, const std::vector<ChannelRole>& roles,
               Evaluator<Int>& evaluator);

  bool Wanted(const ActionFilter& filter, int channel) const;

  // Obeys committed locations, but not priorities. Stops at the evaluator's first error.
  void Find(const State<Int>& state, const ActionFilter& filter, Visitor visit);

  // Whether a synchronisation on an urgent channel is enabled, with a sender that is not relaxed.
  // Its visitor may call this during Find.
  bool UrgentActionEnabled(const State<Int>& state, const ProcessSet* relaxed);

 private:
  // An edge with chosen values, whose guard may hold.
  struct Offer {
    Move move;
    int channel = kNoChannel;
    bool committed = false;
    size_t first_constraint = 0;
    size_t constraint_count = 0;
  };

  // What is known of an edge in advance, in one place, since most edges are passed over.
  struct EdgeSummary {
    int edge = 0;
    int selections = 1;
    int channel = kNoChannel;  // If it can only be this one.
    bool internal = false;
    bool may_be_hidden = false;
    bool may_be_observable = false;
    bool may_be_urgent = false;
  };

  struct Outgoing {
    bool committed = false;
    std::vector<EdgeSummary> active;  // Internal and sending edges.
    std::vector<EdgeSummary> receiving;
  };

  struct Offers {
    std::vector<Offer> active;
    std::vector<Offer> receiving;  // In process order.
    Constraints<Int> constraints;

    void Clear();
  };

  const Outgoing& OutgoingOf(const State<Int>& state, int process) const {
    return outgoing_[process][LocationOf(model_, state.discrete, process)];
  }
  std::span<const Constraint<Int>> GuardOf(const Offer& offer) const {
    return std::span(offers_.constraints).subspan(offer.first_constraint, offer.constraint_count);
  }

  EdgeSummary Summarize(const model::Edge& edge, int index) const;
  bool MayBeWanted(const EdgeSummary& summary, int process) const;
  void AddOffers(const State<Int>& state, int process, const EdgeSummary& summary, Offers& offers,
                 std::vector<Offer>& list);
  void CollectActive();
  void CollectReceiving();
  void Start(int channel, const Offer* sender);
  void Broadcast(std::span<const Offer> receivers, const zone::Zone<Int>& zone, bool committed);
  void Yield(const zone::Zone<Int>& zone, const Offer* first, const Offer* second, bool committed);

  const model::Model& model_;
  const std::vector<ChannelRole>& roles_;
  Evaluator<Int>& evaluator_;
  std::vector<std::vector<Outgoing>> outgoing_;
  std::vector<int> open_inputs_;
  bool has_urgent_channels_ = false;

  // Of the current call of Find.
  const State<Int>* state_ = nullptr;
  const ActionFilter* filter_ = nullptr;
  const Visitor* visit_ = nullptr;
  bool must_leave_committed_ = false;
  int64_t action_count_ = 0;
  Offers offers_;
  uint64_t round_ = 0;
  std::vector<uint64_t> sent_in_round_;  // For each channel.
  Transition transition_;
  zone::Zone<Int> zone_;

  Offers urgent_offers_;
};

extern template class ActionFinder<int32_t>;
extern template class ActionFinder<int64_t>;

}  // namespace lockstep::semantics

#endif  // TESTER_MODELS_TIMED_SEMANTICS_ACTIONS_H_
