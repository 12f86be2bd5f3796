// The input is a skill's file.
#include "claude/frontmatter.h"

#include <string>

#include "fuzz.h"
#include "util/text.h"
#include "util/unicode.h"

void ccgs::fuzz(std::string_view input) {
  const std::string text = decode_text(input, "SKILL.md");
  const claude::Page page(text, "SKILL.md");
  require(contains(text, page.body().body), "the body is a part of the file");

  Strings values = page.list("allowed-tools", ", ");
  values.insert(values.end(), {page.text("name"), page.text("description"), page.first_paragraph()});
  unrefused("every value is UTF-8", [&] { return decode_text(join(values, "\n"), "SKILL.md"); });

  Diagnostics diagnostics;
  static_cast<void>(page.flag("disable-model-invocation", diagnostics));
  for (const model::Field& field : page.other_fields()) {
    require(page.has(field.key), "a listed key can be looked up");
    require(page.place(field.key).line <= line_at(text, text.size()), "a key's line is in the file");
  }
}
