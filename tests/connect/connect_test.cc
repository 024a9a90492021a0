// Small real programs behind each kind of connection.
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <thread>
#include <tuple>

#include "absl/strings/str_replace.h"
#include "tests/support/manual.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

constexpr const char* kPrelude = R"(import os, select, signal, socket, struct, sys, time, tty
from socket import AF_INET, AF_INET6, AF_UNIX, SOCK_DGRAM, SOCK_STREAM
port, folder = int(sys.argv[1]), sys.argv[2]
here, path = ('127.0.0.1', port), folder + '/s'
def bound(family=AF_INET, kind=SOCK_STREAM, at=here):
    s = socket.socket(family, kind)
    s.bind(at)
    if kind == SOCK_STREAM: s.listen()
    return s
def dialled(family=AF_INET, kind=SOCK_STREAM, at=here):
    s = socket.socket(family, kind)
    if family == AF_UNIX: s.bind('')
    s.connect(at)
    return s
def accepted(*where): return bound(*where).accept()[0].detach()
def answer(source, sink=None):
    while os.read(source, 99):
        os.write(sink or source, b'ack\n')
        time.sleep(0.125)
        os.write(sink or source, b'pong\n')
def answer_datagrams(s):
    while True:
        peer = s.recvfrom(99)[1]
        s.sendto(b'ack', peer)
        time.sleep(0.125)
        s.sendto(b'pong\n', peer)
)";

// Any delay of the kernel's that the clock missed breaks one of these two exact times.
constexpr const char* kExact = R"(process P() { state Idle, Got { x <= 0 }, Busy { x <= 125 };
    init Idle; trans Idle -> Got { sync ping?; assign x = 0; }, Got -> Busy { sync ack!; },
    Busy -> Idle { guard x == 125; sync pong!; }; } system P;)";

constexpr const char* kSink =
    "process P() { state A; init A; trans A -> A { sync ping?; }; } system P;";

constexpr const char* kActions = R"(
    input = [{ channel = 'ping' }]
    output = [{ channel = 'ack' }, { channel = 'pong' }]
)";

// The model has the channels ping, ack and pong, and a clock x. `top` comes before [sut].
struct Trial {
  std::string sut;
  std::string program;
  std::string top = kActions;
  std::string model = kExact;
  Words flags = {"--for", "20s"};
  bool command = true;
  std::string directory;  // To run in; empty for ours.

  Completed Run() const {
    const Scratch folder;
    folder.Write("m.xta", "chan ping, ack, pong; clock x;\n" + model);
    folder.Write("p.py", kPrelude + program);
    const std::string start = "command = ['python3', '-S', 'p.py', '{port}', '{dir}']\n";
    const std::string spec = folder.Write("s.toml", "model = 'm.xta'\nunit = '1ms'\n" + top +
                                                        "\n[sut]\n" + (command ? start : "") + sut);
    return Lockstep(Words{"test", spec, "--no-shrink"} + flags, {.directory = directory});
  }
};

testing::AssertionResult Gives(const Trial& trial, int exit_code, const Words& parts = {}) {
  const Completed outcome = trial.Run();
  testing::AssertionResult result = ExitedWith(outcome, exit_code);
  for (const std::string& part : parts) {
    if (result) result = Contains(outcome.out + outcome.err, part);
  }
  return result;
}

std::vector<Trial> Transports() {
  return {
      {"connect = 'stdio'", "answer(0, 1)"},
      {"connect = 'pty'", "assert os.isatty(0) and os.isatty(1)\nanswer(0, 1)"},
      {"connect = 'pty://{tty}'\nready = 'at (?P<tty>.+)'",
       "m, s = os.openpty()\nprint('at', os.ttyname(s))\nanswer(m)"},
      {"listen = 'pty://{dir}/s'", "answer(os.open(path, os.O_RDWR | os.O_NOCTTY))"},
      {"connect = 'tcp://127.0.0.1:{port}'",
       "print('noise\\n' * 99999)\ntime.sleep(90)\nanswer(accepted())"},
      {"connect = 'tcp://localhost:{n}'\nready = 'port (?P<n>\\d+)'",
       "s = bound(at=('', 0))\nprint('port', s.getsockname()[1], file=sys.stderr)\n"
       "answer(s.accept()[0].detach())"},
      {"connect = 'unix://{dir}/s'", "time.sleep(1)\nanswer(accepted(AF_UNIX, SOCK_STREAM, path))"},
      {"connect = 'udp://127.0.0.1:{port}'",
       "time.sleep(1)\nanswer_datagrams(bound(AF_INET, SOCK_DGRAM))"},
      {"connect = 'unixgram://{dir}/s'", "answer_datagrams(bound(AF_UNIX, SOCK_DGRAM, path))"},
      {"listen = 'tcp://127.0.0.1:{port}'", "time.sleep(1)\nanswer(dialled().detach())"},
      {"listen = 'unix://{dir}/s'", "answer(dialled(AF_UNIX, SOCK_STREAM, path).detach())"},
      {"listen = 'udp://127.0.0.1:{port}'\nignore = ['hello']",
       "s = dialled(AF_INET, SOCK_DGRAM)\ns.send(b'hello')\nanswer_datagrams(s)"},
  };
}

