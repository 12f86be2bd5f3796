#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

/// Codex's `apply_patch` format. Every view is into the patch's text.
namespace ccgs::calls {

inline constexpr std::string_view kBeginPatch = "*** Begin Patch";
inline constexpr std::string_view kEndPatch = "*** End Patch";
inline constexpr std::string_view kAddFile = "*** Add File: ";
inline constexpr std::string_view kUpdateFile = "*** Update File: ";

using Lines = std::vector<std::string_view>;

struct Hunk {
  std::string_view anchor;  // a line that comes before it
  Lines before;             // with none, it goes at the end of the file
  Lines after;
  bool is_at_end = false;
};

enum class Change { add, update, remove };

struct FilePatch {
  Change change = Change::add;
  std::string_view path;
  std::string_view moved_to;
  std::vector<Hunk> hunks;
  std::string_view stray_line;  // the first that has no place in the format
};

[[nodiscard]] std::vector<FilePatch> parse_patch(std::string_view patch);

struct Patched {
  std::string text;
  std::size_t same_start = 0;  // the bytes before the first hunk, and after the last
  std::size_t same_end = 0;
  const Hunk* unplaced = nullptr;  // the first whose lines the file lacks; its new lines then end the text
};

[[nodiscard]] Patched apply_hunks(std::string_view text, const std::vector<Hunk>& hunks);

}  // namespace ccgs::calls
