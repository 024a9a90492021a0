// An adapter library, loaded into the tester. One thread makes all calls into it, so that the
// tester's own thread stays free to serve the clock, and to give up on a call that never returns.
#include <dlfcn.h>
#include <sys/eventfd.h>
#include <unwind.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <condition_variable>
#include <cstring>
#include <filesystem>
#include <functional>
#include <mutex>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tester/tron/include/tron/adapter.h"
#include "tester/tron/include/tron/timing.h"
#include "tester/tron/live_driver.h"
#include "vclock/base/errors.h"

namespace lockstep::tron {
namespace {

using online::Direction;
using Job = std::function<void()>;

// How long an interrupt waits for a call that is under way.
constexpr Duration kLastCallPatience = std::chrono::seconds(2);

struct RawOutput {
  int32_t id;
  std::vector<int32_t> data;
  vclock::RealInstant seen;
};

// What the library's threads and the tester share. It is never freed, since they may outlive it.
struct Mailbox : Reporter {
  Descriptor bell{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::mutex lock;
  std::condition_variable posted;
  Job job;
  std::optional<absl::Status> result;
  bool closed = false;
  std::vector<RawOutput> outputs;
  Signature* signature = nullptr;  // While the tester lives.
  bool configuring = true;
  std::vector<online::Interval> signals;  // Of the input that is being performed.

  // For the calling thread, and between two jobs for the tester.
  AdapterFunctions functions;
  TestAdapter* adapter = nullptr;
  absl::Status created;

  void Ring() const { eventfd_write(bell.get(), 1); }
};

// A pointer to the mailbox that holds its lock.
struct Locked {
  explicit Locked(Reporter* reporter) : box(static_cast<Mailbox*>(reporter)), guard(box->lock) {}
  Mailbox* operator->() const { return box; }

  Mailbox* box;
  std::lock_guard<std::mutex> guard;
};

// An argument of the adapter's, as a Signature takes it.
std::string Taken(const char* text) { return text == nullptr ? "" : text; }
auto Taken(std::integral auto number) { return number; }

// Calls the Signature's `kMethod` with `kDirection`, if that is given, and the adapter's arguments.
template <auto kMethod, Direction... kDirection, typename... Arguments>
int32_t Declare(Reporter* reporter, Arguments... arguments) {
  const Locked box(reporter);
  if (box->signature == nullptr) return -1;
  Signature& signature = *box->signature;
  if (!box->configuring) return signature.Code(Invalid("it came after adapter_new returned"));
  return signature.Code((signature.*kMethod)(kDirection..., Taken(arguments)...));
}

void ReportNow(Reporter* reporter, int32_t id, uint16_t count, const int32_t* data) {
  const Locked box(reporter);
  if (box->closed) return;
  box->outputs.push_back({id, {data, data + (data ? count : 0)}, vclock::RealClock::now()});
  box->Ring();
}

const char* ErrorMessage(Reporter* reporter, int32_t code) {
  const Locked box(reporter);
  return box->signature ? box->signature->Message(code) : "the test is over";
}

int32_t InitialValue(Reporter* reporter, const char* name) {
  const Locked box(reporter);
  if (box->signature == nullptr) return 0;
  const model::Model& model = box->signature->model();
  if (const auto found = model.FindVariable(Taken(name))) return model.variables[*found].initial;
  Say(absl::StrCat("warning: getInitialValue gives 0: there is no variable '", Taken(name), "'"));
  return 0;
}

int32_t ReportPicked(Reporter* reporter, uint16_t signal, double value) {
  const Locked box(reporter);
  if (box->signature == nullptr) return -1;
  if (signal >= box->signals.size() || !std::isfinite(value)) {
    return box->signature->Code(
        Invalid("no input that is being performed can have ", value, " as signal ", signal));
  }
  box->signals[signal] = {value, value};
  return 0;
}

constexpr Reporter kReporter = {ReportNow,
                                Declare<&Signature::AddChannel, Direction::kInput>,
                                Declare<&Signature::AddChannel, Direction::kOutput>,
                                Declare<&Signature::AddVariable, Direction::kInput>,
                                Declare<&Signature::AddVariable, Direction::kOutput>,
                                Declare<&Signature::SetUnit>,
                                Declare<&Signature::SetTimeout>,
                                ErrorMessage,
                                InitialValue,
                                Declare<&Signature::AddBounds, Direction::kInput>,
                                Declare<&Signature::AddBounds, Direction::kOutput>,
                                ReportPicked};

absl::Status Guarded(const Job& job) {
  try {
    job();
    return absl::OkStatus();
  } catch (const std::exception& exception) {
    return absl::AbortedError(absl::StrCat("the adapter threw an exception: ", exception.what()));
  } catch (...) {
    return absl::AbortedError("the adapter threw an exception");
  }
}

void RunJobs(Mailbox* box) {
  // The library throws with its own copy of the unwinder. Ours must have been set up to catch that.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
  std::unique_lock guard(box->lock);
  while (true) {
    box->posted.wait(guard, [&] { return box->job || box->signature == nullptr; });
    if (!box->job) return;
    const Job job = std::exchange(box->job, nullptr);
    guard.unlock();
    absl::Status result = Guarded(job);
    guard.lock();
    box->result = std::move(result);
    box->Ring();
  }
}

absl::Status Load(Mailbox& box, std::string path) {
  if (std::error_code missing;
      path.find('/') == std::string::npos && std::filesystem::exists(path, missing)) {
    path = "./" + path;
  }
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) {
    return Invalid("-I takes TraceAdapter, SocketAdapter or a library that can be loaded: ",
                   dlerror());
  }
  box.functions = {dlsym(library, "adapter_new"), dlsym(library, "adapter_delete")};
  if (box.functions.create != nullptr && box.functions.destroy != nullptr) return absl::OkStatus();
  return absl::NotFoundError(path + " must export adapter_new and adapter_delete, with C linkage");
}

absl::Status Create(Mailbox& box, const std::string& path, const std::vector<std::string>& words) {
  if (!path.empty()) RETURN_IF_ERROR(Load(box, path));

  // An adapter may keep these pointers.
  auto& pointers = *new std::vector<const char*>;
  for (const std::string& word : words) pointers.push_back(strdup(word.c_str()));
  pointers.push_back(nullptr);
  box.adapter = reinterpret_cast<decltype(&adapter_new)>(box.functions.create)(
      &box, static_cast<int>(words.size()), pointers.data());
  if (box.adapter == nullptr) return absl::AbortedError("adapter_new returned no adapter");
  if (box.adapter->start != nullptr && box.adapter->perform != nullptr) return absl::OkStatus();
  return absl::AbortedError("the adapter must set both start and perform");
}

class LibraryDriver : public LiveDriver {
 public:
  LibraryDriver(const Options& options, Signature& signature, AdapterFunctions embedded)
      : LiveDriver(options, signature), box_(new Mailbox{kReporter}) {
    box_->signature = &signature;
    box_->functions = embedded;
    caller_ = std::thread(RunJobs, box_);
  }

