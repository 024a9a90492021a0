#include "vclock/world/inspect/waits.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/terminal.h"
#include "vclock/daemon/proc.h"
#include "vclock/page/syscalls.h"

namespace lockstep::vclock {
namespace {

constexpr size_t kThreadsShown = 32;
constexpr size_t kItemsShown = 4;
constexpr const char* kEventFile = "anon_inode:[eventfd]";

struct OpenFile {
  FileIdentity identity;
  std::string target;  // Such as "pipe:[4242]".
  bool reads;
  bool writes;
};

// By descriptor.
std::map<int, OpenFile> OpenFilesOf(int tid) {
  namespace fs = std::filesystem;
  std::map<int, OpenFile> files;
  std::error_code error;
  for (fs::directory_iterator entry(absl::StrCat("/proc/", tid, "/fd"), error), end;
       !error && entry != end; entry.increment(error)) {
    int number = 0;
    struct stat link;
    struct stat file;
    std::error_code gone;
    if (absl::SimpleAtoi(entry->path().filename().native(), &number) &&
        lstat(entry->path().c_str(), &link) == 0 && stat(entry->path().c_str(), &file) == 0) {
      files[number] = {IdentityOf(file), fs::read_symlink(*entry, gone),
                       (link.st_mode & S_IRUSR) != 0, (link.st_mode & S_IWUSR) != 0};
    }
  }
  return files;
}

// The descriptors in an epoll set.
std::vector<int> WatchedBy(int tid, int set) {
  std::vector<int> watched;
  std::ifstream info(absl::StrCat("/proc/", tid, "/fdinfo/", set));
  for (std::string word; info >> word;) {
    if (word == "tfd:") info >> watched.emplace_back();
  }
  return watched;
}

std::string Few(std::vector<std::string> items, const char* separator) {
  if (items.size() > kItemsShown) {
    items[kItemsShown] = absl::StrCat(items.size() - kItemsShown, " more");
    items.resize(kItemsShown + 1);
  }
  return absl::StrJoin(items, separator);
}

std::string KindOfFutex(const std::string& call) {
  for (const auto& [part, kind] : {std::pair("mutex", "the mutex"),
                                   {"mtx_", "the mutex"},
                                   {"cond", "the condition variable"},
                                   {"cnd_", "the condition variable"},
                                   {"rwlock", "the read-write lock"},
                                   {"sem_", "the semaphore"},
                                   {"barrier", "the barrier"}}) {
    if (absl::StrContains(call, part)) return kind;
  }
  return "the futex";
}

struct Object {
  Awaits awaits = Awaits::kOutside;
  std::string text;
};

// The outside may have the other ends of these. Anonymous files all have one identity.
std::vector<FileIdentity> InheritedFiles() {
  std::vector<FileIdentity> files;
  for (const auto& [number, file] : OpenFilesOf(getpid())) {
    const bool is_passed_on = fcntl(number, F_GETFD) == 0;
    if (file.target.starts_with("pipe:") || (file.target == kEventFile && is_passed_on)) {
      files.push_back(file.identity);
    }
  }
  return files;
}

// One look at a world that stands still.
class Look {
 public:
  explicit Look(Page& page) : page_(page) {
    page.ForEachSlot([&](const Slot& slot) {
      const bool ended = slot.state.load().phase() == Phase::kAway &&
                         ThreadProbe(slot.tid, 0).Look().state == Sighting::State::kEnded;
      if (slot.tid > 0 && !ended) threads_.push_back(&slot);
    });
    std::ranges::sort(threads_, {}, [](const Slot* slot) { return slot->birth.number; });
    for (const Slot* slot : threads_) first_threads_.try_emplace(slot->pid, slot);
  }

  const std::vector<const Slot*>& threads() const { return threads_; }

  const ProcessView& ViewOf(const Slot& slot) {
    return views_.try_emplace(slot.pid, slot.tid, binaries_).first->second;
  }

