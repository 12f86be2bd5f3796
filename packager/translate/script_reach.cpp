#include "translate/script_reach.h"

#include <algorithm>
#include <functional>
#include <map>

#include "model/named_paths.h"

namespace ccgs::translate {
namespace {

std::size_t count_of(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + part.size())) {
    ++count;
  }
  return count;
}

/// How many folders this line goes up from a script's own, or, with `is_from_folder`, from one that a variable holds.
std::size_t levels_climbed(std::string_view line, bool is_from_folder = false) {
  std::size_t longest = 0;
  std::size_t run = 0;
  for (std::size_t begin = 0, end = 0; begin < line.size(); begin = end + 1) {
    end = std::min(line.find_first_of("/\"'`, ()", begin), line.size());
    const std::string_view name = line.substr(begin, end - begin);
    run = name == ".." ? run + 1 : name.empty() ? run : 0;
    longest = std::max(longest, run);
  }
  constexpr std::string_view kParents = ".parents[";
  if (const std::size_t at = line.find(kParents); at != std::string_view::npos) {
    longest += static_cast<std::size_t>(parse_int(line.substr(at + kParents.size(), 1)).value_or(0));
  }
  // The first step from a file only reaches its own folder.
  std::size_t steps = count_of(line, "dirname");
  constexpr std::string_view kParent = ".parent";
  for (std::size_t at = line.find(kParent); at != std::string_view::npos; at = line.find(kParent, at + 1)) {
    const std::string_view after = line.substr(at + kParent.size());
    steps += after.empty() || !is_word(after.front()) ? 1U : 0U;
  }
  return longest + (is_from_folder || steps == 0 ? steps : steps - 1);
}

bool knows_its_place(std::string_view script) {
  static const Strings kSigns = {"$0",      "${0",         "BASH_SOURCE", "__file__", "__dirname",
                                 "__dir__", "import.meta", "require",     "from '..", "from \".."};
  return contains_any(script, kSigns);
}

/// How many folders above its own a script goes, in one line or from variable to variable.
std::size_t highest_climb(std::string_view script) {
  std::map<std::string, std::size_t> folders;  // each variable, to the levels that it has climbed
  std::size_t highest = 0;
  for (const std::string_view line : code_lines(script)) {
    constexpr std::string_view kBetweenNames = " \t\"'`$(){}[]/.,:;=";
    const std::size_t sign = line.find('=');
    std::optional<std::size_t> start;
    for (const std::string& name : folders.empty() ? Strings() : split_list(line.substr(sign + 1), kBetweenNames)) {
      const auto known = folders.find(name);
      start = known == folders.end() ? start : std::max(start.value_or(0), known->second);
    }
    const bool has_own_place = knows_its_place(line);
    const std::size_t steps = levels_climbed(line, start && !has_own_place);
    const std::size_t levels = start.value_or(0) + steps;
    highest = std::max(highest, levels);
    if (sign != std::string_view::npos && ((has_own_place && !contains(line, "require")) || (start && steps > 0))) {
      if (const Strings names = split_list(line.substr(0, sign), kBetweenNames); !names.empty()) {
        folders.try_emplace(names.back(), levels);
      }
    }
  }
  return highest;
}

/// Calls `visit` with the source path and the text of each script of a project's `.claude/`.
void for_each_project_script(const model::Pack& pack,
                             const std::function<void(const RelPath&, std::string_view)>& visit) {
  const auto offer = [&](const RelPath& source, const File& file) {
    if (source.is_under(RelPath(".claude")) && !is_test(source) && is_script(source, file.bytes())) {
      visit(source, file.bytes());
    }
  };
  for (const model::Document& document : pack.documents) {
    offer(document.source, document.file);
  }
  for (const model::Skill& skill : pack.skills) {
    for (const auto& [path, file] : skill.files) {
      offer(skill.source.parent() / path, file);
    }
  }
}

