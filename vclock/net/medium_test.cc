#include "vclock/net/medium.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "gtest/gtest.h"

namespace lockstep::net {
namespace {

using namespace std::chrono_literals;

struct Request {
  int64_t time = 0;
  int sender = 0;
  size_t bytes = 0;
};

// By the time of the end at the receiver, the sender and the receiver.
using Fates = std::vector<std::tuple<int64_t, int, int, Fate>>;

// `requests` are in order of time.
Fates Simulate(const Hearers& hearers, const Radio& radio, const std::vector<Request>& requests,
               uint64_t seed = 1) {
  Medium medium(hearers, radio, seed);
  Fates fates;
  std::pair last_begun(Duration(-1), 0);
  for (auto request = requests.begin(); request != requests.end() || medium.next();) {
    Duration now = medium.next().value_or(Duration::max());
    if (request != requests.end()) now = std::min(now, Duration(request->time));
    for (const Arrival& arrival : medium.Finish(now)) {
      fates.emplace_back(now.count(), arrival.frame->sender, arrival.receiver, arrival.fate);
    }
    for (; request != requests.end() && request->time == now.count(); ++request) {
      medium.Send(request->sender, now, std::string(request->bytes, 'x'));
    }
    for (const auto& frame : medium.Begin(now)) {
      EXPECT_EQ(frame->start, now);
      EXPECT_LT(std::exchange(last_begun, {now, frame->sender}), std::pair(now, frame->sender));
    }
  }
  return fates;
}

// Looks at each nanosecond of each frame. A byte takes one.
Fates BruteForce(const Hearers& hearers, const Radio& radio, const std::vector<Request>& requests) {
  std::map<std::pair<int, int64_t>, bool> on_air;
  std::vector<std::tuple<int, int64_t, int64_t>> frames;
  for (const Request& request : requests) {
    int64_t start = request.time;
    while (on_air[{request.sender, start}]) ++start;
    const int64_t end = start + radio.air_time.count() + static_cast<int64_t>(request.bytes);
    for (int64_t time = start; time < end; ++time) on_air[{request.sender, time}] = true;
    frames.emplace_back(request.sender, start, end);
  }
  const int64_t delay = radio.delay.count();
  Fates fates;
  for (const auto& [sender, start, end] : frames) {
    for (const int receiver : hearers[sender]) {
      Fate fate = Fate::kReceived;
      for (int64_t time = start; time < end && radio.collisions; ++time) {
        for (int other = 0; other < std::ssize(hearers); ++other) {
          const bool heard = other != sender && std::ranges::count(hearers[other], receiver) > 0;
          if (heard && on_air[{other, time}] && fate == Fate::kReceived) fate = Fate::kCollided;
        }
        if (on_air[{receiver, time + delay}]) fate = Fate::kSending;
      }
      fates.emplace_back(end + delay, sender, receiver, fate);
    }
  }
  std::ranges::sort(fates);
  return fates;
}

TEST(Medium, AgreesWithBruteForceOnRandomGraphs) {
  std::map<Fate, int> seen;
  for (uint64_t seed = 0; seed < 500; ++seed) {
    vclock::Random random(seed);
    Hearers hearers(random.Between(2, 6));
    for (int from = 0; from < std::ssize(hearers); ++from) {
      for (int to = 0; to < std::ssize(hearers); ++to) {
        if (from != to && !random.OneIn(3)) hearers[from].push_back(to);
      }
    }
    const Radio radio = {Duration(random.Below(3)), 8'000'000'000, Duration(random.Below(7)), 0,
                         !random.OneIn(8)};
    std::vector<Request> requests;
    for (int64_t time = 0; time < 80; time += random.Between(0, 7)) {
      requests.push_back(
          {time, static_cast<int>(random.Below(hearers.size())), 1 + random.Below(5)});
    }
    const Fates fates = Simulate(hearers, radio, requests);
    ASSERT_EQ(fates, BruteForce(hearers, radio, requests)) << "seed " << seed;
    for (const auto& one : fates) ++seen[std::get<Fate>(one)];
  }
  for (const Fate fate : {Fate::kReceived, Fate::kSending, Fate::kCollided}) {
    EXPECT_GT(seen[fate], 1000);
  }
}

TEST(Medium, HiddenTerminalsCollideUnlessTheyOnlyTouch) {
  const Hearers line = {{1}, {0, 2}, {1}};
  const Radio radio = {.air_time = 10ns, .bit_rate = 0};
  EXPECT_EQ(Simulate(line, radio, {{0, 0, 1}, {9, 2, 1}}),
            (Fates{{10, 0, 1, Fate::kCollided}, {19, 2, 1, Fate::kCollided}}));
  EXPECT_EQ(Simulate(line, radio, {{0, 0, 1}, {10, 2, 1}}),
            (Fates{{10, 0, 1, Fate::kReceived}, {20, 2, 1, Fate::kReceived}}));
}

TEST(Medium, LossFollowsItsRateAndTheSeed) {
  const std::vector<Request> requests(10'000, {0, 0, 1});
  const auto run = [&](double loss, uint64_t seed) {
    return Simulate({{1}, {}}, {.loss = loss}, requests, seed);
  };
  const auto lost = [](const Fates& fates) {
    return std::ranges::count(fates, Fate::kLost, [](auto& one) { return std::get<Fate>(one); });
  };
  const Fates quarter = run(0.25, 1);
  EXPECT_NEAR(lost(quarter), 2500, 200);
  EXPECT_EQ(run(0.25, 1), quarter);
  EXPECT_NE(run(0.25, 2), quarter);
  EXPECT_EQ(lost(run(1, 1)), 10'000);
}

TEST(Medium, AirTimeIsRoundedUp) {
  EXPECT_EQ(Radio().AirTime(10), 320us);
  EXPECT_EQ((Radio{1us, 262'144}).AirTime(1), 31'518ns);
}

}  // namespace
}  // namespace lockstep::net
