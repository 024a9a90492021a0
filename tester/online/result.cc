#include "tester/online/result.h"

#include "absl/strings/strip.h"

namespace lockstep::online {

std::optional<Verdict> VerdictNamed(absl::string_view name) {
  for (const Verdict verdict : {Verdict::kPass, Verdict::kFail, Verdict::kInconclusive}) {
    if (name == Name(verdict)) return verdict;
  }
  return std::nullopt;
}

absl::string_view WordFor(Order order) {
  if (order == Order::kAtOnce) return "at-once";
  return order == Order::kInputFirst ? "input-first" : "program-first";
}

std::optional<Order> OrderNamed(absl::string_view name) {
  for (const Order order : {Order::kProgramFirst, Order::kInputFirst, Order::kAtOnce}) {
    if (name == WordFor(order)) return order;
  }
  return std::nullopt;
}

std::string SuffixFor(Order order) {
  return order == Order::kProgramFirst ? "" : " " + std::string(WordFor(order));
}

void Withdraw(Result& result, Cause cause, const std::string& why) {
  result.verdict = Verdict::kInconclusive;
  result.cause = cause;
  result.reason += ", but " + why;
}

std::optional<std::string> WithdrawalIn(absl::string_view recorded, const Result& result) {
  if (!absl::ConsumePrefix(&recorded, result.reason + ", but ")) return std::nullopt;
  return std::string(recorded);
}

void Coverage::Add(const Coverage& other) {
  if (edges.empty()) edges = other.edges;
  for (size_t process = 0; process < other.edges.size(); ++process) {
    for (size_t edge = 0; edge < other.edges[process].size(); ++edge) {
      if (other.edges[process][edge]) edges[process][edge] = true;
    }
  }
}

}  // namespace lockstep::online
