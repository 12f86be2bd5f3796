// A plugin's tests and development files stay out of the pack, unless something in it names them.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "claude/assets.h"
#include "util/glob.h"

namespace ccgs::claude {
namespace {

bool is_notice(const RelPath& path) {
  const std::string name = to_lower(path.name());
  return contains_any(name, {"license", "licence", "notice", "copying", "copyright"}) &&
         has_item({"", ".md", ".txt", ".rst"}, path.extension());
}

bool is_program_file(const RelPath& path, std::string_view bytes) {
  return bytes.starts_with("#!") || has_item({".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx",
                                              ".mts", ".rb", ".pl", ".ps1", ".cmd", ".bat", ".go", ".rs"},
                                             path.extension());
}

bool is_test_name(const RelPath& path) {
  const std::string stem = to_lower(path.stem());
  // A hook or a tool can be called `test-runner`, so that form counts only among the repository's scripts.
  const bool is_chore =
      path.parent() == RelPath("scripts") && (stem.starts_with("test-") || contains(stem, "benchmark"));
  return is_program_file(path, "") && (is_chore || stem == "conftest" || stem.starts_with("test_") ||
                                       ends_with_any(stem, {".test", ".spec", "_test"}));
}

bool is_for_testing(const RelPath& path) {
  const std::string lower = "/" + to_lower(path.str());
  return is_test_name(path) || contains_any(lower, {"/test/", "/tests/", "/__tests__/"}) ||
         (!path.parent().is_root() &&
          has_item({"e2e", "bench", "benchmark", "benchmarks", "coverage"}, split(lower, '/')[1]));
}

bool is_development_file(const RelPath& path) {
  const std::string top = to_lower(split(path.str(), '/').front());
  // Templates are copied whole, with the tests that they hold.
  if (is_notice(path) || has_item({"skills", "templates", "bin", "node_modules"}, top)) {
    return false;
  }
  return is_for_testing(path) ||
         (path.parent().is_root() ? has_item({"changelog.md", "contributing.md", "code_of_conduct.md"}, top) ||
                                        (top.starts_with("release") && top.ends_with("notes.md"))
                                  : has_item({"docs", "doc", "evals", "website"}, top));
}

bool is_in_code_folder(const RelPath& path) {
  return !path.parent().is_root() && has_item({"scripts", "src", "tools"}, split(path.str(), '/').front());
}

bool is_name_char(char c) {
  return is_word_or_dash(c) || c == '.' || c == '/' || c == '@' || static_cast<unsigned char>(c) >= 0x80;
}

/// The line with the parts of `join(root, "a", "b")` or `root / "a" / "b"` as one path.
std::string with_joined_parts(std::string_view line) {
  std::string joined = replace_all(replace_all(line, "'", "\""), "\\", "/");
  joined = replace_all(replace_all(joined, "\" / \"", "/"), " / \"", " /");
  if (contains_any(to_lower(line), {"join(", "resolve(", "path(", "joinpath(", "url("})) {
    joined = replace_all(replace_all(joined, ", \"", ",\""), "\",\"", "/");
    joined = replace_all(replace_all(joined, ",\"", " /"), ".joinpath(\"", " /");
  }
  return joined;
}

/// How surely the pack uses a file, which decides what the names in it keep. Otherwise one mention of one test would
/// keep them all.
enum class Use {
  unnamed,
  mentioned,  // it keeps the files that it names
  possible,   // it keeps folders too, but for the tests in them
  sure,
};

/// Follows names from the pack's workflows and programs to the plugin's other files.
class NameTrail {
 public:
  struct Namer {
    std::string_view text;
    RelPath path;
    Use use = Use::sure;
    bool is_program = false;
    bool is_workflow = false;  // a part of a skill or an agent, which works in the user's project
  };

  explicit NameTrail(const std::vector<model::Document>& documents) {
    for (const model::Document& document : documents) {
      files_.emplace(document.source, Known{&document});
    }
  }

  [[nodiscard]] bool is_named(const RelPath& path) const { return files_.at(path).use != Use::unnamed; }
  /// Whether the model may come to read the file. A manual's links and a release script lead to pages that it never
  /// does.
  [[nodiscard]] bool is_for_model(const RelPath& path) const {
    const bool is_manual = is_development_file(path) || path.parent().is_root() || path.name() == "README.md";
    return is_manual ? named_by_workflows_.contains(path) : is_named(path);
  }

  /// Keeps what `first` names, and what that names in turn.
  void follow(Namer first) {
    pending_.push_back(std::move(first));
    drain();
  }

  void keep(const RelPath& path, Use use) {
    raise(path, use);
    drain();
  }

 private:
  struct Known {
    const model::Document* document = nullptr;
    Use use = Use::unnamed;
  };

  void drain() {
    while (!pending_.empty()) {
      const Namer namer = std::move(pending_.back());
      pending_.pop_back();
      for (const std::string_view line :
           split_lines(namer.text.find('\0') == std::string_view::npos ? namer.text : "")) {
        const std::string_view code = trim(line);
        if (!namer.is_program) {
          follow_line(namer, line);
        } else if (!code.starts_with("//") && !code.starts_with("# ") && !code.starts_with("* ")) {
          follow_line(namer, line.find_first_of("\"'\\") == std::string_view::npos ? std::string(line)
                                                                                   : with_joined_parts(line));
          follow_import(namer, code);
        }
      }
    }
  }

