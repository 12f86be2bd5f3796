// The writes that a script's text shows. A path that passes through a function's argument is not followed.
#include <algorithm>
#include <vector>

#include "model/scripts.h"
#include "translate/own_folder.h"
#include "util/text.h"

namespace ccgs::translate {
namespace {

using Pieces = std::vector<std::string_view>;

/// The size of the start of `text` up to one of `stops` that is outside quotes and brackets.
std::size_t size_until(std::string_view text, std::string_view stops) {
  std::string open;  // what closes each open quote or bracket
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const char closer = open.empty() ? '\0' : open.back();
    const bool is_quoted = closer == '"' || closer == '\'' || closer == '`';
    if (open.empty() && contains(stops, {&c, 1})) {
      return at;
    }
    if (c == '\\') {
      ++at;
    } else if (!open.empty() && c == closer) {
      open.pop_back();
    } else if (c == '(' && (!is_quoted || (closer == '"' && text[at - 1] == '$'))) {
      open += ')';
    } else if (!is_quoted && contains("\"'`", {&c, 1})) {
      open += c;
    }
  }
  return text.size();
}

Pieces pieces_between(std::string_view text, std::string_view stops) {
  Pieces pieces;
  while (!text.empty()) {
    const std::size_t size = size_until(text, stops);
    if (!trim(text.substr(0, size)).empty()) {
      pieces.push_back(trim(text.substr(0, size)));
    }
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return pieces;
}

class ShellWrites {
 public:
  explicit ShellWrites(const std::optional<RelPath>& script) : own_(script, true) {}

  bool writes(std::string_view line) {
    return std::ranges::any_of(pieces_between(line, ";&|"), [&](std::string_view command) {
      return command.starts_with('(') ? in_subshell(command) : in_command(command);
    });
  }

 private:
  bool in_subshell(std::string_view command) {
    const bool was_inside = is_inside_;
    const bool found = std::ranges::any_of(pieces_between(command.substr(1, command.rfind(')') - 1), ";&|"),
                                           [&](std::string_view inner) { return in_command(inner); });
    is_inside_ = was_inside;
    return found;
  }

  [[nodiscard]] bool is_own(std::string_view word) const {
    const std::string_view bare = word.substr(word.starts_with('"') ? 1 : 0);
    return own_.holds(word) || (is_inside_ && !bare.empty() && (is_letter(bare.front()) || bare.front() == '.'));
  }

  bool in_command(std::string_view command) {
    const std::size_t arrow = size_until(command, ">");
    for (const std::string_view redirected : pieces_between(command.substr(arrow), ">")) {
      if (is_own(redirected.substr(0, size_until(redirected, " \t")))) {
        return true;
      }
    }
    Pieces words = pieces_between(command.substr(0, std::min(arrow, size_until(command, "<#"))), " \t");
    if (arrow < command.size() && !words.empty() && has_item({"1", "2"}, words.back())) {
      words.pop_back();
    }
    const auto program = std::ranges::find_if_not(words, [&](std::string_view word) { return take_opening(word); });
    return program != words.end() && runs_writer(*program, {program + 1, words.end()});
  }

  /// Whether `word` comes before a command's name. An assignment does, and is noted.
  bool take_opening(std::string_view word) {
    const std::string_view name = leading_run(word, is_word);
    if (!name.empty() && word.substr(name.size()).starts_with('=')) {
      own_.assign(name, word.substr(name.size() + 1));
      return true;
    }
    return word.starts_with('-') || has_item({"if", "then", "else", "elif", "do", "!", "{", "exec", "command", "nohup",
                                              "env", "export", "local", "readonly", "declare"},
                                             word);
  }

  bool runs_writer(std::string_view program, const Pieces& arguments) {
    const Pieces paths = items_where(arguments, [](std::string_view word) { return !word.starts_with('-'); });
    if (has_item({"cd", "pushd", "popd"}, program)) {
      is_inside_ = !paths.empty() && is_own(paths.front());
      return false;
    }
    if (has_item({"mkdir", "touch", "tee", "rm"}, program)) {
      return std::ranges::any_of(paths, [&](std::string_view word) { return is_own(word); });
    }
    if (has_item({"cp", "mv", "ln", "rsync", "install"}, program) ||
        (program == "sed" && std::ranges::any_of(arguments, [](auto word) { return word.starts_with("-i"); }))) {
      return paths.size() > 1 && is_own(paths.back());
    }
    return installs(program, arguments);
  }

  /// Whether the value of one of the options `names` is a path in the plugin; empty if none of them is given.
  [[nodiscard]] std::optional<bool> names_own(const Pieces& arguments, const Strings& names) const {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::size_t sign = arguments[i].find('=');
      if (has_item(names, arguments[i].substr(0, sign))) {
        return sign != std::string_view::npos ? is_own(arguments[i].substr(sign + 1))
                                              : i + 1 < arguments.size() && is_own(arguments[i + 1]);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool installs(std::string_view program, const Pieces& arguments) const {
    const auto has = [&](const Strings& words) {
      return std::ranges::any_of(arguments, [&](std::string_view word) { return has_item(words, word); });
    };
    if (has_item({"npm", "pnpm", "yarn", "bun"}, program)) {
      return has({"install", "i", "ci", "add"}) && !has({"-g", "--global"}) &&
             names_own(arguments, {"--prefix", "--cwd", "--dir", "-C"}).value_or(is_inside_);
    }
    if (has({"venv"})) {
      return (program == "uv" || program.starts_with("python")) && names_own(arguments, {"venv"}) == true;
    }
    if (has({"install"}) && (contains(program, "pip") || has({"pip"}))) {
      return own_.holds(program) || names_own(arguments, {"-t", "--target", "--prefix", "-e"}) == true;
    }
    return program == "uv" && has({"sync", "add"}) &&
           names_own(arguments, {"--project", "--directory"}).value_or(is_inside_);
  }

  OwnFolder own_;
  bool is_inside_ = false;  // the working folder is in the plugin
};

/// For Python and JavaScript.
class ProgramWrites {
 public:
  explicit ProgramWrites(const RelPath& script) : own_(script, false) {}

  bool writes(std::string_view line) {
    const std::string_view value = take_assignment(trim(line));
    for (std::size_t at = value.find('('); at != std::string_view::npos; at = value.find('(', at + 1)) {
      if (is_writing_call(value.substr(0, at), value.substr(at + 1))) {
        return true;
      }
    }
    const std::size_t folder = line.find("cwd");
    return folder != std::string_view::npos && contains(line, "npm") && contains(line, "install") &&
           own_.holds(line.substr(folder + 3));
  }

 private:
  /// Notes what `line` assigns, and gives the rest of it.
  std::string_view take_assignment(std::string_view line) {
    for (const std::string_view opening : {"export ", "const ", "let ", "var ", "with "}) {
      line.remove_prefix(line.starts_with(opening) ? opening.size() : 0);
    }
    const std::string_view name = leading_run(line, is_word);
    const std::string_view rest = trim(line.substr(name.size()));
    const std::size_t sign = rest.find("= ");
    if (name.empty() || sign == std::string_view::npos || (sign > 0 && !rest.starts_with(':'))) {
      return line;
    }
    // An ES module makes `__dirname` itself, in ways of its own.
    if (!name.starts_with("__")) {
      own_.assign(name, rest.substr(sign + 1));
    }
    return rest.substr(sign + 1);
  }

  [[nodiscard]] bool is_writing_call(std::string_view before, std::string_view after) const {
    static const Strings kOfFirst = split_list(
        "writeFile writeFileSync appendFile appendFileSync mkdir mkdirSync makedirs createWriteStream FileHandler",
        " ");
    static const Strings kOfSecond = split_list("copy copy2 copyfile copytree copyFile copyFileSync cpSync", " ");
    const std::string_view name = before.substr(before.find_last_of(" .(=!") + 1);
    const bool is_method = has_item({"write_text", "write_bytes", "mkdir", "touch", "open"}, name);
    if (!is_method && !has_item(kOfFirst, name) && !has_item(kOfSecond, name) && name != "openSync") {
      return false;
    }
    const Pieces arguments = pieces_between(after.substr(0, size_until(after, ")")), ",");
    if (name.starts_with("open") && std::ranges::none_of(arguments, is_writing_mode)) {
      return false;
    }
    const std::size_t target = has_item(kOfSecond, name) ? 1 : 0;
    return (is_method && own_.holds(before)) || (target < arguments.size() && own_.holds(arguments[target]));
  }

  static bool is_writing_mode(std::string_view word) {
    word.remove_prefix(word.starts_with("mode=") ? word.find('=') + 1 : 0);
    return word.size() > 2 && word.size() <= 4 && contains("\"'", word.substr(0, 1)) &&
           contains("wax", word.substr(1, 1));
  }

  OwnFolder own_;
};

template <typename Finder>
std::optional<std::string_view> first_write(std::string_view text, Finder finder) {
  constexpr std::size_t kLongestLine = 1000;
  for (const std::string_view line : model::code_lines(text)) {
    if (finder.writes(line.substr(0, kLongestLine))) {
      return line;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> first_own_write(std::string_view text, const std::optional<RelPath>& script) {
  return !script || model::is_for_shell(*script, text) ? first_write(text, ShellWrites(script))
                                                       : first_write(text, ProgramWrites(*script));
}

}  // namespace ccgs::translate
