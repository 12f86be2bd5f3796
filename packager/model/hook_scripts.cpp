#include "model/hook_scripts.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "model/named_paths.h"
#include "model/scripts.h"

namespace ccgs::model {
namespace {

/// The runs of the characters that names of files and modules have.
std::vector<std::string_view> name_runs(std::string_view line) {
  std::vector<std::string_view> runs;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view run =
        leading_run(line.substr(at), [](char c) { return is_word_or_dash(c) || c == '.' || c == '/'; });
    if (!run.empty()) {
      runs.push_back(run);
    }
    at += run.size();
  }
  return runs;
}

/// The files that Python's `import a.b` or `from a import b` can load, each from some folder on its path.
Strings python_imports(std::string_view line) {
  line = trim(line);
  const bool has_package = line.starts_with("from ");
  Strings files;
  std::string package;
  for (const std::string_view run : has_package || line.starts_with("import ") ? name_runs(line) : name_runs("")) {
    if (run == "from" || run == "import") {
      continue;
    }
    const std::string module = replace_all(run.substr(std::min(run.find_first_not_of('.'), run.size())), ".", "/");
    files.push_back(package + module + ".py");
    files.push_back(package + module + "/__init__.py");
    package = has_package && files.size() == 2 && !module.empty() ? module + "/" : package;
  }
  return files;
}

/// The files that `./name` can load in Node, which adds the ending.
Strings node_imports(std::string_view line) {
  Strings files;
  for (const std::string_view run :
       contains_any(line, {"require(", "from ", "import"}) ? name_runs(line) : name_runs("")) {
    if (run.starts_with("./") || run.starts_with("../")) {
      for (const char* ending : {".js", ".ts", "/index.js", "/index.ts"}) {
        files.push_back(std::string(run) + ending);
      }
    }
  }
  return files;
}

}  // namespace

PackScripts::PackScripts(const Pack& pack) {
  const auto offer = [&](const RelPath& source, const File& file, std::string origin) {
    if (is_script(source, file.bytes()) &&
        scripts_.emplace(source, Script{source, file.bytes(), std::move(origin)}).second) {
      by_name_.emplace(source.name(), source);
    }
  };
  for (const Document& document : pack.documents) {
    offer(document.source, document.file, document.origin.file);
  }
  for (const Skill& skill : pack.skills) {
    const std::string folder = skill.origin.file.substr(0, skill.origin.file.rfind('/') + 1);
    for (const auto& [path, file] : skill.files) {
      offer(skill.source.parent() / path, file, folder + path.str());
    }
  }
}

/// Scripts name each other from many roots. So the file's name alone counts, unless the path fits better.
std::vector<const Script*> PackScripts::meant_by(std::string_view path, const Script* from) const {
  for (const RelPath& base : {from == nullptr ? RelPath() : from->source.parent(), RelPath()}) {
    if (const auto exact = base.resolve(path); exact && scripts_.contains(*exact)) {
      return {&scripts_.at(*exact)};
    }
  }
  std::vector<const Script*> namesakes;
  for (auto [next, end] = by_name_.equal_range(path.substr(path.rfind('/') + 1)); next != end; ++next) {
    namesakes.push_back(&scripts_.at(next->second));
  }
  const std::string ending = std::string("/").append(path);
  const auto fitting = items_where(namesakes, [&](const Script* one) { return one->source.str().ends_with(ending); });
  return fitting.empty() ? namesakes : fitting;
}

std::vector<const Script*> PackScripts::named_in(std::string_view line, const Script* from) const {
  std::vector<const Script*> named;
  const auto add = [&](std::string_view path) { std::ranges::copy(meant_by(path, from), std::back_inserter(named)); };
  std::ranges::for_each(paths_in(line), add);
  for (const std::string_view run : name_runs(line)) {
    if (contains(run, ".") && !contains(run, "/")) {
      add(run);
    }
  }
  if (from == nullptr) {
    return named;
  }
  // A module is found from the script's folder, or from one above it that the script puts on the path.
  const bool is_python = from->source.extension() == ".py";
  for (const std::string& file : is_python ? python_imports(line) : node_imports(line)) {
    for (RelPath base = from->source; !base.is_root(); base = is_python ? base.parent() : RelPath()) {
      if (const auto path = base.parent().resolve(file); path && scripts_.contains(*path)) {
        named.push_back(&scripts_.at(*path));
      }
    }
  }
  return named;
}

std::vector<const Script*> PackScripts::reached_from(const Strings& commands) const {
  std::vector<const Script*> reached;
  std::set<const Script*> seen;
  const auto follow = [&](std::string_view line, const Script* from) {
    std::ranges::copy_if(named_in(line, from), std::back_inserter(reached),
                         [&](const Script* script) { return seen.insert(script).second; });
  };
  for (const std::string& command : commands) {
    follow(command, nullptr);
  }
  std::size_t next = 0;
  while (next < reached.size()) {
    const Script* script = reached[next++];
    for (const std::string_view line : code_lines(script->text)) {
      follow(line, script);
    }
  }
  return reached;
}

bool PackScripts::mentions(const Strings& commands, std::string_view word) const {
  const auto has_word = [&](std::string_view text) { return contains(text, word); };
  return std::ranges::any_of(commands, has_word) ||
         std::ranges::any_of(reached_from(commands), [&](const Script* script) {
           return has_word(script->text) && std::ranges::any_of(code_lines(script->text), has_word);
         });
}

Strings start_of(const McpServer& server) {
  Strings words = server.args;
  words.push_back(server.command);
  for (const auto& [name, value] : server.env) {
    words.push_back(value);
  }
  return words;
}

}  // namespace ccgs::model
