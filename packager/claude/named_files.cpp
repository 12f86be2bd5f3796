#include "claude/named_files.h"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <vector>
#include "claude/assets.h"
#include "claude/personal_files.h"
#include "model/named_paths.h"

namespace ccgs::claude {
namespace {

/// A text, and the paths that it may name.
struct TextWithPaths {
  TextWithPaths(std::string_view whole, RelPath path, Place first_line)
      : text(whole), source(std::move(path)), origin(std::move(first_line)), words(model::paths_in(whole)) {}

  /// `word` is a view of the text.
  [[nodiscard]] Place place_of(std::string_view word) const {
    return {origin.file, std::max(origin.line, 1) + line_at(text, offset_in(text, word)) - 1};
  }

  std::string_view text;
  RelPath source;
  Place origin;
  std::set<std::string_view> words;
};

/// The texts that the model follows as the pack's workflows.
std::vector<TextWithPaths> texts_of(const model::Pack& pack) {
  std::vector<TextWithPaths> texts;
  for (const model::Skill& skill : pack.skills) {
    texts.emplace_back(skill.text.body, skill.source, skill.text.origin);
    for (const auto& [path, file] : skill.files) {
      const RelPath source = skill.source.parent() / path;
      texts.emplace_back(file.bytes(), source, Place{source.str()});
    }
  }
  for (const model::Agent& agent : pack.agents) {
    texts.emplace_back(agent.text.body, agent.source, agent.text.origin);
  }
  return texts;
}

bool is_script(const RelPath& path) {
  return has_item({".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".cmd"},
                  path.extension());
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

using LeftOut = std::map<RelPath, Place>;  // each file, to the first place that names it

/// A script among the files that `naming` names ships, and joins `unread`, unless that is null.
void take_named_scripts(Reading& reading, const TextWithPaths& naming, std::map<RelPath, File>* unread,
                        LeftOut& left_out) {
  for (const std::string_view word : naming.words) {
    for (const RelPath& base : {RelPath(), naming.source.parent()}) {
      const auto path = word.starts_with('.') ? std::nullopt : base.resolve(word);
      if (!path || path->parent().is_root() || left_out.contains(*path) || !is_loose_file(reading, *path)) {
        continue;
      }
      if (const auto script = unread == nullptr ? std::nullopt : script_at(reading, *path)) {
        add_document(reading, *path, model::Role::starter);
        unread->emplace(*path, *script);
      } else {
        left_out.emplace(*path, naming.place_of(word));
      }
    }
  }
}

/// The first use of the file name `name` with no folder of its own, in the scripts among `texts` or in the others.
std::optional<Place> first_use(const std::vector<TextWithPaths>& texts, std::string_view name, bool in_scripts) {
  for (const TextWithPaths& naming : texts) {
    const bool is_program = naming.text.starts_with("#!") || is_script(naming.source);
    const std::string_view text = is_program == in_scripts ? naming.text : "";
    const auto char_at = [&](std::size_t i) { return i < text.size() ? text[i] : '\0'; };
    const auto joins = [&](std::size_t i) { return is_word(char_at(i)) || char_at(i) == '-'; };
    for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
      std::size_t folder = at - 1;
      while (char_at(at - 1) == '/' && joins(folder - 1)) {
        --folder;
      }
      // A variable, as in `$root/NAME`, mostly holds the root.
      const bool in_folder = folder != at - 1 && char_at(folder - 1) != '$';
      if (!joins(at - 1) && !joins(at + name.size()) && char_at(at - 1) != '.' && !in_folder) {
        return naming.place_of(text.substr(at, name.size()));
      }
    }
  }
  return std::nullopt;
}

/// A build tool's file describes the project's own code, whoever reads it. A guard names secrets to keep them safe.
bool may_be_settings_of_pack(const RelPath& path) {
  static const Strings kParts = {"package", "lock",       "compose",  "pyproject", "tsconfig",  "jsconfig",
                                 ".config", "openapi",    "swagger",  "manifest",  "ccgs-pack", "pnpm",
                                 "secret",  "credential", "password", "account"};
  static const Strings kStems = {
      "cargo",    "pubspec",    "deno",     "setup",   "tox",  "pytest", "biome",  "turbo",    "vercel", "netlify",
      "ruff",     "mypy",       "mkdocs",   "angular", "nx",   "lerna",  "fly",    "wrangler", "mise",   "lefthook",
      "firebase", "serverless", "taskfile", "chart",   "auth", "token",  "tokens", "keys",     "vault",  "env"};
  const std::string stem = to_lower(path.stem());
  return has_item({".yaml", ".yml", ".toml", ".json", ".ini", ".cfg"}, path.extension()) && !stem.starts_with('.') &&
         !contains_any(stem, kParts) && !has_item(kStems, stem) && !is_personal_path(path);
}

/// Whether a line gives a value to a key such as `api_key`.
bool sets_secret(std::string_view line) {
  const std::size_t sign = std::min(line.find_first_of(":="), line.size());
  const std::string key = to_lower(trim(replace_all(line.substr(0, sign), "\"", "")));
  return !key.starts_with('#') && ends_with_any(key, {"password", "secret", "token", "_key", "-key", "apikey"}) &&
         std::ranges::any_of(line.substr(sign), is_word);
}

/// The settings of the project's own program look like those of a pack, so these ship only if the user lists them.
bool may_be_projects_own(Reading& reading, const RelPath& path) {
  const std::string stem = to_lower(path.stem());
  const auto file = unless_it_fails([&] { return reading.source.read(path); });
  return has_item({"config", "settings", "app", "appsettings", "application", "database", "values"},
                  stem.substr(0, stem.find_first_of(".-"))) ||
         !file || std::ranges::any_of(split_list(file->bytes(), "\n,{"), sets_secret);
}

/// A file at the root that scripts read and skills speak of holds the pack's settings, so each project needs one.
void take_named_settings(Reading& reading, const std::vector<TextWithPaths>& texts, LeftOut& left_out) {
  for (const os::SourceTree::Entry& entry : reading.source.list({})) {
    const std::string_view name = entry.path.name();
    const auto use =
        !entry.is_folder && may_be_settings_of_pack(entry.path) ? first_use(texts, name, true) : std::nullopt;
    if (!use) {
      continue;
    }
    if (reading.settings.starters.empty() && first_use(texts, name, false) &&
        !may_be_projects_own(reading, entry.path)) {
      add_document(reading, entry.path, model::Role::starter);
    } else if (is_loose_file(reading, entry.path)) {
      left_out.emplace(entry.path, *use);
    }
    const std::string personal = fmt::format("{}.local{}", entry.path.stem(), entry.path.extension());
    if (first_use(texts, personal, true)) {
      reading.pack.personal_files.push_back(personal);
    }
  }
}

/// A page that describes the project names many of its files, so one warning stands for all that it names.
void report_left_out(Reading& reading, const LeftOut& left_out, const LeftOut& of_workflows) {
  std::set<std::string> warned;
  const bool has_failed = reading.diagnostics.has_errors();
  for (const auto& [path, place] : left_out) {
    reading.drop(path, fmt::format("`{}` names it, but it is not in `documents.starters`.", place.file),
                 "A project that lacks its own copy does not find it.");
    // Any other kind is the project's own code or art, which a text names as an example.
    const bool is_read =
        has_item({".md", ".txt", ".yaml", ".yml", ".toml", ".json", ".csv", ".tsv", ".sh", ".awk"}, path.extension());
    // After an error the pack lacks pages that it would have taken.
    if (is_read && !reading.settings.stays_in_project && !has_failed &&
        (of_workflows.contains(path) || warned.insert(place.file).second)) {
      const std::string glob = path.parent().is_root() ? path.str() : path.parent().str() + "/**";
      reading.diagnostics.warning(
          {.code = "pages-left-out",
           .place = place,
           .message = fmt::format("this names `{}`, which the source has and the pack does not ship", path.str()),
           .hint = fmt::format("to ship it, list `{}` in `documents.starters`; if each project has its own, "
                               "list it in `source.exclude`",
                               glob)});
    }
  }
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

}  // namespace

void read_named_files(Reading& reading) {
  std::vector<TextWithPaths> texts = texts_of(reading.pack);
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
    take_named_scripts(reading, naming, &unread, left_out);
  }
  std::vector<File> kept;  // what the added texts are views of
  while (!unread.empty()) {
    const auto script = unread.extract(unread.begin());
    texts.emplace_back(kept.emplace_back(script.mapped()).bytes(), script.key(), reading.place(script.key()));
    take_named_scripts(reading, texts.back(), &unread, left_out);
  }
  take_named_settings(reading, texts, left_out);
  const LeftOut of_workflows = left_out;
  // These pages may describe the project itself, so no script ships on their word.
  for (const model::Document& document : reading.pack.documents) {
    if (document.role == model::Role::project_support && document.source.extension() == ".md") {
      take_named_scripts(reading, {document.file.bytes(), document.source, document.origin}, nullptr, left_out);
    }
  }
  for (const model::Rule& rule : reading.pack.rules) {
    take_named_scripts(reading, {rule.text.body, rule.source, rule.text.origin}, nullptr, left_out);
  }
  for (const model::Instructions& page : reading.pack.instructions) {
    take_named_scripts(reading, {page.text.body, page.source, page.text.origin}, nullptr, left_out);
  }
  report_left_out(reading, left_out, of_workflows);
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