TEST(Transport, IsExact) {
  for (Trial trial : Transports()) {
    trial.flags = {"--for", LongForm() ? "3h" : "1m", "--input-timing", "eager"};
    EXPECT_TRUE(Gives(trial, 0)) << trial.sut;
  }
}

TEST(Transport, ShowsWhetherASilentProgramHasRead) {
  for (Trial trial : Transports()) {
    trial.model = kSink;
    trial.flags = {"--for", "1s", "--inputs", "1ms ping; +0s ping; +1ms ping"};
    const std::string program = trial.program;
    for (const std::string reads : {"False", "True"}) {
      trial.program = "reads = " + reads + R"(
def answer(source, sink=None):
    if reads: time.sleep(0.5); os.read(source, 999); time.sleep(0.1)
    while reads and select.select([source], [], [], 0)[0]: os.read(source, 999)
    time.sleep(999)
def answer_datagrams(s): answer(s.fileno())
)" + program;
      const bool hidden = trial.sut.starts_with("connect = 'pty://");
      EXPECT_TRUE(reads == "True" && !hidden ? Gives(trial, 0) : Gives(trial, 3, {"nothing shows"}))
          << trial.sut << reads;
    }
  }
}

// The kernel's list of sockets then shifts while it is read.
TEST(Transport, SeesNoReadingInOtherSocketsThatComeAndGo) {
  const std::jthread churn([](const std::stop_token& stop) {
    const sockaddr_in any_port = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    while (!stop.stop_requested()) {
      std::array<int, 400> sockets{};
      for (int& one : sockets) {
        one = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        std::ignore = bind(one, reinterpret_cast<const sockaddr*>(&any_port), sizeof any_port);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      std::ranges::for_each(sockets, close);
    }
  });
  EXPECT_TRUE(Gives({"connect = 'udp://127.0.0.1:{port}'",
                     "s = bound(AF_INET, SOCK_DGRAM)\ntime.sleep(9999)",
                     kActions + std::string("usage = [{ delay = '1s' }]"),
                     kSink,
                     {"--for", "1h"}},
                    3, {"nothing shows"}));
}

TEST(Transport, TakesNoCloseForAReading) {
  for (const auto& [address, dial] :
       {std::pair<std::string, std::string>("tcp://127.0.0.1:{port}", "dialled()"),
        {"unix://{dir}/s", "dialled(AF_UNIX, SOCK_STREAM, path)"}}) {
    for (const std::string close : {"c.close()", "c.shutdown(socket.SHUT_WR)"}) {
      for (const bool reads : {false, true}) {
        const Trial trial = {"listen = '" + address + "'",
                             "c = " + dial + "\ntime.sleep(0.5)\n" + (reads ? "c.recv(99)\n" : "") +
                                 close + "\ntime.sleep(99)",
                             kActions,
                             kSink,
                             {"--for", "1s", "--inputs", "1ms ping"}};
        EXPECT_TRUE(Gives(trial, reads ? 0 : 3)) << address << trial.program;
      }
    }
  }
}

TEST(Transport, BlamesNoClientThatAwaitsItsReplyHalfClosed) {
  const auto client = [](const std::string& request, const std::string& rest) {
    return Trial{"listen = 'tcp://127.0.0.1:{port}'",
                 "c = dialled()\ntime.sleep(1)\nc.send(b'" + request + "\\n')\n" + rest, kActions,
                 R"(process P() { state A, B, C; init A; trans A -> B { sync ack!; },
                    B -> C { guard x > 2000; sync ping?; }; } system P;)"};
  };
  const std::string awaits = "c.shutdown(socket.SHUT_WR)\nassert c.recv(9)\ntime.sleep(99)";
  EXPECT_TRUE(Gives(client("ack", awaits), 3, {"closed half of a connection"}));
  EXPECT_TRUE(Gives(client("what", awaits), 1, {"matches no"}));
  EXPECT_TRUE(Gives(client("ack", "c.close()\ntime.sleep(0.1)\nassert False"), 1, {"status 1"}));
}

