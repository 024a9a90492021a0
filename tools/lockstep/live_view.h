// What an audience sees while --speed holds a run back: the virtual clock, where the model is, and
// the latest events. On a terminal it is redrawn in place. Elsewhere each event is a plain line.
#ifndef TOOLS_LOCKSTEP_LIVE_VIEW_H_
#define TOOLS_LOCKSTEP_LIVE_VIEW_H_

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tester/run/run.h"

namespace lockstep::cli {

class LiveView {
 public:
  // Shows nothing unless `wanted`, and `options` has a speed and the virtual clock. Otherwise it
  // sets `observers` that point to this object, and do nothing after Close(). `setup` must outlive
  // this.
  LiveView(const run::Setup& setup, const run::Options& options, bool wanted,
           run::Observers& observers);
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;

  // Leaves the last picture on the screen.
  void Close();

 private:
  void AddEvent(vclock::Duration time, const std::string& text);  // `text` is safe to print.
  void NoteStates(const model::Model& model, vclock::Duration now, online::ZoneTracker& tracker);
  std::vector<std::string> ModelLines(size_t width) const;
  std::string ClockLine() const;
  void Draw();

  bool open_;
  bool on_terminal_;
  double speed_;
  vclock::Duration duration_;
  std::shared_ptr<const run::NetworkSummary> network_;

  vclock::Duration world_time_{};
  std::optional<vclock::Duration> origin_ = vclock::Duration::zero();  // Of model time, once known.
  const model::Model* model_ = nullptr;
  std::vector<std::vector<int32_t>> states_;  // The discrete part of each.
  std::deque<std::string> events_;

  std::chrono::steady_clock::time_point next_drawing_;
  size_t lines_drawn_ = 0;
};

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_LIVE_VIEW_H_
