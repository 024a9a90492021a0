// Two classic families of models, as XTA, for tests and benchmarks. They have the automata and
// constants of TChecker's examples, so its state counts apply.
#ifndef TESTER_MODELS_TIMED_SEARCH_TESTING_BENCHMARK_MODELS_H_
#define TESTER_MODELS_TIMED_SEARCH_TESTING_BENCHMARK_MODELS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "absl/strings/substitute.h"

namespace lockstep::search {

// Each of these holds, so that answering it takes a full search.
inline constexpr absl::string_view kFischerQuery = "A[] not (P(1).cs && P(2).cs)";
inline constexpr absl::string_view kCsmaCdQuery = "A[] not (Bus.Idle && Station(1).Start)";

// Fischer's mutual exclusion, which is only correct if `wait` is strict.
inline std::string Fischer(int processes, absl::string_view wait = ">") {
  return absl::Substitute(R"(
    const int K = 10;
    int[0, $0] id;
    process P(const int[1, $0] me) {
      clock x;
      state A, req { x <= K }, wait, cs;
      init A;
      trans
        A -> req { guard id == 0; assign x = 0; },
        req -> wait { guard x <= K; assign x = 0, id = me; },
        wait -> req { guard id == 0; assign x = 0; },
        wait -> cs { guard x $1 K && id == me; },
        cs -> A { assign id = 0; };
    }
    system P;)",
                          processes, wait);
}

inline std::string CsmaCd(int stations) {
  return absl::Substitute(R"(
    const int N = $0, FRAME = 808, LAG = 26;
    chan begin, busy, end, cd[int[1, N]];
    int[1, N + 1] j = 1;
    process Bus() {
      clock y;
      state Idle, Active, Collision { y < LAG }, Loop;
      commit Loop;
      init Idle;
      trans
        Idle -> Active { sync begin?; assign y = 0; },
        Active -> Collision { guard y < LAG; sync begin?; assign y = 0; },
        Active -> Active { guard y >= LAG; sync busy!; },
        Active -> Idle { sync end?; assign y = 0; },
        Collision -> Loop { guard y < LAG; assign j = 1; },
        Loop -> Idle { guard j == N + 1 && y < LAG; assign y = 0, j = 1; },
        Loop -> Loop { guard j <= N; sync cd[j]!; assign j++; };
    }
    process Station(const int[1, N] me) {
      clock x;
      state Wait, Start { x <= FRAME }, Retry { x < 2 * LAG };
      init Wait;
      trans
        Wait -> Start { sync begin!; assign x = 0; },
        Wait -> Retry { sync busy?; assign x = 0; },
        Wait -> Wait { sync cd[me]?; assign x = 0; },
        Wait -> Retry { sync cd[me]?; assign x = 0; },
        Start -> Wait { guard x == FRAME; sync end!; assign x = 0; },
        Start -> Retry { guard x < LAG; sync cd[me]?; assign x = 0; },
        Retry -> Start { guard x < 2 * LAG; sync begin!; assign x = 0; },
        Retry -> Retry { guard x < 2 * LAG; sync busy?; assign x = 0; },
        Retry -> Retry { guard x < 2 * LAG; sync cd[me]?; assign x = 0; };
    }
    system Bus, Station;)",
                          stations);
}

}  // namespace lockstep::search

#endif  // TESTER_MODELS_TIMED_SEARCH_TESTING_BENCHMARK_MODELS_H_
