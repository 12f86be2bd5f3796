#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ccgs::edit {

/// The packs' marker blocks in a Markdown file, or a file of git's rules, whose other bytes are the user's. Each call
/// throws a `Failure` (damaged-markers, not-utf8) that names `file`.
/// A Markdown parser could not find the markers: to it, an unclosed fence hides all that follows.
class BlockFile {
 public:
  BlockFile(std::string text, std::string file);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// The block with its markers, with LF line ends and a final one, as `marker_block` makes it.
  [[nodiscard]] std::optional<std::string> read(std::string_view pack);
  /// Puts `block` in place of the pack's, or at the end, with the file's line ends.
  void put(std::string_view pack, std::string_view block);
  /// Undoes `put` to the byte.
  void remove(std::string_view pack);

 private:
  struct Line {
    std::size_t begin = 0;
    std::size_t end = 0;  // after the line end
    std::string text;     // trimmed
    std::string marker;   // the name in upper case, if this is a marker
    bool opens = false;
    std::size_t run_start = 0;  // of a marker outside code: the first line of the blocks that overlap there
    bool is_outside_code = false;
  };
  struct MarkerLines {
    Line first;
    Line last;
  };

  [[nodiscard]] std::string_view comment() const;
  void scan_all();
  void scan_new_lines();
  [[nodiscard]] std::optional<MarkerLines> find(std::string_view pack);
  [[noreturn]] void refuse(std::size_t at, std::string_view fault, std::string repair) const;
  [[nodiscard]] bool has_notice(std::size_t at) const;
  [[nodiscard]] std::size_t block_end(std::size_t at) const;
  [[nodiscard]] std::size_t fence_end(std::size_t at) const;

  std::string text_;
  std::string file_;
  std::vector<Line> lines_;
  std::map<std::string, std::vector<std::size_t>> markers_;  // the lines of those outside code, by name
  std::set<std::string> without_notice_;                     // the names of opening markers that lack our notice
  std::string sought_;  // the one of those names whose markers count as a block all the same
};

}  // namespace ccgs::edit