TEST(Transport, TakesRepliesFromAnotherSocket) {
  const std::string loop = R"(
while True:
    peer = s.recvfrom(99)[1]
    other = socket.socket(s.family, s.type)
    other.sendto(b'ack', peer)
    time.sleep(0.125)
    other.sendto(b'pong', peer))";
  EXPECT_TRUE(
      Gives({"connect = 'udp://127.0.0.1:{port}'", "s = bound(AF_INET, SOCK_DGRAM)" + loop}, 0));
  EXPECT_TRUE(
      Gives({"connect = 'unixgram://{dir}/s'", "s = bound(AF_UNIX, SOCK_DGRAM, path)" + loop}, 0));
}

TEST(Transport, IsNotBlamedForWhatATerminalDiscards) {
  const Trial trial = {"connect = 'pty://{tty}'\nready = 'at (?P<tty>.+)'",
                       R"(
m, s = os.openpty()
print('at', os.ttyname(s))
os.read(m, 99)
os.write(m, b'ack\n')
os.close(m)
time.sleep(99))",
                       R"(input = [{ channel = 'ping' }]
                          output = [{ channel = 'ack' }, { channel = 'pong', on = 'close' }])",
                       absl::StrReplaceAll(kExact, {{"125", "0"}}),
                       {"--for", "1s", "--inputs", "1ms ping"}};
  EXPECT_TRUE(Gives(trial, 3, {"the kernel discards"}) || Gives(trial, 0));
}

TEST(Frames, AReplyThatIsNeverFinishedKeepsARunFromPassing) {
  const Trial trial = {"",
                       "print('first')\nsys.stdin.read()",
                       R"(input = [{ channel = 'ping' }]
                          output = [{ channel = 'ack', match = ['^first$', '^second$'] }])",
                       kSink,
                       {"--for", "1s"}};
  EXPECT_TRUE(Gives(trial, 3, {R"(unfinished, after "first")"}));
}

TEST(Transport, ReportsACrashAndNotItsClosedSocket) {
  for (Trial trial : Transports()) {
    trial.program = R"(
def answer(source, sink=None):
    os.read(source, 99)
    print('last words', file=sys.stderr)
    os.kill(os.getpid(), signal.SIGKILL)
def answer_datagrams(s): answer(s.fileno())
)" + trial.program;
    EXPECT_TRUE(Gives(trial, 1, {"crashed with SIGKILL", "last words"})) << trial.sut;
  }
}

TEST(Transport, ReportsAWorkersCrashAndNotItsClosedSocket) {
  EXPECT_TRUE(Gives({"connect = 'tcp://127.0.0.1:{port}'", R"(
s = bound()
if os.fork() == 0:
    client = s.accept()[0]
    client.recv(9)
    os.abort()
time.sleep(99))"},
                    1, {"process python3 crashed with SIGABRT"}));
}

TEST(Transport, ReachesIpv6) {
  if (ReadFile("/proc/net/if_inet6").empty()) GTEST_SKIP() << "this machine has no IPv6";
  EXPECT_TRUE(Gives(
      {"connect = 'tcp://[::1]:{port}'", "answer(accepted(AF_INET6, SOCK_STREAM, ('::1', port)))"},
      0));
}

TEST(Transport, DeliversABurstAtItsInstant) {
  for (Trial trial : {Transports()[1], Transports()[4]}) {
    trial.sut += "\nignore = ['^-+$']";
    trial.program = R"(
def answer(source, sink=None):
    while os.read(source, 99):
        for size in [1] * 40 + [3000] * 100: os.write(sink or source, b'-' * size + b'\n')
        os.write(sink or source, b'ack\n')
        time.sleep(0.125)
        os.write(sink or source, b'pong\n')
)" + trial.program;
    trial.flags = {"--for", LongForm() ? "5m" : "3s", "--input-timing", "eager"};
    EXPECT_TRUE(Gives(trial, 0)) << trial.sut;
  }
}

