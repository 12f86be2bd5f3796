#include <gmock/gmock.h>

#include "bundle/hook_table.h"
#include "bundle/page_imports.h"
#include "calls/file_uses.h"
#include "calls/read_only.h"

namespace ccgs {
namespace {

using calls::CallKind;
using testing::ElementsAre;

TEST(ReadOnlyShell, TakesWhatOnlyLooks) {
  for (const char* text : {
           "cat a | head -n 5 && ls -la 2>/dev/null || true",
           "sed -n '1,5p;/w/p' a; sed 's/a/w/g' a",
           "rg -n --hidden -g '!x' 'a|b' . 2>&1 | sort -u | uniq -c",
           "for f in *.md; do echo \"$f\"; wc -l \"$f\"; done",
           "find . -name '*.gd' -exec grep -l x {} +",
           "rg --files | xargs wc -l",
           "awk 'NR > 3 { print $1 }' a",
           "bash -lc 'cd src && nl -ba a'",
           "[ -f a ] && jq .x < a",
           "git --no-pager -C . log --oneline; git ls-files; git grep -n a",
           "if [[ -f a && ( -f b || a < b ) ]]; then cat a; fi",
           "awk '/^## Combat system/,/^## /; /sprint|blueprint/ && NR > 3 || /@export/ { print $1 / 2 }' a",
           R"x(sed -n "${start},${end}p;$((n - 3)),$last p" a; sed -n 's/[^/]*$//p' a)x",
           "export LC_ALL=C; shopt -s nullglob; time /opt/homebrew/bin/rg a | uniq -f 1 a; xxd -l 16 a",
           "bash /a/b/state.sh one two",
       }) {
    EXPECT_EQ(first_beyond_looking(CallKind::shell, text, {{"git log *"}, {"bash */state.sh *"}}), std::nullopt)
        << text;
  }
  for (const char* text :
       {"Get-Content a | Select-Object -First 3; gci -Recurse | sort -Property Name",
        "$lines = Get-Content a.md; $lines[10..40]", R"x($i=0; gc a | % { $i++; "{0}: {1}" -f $i,$_.Trim() })x",
        "if (-not (Test-Path a)) { gci | ? { !$_.PSIsContainer } }",
        "[Console]::OutputEncoding=[Text.Encoding]::UTF8; try { gc a } catch { 1 }"}) {
    EXPECT_EQ(first_beyond_looking(CallKind::powershell, text, {}), std::nullopt) << text;
  }
}

TEST(ReadOnlyShell, NamesWhatDoesMore) {
  for (const char* text : {
           "cat a > b",
           "cat a >> b",
           "cat a | tee b",
           "sed -i s/a/b/ a",
           "sed -ni p a",
           "sed 's/a/b/w c' a",
           "sed e a",
           "awk '{ print > \"b\" }' a",
           "awk 'BEGIN { system(\"x\") }'",
           "find . -delete",
           "find . -exec rm {} +",
           "sort -o a a",
           "uniq a b",
           "rg --pre ./x a",
           "ls | xargs rm",
           "cat `./x`",
           "cat <(./x)",
           "./cat a",
           "sh",
           "cat a | bash",
           "PATH=. cat a",
           "env python3",
           "$x",
           "git push",
           "git log; git push",
           "git -c core.pager=x log",
           "git grep -Ox a",
           "echo [[ && rm a",
           "[[ -f a ]] && rm a",
           "[[ -f a ]] > b",
           "export PATH=.",
           "awk '{ print | \"sh\" }'",
           "xxd a b",
           "bash other.sh",
       }) {
    EXPECT_NE(first_beyond_looking(CallKind::shell, text, {{"git log *"}, {"bash */state.sh *"}}), std::nullopt)
        << text;
  }
  for (const char* text : {"Set-Content a x", "gc a > b", "gci | % { Remove-Item $_ }", "gci | % { $_.Delete() }",
                           "[IO.File]::WriteAllText('a', 'b')", "& $program", "Write-Output $file.Delete()",
                           "& $dir/x.exe", "$x = python a"}) {
    EXPECT_NE(first_beyond_looking(CallKind::powershell, text, {}), std::nullopt) << text;
  }
}

TEST(FileUses, KnowsThePartThatAReadShows) {
  const calls::Places places{.root = "/game", .real_root = "/game", .home = "/home"};
  const auto part_of = [&](CallKind kind, const char* text) {
    const calls::FileUses uses = file_uses(kind, text, places, "/game");
    EXPECT_EQ(list_of(uses.looks, &calls::Look::path), Strings{"/game/a"}) << text;
    return uses.looks.empty() ? calls::Part{-1} : uses.looks.front().part;
  };
  for (const auto& [text, part] :
       std::vector<std::pair<const char*, calls::Part>>{{"cat a", {}},
                                                        {"sed s/a/b/ a", {}},
                                                        {"head -5 a", {1, 5}},
                                                        {"tail -n +7 a", {7, 0}},
                                                        {"tail -n 2 a", {-2, 2}},
                                                        {"sed -n '10,+4p' a", {10, 5}},
                                                        {"head -20 a | tail -5", {16, 5}},
                                                        {"cd src; sed 9q ../a", {1, 9}},
                                                        {"for f in a; do cat \"$f\"; done", {}},
                                                        {"d=/game; head -2 ${d}/a $other", {1, 2}}}) {
    EXPECT_EQ(part_of(CallKind::shell, text), part) << text;
  }
  EXPECT_EQ(part_of(CallKind::powershell, "Get-Content a | select -Skip 4 -First 2"), (calls::Part{5, 2}));
}

TEST(PageImports, FollowEachFormOnceAndNothingInCodeOrComments) {
  const std::map<std::string, std::string> files = {
      {"a.md",
       "<!-- Read `hidden.md` before you start work. -->\r\nA, and `b c.md` (read it before you start work).\r\n"},
      {"b c.md", "Siehe @`d.md#teil`.\n\nRead `a.md` before you start work."},
      {"d.md", "Read e.md before you start work."},
      {"e.md", "````\n```\nRead `hidden.md` before you start work.\n````\nRead `hidden.md` later."},
      {"hidden.md", "Hidden."}};
  const auto pages = bundle::pages_imported_by(
      "Read `./a.md` before you start work.", {},
      [&](const std::string& path) { return files.contains(path) ? std::optional(files.at(path)) : std::nullopt; });
  EXPECT_THAT(list_of(pages, &bundle::ImportedPage::path), ElementsAre("a.md", "b c.md", "d.md", "e.md"));
  EXPECT_EQ(bundle::as_loaded("<!-- a\nb -->\nc\n```\n<!-- d -->\n```\n<!-- open"),
            "c\n```\n<!-- d -->\n```\n<!-- open");
}

TEST(HookTable, ReadsBackWhatItWrites) {
  const bundle::HookTable table{
      .denied = {{"Bash", "rm *"}},
      .denied_tools = {"Agent(x)"},
      .enforces = true,
      .roles = {{"none", {.tools = {.allowed = Strings()}}}, {"all", {.memory = "m", .max_turns = 3, .skills = {"s"}}}},
      .skills = {{"s", {.call = "s"}}, {"t", {"kit:t", {.denied = {"Bash"}, .commands = {"ls"}}, true, true}}},
      .instructions = {{"AGENTS.md", {}, {{"a.md", "00"}}}, {"r.md", {"src/**"}}}};
  const bundle::HookTable read = bundle::parse_table(table_text(table), "table.json");
  EXPECT_EQ(table_text(read), table_text(table));
  EXPECT_FALSE(read.roles.at("none").tools.grants("Read"));
  EXPECT_TRUE(read.roles.at("all").tools.grants("Read"));
  EXPECT_EQ(read.skills.at("s").call, "s");
}

}  // namespace
}  // namespace ccgs