  void follow_line(const Namer& namer, std::string_view line) {
    std::optional<bool> starts_in_plugin;  // what a variable on this line holds
    for (std::size_t at = 0; at < line.size(); ++at) {
      const bool is_variable = at > 0 && line[at - 1] == '$';
      std::string_view word = leading_run(line.substr(at), is_name_char);
      at += word.size();
      if (word.find_first_of("./") == std::string_view::npos) {
        continue;
      }
      const bool is_cut = at < line.size() && contains("*${<[%", line.substr(at, 1));
      word = word.substr(0, is_cut ? word.rfind('/') + 1 : word.find_last_not_of('.') + 1);
      if (contains(word, "/") && (is_variable || word.starts_with('/'))) {
        starts_in_plugin = starts_in_plugin ? *starts_in_plugin : means_plugin(namer, line);
        follow_word(namer, word.substr(word.find('/') + 1), *starts_in_plugin);
        // A wildcard right after a script's own folder can take any file in it.
        if (is_cut && word == "/" && *starts_in_plugin && namer.is_program && !namer.path.parent().is_root()) {
          keep_folder(namer.path.parent(), namer.use, false);
        }
      } else {
        // A bare `tests/` is a folder of the user's project.
        follow_word(namer, word, word.starts_with("../") || (word.starts_with("./") && !namer.is_workflow));
      }
    }
  }

  static bool means_plugin(const Namer& namer, std::string_view line) {
    return contains_any(line,
                        {"PLUGIN_ROOT", "SKILL_DIR", "__dirname", "__file__", "import.meta", "BASH_SOURCE", "$0"}) ||
           (namer.is_program && !namer.is_workflow && !contains_any(to_lower(line), {"project", "cwd"}));
  }

  /// Python names a module without its extension, and with dots.
  void follow_import(const Namer& namer, std::string_view line) {
    if (namer.path.extension() == ".py" && (line.starts_with("import ") || line.starts_with("from "))) {
      for (const std::string& word : split_list(line, " ,")) {
        const std::size_t start = std::min(word.find_first_not_of('.'), word.size());
        follow_word(namer, replace_all(word.substr(start), ".", "/"), true);
      }
    }
  }

  void follow_word(const Namer& namer, std::string_view word, bool is_anchored) {
    if (word.empty() || (contains(word, "..") && word.find_first_not_of("./") == std::string_view::npos)) {
      return;
    }
    // A script often finds its root first, and names the rest from there.
    const bool may_start_above =
        !word.starts_with("../") && (is_anchored || (namer.is_workflow ? contains(word, "/") : namer.is_program));
    for (RelPath base = namer.path.parent();; base = namer.is_program ? base.parent() : RelPath()) {
      if (const auto path = base.resolve(word); path && !path->is_root()) {
        keep_file(namer, *path, is_anchored);
        keep_folder(*path, is_anchored ? namer.use : Use::unnamed, namer.is_workflow && !namer.is_program);
      }
      if (base.is_root() || !may_start_above) {
        break;
      }
    }
  }

  void keep_file(const Namer& namer, const RelPath& path, bool is_anchored) {
    // Most words name nothing.
    const auto next = files_.lower_bound(path);
    if (next == files_.end() || !next->first.str().starts_with(path.str())) {
      return;
    }
    // A word ends at a space, which a name may hold.
    for (auto longer = next; is_anchored && longer != files_.end() && longer->first.str().starts_with(path.str());
         ++longer) {
      if (longer->first.str().starts_with(path.str() + " ")) {
        named_by_workflows_.insert(longer->first);
        raise(longer->first, namer.use);
      }
    }
    for (const char* ending : {"", ".js", ".ts", ".mjs", ".cjs", ".json", ".py"}) {
      const RelPath file = RelPath::parse(path.str() + ending).value_or(path);
      // A package.json lists the commands for development too.
      const bool is_aside =
          file.name() == "package.json" || (!is_anchored && !namer.is_program && is_development_file(file));
      raise(file, is_aside ? Use::mentioned : namer.use);
      if (namer.is_workflow && !namer.is_program) {
        named_by_workflows_.insert(file);
      }
    }
  }

  void keep_folder(const RelPath& folder, Use use, bool by_workflow) {
    auto next = files_.upper_bound(folder);
    if (use < Use::possible || next == files_.end() || !next->first.is_under(folder) ||
        !folders_.emplace(folder, use, by_workflow).second) {
      return;
    }
    for (; next != files_.end() && next->first.is_under(folder); ++next) {
      if (by_workflow) {
        named_by_workflows_.insert(next->first);
      }
      if (!is_for_testing(next->first)) {
        raise(next->first, Use::possible);
      } else if (use == Use::sure) {
        raise(next->first, Use::mentioned);
      }
    }
  }