  // `call` only improves the text.
  Object AwaitedBy(const Slot& slot, const std::string& call) {
    const Wait& wait = slot.wait;
    if (slot.state.load().phase() != Phase::kWaiting) return {};
    if (wait.call == SYS_futex) return Futex(slot, call);
    if (wait.kind == Wait::Kind::kVfork) return Children(slot);
    if (!wait.parked()) return {Awaits::kOutside, "the kernel"};
    if (wait.watches_files || wait.key_count > 0) return Files(slot);
    if (wait.deadline != kNever) return {Awaits::kMember, "its time"};
    // A shell waits for its children in sigsuspend.
    const Object children = Children(slot);
    if (wait.call == SYS_wait4 || wait.call == SYS_waitid) return children;
    if (children.awaits != Awaits::kMember) return {Awaits::kSignal, "a signal"};
    return {Awaits::kMember, "a signal or " + children.text};
  }

 private:
  Object Children(const Slot& parent) const {
    std::vector<std::string> children;
    for (const auto& [pid, slot] : first_threads_) {
      if (slot->parent_pid == parent.pid) children.push_back(NumberOf(*slot));
    }
    if (children.empty()) return {Awaits::kOutside, "a child"};
    return {Awaits::kMember, absl::StrCat("a child (", Few(children, ", "), ")")};
  }

  static std::string NumberOf(const Slot& slot) {
    return absl::StrCat("thread ", slot.birth.number);
  }

  Object Futex(const Slot& slot, const std::string& call) {
    const bool is_private = slot.wait.parked();
    const uint64_t address =
        is_private ? slot.wait.address : ThreadProbe(slot.tid, 0).Look().arguments[0];
    const Awaits awaits =
        !is_private && ViewOf(slot).IsPublic(address) ? Awaits::kOutside : Awaits::kMember;
    if (call.empty()) return {awaits};
    const ProcessView& view = ViewOf(slot);
    const Slot* joined = page_.Find(view.Read<int32_t>(address));
    if (joined != nullptr && absl::StrContains(call, "join")) {
      return {awaits, NumberOf(*joined) + " to end"};
    }
    const std::string kind = KindOfFutex(call);
    const bool is_mutex = kind == "the mutex";
    // Other kinds have their futex somewhere inside.
    std::string name = view.NameOf(address, is_mutex);
    if (name.empty()) name = absl::StrCat("at 0x", absl::Hex(address));
    return {awaits, absl::StrCat(kind, " ", name, is_mutex ? Holder(slot, address) : "")};
  }

  std::string Holder(const Slot& waiter, uint64_t mutex) {
    const auto tid =
        ViewOf(waiter).Read<int32_t>(mutex + offsetof(pthread_mutex_t, __data.__owner));
    if (tid <= 0) return "";
    const Slot* holder = page_.Find(tid);
    if (holder == &waiter) return ", which it holds itself";
    if (std::ranges::count(threads_, holder) == 0) return ", whose holder has ended";
    return absl::StrCat(", which ", NumberOf(*holder), " holds");
  }

  const std::map<int, OpenFile>& FilesOf(const Slot& slot) {
    const auto [entry, fresh] = files_.try_emplace(slot.pid);
    if (fresh) entry->second = OpenFilesOf(slot.tid);
    return entry->second;
  }

  // The page has only hashes of the files, in the forms that the shim gives them.
  Object Files(const Slot& slot) {
    std::vector<Object> objects;
    for (size_t position = 0; position < slot.wait.key_count; ++position) {
      const Key key = page_.index.queues.KeyOf(page_.IndexOf(slot), position);
      if (key == kInputReaders) return {Awaits::kOutside, "standard input"};
      if (!IsHashed(key)) continue;
      const auto& files = FilesOf(slot);
      const auto found = std::ranges::find_if(files, [&](const auto& entry) {
        const Key own = FileKey(entry.second.identity);
        return key == own || key == HashedKey(own, entry.first) ||
               key == HashedKey(~slot.address_space, entry.first);
      });
      objects.push_back(found == files.end() ? Object{.text = "a file"} : File(slot, found->first));
    }
    return AnyOf(objects);
  }

  static Object AnyOf(const std::vector<Object>& objects) {
    if (objects.empty()) return {Awaits::kSignal, "a signal"};
    std::vector<std::string> texts;
    Awaits awaits = Awaits::kMember;
    for (const Object& object : objects) {
      awaits = std::max(awaits, object.awaits);
      texts.push_back(object.text);
    }
    return {awaits, Few(texts, " or ")};
  }

