#include <gmock/gmock.h>

#include <random>
#include <regex>

#include "calls/guard.h"
#include "calls/name_pattern.h"
#include "calls/patch.h"
#include "util/diagnostic.h"

namespace ccgs::calls {
namespace {

Strings on_windows(std::string_view text, CallKind kind = CallKind::powershell) {
  const Guarded guarded{
      .owner = "kit",
      .rules = {{"Bash", "rm -rf *"}, {"Bash", "git push --force*"}, {"Read", "**/.env*"}, {"Edit", "/vendor/**"}},
      .places = {.root = "C:/My Game", .real_root = "C:/My Game", .home = "C:/Users/a", .ignores_case = true},
      .read_file = [](const std::string& /*path*/) { return std::nullopt; }};
  return refusals_of(guarded, kind, text, "C:/My Game/src");
}

TEST(Guard, RefusesPowerShellAsItsPosixSpelling) {
  for (const char* text : {
           "Get-Content .env",
           "git.exe push --force",
           "Remove-Item -Recurse -Force a",
           "rm a -r -fo",
           "ri -Force -Path 'a b' -Rec",
           R"(& "C:\Program Files\Git\cmd\GIT.EXE" push -f)",
           "gc -TotalCount 3 -LiteralPath ..\\.ENV",
           "$x = cat .env",
           "$x=(type .env)",
           R"x(echo "a $(gc .env)")x",
           "ls | % { del $_ -Recurse `\r\n -Force }",
           "cmd /c rd /s /q a",
           "bash -c 'rm -rf a'",
           "iex 'git push --force'",
           "'x' > ..\\vendor\\a",
           "cd ..; Set-Content Vendor\\a x",
           "Copy-Item -Destination 'c:\\my game\\vendor\\a' -Path b",
           "sls KEY .env",
           "foreach ($line in Get-Content .env) { $line }",
           "return gc .env",
           "Git push -f origin",
           "cmd /c 'rd /s/q a'",
           "@'\n*** Begin Patch\n*** Add File: .env\n+x\n*** End Patch\n'@ | apply_patch",
       }) {
    EXPECT_THAT(on_windows(text), testing::SizeIs(1)) << text;
  }
  EXPECT_THAT(on_windows("*** Begin Patch\n*** Delete File: ..\\vendor\\a\n*** End Patch", CallKind::patch),
              testing::ElementsAre(testing::HasSubstr("changing `vendor/a`")));
}

TEST(Guard, KnowsEachSpellingThatWindowsTakesForOneFile) {
  for (const std::string path :
       {"/My Game/vendor/a", R"(\My Game\vendor\a)", R"(\\?\C:\My Game\vendor\a)", "//./C:/My Game/vendor/a",
        "../vendor./a", "../vendor . /a", "C:../vendor/a", "../vendor/a::$DATA"}) {
    EXPECT_THAT(on_windows("*** Begin Patch\n*** Add File: " + path + "\n+x\n*** End Patch", CallKind::patch),
                testing::ElementsAre(testing::HasSubstr("changing `vendor/a`")))
        << path;
  }
  EXPECT_THAT(on_windows("bash -c \"touch '/c/My Game/vendor/a'\""), testing::SizeIs(1));
  EXPECT_THAT(on_windows(R"(Set-Content 'D:\My Game\vendor\a' x)"), testing::IsEmpty());
  EXPECT_EQ(absolute_path(R"(\\?\UNC\host\game\a)", "C:/b"), "//host/game/a");
  EXPECT_EQ(absolute_path("../a.", R"(\\?\C:\b\c)"), "C:/b/a");
  EXPECT_EQ(absolute_path("a.:\\b", "/c"), "/c/a.:\\b");
}

TEST(Guard, LetsPowerShellLookAlikesRun) {
  for (const char* text : {
           "Remove-Item -Force a",
           "Remove-Item -Recurse:$false -Force a",
           "Write-Output 'rm -r -Force a; it''s .env'",
           "@'\nrm -r -Force a\nit's\n'@ | Set-Content a.txt",
           "Set-Content .gitignore .env",
           "Add-Content -Value .env -Path .gitignore",
           "<# gc .env #> ls # gc .env",
           "Select-String -Pattern .env notes.md",
           "Get-Content ..\\vendor\\a 2>$null",
           "git push 2>&1",
           "$said = \"git push --force was not run\"",
           "@'\ngit push --force\n'@ | Set-Content notes.md",
           "Select-String -Path a.md -SimpleMatch .env",
       }) {
    EXPECT_THAT(on_windows(text), testing::IsEmpty()) << text;
  }
}

TEST(Guard, GivesUpOnEndlessNesting) {
  for (const char* piece : {"$(", "( ", "env ", "eval "}) {
    EXPECT_THROW(std::ignore = on_windows(join(Strings(100, piece), "") + "ls", CallKind::shell), Failure) << piece;
  }
  EXPECT_THROW(std::ignore = on_windows(std::string(100, '{')), Failure);
}

TEST(Patch, KeepsTheBytesAroundItsHunks) {
  const auto files = parse_patch("*** Begin Patch\n*** Update File: a\n@@ b\n-x\n+y\n*** End Patch\n");
  const Patched result = apply_hunks("x\r\nb\r\n  x\r\nend", files.at(0).hunks);
  EXPECT_EQ(result.text, "x\r\nb\r\ny\nend");
  EXPECT_EQ(result.same_start, 6U);
  EXPECT_EQ(result.same_end, 3U);
  EXPECT_NE(apply_hunks("x\n", files.at(0).hunks).unplaced, nullptr);
}

TEST(NamePattern, AgreesWithTheStandardLibrary) {
  const Strings atoms = {"a", "b", "_", ".", "\\w", "\\d", "[ab]", "[^a]", "[0-9_]", "(a|b_)", "(?:ab)", "\\."};
  const Strings repeats = {"", "", "", "*", "+", "?", "{2}", "{1,2}", "{2,}", "*?"};
  const Strings joints = {"", "", "", "", "|", "^", "$", "\\b", "(?!a)", "(?=b)"};
  std::mt19937 random(17);
  const auto any = [&](const Strings& choices) { return choices[random() % choices.size()]; };
  for (int round = 0; round < 300; ++round) {
    std::string pattern;
    std::string name;
    for (int part = 0; part < 3; ++part) {
      pattern += any(joints) + any(atoms) + any(repeats);
      name += any({"a", "b", "ab", "_", "1", ".", ""});
    }
    EXPECT_EQ(pattern_finds(pattern, name), std::regex_search(name, std::regex(pattern))) << pattern << " " << name;
  }
}

TEST(NamePattern, LooksBackAndRefusesWhatIsNoPattern) {
  EXPECT_EQ(pattern_finds("(?<!Multi)Edit", "Edit"), true);
  EXPECT_EQ(pattern_finds("(?<!Multi)Edit", "MultiEdit"), false);
  for (const char* pattern : {"(", ")", "[a", "*a", "a**", "\\", "(a)\\1", "(?x)"}) {
    EXPECT_EQ(pattern_finds(pattern, "a"), std::nullopt) << pattern;
  }
}

}  // namespace
}  // namespace ccgs::calls