  void raise(const RelPath& path, Use use) {
    const auto found = files_.find(path);
    if (found == files_.end() || found->second.use >= use) {
      return;
    }
    found->second.use = use;
    const std::string& bytes = found->second.document->file.bytes();
    pending_.push_back({bytes, path, use, is_program_file(path, bytes)});
    // Node and Python read these in the folders above a file that they load.
    for (RelPath folder = path.parent(); !folder.is_root(); folder = folder.parent()) {
      raise(folder / "package.json", Use::mentioned);
      raise(folder / "__init__.py", Use::mentioned);
    }
  }

  std::map<RelPath, Known> files_;
  std::set<std::tuple<RelPath, Use, bool>> folders_;
  std::set<RelPath> named_by_workflows_;
  std::vector<Namer> pending_;
};

/// The command lines of the hooks and the servers.
std::string commands_of(const model::Pack& pack) {
  std::string lines;
  for (const model::Hook& hook : pack.hooks) {
    lines += hook.command + "\n";
  }
  for (const model::McpServer& server : pack.servers) {
    lines +=
        "./" + server.folder.value_or(RelPath()).str() + " " + server.command + " " + join(server.args, " ") + "\n";
    for (const auto& [name, value] : server.env) {
      lines += value + "\n";
    }
  }
  return lines;
}

void follow_workflows(const model::Pack& pack, NameTrail& trail) {
  trail.follow({commands_of(pack), {}, Use::sure, true});
  for (const model::Skill& skill : pack.skills) {
    trail.follow({skill.text.body, skill.source, Use::sure, false, true});
    trail.follow({join(skill.context_commands, "\n"), skill.source, Use::sure, true, true});
    for (const auto& [path, file] : skill.files) {
      trail.follow({file.bytes(), skill.source.parent() / path, Use::sure, is_program_file(path, file.bytes()), true});
    }
  }
  for (const model::Agent& agent : pack.agents) {
    trail.follow({agent.text.body, agent.source, Use::sure, false, true});
  }
}

/// The files that stay whether or not anything names them.
void follow_the_rest(const Reading& reading, NameTrail& trail) {
  const model::Pack& pack = reading.pack;
  for (const model::Document& document : pack.documents) {
    const RelPath& path = document.source;
    if (pack.codex_images.contains(path) || any_glob_matches(reading.settings.include, reading.root.folder / path)) {
      trail.keep(path, Use::mentioned);
    }
    if (!is_development_file(path) && !is_in_code_folder(path) && is_program_file(path, document.file.bytes())) {
      trail.keep(path, Use::possible);
    }
  }
}

/// Whether anything could start a program from the plugin's root.
bool may_run_own_code(const model::Pack& pack) {
  const auto names_root = [](std::string_view text) { return contains(text, "PLUGIN_ROOT"); };
  const auto in_skill = [&](const model::Skill& skill) {
    return names_root(skill.text.body) || names_root(join(skill.context_commands, "\n")) ||
           std::ranges::any_of(skill.files, [&](const auto& file) { return names_root(file.second.bytes()); });
  };
  return !pack.hooks.empty() || !pack.servers.empty() || std::ranges::any_of(pack.skills, in_skill) ||
         std::ranges::any_of(pack.agents, [&](const model::Agent& agent) { return names_root(agent.text.body); });
}

}  // namespace

void drop_development_files(Reading& reading) {
  std::vector<model::Document>& documents = reading.pack.documents;
  const auto is_code = [](const RelPath& path) {
    return is_in_code_folder(path) && !is_development_file(path) && !is_notice(path);
  };
  const std::vector<RelPath> paths = list_of(documents, &model::Document::source);
  const std::vector<RelPath> code = items_where(paths, is_code);
  if (paths.empty()) {
    return;
  }
  NameTrail trail(documents);
  follow_workflows(reading.pack, trail);
  follow_the_rest(reading, trail);
  // Programs load each other in more ways than can be followed, so the code folders go together or not at all.
  if (may_run_own_code(reading.pack) ||
      std::ranges::any_of(code, [&](const RelPath& path) { return trail.is_named(path); })) {
    std::ranges::for_each(code, [&](const RelPath& path) { trail.keep(path, Use::mentioned); });
  }
  const auto is_spare = [&](const RelPath& path) {
    return !trail.is_named(path) && (is_development_file(path) || is_code(path));
  };
  for (const RelPath& path : items_where(paths, is_spare)) {
    reading.drop(reading.root.folder / path,
                 "It serves the plugin's own tests or development, and nothing in the pack names it. "
                 "`source.include` takes it.",
                 std::nullopt);
  }
  std::erase_if(documents, [&](const model::Document& document) { return is_spare(document.source); });
  for (model::Document& document : documents) {
    const RelPath& path = document.source;
    const bool is_for_other_host =
        contains_any("/" + replace_all(path.str(), "/.", "/"), {"/cursor/", "/opencode/", "/gemini/", "/codex/"});
    const bool may_be_read =
        trail.is_for_model(path) || has_item({"skills", "templates"}, split(path.str(), '/').front());
    document.is_for_people =
        has_item({".md", ".yaml", ".yml"}, path.extension()) && (is_for_other_host || !may_be_read);
  }
}

}  // namespace ccgs::claude
