#include "tester/text/encoding.h"

#include "gtest/gtest.h"

namespace lockstep::text {
namespace {

std::string Declaring(const std::string& encoding) {
  return "<?xml version='1.0' encoding='" + encoding + "'?>\n";
}

std::string Decoded(const std::string& bytes, StrayBytes stray) {
  const absl::StatusOr<std::string> text = ToUtf8(bytes, "f", stray);
  return text.ok() ? text->substr(text->find('\n') + 1) : std::string(text.status().message());
}

TEST(ToUtf8, FollowsTheDeclaration) {
  for (const StrayBytes stray : {StrayBytes::kRefuse, StrayBytes::kKeep}) {
    EXPECT_EQ(Decoded(Declaring("windows-1252") + "\xE9\x80\r\n", stray), "é€\n");
    EXPECT_EQ(Decoded("\xEF\xBB\xBF" + Declaring("windows-1252") + "é", stray), "é");
  }
}

TEST(ToUtf8, ANarrowFileThatDeclaresAWideEncodingIsUtf8) {
  for (const char* encoding : {"utf-16", "unicode", "UCS-2", "UCS-4"}) {
    EXPECT_EQ(Decoded(Declaring(encoding) + "é", StrayBytes::kKeep), "é") << encoding;
  }
}

TEST(ToUtf8, KeepsOrRefusesStrayBytes) {
  EXPECT_EQ(Decoded("\n\xE9", StrayBytes::kKeep), "\xE9");
  EXPECT_EQ(Decoded(Declaring("windows-1252") + "\x81\x80\x81", StrayBytes::kKeep), "\x81€\x81");
  EXPECT_EQ(Decoded(Declaring("none") + "a", StrayBytes::kKeep), "a");
  EXPECT_TRUE(Decoded("\n\xE9", StrayBytes::kRefuse).starts_with("f:2: this line is not UTF-8"));
  EXPECT_TRUE(Decoded(Declaring("none"), StrayBytes::kRefuse).starts_with("f:1: unknown encoding"));
}

TEST(ToUtf8, RefusesHalfACharacterOfUtf16) {
  EXPECT_TRUE(Decoded(std::string("a\0\n\0b", 5), StrayBytes::kKeep)
                  .starts_with("f:2: this line is not UTF-16LE"));
}

}  // namespace
}  // namespace lockstep::text