TEST(Start, SaysWhyThereIsNoConnection) {
  const std::string tcp = "connect = 'tcp://127.0.0.1:{port}'\n";
  EXPECT_TRUE(Gives({tcp + "start_limit = '30s'", "while True: time.sleep(1)"}, 2,
                    {"in 30s there was no connection: nothing listens at 127.0.0.1:"}));
  EXPECT_TRUE(Gives({tcp, "sys.exit(3)"}, 1, {"exited with status 3 before it listened"}));
  EXPECT_TRUE(Gives({"connect = 'tcp://127.0.0.1:{prot}'"}, 2, {"{prot} is none of"}));
  EXPECT_TRUE(Gives({"connect = 'pty://{dir}'"}, 2, {"something outside the test"}));
}

TEST(Start, RefusesAListenerOutsideTheWorld) {
  const int stale = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(stale, reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(listen(stale, 1), 0);
  getsockname(stale, reinterpret_cast<sockaddr*>(&address), &size);
  const std::string port = std::to_string(ntohs(address.sin_port));
  EXPECT_TRUE(Gives({"connect = 'tcp://127.0.0.1:" + port + "'", "time.sleep(99)"}, 2,
                    {"something outside the test is at 127.0.0.1:" + port}));
  EXPECT_TRUE(Gives({"connect = 'tcp://127.0.0.1:{n}'\nready = '(?P<n>\\d+)'",
                     "print(" + port + ")\ntime.sleep(99)"},
                    2, {"something outside the test"}));
  close(stale);
}

// The program is killed at the end of each run, so it cannot remove its own socket.
TEST(Start, RemovesASocketThatAnEarlierRunLeft) {
  const Scratch folder;
  const std::string path = folder.Path("s");
  const Trial trial = {"connect = 'unix://" + path + "'",
                       "answer(accepted(AF_UNIX, SOCK_STREAM, '" + path + "'))"};
  EXPECT_TRUE(Gives(trial, 0));
  ASSERT_TRUE(std::filesystem::is_socket(path));
  EXPECT_TRUE(Gives(trial, 0));
}

TEST(Start, RemovesOnlyALinkToATerminalThatIsGone) {
  const Scratch folder;
  const std::string path = folder.Path("s");
  const Trial trial = {"listen = 'pty://" + path + "'",
                       "answer(os.open('" + path + "', os.O_RDWR | os.O_NOCTTY))"};
  std::filesystem::create_symlink("/dev/pts/999999", path);
  EXPECT_TRUE(Gives(trial, 0));
  std::filesystem::create_symlink("missing", path);
  EXPECT_TRUE(Gives(trial, 2, {"File exists"}));
}

TEST(Start, LeavesAFileThatIsNoSocket) {
  const Scratch folder;
  const std::string path = folder.Write("s", "notes");
  EXPECT_TRUE(Gives({"listen = 'unix://" + path + "'"}, 2, {"cannot listen at"}));
  EXPECT_TRUE(Gives({"connect = 'unix://" + path + "'", "sys.exit(3)"}, 1));
  EXPECT_TRUE(std::filesystem::is_regular_file(path));
}

TEST(Start, LeavesASocketThatIsInUse) {
  const Scratch folder;
  const std::string name = "lockstep-test-" + std::to_string(getpid());
  const std::string path = folder.Path("@" + name);
  const int live = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_un address = {.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  ASSERT_EQ(bind(live, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  ASSERT_EQ(listen(live, 1), 0);
  EXPECT_TRUE(Gives({"listen = 'unix://" + path + "'"}, 2, {"cannot listen at"}));
  EXPECT_TRUE(Gives({"connect = 'unix://" + path + "'"}, 2, {"something outside the test"}));

  // An abstract socket has nothing to do with a file of its name.
  Trial abstract = {"listen = 'unix://@" + name + "'",
                    "answer(dialled(AF_UNIX, SOCK_STREAM, '\\0" + name + "').detach())"};
  abstract.directory = folder.path();
  EXPECT_TRUE(Gives(abstract, 0));
  EXPECT_TRUE(std::filesystem::is_socket(path));
  close(live);
}

TEST(Attached, TestsAProgramThatRunsAlready) {
  const Scratch folder;
  const std::string serve =
      "s = bound(AF_UNIX, SOCK_STREAM, path)\n"
      "while True:\n  try: answer(s.accept()[0].detach())\n  except OSError: pass";
  const Process server({"python3", folder.Write("p.py", kPrelude + serve), "0", folder.path()});
  Trial trial = {.sut = "connect = 'unix://" + folder.Path("s") + "'",
                 .flags = {"--for", "1s", "--input-timing", "eager"},
                 .command = false};
  EXPECT_TRUE(Gives(trial, 2, {"state how uncertain"}));
  trial.top += "tolerance = '10ms'";
  trial.model = R"(process P() { state A, B, C; init A; trans A -> B { sync ping?; },
      B -> C { sync ack!; }, C -> A { sync pong!; }; } system P;)";
  EXPECT_TRUE(Gives(trial, 0));
  trial.model = absl::StrReplaceAll(trial.model, {{"pong!", "ack!"}});
  trial.flags[1] = "30s";
  EXPECT_TRUE(Gives(trial, 1, {"gave pong"}));
}

TEST(Actions, ConnectAndClose) {
  Trial trial = {"connect = 'tcp://127.0.0.1:{port}'\nopen = false", R"(
s = bound()
while True:
    with s.accept()[0] as c:
        assert c.recv(99) == b'hi\n'
        c.send(b'ack\n')
        time.sleep(0.125))",
                 R"(input = [{ channel = 'ping', do = 'connect', send = "hi\n" }]
                    output = [{ channel = 'ack' }, { channel = 'pong', on = 'close' }])"};
  EXPECT_TRUE(Gives(trial, 0));
  trial.top = absl::StrReplaceAll(trial.top, {{", on = 'close'", ""}});
  EXPECT_TRUE(Gives(trial, 1, {"the program closed the connection"}));
}

TEST(Actions, AClientReconnects) {
  EXPECT_TRUE(Gives({"listen = 'tcp://127.0.0.1:{port}'", R"(
while True:
    with dialled() as c: c.recv(1)
    time.sleep(0.125))",
                     R"(input = [{ channel = 'ping', do = 'close' }]
                        output = [{ channel = 'pong', on = 'connect' }])",
                     R"(process P() { state Down { x <= 125 }, Up, New { x <= 0 }; init New; trans
                        New -> Up { sync pong!; }, Up -> Down { sync ping?; assign x = 0; },
                        Down -> Up { guard x == 125; sync pong!; }; } system P;)"},
                    0));
}

