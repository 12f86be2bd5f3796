#include "calls/file_uses.h"

#include <algorithm>
#include <map>
#include <utility>

#include "calls/patch.h"

namespace ccgs::calls {
namespace {

using Parts = std::vector<Part>;

/// So large that no file has more lines, and so small that two can be added.
int line_number(std::string_view digits) { return std::clamp(parse_int(digits).value_or(0), 0, 1'000'000'000); }

Part part_of_head_or_tail(bool is_head, Words words, const Arguments& arguments) {
  constexpr std::string_view kUsual = "10";
  const auto bare = std::ranges::find_if(
      words, [](const std::string& word) { return word.size() > 1 && word[0] == '-' && is_digit(word[1]); });
  const std::string_view count =
      arguments.value_of(" -n --lines ").value_or(bare == words.end() ? kUsual : std::string_view(*bare).substr(1));
  if (const auto bytes = arguments.value_of(" -c --bytes ")) {
    return {.first_line = is_head ? 1 : -1, .bytes = line_number(*bytes)};
  }
  if (!is_head && count.starts_with('+')) {
    return {.first_line = line_number(count.substr(1))};
  }
  const int lines = line_number(count);
  return lines == 0 ? Part() : Part{.first_line = is_head ? 1 : -lines, .lines = lines};
}

/// Knows `5p`, `5,9p`, `5,+4p`, `5,$p` and `9q`. Any other script may show the whole file.
Parts parts_of_sed(Words words, const Arguments& arguments) {
  const bool is_quiet = std::ranges::any_of(words, [](const std::string& word) {
    return word == "--quiet" || (word.starts_with('-') && contains(leading_run(word.substr(1), is_letter), "n"));
  });
  Parts parts;
  for (const std::string& command : split_list(join(arguments.scripts, ";"), ";\n")) {
    const std::string_view first = leading_run(command, is_digit);
    const std::string_view rest =
        trim(std::string_view(command).substr(first.size(), command.size() - first.size() - 1));
    const int from = line_number(first);
    const int to = line_number(rest.substr(std::min(rest.find_first_not_of(",+ "), rest.size())));
    if (from > 0 && command.ends_with('q') && rest.empty()) {
      return is_quiet && !parts.empty() ? parts : Parts{{.first_line = 1, .lines = from}};
    }
    if (from == 0 || !is_quiet || !command.ends_with('p') || (to == 0 && !rest.empty() && rest != ",$")) {
      return {Part()};
    }
    parts.push_back({from, rest == ",$" ? 0 : rest.starts_with(",+") ? to + 1 : std::max(to - from + 1, 1)});
  }
  return parts.empty() ? Parts{Part()} : parts;
}

/// `Get-Content` and `Select-Object` share these parameters.
Part part_of_cmdlet(Words words) {
  Part part;
  for (std::size_t at = 1; at + 1 < words.size(); ++at) {
    const std::string name = to_lower(words[at]);
    const int count = line_number(words[at + 1]);
    if (has_item({"-totalcount", "-head", "-first"}, name)) {
      part = {std::max(part.first_line, 1), count};
    } else if (has_item({"-tail", "-last"}, name)) {
      part = {-count, count};
    } else if (name == "-skip") {
      part.first_line = count + 1;
    }
  }
  return part;
}

/// What `filter` leaves of `shown`.
Part narrowed(const Part& shown, const Part& filter) {
  if (shown == Part() || filter == Part()) {
    return shown == Part() ? filter : shown;
  }
  if (shown.first_line <= 0 || shown.bytes + filter.bytes > 0 || (filter.first_line < 0 && shown.lines == 0)) {
    return shown;
  }
  const int skipped = filter.first_line > 0 ? filter.first_line - 1 : std::max(shown.lines + filter.first_line, 0);
  const int left = shown.lines == 0 ? 0 : std::max(shown.lines - skipped, 1);
  return {std::min(shown.first_line + skipped, 1'000'000'000),
          left == 0 || filter.lines == 0 ? left + filter.lines : std::min(left, filter.lines)};
}

class FileSurvey : public CallWalk {
 public:
  using CallWalk::CallWalk;

  FileUses uses;

  void command(const Command& command) override {
    for (const Redirection& redirection : command.redirections) {
      if (redirection.sign == "<") {
        add({.tool = "Read"}, redirection.target);
      }
    }
    note_values(command.words);
    follow_command(command);
    is_fed_ = command.feeds_next;
    // Each filter goes over what flows into it, so that needs a bound.
    constexpr std::size_t kMostFlowing = 64;
    flowing_ = is_fed_ && uses.looks.size() <= flowing_ + kMostFlowing ? flowing_ : uses.looks.size();
  }

 private:
  static bool is_plain(std::string_view path) {
    const std::string_view start = path.substr(0, path.find('/'));
    const bool is_known = has_item({"$HOME", "${HOME}", "$PWD", "${PWD}"}, start);
    return !has_item({"", "-", "{}"}, path) && !path.starts_with("/dev/") &&
           !contains(path.substr(is_known ? start.size() : 0), "$");
  }

  /// The paths that a word stands for, where the call itself gave its variable a value or a list of them.
  [[nodiscard]] Strings paths_meant(std::string_view written) const {
    const std::size_t dollar = std::min(written.find('$'), written.size());
    const std::size_t braces = written.substr(dollar).starts_with("${") ? 1 : 0;
    const std::string name(leading_run(written.substr(std::min(dollar + 1 + braces, written.size())), is_word));
    const std::string_view rest = written.substr(std::min(dollar + 1 + braces + name.size(), written.size()));
    const auto known = braces == 1 && !rest.starts_with('}') ? values_.end() : values_.find(name);
    Strings paths =
        known == values_.end() ? Strings{std::string(written)} : list_of(known->second, [&](const std::string& value) {
          return std::string(written.substr(0, dollar)).append(value).append(rest.substr(braces));
        });
    std::erase_if(paths, [](const std::string& path) { return !is_plain(path); });
    return paths;
  }

  /// Each use of a variable gives all its values, so they need a bound.
  void note_values(Words words) {
    constexpr std::size_t kMostValues = 64;
    constexpr std::size_t kLongestValue = 1024;
    const Words rest = without_lead(words);
    const auto set = [&](const std::string& name, Words values) {
      values_[name] = items_where(
          Strings(values.begin(), values.begin() + std::min(std::ssize(values), std::ptrdiff_t{kMostValues})),
          [](const std::string& value) { return value.size() <= kLongestValue; });
    };
    if (rest.size() > 3 && rest[0] == "for" && rest[2] == "in") {
      set(rest[1], rest.subspan(3));
    }
    for (const std::string& word : rest.empty() ? words : Words()) {
      if (is_assignment(word)) {
        set(word.substr(0, word.find('=')), Strings{word.substr(word.find('=') + 1)});
      }
    }
  }

  void add(Look look, std::string_view written) {
    for (const std::string& path : paths_meant(written)) {
      look.path = locate(path);
      uses.looks.push_back(look);
    }
  }

  void on_path(std::string_view written, bool changes) override {
    for (const std::string& path : changes ? paths_meant(written) : Strings()) {
      uses.alterations.push_back({"Bash", locate(path)});
    }
  }

  void on_patch(std::string_view patch) override {
    for (const FilePatch& file : parse_patch(patch)) {
      uses.alterations.push_back({file.change == Change::add ? "Write" : "Edit", locate(file.path)});
      if (!file.moved_to.empty()) {
        uses.alterations.push_back({"Write", locate(file.moved_to)});
      }
    }
  }

  void on_program(Words written, const CommandText& posix) override {
    const std::string& program = posix.program;
    if (has_item({"select-object", "select"}, to_lower(program)) && in_powershell()) {
      narrow(part_of_cmdlet(written));
    } else if (has_item({"wc", "measure-object"}, program)) {
      // The model sees none of the text.
      const auto is_read = [](const Look& look) { return look.tool == "Read"; };
      auto& looks = uses.looks;
      looks.erase(std::remove_if(looks.begin() + static_cast<std::ptrdiff_t>(flowing_), looks.end(), is_read),
                  looks.end());
    } else if (program == "git" && posix.words.size() > 1 && has_item({"mv", "rm"}, posix.words[1])) {
      for_each_file(posix.words[1], posix.words.subspan(1),
                    [&](std::string_view path, bool changes) { on_path(path, changes); });
    } else if (program == "perl" && posix.words.size() > 3 &&
               has_item({"-i", "-pi", "-0pi"}, posix.words[1].substr(0, posix.words[1].find('.')))) {
      on_path(posix.words.back(), true);
    } else if (program == "find" || program == "ls") {
      add_listing(program, posix.words);
    } else if (has_item({"grep", "egrep", "fgrep", "rg", "ag"}, program)) {
      add_search(program, posix.words);
    } else if (has_item({"cat", "tac", "nl",  "head", "tail", "sed", "awk",     "gawk",    "mawk",   "less", "more",
                         "bat", "jq",  "cut", "sort", "od",   "xxd", "hexdump", "strings", "base64", "diff"},
                        program)) {
      add_read(program, written, posix.words);
    }
  }

  void narrow(const Part& filter) {
    for (std::size_t at = flowing_; at < uses.looks.size(); ++at) {
      uses.looks[at].part = uses.looks[at].tool == "Read" ? narrowed(uses.looks[at].part, filter) : Part();
    }
  }

  void add_read(const std::string& program, Words written, Words words) {
    const Arguments arguments = arguments_of(program, words).value_or(Arguments());
    const Parts parts = program == "sed" ? parts_of_sed(words, arguments)
                        : program == "head" || program == "tail"
                            ? Parts{part_of_head_or_tail(program == "head", words, arguments)}
                            : Parts{in_powershell() ? part_of_cmdlet(written) : Part()};
    if (arguments.operands.empty()) {
      const Part& last = parts.back();
      const bool ends = last.lines > 0 && last.first_line >= parts.front().first_line;
      narrow(parts.size() == 1
                 ? last
                 : Part{parts.front().first_line, ends ? last.first_line + last.lines - parts.front().first_line : 0});
    }
    // Each pair of a file and a part is a look, so their number needs a bound.
    constexpr std::size_t kMostParts = 16;
    for (const std::string_view path :
         arguments.changes_operands ? std::vector<std::string_view>() : arguments.operands) {
      for (const Part& part : parts.size() > kMostParts ? Parts{Part()} : parts) {
        add({.tool = "Read", .part = part}, path);
      }
    }
  }

  void add_search(const std::string& program, Words words) {
    constexpr std::size_t kLongestPattern = 4096;
    Arguments arguments = arguments_of(program, words).value_or(Arguments());
    const std::string glob(arguments.value_of(" -g --glob --iglob --include ").value_or("").substr(0, kLongestPattern));
    const bool lists = std::ranges::count(words, "--files") > 0;
    const Look look =
        lists ? Look{.tool = "Glob", .pattern = glob.empty() ? "**/*" : glob}
              : Look{.tool = "Grep", .pattern = join(arguments.scripts, "|").substr(0, kLongestPattern), .glob = glob};
    if (arguments.operands.empty() && (is_fed_ || flowing_ < uses.looks.size())) {
      for (std::size_t at = flowing_; at < uses.looks.size(); ++at) {
        if (Look& fed = uses.looks[at]; fed.tool == "Read") {
          fed = {.tool = "Grep", .path = fed.path, .pattern = look.pattern};
        }
      }
      return;
    }
    arguments.operands.insert(arguments.operands.end(), arguments.operands.empty() ? 1 : 0, ".");
    std::ranges::for_each(arguments.operands, [&](std::string_view path) { add(look, path); });
  }

  void add_listing(const std::string& program, Words words) {
    const auto name = std::ranges::find_if(words, [](const auto& word) { return has_item({"-name", "-iname"}, word); });
    if (program == "find") {
      const bool has_folder = words.size() > 1 && !contains("-(!", words[1].substr(0, 1));
      add({.tool = "Glob", .pattern = "**/" + (words.end() - name > 1 ? *(name + 1) : "*")},
          has_folder ? words[1] : ".");
      return;
    }
    for (const std::string& word : words.subspan(1)) {
      add({.tool = "Glob", .pattern = word}, contains(word, "*") ? "." : "");
    }
  }

  std::map<std::string, Strings> values_;
  std::size_t flowing_ = 0;  // the first of the looks whose text comes down the present pipeline
  bool is_fed_ = false;      // the present command reads from a pipe
};

}  // namespace

FileUses file_uses(CallKind kind, std::string_view text, const Places& places, const std::string& folder) {
  FileSurvey survey(places, folder);
  survey.walk(kind, text);
  return std::move(survey.uses);
}

}  // namespace ccgs::calls
