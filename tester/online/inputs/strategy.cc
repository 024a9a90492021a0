// Chooses the next input and its time.
//
// At the default pace, half of the times are at an edge of some window or a nanosecond beside it,
// where timing faults live. The rest are spread over all scales. Now and then the tester holds back
// for a long while, so that it also sees what the program does when left alone, and now and then
// it gives a volley of one kind of input, which fills queues and trips debouncers.
#include <algorithm>
#include <bit>

#include "tester/online/inputs/offers.h"
#include "tester/online/inputs/planners.h"

namespace lockstep::online {
namespace {

// After this many inputs at one instant, time passes if the model lets it.
constexpr int kLongestBurst = 64;

// An eager tester would never let time pass in a model that always takes an input.
constexpr int kLongestEagerBurst = 8;
constexpr int kMostEagerBursts = 16'384;

uint64_t ScaleOf(Duration length) { return std::bit_floor(static_cast<uint64_t>(length.count())); }

// A scale that takes the test to its end in reasonable time, however small the model's own are.
Duration PaceOf(Duration test) {
  return std::min<Duration>(test / 16'384, std::chrono::milliseconds(100));
}

class Strategy final : public Planner {
 public:
  Strategy(OfferView& tracker, const Settings& settings) : tracker_(tracker), settings_(settings) {
    ChoosePause(Duration::zero());
  }

  std::optional<Event> Plan(Duration now) override {
    const Window range = RangeFrom(now);
    std::optional<Offer> offer = offers_.Choose(range, volley_, withheld_);
    if (!offer) return std::nullopt;
    withheld_.reset();
    had_a_chance_ = true;
    CollectEdges(now);

    const std::optional<Duration> chosen = pace_.kind == Pace::Kind::kEdges
                                               ? TimeAtEdges(*offer, range)
                                               : TimeAtEvenPace(*offer, range);
    if (!chosen) return std::nullopt;
    const Duration time = OnTheGrain(*chosen, offer->times);
    lateness_ = time == range.first ? offer->lateness : Duration::zero();
    planned_declaration_ = offer->input.declaration;
    has_variety_ = !offer->input.values.empty();

    // Where the program only just becomes able to take the input, its timeout has to come first.
    const bool first = pace_.order ? pace_.order == Order::kInputFirst : random_.OneIn(2);
    const bool races = first && !offer->refusals.Contains(time - kNanosecond);
    Event input = {time, std::move(offer->input), races ? Order::kInputFirst : Order::kProgramFirst,
                   std::move(offer->envelopes)};
    if (time == last_input_ && (pace_.order == Order::kProgramFirst ? haste_.OneIn(2) : races)) {
      input.order = Order::kAtOnce;
    }
    if (tracker_.PickSignals(input, &random_)) return input;
    withheld_ = std::move(input.action);
    return std::nullopt;
  }

  void NoteInput(Duration time) override {
    inputs_at_that_instant_ = last_input_ == time ? inputs_at_that_instant_ + 1 : 1;
    last_input_ = time;
    volley_.reset();
    pause_until_ = time;
    if (pace_.kind != Pace::Kind::kEdges) return;
    if (has_variety_ && random_.OneIn(2)) {
      volley_ = planned_declaration_;
    } else {
      ChoosePause(time);
    }
  }

 private:
  Window RangeFrom(Duration now) const {
    Window range = {now, std::min(tracker_.horizon(), end_ - kNanosecond)};
    const bool eager = pace_.kind == Pace::Kind::kEager;
    if (!last_input_ || inputs_at_that_instant_ < (eager ? kLongestEagerBurst : kLongestBurst)) {
      return range;
    }
    const Duration rest = eager ? std::max(unit_, end_ / kMostEagerBursts) : pace_.grain;
    const Duration last_moment =
        tracker_.deadline().value_or(Duration::max()) - settings_.timing.Skew();
    range.first = std::max(now, std::min(*last_input_ + rest, last_moment));
    return range;
  }

  // For this and the next, nothing means that the chance is let pass.
  std::optional<Duration> TimeAtEdges(Offer& offer, Window range) {
    const Duration earliest = offer.times.windows().front().first;
    if (volley_ == offer.input.declaration && earliest == range.first) return earliest;
    if (!pace_.caps.empty())
      offer.times.KeepWithin({earliest, earliest + random_.Pick(pace_.caps)});
    const Duration latest = offer.times.windows().back().last;
    if (pause_until_ > latest && MayLetPass(offer.times, range)) return std::nullopt;
    offer.times.KeepWithin({std::min(pause_until_, latest), latest});
    return ChooseTime(offer.times, range);
  }

  std::optional<Duration> TimeAtEvenPace(Offer& offer, Window range) {
    const Duration earliest = offer.times.windows().front().first;
    const Duration latest = offer.times.windows().back().last;
    if (pace_.kind == Pace::Kind::kEager) return earliest;

    // A window with no end in sight gets one.
    const bool endless = offers_.OutlastsTheView(offer, range);
    Duration length = endless ? Duration(std::bit_floor(scales_) * 4) : latest - earliest;
    if (!pace_.caps.empty()) {
      const Duration cap = random_.Pick(pace_.caps);
      length = endless ? cap : std::min(length, cap);
    }
    Duration wanted = earliest + length;
    if (pace_.kind == Pace::Kind::kRandom) {
      wanted = earliest + Duration(random_.Between(0, length.count()));
    } else if (endless) {
      // This is counted from the last input, or regular outputs would put it off for ever.
      const bool hurried = pace_.caps.empty() && tracker_.EnvironmentMayHurry();
      wanted =
          last_input_.value_or(Duration::zero()) + (hurried ? std::max(length, end_ / 4) : length);
    }
    if (wanted > latest && (last_input_ || latest < end_ - kNanosecond)) return std::nullopt;
    if (pace_.kind == Pace::Kind::kLazy && last_input_ && wanted == end_ - kNanosecond &&
        offer.closes >= end_) {
      return std::nullopt;  // The last moment of this window is after the test.
    }
    wanted = std::min(wanted, latest);
    offer.times.KeepWithin({wanted - (wanted % pace_.grain), latest});
    return offer.times.windows().front().first;
  }

  Duration OnTheGrain(Duration time, const WindowSet& times) const {
    const Duration over = time % pace_.grain;
    if (over == Duration::zero()) return time;
    for (const Duration near : {time - over, time - over + pace_.grain}) {
      if (times.Contains(near)) return near;
    }
    return time;
  }

  void CollectEdges(Duration now) {
    edges_.clear();
    for (const EnabledAction& choice : offers_.enabled()) {
      for (const Duration edge : {choice.window.first, choice.window.last}) {
        if (edge <= now || edge > tracker_.horizon() || edge >= end_) continue;
        edges_.push_back(edge);
        if (edge - now >= unit_) scales_ |= ScaleOf(edge - now);
      }
    }
  }

  bool MayLetPass(const WindowSet& times, Window range) {
    const Duration latest = times.windows().back().last;
    if (const std::optional<Duration> deadline = tracker_.deadline()) {
      return (last_input_ || latest == *deadline) && *deadline < end_ && tracker_.OthersOwe();
    }
    if (latest == range.last) return true;

    // The chance may never come again, so let it go only for something to see.
    return last_input_ && std::ranges::any_of(offers_.enabled(), [&](const EnabledAction& choice) {
             return !tracker_.interface().IsInput(choice.action) && choice.window.first > latest;
           });
  }

  Duration ChooseTime(const WindowSet& times, Window range) {
    if (random_.OneIn(2)) {
      for (const Window window : times.windows()) {
        edges_.push_back(window.first);
        if (window.last != range.last) edges_.push_back(window.last);
      }
      std::erase_if(edges_, [&](Duration edge) { return !times.Contains(edge); });
      SortUnique(edges_);
      const Duration edge = random_.Pick(edges_);
      const Duration beside = edge + Duration(random_.Between(-1, 1));
      return times.Contains(beside) ? beside : edge;
    }
    const Window window = random_.Pick(times.windows());
    Duration length = window.last - window.first;
    if (window.last == range.last || random_.OneIn(2)) length = std::min(length, SomeScale());
    return window.first + Duration(random_.Between(0, length.count()));
  }

  // From two to four times a distance that has mattered in this model.
  Duration SomeScale() {
    uint64_t scales = scales_;
    for (uint64_t skip = random_.Below(std::popcount(scales)); skip > 0; --skip)
      scales &= scales - 1;
    return Duration(int64_t{4} << std::countr_zero(scales));
  }

  void ChoosePause(Duration now) {
    pause_until_ = now;
    if (!random_.OneIn(3)) return;

    // Each doubling is half as likely, so all lengths get the same share of the test's time.
    const Duration longest = std::max(end_ - now, Duration::zero()) / 4;
    Duration length = SomeScale();
    while (length < longest && random_.OneIn(2)) length *= 2;
    pause_until_ += Duration(random_.Between(0, std::min(length, longest).count()));
  }

  OfferView& tracker_;
  const Settings& settings_;
  const Pace& pace_ = settings_.pace;
  Duration unit_ = settings_.timing.UnitLength();
  Duration end_ = settings_.duration;
  Random random_{settings_.seed};
  Random haste_{~settings_.seed};  // Apart, so that it changes no input and no time.
  Offers offers_{tracker_, settings_, random_};

  // Bit k: the model has had an edge about 2^k ns away.
  uint64_t scales_ = ScaleOf(unit_) | ScaleOf(std::max(unit_, PaceOf(end_)));
  std::vector<Duration> edges_;
  Duration pause_until_{};
  int inputs_at_that_instant_ = 0;
  int planned_declaration_ = 0;
  bool has_variety_ = false;   // The planned input has values.
  std::optional<int> volley_;  // The declaration to give again at once.
};

}  // namespace

std::unique_ptr<Planner> MakeStrategy(OfferView& tracker, const Settings& settings) {
  return std::make_unique<Strategy>(tracker, settings);
}

}  // namespace lockstep::online