TEST(Actions, Signals) {
  const std::string input = "input = [{ channel = 'ping', signal = 'SIGUSR1' }]\n";
  EXPECT_TRUE(Gives({"", R"(
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
while signal.sigwait([signal.SIGUSR1]):
    print('ack')
    time.sleep(0.125)
    print('pong'))",
                     input + "output = [{ channel = 'ack' }, { channel = 'pong' }]"},
                    0));
  EXPECT_TRUE(Gives({"", "time.sleep(999)",
                     input + "output = [{ channel = 'ack', on = 'exit', signal = 'USR1' }]",
                     R"(process P() { state A, B { x <= 0 }, C; init A; trans
                        A -> B { sync ping?; assign x = 0; }, B -> C { sync ack!; }; } system P;)"},
                    0, {"until it ended"}));
}

TEST(Connections, KeepTheOrderInWhichTheProgramWrote) {
  const std::string two = R"(
      [[connection]]
      name = 'a'
      connect = 'tcp://127.0.0.1:{port}'
      [[connection]]
      name = 'b'
      connect = 'tcp://127.0.0.1:{port}')";
  Trial trial = {two, R"(
s = bound()
a, b = s.accept()[0], s.accept()[0]
while a.recv(99):
    b.send(b'ack\n')
    a.send(b'pong\n'))",
                 R"(input = [{ channel = 'ping' }]
                    output = [{ channel = 'ack', connection = 'b' }, { channel = 'pong' }])",
                 absl::StrReplaceAll(kExact, {{"125", "0"}})};
  EXPECT_TRUE(Gives(trial, 0));
  Trial woven = trial;
  woven.program += "\n    b.send(b'ack\\n')";
  EXPECT_TRUE(Gives(woven, 1, {"gave ack"}));
  woven.model = R"(process P() { state A, B, C, D, Odd; urgent B, C, D; init A; trans
      A -> B { sync ping?; }, B -> C { sync ack!; }, C -> D { sync pong!; }, D -> A { sync ack!; }
      /*MORE*/; } system P;)";
  EXPECT_TRUE(Gives(woven, 0));
  woven.model = absl::StrReplaceAll(
      woven.model, {{"/*MORE*/", ", C -> Odd { sync ack!; }, Odd -> Odd { sync pong!; }"}});
  EXPECT_TRUE(Gives(woven, 3, {"tells their orders apart"}));
  trial.program = absl::StrReplaceAll(trial.program, {{"b.send", "a.send"}});
  EXPECT_TRUE(Gives(trial, 1, {R"(sent "ack" on 'a', which matches no)"}));
}

