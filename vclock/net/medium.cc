#include "vclock/net/medium.h"

#include <algorithm>

namespace lockstep::net {
namespace {

constexpr uint64_t kLossSteps = uint64_t{1} << 53;

}  // namespace

std::string Name(Fate fate) {
  constexpr std::array<const char*, kFates.size()> kNames = {
      "received", "sending", "collision", "loss", "not-listening", "overrun"};
  return kNames[static_cast<size_t>(fate)];
}

Duration Radio::AirTime(size_t bytes) const {
  if (bit_rate == 0) return air_time;
  const auto bits = static_cast<int64_t>(bytes) * 8;
  return air_time + Duration((bits * std::nano::den + bit_rate - 1) / bit_rate);
}

Medium::Medium(const Hearers& hearers, const Radio& radio, uint64_t seed)
    : hearers_(hearers), radio_(radio), random_(seed), stations_(hearers.size()) {}

void Medium::Send(int sender, Duration now, std::string bytes) {
  Station& station = stations_[sender];
  const Duration start = std::max(now, station.queued_until);
  const Duration end = station.queued_until = start + radio_.AirTime(bytes.size());
  ++station.backlog;
  agenda_[{start, Phase::kStartsAtSender, sender}] =
      std::make_shared<const Frame>(Frame{sender, start, end, std::move(bytes)});
}

std::optional<Duration> Medium::next() const {
  if (agenda_.empty()) return std::nullopt;
  return std::get<Duration>(agenda_.begin()->first);
}

std::vector<Arrival> Medium::Finish(Duration now) {
  std::vector<Arrival> arrivals;
  while (next() == now && std::get<Phase>(agenda_.begin()->first) == Phase::kEndsAtReceivers) {
    const auto frame = std::move(agenda_.extract(agenda_.begin()).mapped());
    for (const int receiver : hearers_[frame->sender]) {
      arrivals.push_back({receiver, FateAt(stations_[receiver], *frame), frame});
    }
  }
  return arrivals;
}

Fate Medium::FateAt(const Station& receiver, const Frame& frame) {
  if (radio_.collisions) {
    if (receiver.sending_until > frame.start + radio_.delay) return Fate::kSending;
    if (receiver.clear != &frame) return Fate::kCollided;
  }
  const auto losing = static_cast<uint64_t>(radio_.loss * kLossSteps);
  return random_.Below(kLossSteps) < losing ? Fate::kLost : Fate::kReceived;
}

std::vector<std::shared_ptr<const Frame>> Medium::Begin(Duration now) {
  std::vector<std::shared_ptr<const Frame>> begun;
  while (next() == now) {
    const Phase phase = std::get<Phase>(agenda_.begin()->first);
    const auto frame = std::move(agenda_.extract(agenda_.begin()).mapped());
    if (phase == Phase::kStartsAtSender) {
      --stations_[frame->sender].backlog;
      stations_[frame->sender].sending_until = frame->end;
      agenda_[{now + radio_.delay, Phase::kStartsAtReceivers, frame->sender}] = frame;
      begun.push_back(frame);
      continue;
    }
    const Duration end = frame->end + radio_.delay;
    for (const int receiver : hearers_[frame->sender]) {
      Station& station = stations_[receiver];
      station.clear = station.hearing_until > now ? nullptr : frame.get();
      station.hearing_until = std::max(station.hearing_until, end);
    }
    agenda_[{end, Phase::kEndsAtReceivers, frame->sender}] = frame;
  }
  return begun;
}

}  // namespace lockstep::net