/// The files and folders under `.claude/` that `word` can mean in the script at `source`.
std::vector<RelPath> places_meant(const RelPath& source, std::string_view word) {
  const RelPath claude(".claude");
  // What comes before a variable is a folder, from which the script picks.
  word = word.substr(0, contains(word, "$") ? word.rfind('/', word.find('$')) : word.size());
  std::vector<RelPath> places;
  for (const RelPath& base : {RelPath(), claude, source.parent()}) {
    const auto path = base.resolve(word);
    const bool holds_a_kind = path && path->parent() == claude &&
                              has_item({"docs", "hooks", "scripts", "rules", "agents", "skills"}, path->name());
    if (path && path->is_under(claude) && !holds_a_kind && !source.is_under(*path)) {
      places.push_back(*path);
    }
  }
  return places;
}

}  // namespace

bool is_test(const RelPath& path) {
  // A skill may have such a name too.
  return contains_any(replace_all("/" + path.str(), "/skills/test", "/"), {"/test/", "/tests/", "/__tests__/"}) ||
         ends_with_any(path.stem(), {".test", ".spec"});
}

bool is_comment(std::string_view line, TextKind kind) {
  line = trim(line);
  // In a shell, `*` starts a pattern.
  return line.starts_with('#') || line.starts_with("//") ||
         (kind == TextKind::script && (line.starts_with("* ") || line.starts_with("/*")));
}

Quoting quoting_after(std::string_view before) {
  std::vector<Quoting> outer;  // one for each open `$(`
  Quoting state = Quoting::none;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const char c = before[i];
    if (state == Quoting::comment || state == Quoting::single_quotes) {
      state = c == (state == Quoting::comment ? '\n' : '\'') ? Quoting::none : state;
    } else if (c == '\\') {
      ++i;
    } else if (before.substr(i).starts_with("$(")) {
      outer.push_back(state);
      state = Quoting::none;
    } else if (state == Quoting::double_quotes) {
      state = c == '"' ? Quoting::none : state;
    } else if (c == '"' || c == '\'') {
      state = c == '"' ? Quoting::double_quotes : Quoting::single_quotes;
    } else if (c == '#' && (i == 0 || is_space(before[i - 1]))) {
      state = Quoting::comment;
    } else if (c == ')' && !outer.empty()) {
      state = outer.back();
      outer.pop_back();
    }
  }
  return state;
}

bool climbs_out_of_skills(const model::Skill& skill) {
  return !skill.source.parent().is_root() && std::ranges::any_of(skill.files, [](const auto& entry) {
    const std::string& text = entry.second.bytes();
    const std::size_t to_skills_folder = count_of(entry.first.str(), "/") + 1;
    return !is_test(entry.first) && is_script(entry.first, text) && knows_its_place(text) &&
           highest_climb(text) > to_skills_folder;
  });
}

bool scripts_need_hooks_in_project(const model::Pack& pack) {
  static const Strings kNamesHooks = {".claude/hooks", "../hooks", "'hooks'", "\"hooks\""};
  bool is_needed = false;
  for_each_project_script(pack, [&](const RelPath& source, std::string_view text) {
    const bool is_hook = source.is_under(RelPath(".claude/hooks"));
    is_needed = is_needed || std::ranges::any_of(code_lines(text), [&](std::string_view line) {
                  return is_hook ? levels_climbed(line) > 0 || contains(line, kNamesHooks.front())
                                 : contains_any(line, kNamesHooks);
                });
  });
  return is_needed;
}

std::set<RelPath> data_of_scripts(const model::Pack& pack) {
  static const Strings kCopiers = {"cp ", "cat ", "rsync ", "install ", "copy", "cpSync"};
  std::set<RelPath> data;
  for_each_project_script(pack, [&](const RelPath& source, std::string_view text) {
    for (const std::string_view line : code_lines(text)) {
      // A program may join the path from quoted names.
      std::string joined(line);
      for (const char* joint : {"\" / \"", "' / '", "\", \"", "', '"}) {
        joined = replace_all(joined, joint, "/");
      }
      const bool copies = contains_any(line, kCopiers);
      for (const std::string_view word : model::paths_in(joined.append(" ").append(line))) {
        const bool is_run = has_item({"sh", "bash", "awk", "jq", "py"}, word.substr(word.rfind('.') + 1));
        if (!is_run || copies) {
          const std::vector<RelPath> places = places_meant(source, word);
          data.insert(places.begin(), places.end());
        }
      }
    }
  });
  return data;
}

}  // namespace ccgs::translate
