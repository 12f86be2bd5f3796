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
  edit::BlockFile blocks(std::string(input), file);
  const bool had_block = blocks.read("kit").has_value();
  unrefused("a pack's text cannot damage its markers", [&] { edit::BlockFile("", file).put("kit", block); });

  blocks.put("kit", block);
  const std::string added = blocks.text();
  unrefused("an added block can be edited again", [&] {
    require(edit::BlockFile(added, file).read("kit") == clean_text(block), "a block reads back as it was written");
    blocks.put("kit", block);
    require(blocks.text() == added, "adding it again changes nothing");
    blocks.remove("kit");
    require(had_block || blocks.text() == input, "removing it restores the bytes");
  });
}
