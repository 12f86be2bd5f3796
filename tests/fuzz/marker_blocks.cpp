// The first line is a pack's text, with `|` for a line break. The rest is the user's AGENTS.md.
#include <string>

#include "edit/block_edit.h"
#include "edit/marker_block.h"
#include "fuzz.h"
#include "util/text.h"
#include "util/unicode.h"

void ccgs::fuzz(std::string_view input) {
  const std::string file = "AGENTS.md";
  const std::string block = edit::marker_block("kit", decode_text(replace_all(take_line(input), "|", "\n"), file));
  static_cast<void>(edit::without_pack_blocks(input));
  const bool had_block = edit::read_block(input, "kit", file).has_value();
  unrefused("a pack's text cannot damage its markers", [&] { return edit::with_block("", "kit", block, file); });

  const std::string added = edit::with_block(input, "kit", block, file);
  unrefused("an added block can be edited again", [&] {
    require(edit::read_block(added, "kit", file) == clean_text(block), "a block reads back as it was written");
    require(edit::with_block(added, "kit", block, file) == added, "adding it again changes nothing");
    require(had_block || edit::without_block(added, "kit", file) == input, "removing it restores the bytes");
  });
}
