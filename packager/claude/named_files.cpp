#include "claude/named_files.h"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <vector>
#include "claude/assets.h"

namespace ccgs::claude {
namespace {

/// A text, and the paths that it may name.
struct TextWithPaths {
  std::string_view text;
  RelPath source;
  std::set<std::string_view> words;
};

std::vector<TextWithPaths> texts_of(const model::Pack& pack) {
  std::vector<TextWithPaths> texts;
  for (const model::Skill& skill : pack.skills) {
    texts.push_back({skill.text.body, skill.source});
    for (const auto& [path, file] : skill.files) {
      texts.push_back({file.bytes(), skill.source.parent() / path});
    }
  }
  for (const model::Agent& agent : pack.agents) {
    texts.push_back({agent.text.body, agent.source});
  }
  for (TextWithPaths& naming : texts) {
    naming.words = paths_in(naming.text);
  }
  return texts;
}

bool is_loose_file(Reading& reading, const RelPath& path) {
  // Any word of a text may look like a path, and one into a folder that is closed to us names nothing.
  const bool found =
      !path.str().starts_with('.') && unless_it_fails([&] { return reading.source.has_file(path); }).value_or(false);
  return found && !reading.is_taken(path) && reading.is_wanted(path);
}

/// A file of the project's own code has no `#!`, and is not for a pack to hand out.
std::optional<File> script_at(Reading& reading, const RelPath& path) {
  const std::string extension = path.extension();
  if (!has_item({"", ".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"}, extension)) {
    return std::nullopt;
  }
  // A file that is too large or closed to us is taken for the project's own program.
  const auto file = unless_it_fails([&] { return reading.source.read(path); });
  return file && (extension == ".sh" || extension == ".bash" || file->bytes().starts_with("#!")) ? file : std::nullopt;
}

/// The folder on `word`'s path whose name says that it holds pages for any project, as opposed to this one's own work.
std::optional<RelPath> material_folder(std::string_view word) {
  static const Strings kNames = {"templates", "roles",     "personas",  "prompts",
                                 "workflows", "playbooks", "handbooks", "checklists"};
  std::size_t end = 0;
  for (const std::string_view name : split(word, '/')) {
    end += name.size() + 1;
    if (end <= word.size() && has_item(kNames, to_lower(name))) {
      return word.starts_with('.') ? std::nullopt : RelPath::parse(word.substr(0, end - 1));
    }
  }
  return std::nullopt;
}

/// A page that the instructions import ships elsewhere too, but skills look for it where it was.
void add_starter(Reading& reading, const RelPath& path) {
  std::vector<model::Document>& documents = reading.pack.documents;
  const auto taken =
      reading.is_taken(path) ? std::ranges::find(documents, path, &model::Document::source) : documents.end();
  if (taken == documents.end()) {
    add_document(reading, path, model::Role::starter);
  } else if (taken->role == model::Role::imported) {
    documents.push_back({path, model::Role::starter, taken->file, taken->origin, true});
  }
}

/// Texts pick such pages by placeholders, and the pages name each other, so all in a named folder ship.
void take_named_material(Reading& reading, const std::vector<TextWithPaths>& texts) {
  std::map<RelPath, std::set<std::string, std::less<>>> named;  // by folder
  for (const TextWithPaths& naming : texts) {
    for (const std::string_view word : naming.words) {
      if (const auto folder = material_folder(word)) {
        named[*folder].emplace(word);
      }
    }
  }
  const std::vector<RelPath> all = named.empty() ? std::vector<RelPath>() : reading.all_files();
  const auto is_page = [](const RelPath& file) { return file.extension() == ".md"; };
  for (const auto& entry : named) {
    std::vector<RelPath> files = all;
    std::erase_if(files, [&](const RelPath& file) {
      return !file.is_under(entry.first) || !(is_page(file) || entry.second.contains(file.str())) ||
             has_item({"agents.md", "claude.md"}, to_lower(file.name())) || contains(file.str(), "/.");
    });
    if (std::ranges::any_of(files, is_page)) {
      std::ranges::for_each(files, [&](const RelPath& file) { add_starter(reading, file); });
    }
  }
}

using LeftOut = std::map<RelPath, RelPath>;  // each file, to the first one that names it

void take_named_scripts(Reading& reading, const TextWithPaths& naming, std::map<RelPath, File>& unread,
                        LeftOut& left_out) {
  for (const std::string_view word : naming.words) {
    for (const RelPath& base : {RelPath(), naming.source.parent()}) {
      const auto path = base.resolve(word);
      if (!path || path->parent().is_root() || left_out.contains(*path) || !is_loose_file(reading, *path)) {
        continue;
      }
      if (const auto script = script_at(reading, *path)) {
        add_document(reading, *path, model::Role::starter);
        unread.emplace(*path, *script);
      } else {
        left_out.emplace(*path, naming.source);
      }
    }
  }
}

void report_left_out(Reading& reading, const LeftOut& left_out) {
  std::map<std::string, std::size_t> pages;  // by top folder
  for (const auto& [path, namer] : left_out) {
    reading.drop(path, fmt::format("`{}` names it, but it is not in `documents.starters`.", namer.str()),
                 "A project that lacks its own copy does not find it.");
    if (path.extension() == ".md") {
      ++pages[std::string(split(path.str(), '/').front())];
    }
  }
  if (pages.empty()) {
    return;
  }
  Strings folders;
  for (const auto& [folder, count] : pages) {
    folders.push_back(fmt::format("{}/ ({})", folder, count));
  }
  reading.diagnostics.warning(
      {.code = "pages-left-out",
       .place = reading.place(RelPath(".claude")),
       .message = "the pack names pages of the project that it does not ship, in " + join(folders, ", "),
       .hint = fmt::format("to ship them, list globs such as `{}/**` in `documents.starters`; if each project has its "
                           "own, list them in `source.exclude`",
                           pages.begin()->first)});
}

/// The words of a command, without their quotes.
Strings words_of(std::string_view command) {
  Strings words(1);
  char quote = 0;
  for (const char c : command) {
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = c == quote ? '\0' : c;
    } else if (quote == 0 && (is_space(c) || contains(";&|()<>", {&c, 1}))) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::optional<std::string> after_variable(const std::string& word, const std::string& name) {
  for (const std::string& prefix : {"$" + name + "/", "${" + name + "}/"}) {
    if (word.starts_with(prefix)) {
      return word.substr(prefix.size());
    }
  }
  return std::nullopt;
}

bool is_script(const RelPath& path) {
  return has_item({".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".cmd"},
                  path.extension());
}

}  // namespace

std::set<std::string_view> paths_in(std::string_view text) {
  std::set<std::string_view> paths;
  if (contains(text, std::string_view("\0", 1))) {
    return paths;
  }
  const auto is_part = [](char c) { return is_word(c) || c == '-' || c == '.' || c == '/' || c == '$'; };
  for (std::size_t end = text.find('/'); end != std::string_view::npos; end = text.find('/', end)) {
    std::size_t begin = end;
    while (begin > 0 && is_part(text[begin - 1])) {
      --begin;
    }
    while (end < text.size() && is_part(text[end])) {
      ++end;
    }
    std::string_view word = text.substr(begin, end - begin);
    if (word.starts_with("//")) {
      continue;
    }
    while (contains(word, "/") &&
           (word.starts_with('$') || word.starts_with('/') || word.starts_with("./") || word.starts_with("../"))) {
      word.remove_prefix(word.find('/') + 1);
    }
    paths.insert(word.substr(0, word.find_last_not_of('.') + 1));
  }
  return paths;
}

void read_named_files(Reading& reading) {
  const std::vector<TextWithPaths> texts = texts_of(reading.pack);
  if (reading.settings.starters.empty()) {
    take_named_material(reading, texts);
  }
  std::map<RelPath, File> unread;
  for (const model::Document& document : reading.pack.documents) {
    if (document.file.bytes().starts_with("#!") || document.source.extension() == ".sh") {
      unread.emplace(document.source, document.file);
    }
  }
  LeftOut left_out;
  for (const TextWithPaths& naming : texts) {
    take_named_scripts(reading, naming, unread, left_out);
  }
  while (!unread.empty()) {
    const auto script = unread.extract(unread.begin());
    const std::string_view text = script.mapped().bytes();
    take_named_scripts(reading, {text, script.key(), paths_in(text)}, unread, left_out);
  }
  report_left_out(reading, left_out);
}

std::optional<std::string> take_scripts(Reading& reading, std::string_view command) {
  const bool is_plugin = reading.root.is_plugin;
  for (const std::string& word : words_of(command)) {
    const auto rooted = after_variable(word, is_plugin ? "CLAUDE_PLUGIN_ROOT" : "CLAUDE_PROJECT_DIR");
    const auto path = is_plugin && !rooted ? std::nullopt : reading.root.folder.resolve(rooted.value_or(word));
    if (!path || !is_script(*path) || path->str().find_first_of("$*?") != std::string::npos) {
      continue;
    }
    const bool is_support = is_plugin || path->is_under(RelPath(".claude"));
    if (is_support && (!reading.source.has_file(*path) || !reading.is_wanted(*path))) {
      return reading.from_root(*path).str();
    }
    if (!is_support && reading.source.has_file(*path)) {
      add_document(reading, *path, model::Role::starter);
    }
  }
  return std::nullopt;
}

}  // namespace ccgs::claude