  ~LibraryDriver() override {
    Locked(box_)->signature = nullptr;
    box_->posted.notify_one();
    busy_ ? caller_.detach() : caller_.join();
    if (clock_) LeaveOwnClock();
  }

  absl::Status Configure() override {
    if (const std::optional<int> port = options_.clock_port) {
      absl::Status opened = OpenClock(*port);

      // Libraries seldom need the usual port, and tests that run side by side cannot all have it.
      if (!opened.ok() && port == kDefaultClockPort) opened = OpenClock(0);
      RETURN_IF_ERROR(opened);
      UseOwnClock(options_.listen_address, clock_->port());
    }
    const absl::Status status =
        Call("adapter_new", [box = box_, path = options_.adapter, words = options_.adapter_words] {
          if (TKMode == TKLogClock) JoinClock("adapter");
          box->created = Create(*box, path, words);
        });
    Locked(box_)->configuring = false;
    return status.ok() ? box_->created : status;
  }

  absl::Status Start() override {
    RETURN_IF_ERROR(Call("start", [box = box_] { box->adapter->start(box->adapter); }));
    Begin();
    box_->Ring();  // For outputs that came early.
    return Call("start", tron_thread_deactivate);
  }

  absl::Status Send(online::Event& event) override {
    online::Action& input = event.action;
    input.signals = event.envelopes;
    Locked(box_)->signals = event.envelopes;
    NoteSending(event);
    const absl::Status status =
        Call("perform", [box = box_, id = input.declaration + 1, data = signature_.Encode(input)] {
          box->adapter->perform(box->adapter, id, static_cast<uint16_t>(data.size()), data.data());
        });
    --unacknowledged_;
    input.signals = std::exchange(Locked(box_)->signals, {});
    return Keep(status);
  }

  void Finish(const absl::Status& /*error*/) override {
    Locked(box_)->closed = true;
    Locked(box_)->outputs.clear();
    if (absl::IsDeadlineExceeded(error()) || (busy_ && CaughtInterrupt() == 0)) return;
    if (clock_) clock_->TakeTurns(false);
    ResumeAfterInterrupt();
    if (!Await([&] { return !busy_; }, kLastCallPatience, "").ok() || !box_->adapter) return;

    // It may join threads that are asleep, so it must not hold time back.
    const absl::Status status = Call("adapter_delete", [box = box_] {
      tron_thread_deactivate();
      reinterpret_cast<decltype(&adapter_delete)>(box->functions.destroy)(box->adapter);
    });
    if (!status.ok()) Say(absl::StrCat("warning: ", status.message()));
  }

 private:
  absl::Status Call(absl::string_view name, Job job) {
    Locked(box_)->job = std::move(job);
    box_->posted.notify_one();
    busy_ = true;
    const Duration limit = std::max(options_.stall_limit, begun_ ? Duration() : kConnectPatience);
    RETURN_IF_ERROR(Await([&] { return !busy_; }, limit, absl::StrCat(name, " has not returned"),
                          /*time_passes=*/!begun_ || box_->closed));
    return result_;
  }

  int descriptor() const override { return box_->bell.get(); }

  absl::Status Receive() override {
    eventfd_t rings = 0;
    eventfd_read(descriptor(), &rings);
    const Locked box(box_);
    if (box->result) {
      result_ = *std::exchange(box->result, std::nullopt);
      busy_ = false;
    }
    if (!begun_) return absl::OkStatus();
    for (const auto& [id, data, seen] : std::exchange(box->outputs, {})) {
      auto output = signature_.Decode(Direction::kOutput, id, data);
      if (!output.ok()) {
        return Invalid("the adapter called report_now wrongly: ", output.status().message());
      }
      outputs_.push_back({*std::move(output), seen});
    }
    return absl::OkStatus();
  }

  Mailbox* const box_;
  std::thread caller_;
  bool busy_ = false;
  absl::Status result_;
};

}  // namespace

std::unique_ptr<Driver> MakeLibraryDriver(const Options& options, Signature& signature,
                                          AdapterFunctions embedded) {
  return std::make_unique<LibraryDriver>(options, signature, embedded);
}

}  // namespace lockstep::tron
