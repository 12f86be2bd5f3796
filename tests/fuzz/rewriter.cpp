// The input is the text of a skill, a document or a script.
#include "translate/rewriter.h"

#include <string>

#include "fuzz.h"
#include "util/text.h"
#include "util/unicode.h"

void ccgs::fuzz(std::string_view input) {
  using bundle::Layout;
  using translate::TextKind;
  const std::string text = decode_text(input, "SKILL.md");
  const model::Skill skill{.name = "own",
                           .files = {{RelPath("references/a.md"), File()}},
                           .source = RelPath(".claude/skills/own/SKILL.md"),
                           .argument_hint = "[file] [mode]",
                           .argument_names = {"file", "mode"}};
  const Layout layout = text.size() % 2 == 0 ? Layout::loose : Layout::plugin;
  const translate::Vocabulary vocabulary{
      .pack = "kit",
      .layout = layout,
      .skills = {{"start", "start"}, {"kit:help", "help"}},
      .agents = {{"kit:critic", "critic"}},
      .placement = {"kit",
                    layout == Layout::loose ? translate::HookHome::project : translate::HookHome::plugin,
                    {{".claude/commands/start.md", ".agents/skills/start/SKILL.md"}}}};
  const model::Pack pack;
  const translate::TextSource body{translate::Speaker::skill, skill.source, &pack, &skill};
  const translate::TextSource document{.speaker = translate::Speaker::document,
                                       .path = RelPath(".claude/docs/a"),
                                       .pack = &pack,
                                       .target = RelPath(".codex/docs/a")};
  unrefused("any Markdown can be a document",
            [&] { return translate::rewrite(text, TextKind::markdown, vocabulary, document); });
  for (const TextKind kind : {TextKind::markdown, TextKind::data, TextKind::shell, TextKind::script}) {
    const translate::Rewritten result = unrefused("any text can be rewritten", [&] {
      return translate::rewrite(text, kind, vocabulary, kind == TextKind::markdown ? body : document);
    });
    unrefused("no character is cut in two", [&] { return decode_text(result.text, "SKILL.md"); });
    require(result.notes.empty() == translate::notes_text(result.notes, vocabulary).empty(), "notes have a text");
    for (const translate::NamedPath& named : result.paths) {
      require(named.line <= line_at(text, text.size()), "a path's line is in the file");
      require(named.begin <= named.end && named.end <= result.text.size(), "a path stays inside the text");
    }
  }
}