  Object File(const Slot& slot, int descriptor, bool in_set = false) {
    const auto found = FilesOf(slot).find(descriptor);
    if (found == FilesOf(slot).end()) return {.text = "a file"};
    const OpenFile& file = found->second;
    const std::string on = absl::StrCat(" on descriptor ", descriptor);
    if (file.target == "anon_inode:[eventpoll]" && !in_set) {
      std::vector<Object> objects;
      for (const int watched : WatchedBy(slot.tid, descriptor)) {
        objects.push_back(File(slot, watched, true));
      }
      return AnyOf(objects);
    }
    if (file.target == "anon_inode:[signalfd]") return {Awaits::kSignal, "a signal"};
    const bool inherited = std::ranges::count(inherited_, file.identity) > 0;
    const Awaits awaits = inherited ? Awaits::kOutside : Awaits::kMember;
    if (file.target == kEventFile) return {awaits, "the eventfd" + on};
    if (file.target.starts_with("socket:")) return {.text = "the socket" + on};
    if (!file.target.starts_with("pipe:")) return {.text = OnOneLine(file.target)};
    const std::string others = OtherEnds(file);
    if (others.empty()) return {.text = "the pipe" + on};
    return {awaits, absl::StrCat("the pipe", on, " (its other end is with ", others, ")")};
  }

  std::string OtherEnds(const OpenFile& end) {
    std::vector<std::string> holders;
    for (const auto& [pid, slot] : first_threads_) {
      const auto is_other = [&](const auto& entry) {
        const OpenFile& file = entry.second;
        return file.identity == end.identity && (end.reads ? file.writes : file.reads);
      };
      if (std::ranges::any_of(FilesOf(*slot), is_other)) holders.push_back(NumberOf(*slot));
    }
    return Few(holders, ", ");
  }

  Page& page_;
  const std::vector<FileIdentity> inherited_ = InheritedFiles();
  Binaries binaries_;
  std::vector<const Slot*> threads_;

  // By pid.
  std::map<int, const Slot*> first_threads_;
  std::map<int, ProcessView> views_;
  std::map<int, std::map<int, OpenFile>> files_;
};

}  // namespace

Awaits SurveyWaits(Page& page) {
  if (page.has_async_files || (page.hazards & kAsksKernelForSignals) != 0) return Awaits::kOutside;
  Look look(page);
  Awaits awaits = look.threads().empty() ? Awaits::kOutside : Awaits::kMember;
  for (const Slot* slot : look.threads()) {
    if (awaits != Awaits::kOutside) awaits = std::max(awaits, look.AwaitedBy(*slot, "").awaits);
  }
  return awaits;
}

std::vector<ThreadWait> ListWaits(Page& page) {
  Look look(page);
  std::vector<ThreadWait> waits;
  for (const Slot* slot : look.threads()) {
    ThreadWait& wait = waits.emplace_back(ThreadWait{ThreadLabel(*slot)});
    if (slot->state.load().phase() != Phase::kWaiting || waits.size() > kThreadsShown) continue;
    wait.site =
        Site::Of(look.ViewOf(*slot), RegistersOfSleeper(slot->tid), CallName(slot->wait.call));
    wait.object = look.AwaitedBy(*slot, wait.site.call).text;
    if (const Instant deadline = slot->wait.deadline; deadline != kNever) {
      absl::StrAppend(&wait.object, ", until ", FormatDuration(deadline - kWorldStart));
    }
  }
  return waits;
}

std::string Describe(const std::vector<ThreadWait>& waits) {
  std::vector<std::string> lines;
  for (const ThreadWait& wait : std::span(waits).first(std::min(waits.size(), kThreadsShown))) {
    if (wait.object.empty()) {
      lines.push_back(absl::StrCat("  ", wait.thread, " does not wait"));
      continue;
    }
    lines.push_back(
        absl::StrCat("  ", wait.thread, " waits for ", wait.object, "\n    at ", wait.site.Text()));
  }
  if (waits.size() > kThreadsShown) {
    lines.push_back(absl::StrCat("  and ", waits.size() - kThreadsShown, " more"));
  }
  return absl::StrJoin(lines, "\n");
}

}  // namespace lockstep::vclock
