#include "tester/adapter/fmi/lateness.h"

#include <algorithm>

namespace lockstep::fmi {
namespace {

// An FMU's output that sets a variable.
struct Link {
  size_t action = 0;
  size_t from = 0;
  size_t to = 0;
};

// Whether each FMU is each other, or drives it.
std::vector<std::vector<bool>> Reach(const std::vector<Link>& links, size_t fmus) {
  std::vector reaches(fmus, std::vector<bool>(fmus));
  for (size_t fmu = 0; fmu < fmus; ++fmu) {
    reaches[fmu][fmu] = true;
    for (size_t round = 1; round < fmus; ++round) {
      for (const Link& link : links) {
        if (reaches[fmu][link.from]) reaches[fmu][link.to] = true;
      }
    }
  }
  return reaches;
}

}  // namespace

Lateness LatenessOf(const std::vector<spec::Coupling>& couplings,
                    const std::vector<Manner>& manners) {
  std::vector<Duration> input_lags(manners.size());
  std::vector<Duration> output_lags(manners.size());
  std::vector<Link> links;
  for (size_t i = 0; i < couplings.size(); ++i) {
    const spec::Coupling& coupling = couplings[i];
    for (const spec::Transfer& set : coupling.sets) {
      const size_t to = set.variable.fmu;
      (coupling.is_output ? output_lags : input_lags)[to] = manners[to].lag;
      if (coupling.is_output && coupling.trigger) {
        links.push_back({i, coupling.trigger->variable.fmu, to});
      }
    }
  }

  Lateness lateness = {.ages = std::vector<Duration>(couplings.size()),
                       .loops = std::vector<bool>(couplings.size())};
  const std::vector<std::vector<bool>> reaches = Reach(links, manners.size());
  std::vector<Duration> inherited(manners.size());
  for (size_t round = 0; round < manners.size(); ++round) {
    for (size_t i = 0; i < couplings.size(); ++i) {
      const spec::Coupling& coupling = couplings[i];
      if (!coupling.is_output || !coupling.trigger) continue;
      const size_t fmu = coupling.trigger->variable.fmu;
      lateness.input = std::max(lateness.input, input_lags[fmu]);
      lateness.ages[i] =
          inherited[fmu] + output_lags[fmu] + (IsWatch(coupling) ? manners[fmu].width : Duration());
    }
    for (const auto& [action, from, to] : links) {
      if (reaches[to][from]) {
        lateness.loops[action] = true;
      } else {
        inherited[to] = std::max(inherited[to], lateness.ages[action]);
      }
    }
  }
  return lateness;
}

}  // namespace lockstep::fmi
