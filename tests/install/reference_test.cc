// The installed man page and shell completion, under real groff, bash and zsh.

#include "absl/strings/str_cat.h"
#include "re2/re2.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

struct Typing {
  std::string keys;
  std::string line;  // What the keys leave on the command line.
};

Words Matches(const std::string& text, const RE2& pattern) {
  Words matches;
  re2::StringPiece rest = text;
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) matches.push_back(match);
  return matches;
}

class Reference : public testing::Test {
 protected:
  void SetUp() override {
    scratch_.Write("work/my spec.toml", "");
    scratch_.Write("work/output.txt", "");
    scratch_.Write("work/outer/file", "");
  }

  // Types into an interactive shell on a terminal. Control-A goes to the start of the line.
  void ExpectCompletion(const std::string& shell, const std::string& setup,
                        const std::vector<Typing>& typings) const {
    std::string input = setup + "\n";
    for (const Typing& typing : typings) input += typing.keys + "\001echo >>../lines \n";
    const std::string& prefix = scratch_.path();
    const Completed outcome = Execute(
        {"env", "-i", "TERM=vt100", "HOME=" + prefix, "PATH=" + prefix + "/bin:/usr/bin:/bin",
         "XDG_DATA_DIRS=" + prefix + "/share", "script", "-qec", shell, "/dev/null"},
        {.input = input + "exit\n", .directory = scratch_.Path("work")});
    ASSERT_TRUE(ExitedWith(outcome, 0));
    const Words lines = Lines(ReadFile(scratch_.Path("lines")));
    ASSERT_EQ(lines.size(), typings.size()) << outcome;
    for (size_t i = 0; i < lines.size(); ++i) EXPECT_EQ(lines[i], typings[i].line);
  }

  // Control-B goes one character back.
  std::vector<Typing> InAnyShell() const {
    return {
        {"lockstep de\t", "lockstep demo"},
        {"lockstep --v\t", "lockstep --version"},
        {"lockstep nothing --\t", "lockstep nothing --"},
        {"lockstep run --unt\t", "lockstep run --until"},
        {"lockstep check --unt\t", "lockstep check --unt"},
        {"lockstep run --clock h\t", "lockstep run --clock host"},
        {"lockstep run --clock=v\t", "lockstep run --clock=virtual"},
        {"lockstep run --speed \t", "lockstep run --speed max"},
        {"lockstep run --speed=\t", "lockstep run --speed=max"},
        {"lockstep run --seed my\t", "lockstep run --seed my"},
        {"lockstep run --file-times ou\tx", "lockstep run --file-times outer/x"},
        {"lockstep run --trace=outp\t", "lockstep run --trace=output.txt"},
        {"lockstep run -- sha256su\t", "lockstep run -- sha256sum"},
        {"lockstep run -- cat outp\t", "lockstep run -- cat output.txt"},
        {"lockstep test --json my\t", "lockstep test --json my spec.toml"},
        {"lockstep test my\\ s\t--js\t", "lockstep test my spec.toml --json"},
        {"lockstep merge a b outp\t", "lockstep merge a b output.txt"},
        {"lockstep tron -I So\t-P ea\toutp\t",
         "lockstep tron -I SocketAdapter -P eager output.txt"},
        {"lockstep tron -I outp\t", "lockstep tron -I output.txt"},
        {"lockstep demo lam\t", "lockstep demo lamp"},
        {"lockstep demo --seed=1 --start 1:2 lam\t", "lockstep demo --seed=1 --start 1:2 lamp"},
        {"lockstep demo lamp --fault tw\t", "lockstep demo lamp --fault twitchy"},
        {"lockstep demo --fault twit\t", "lockstep demo --fault twitchy"},
        {"lockstep demo train-gate --fault twit\t", "lockstep demo train-gate --fault twit"},
        {"lockstep demo lam --json\002\002\002\002\002\002\002\t", "lockstep demo lamp --json"},
        {"~/bin/lockstep de\t", scratch_.Path("bin/lockstep demo")},
    };
  }

  Installed scratch_;
};

TEST_F(Reference, BareBashCompletes) {
  std::vector<Typing> typings = InAnyShell();
  // Escape and * insert all that fits.
  typings.push_back({"lockstep run --clock \033*", "lockstep run --clock host virtual"});
  typings.push_back(
      {"lockstep demo lamp --fault o\033*", "lockstep demo lamp --fault one-way overshoot"});
  ExpectCompletion("bash --norc", "set -u; . ~/share/bash-completion/completions/lockstep",
                   typings);
}

TEST_F(Reference, BashCompletionFindsItAndGoesOnAfterTheDashes) {
  std::vector<Typing> typings = InAnyShell();
  typings.push_back({"lockstep run --seed=1 -- lockstep run --dr\t",
                     "lockstep run --seed=1 -- lockstep run --drift"});
  ExpectCompletion("bash --norc", ". /usr/share/bash-completion/bash_completion", typings);
}

TEST_F(Reference, ZshCompletes) {
  ExpectCompletion(
      "zsh -f", "bindkey -e; fpath+=(~/share/zsh/site-functions); autoload compinit; compinit -uD",
      InAnyShell());
}

TEST_F(Reference, ManPageRendersWithoutWarningsAndHasAllThatHelpHas) {
  const Completed page = Execute(
      {"groff", "-man", "-ww", "-Tascii", "-P-cbou", scratch_.Path("share/man/man1/lockstep.1")});
  ASSERT_TRUE(ExitedWith(page, 0));
  EXPECT_EQ(page.err, "");
  EXPECT_EQ(Matches(page.out, "(@[A-Z]+@)"), Words{});
  EXPECT_TRUE(Contains(page.out, Lines(Lockstep({"--version"}).out).at(0)));

  const Words subcommands = Matches(Lockstep({"--help"}).out, R"(\n  (\S+))");
  ASSERT_GE(subcommands.size(), 6);
  for (const std::string& name : subcommands) {
    const Words section = Matches(page.out, absl::StrCat("\n   ", name, "\n((?: {7}.*\n|\n)+)"));
    ASSERT_EQ(section.size(), 1) << name;
    EXPECT_TRUE(Contains(section[0], "lockstep " + name));
    for (const std::string& option : Matches(Lockstep({name, "--help"}).out, R"(\n  (--?\w\S*))")) {
      if (option == "-h,--help") continue;
      EXPECT_TRUE(Contains(section[0], option));
    }
  }
}

}  // namespace
}  // namespace lockstep::tests