TEST(Frames, AnInputEchoesAClientsRequest) {
  EXPECT_TRUE(Gives({"listen = 'udp://127.0.0.1:{port}'", R"(
s = dialled(AF_INET, SOCK_DGRAM)
token = os.urandom(3)
s.send(b'\x43\x01\xbe\xef' + token + b'options')
sys.exit(s.recv(99) != b'\x63\x45\xbe\xef' + token))",
                     R"(
      [[output]]
      channel = 'ack'
      match_bytes = '{1:u2} {0:u2} {n:u4} 01 {id:u16} {token:bytes[n]} ...'
      [[input]]
      channel = 'ping'
      send_bytes = '{1:u2} {2:u2} {n:u4} 45 {id:u16} {token:bytes}'
      [[output]]
      channel = 'pong'
      on = 'exit')",
                     R"(process P() { state A { x <= 0 }, B, C { x <= 0 }, D; init A; trans
                        A -> B { sync ack!; }, B -> C { sync ping?; assign x = 0; },
                        C -> D { sync pong!; }; } system P;)"},
                    0, {"until it ended"}));
}

TEST(Frames, AHintShowsWhatHasNotEnded) {
  EXPECT_TRUE(Gives({"connect = 'tcp://127.0.0.1:{port}'\nframe = { length = 'u8' }",
                     "os.write(c := accepted(), b'\\x05ab')\ntime.sleep(99)"},
                    1, {R"(sent "\x05\x61\x62" and has not ended that frame)"}));
}

TEST(Filter, AddsAndChecksAChecksum) {
  Trial trial = {R"(filter = ['python3', '-Sc', '''
import sys
for line in sys.stdin:
    way, data = line.split()[0], bytes.fromhex(line.split()[1])
    if way == 'input': print((data[:-1] + b'*%d\n' % sum(data[:-1])).hex())
    else:
        body, check = data.split(b'*')
        print(body.hex() if sum(body) == int(check) else 'error bad sum')
'''])",
                 R"(
while input() == 'ping*430':
    print('ack*303')
    time.sleep(0.125)
    print('pong*436'))"};
  EXPECT_TRUE(Gives(trial, 0));
  trial.program = absl::StrReplaceAll(trial.program, {{"436", "437"}});
  EXPECT_TRUE(Gives(trial, 1, {R"("pong*437", which the filter rejects: "bad sum")"}));
  trial.sut = "filter = ['true']";
  EXPECT_TRUE(Gives(trial, 3, {"the filter true has ended"}));
  trial.sut = "filter = ['cat']";
  EXPECT_TRUE(Gives(trial, 3, {"neither hex digits nor an error"}));
  trial.sut = "filter = ['./absent']";
  EXPECT_TRUE(Gives(trial, 2, {"the filter: cannot run './absent': No such file"}));
  trial.sut = "filter = ['sleep', '99']";
  if (LongForm()) {
    EXPECT_TRUE(Gives(trial, 3, {"gave no answer in 10s"}));
  }
}

TEST(Bounds, TravelScaled) {
  Trial trial = {"", "while True: print('pong', float(input().split()[1]) + 0)", R"(
      [[input]]
      channel = 'ping'
      bounds = [{ name = 't', low = 'lo', high = 'hi', scale = 10, decimals = 2 }]
      [[output]]
      channel = 'pong'
      bounds = [{ name = 't', low = 'lo', high = 'hi', scale = 10 }])",
                 R"(int[-50,50] lo, hi; process P() { state A, B { x <= 0 }; init A; trans
                    A -> B { sync ping?; assign x = 0; }, B -> A { sync pong!; }; } system P;)"};
  EXPECT_TRUE(Gives(trial, 0));
  trial.program = absl::StrReplaceAll(trial.program, {{"+ 0", "+ 0.3"}});
  EXPECT_TRUE(Gives(trial, 1, {"pong("}));
}

TEST(Manual, TestsRedis) {
  if (Execute({"sh", "-c", "command -v redis-server"}).out.empty()) GTEST_SKIP() << "no Redis";
  EXPECT_TRUE(WorksAsShown(SectionOf(ReadFile(DataPath("docs/connections.md")), "## An example"),
                           Scratch()));
}

}  // namespace
}  // namespace lockstep::tests
