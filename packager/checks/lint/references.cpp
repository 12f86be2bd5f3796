#include <fmt/core.h>

#include <algorithm>

#include "lint/known_names.h"
#include "lint/source_check.h"
#include "util/markdown.h"
#include "util/text.h"

namespace ccgs::lint {
namespace {

std::string name_at(std::string_view text, std::size_t offset) {
  const std::string_view name =
      leading_run(text.substr(std::min(offset, text.size())), [](char c) { return is_word_or_dash(c) || c == ':'; });
  return std::string(name.substr(0, name.find_last_not_of(':') + 1));
}

/// `other:name` is another plugin's, which cannot be judged here.
bool is_missing(const std::string& name, const std::set<std::string>& names, const Callables& known) {
  const std::size_t colon = name.find(':');
  const std::string own = name.substr(name.rfind(':') + 1);
  const bool is_stand_in = own.size() < 2 || own.ends_with('-') || own.ends_with("-name") || own.starts_with("my-") ||
                           has_item({"the", "name", "command", "skill", "agent", "foo", "bar", "string"}, own);
  return !is_stand_in && is_lower(name.front()) && !names.contains(name) && !names.contains(own) &&
         (colon == std::string::npos || known.packs.contains(name.substr(0, colon)));
}

bool is_missing_agent(const std::string& name, const Callables& known) {
  return is_missing(name, known.agents, known) && !has_item(known_names().agents, to_lower(name));
}

Diagnostic no_such(bool is_skill, const std::string& name, const Place& place, const Callables& known) {
  const std::set<std::string>& names = is_skill ? known.skills : known.agents;
  return {.code = is_skill ? DiagnosticCode("dangling-skill") : DiagnosticCode("dangling-agent"),
          .place = place,
          .message = is_skill ? fmt::format("there is no skill or command `/{}`", name)
                              : fmt::format("there is no agent `{}`", name),
          .hint = slip_hint(name, Strings(names.begin(), names.end()), "add it, or correct the text"),
          .severity = Severity::warning};
}

Strings words_of(std::string_view text) {
  std::string letters = to_lower(text);
  std::ranges::replace_if(letters, [](char c) { return !is_letter(c); }, ' ');
  return split_list(letters, " ");
}

std::string line_around(std::string_view text, std::size_t offset) {
  return fmt::format("{}{}", start_of_line(text, offset), rest_of_line(text, offset));
}

/// Finds the skills and agents that a text calls and no pack of the source has.
class CallFinder {
 public:
  CallFinder(const MarkdownFile& page, const Callables& known)
      : page_(page), text_(page.text), code_(page.text), known_(known) {}

  std::vector<Dangling> run() {
    find_skills();
    find_agents_after("subagent_type");
    find_agents_after("@agent-");
    find_spawned_agents();
    return std::move(found_);
  }

 private:
  /// The word before `offset` on its line.
  [[nodiscard]] std::string word_before(std::size_t offset) const {
    const Strings words = words_of(start_of_line(text_, offset));
    return words.empty() ? "" : words.back();
  }

  [[nodiscard]] bool is_about_the_web(std::size_t offset) const {
    const Strings words = words_of(line_around(text_, offset));
    return std::ranges::any_of(words, [](const std::string& word) { return has_item(known_names().web_words, word); });
  }

  /// `/name` is as likely a route or a folder, unless the text says to run it or calls real skills the same way.
  void find_skills() {
    std::vector<std::size_t> doubtful;
    bool calls_skills = false;
    for (std::size_t at = text_.find('/'); at != std::string_view::npos; at = text_.find('/', at + 1)) {
      if (at == 0 || !contains(" `", text_.substr(at - 1, 1))) {
        continue;
      }
      const std::string name = name_at(text_, at + 1);
      const std::string_view after = rest_of_line(text_, at + 1 + name.size());
      const bool ends_here =
          after.empty() || contains(" `,;)", after.substr(0, 1)) || after == "." || after.starts_with(". ");
      const Code* code = code_.at(at);
      if (!ends_here || (code != nullptr && (code->is_block || code->begin != at))) {
        continue;
      }
      calls_skills = calls_skills || known_.skills.contains(name);
      if (!is_missing(name, known_.skills, known_) || has_item(known_names().commands, name) ||
          has_item(known_names().folders, name) || is_about_the_web(at)) {
        continue;
      }
      if (has_item({"run", "runs", "running", "rerun", "invoke", "invokes", "type"}, word_before(at))) {
        add(true, name, at, Severity::warning);
      } else if (code != nullptr) {
        doubtful.push_back(at);
      }
    }
    for (const std::size_t at : calls_skills ? doubtful : std::vector<std::size_t>()) {
      add(true, name_at(text_, at + 1), at, Severity::note);
    }
  }

  void find_agents_after(std::string_view mark) {
    for (std::size_t at = text_.find(mark); at != std::string_view::npos; at = text_.find(mark, at + 1)) {
      const std::string_view rest = rest_of_line(text_, at + mark.size());
      const std::size_t start = std::min(rest.find_first_not_of(" \"'`:="), rest.size());
      const bool is_value = mark.ends_with('-') || rest.substr(0, start).find_first_of(":=") != std::string_view::npos;
      const std::string name = name_at(rest, start);
      // In `kit:<name>`, only the plugin is named.
      if (is_value && !rest.substr(start + name.size()).starts_with(':') && is_missing_agent(name, known_)) {
        add(false, name, at, Severity::warning);
      }
    }
  }

  /// "Spawn the `name` agent".
  void find_spawned_agents() {
    for (const Code& code : code_.all()) {
      const std::string name = name_at(text_, code.begin);
      const std::string_view after = rest_of_line(text_, code.begin + name.size());
      const std::string noun = after.starts_with("` ") ? name_at(after, 2) : "";
      if (!code.is_block && (noun == "agent" || noun == "subagent") && is_missing_agent(name, known_) &&
          !known_.skills.contains(name) && word_before(code.begin) == "the") {
        add(false, name, code.begin, Severity::warning);
      }
    }
  }

  void add(bool is_skill, const std::string& name, std::size_t offset, Severity severity) {
    const std::string target = is_skill ? "/" + name : name;
    if (std::ranges::find(found_, target, &Dangling::target) == found_.end()) {
      found_.push_back({target, no_such(is_skill, name, {page_.name, line_at(text_, offset)}, known_)});
      found_.back().diagnostic.severity = severity;
    }
  }

  const MarkdownFile& page_;
  std::string_view text_;
  CodeMap code_;
  const Callables& known_;
  std::vector<Dangling> found_;
};

Place place_of_key(const std::vector<model::Field>& fields, const std::string& key, const Place& origin) {
  const auto field = std::ranges::find(fields, key, &model::Field::key);
  return field == fields.end() ? origin : Place{origin.file, field->line};
}

bool is_path_char(char c) { return is_word(c) || contains("-./*[]<>{}$", {&c, 1}); }

bool names_one_file(const RelPath& path) {
  static const Strings kStandIns = {"/my-",  "/some-", "/your-", "example", "/foo", "/path/to", "...",
                                    "-name", "/name.", "/name/", "xxx",     "yyyy", "nnn"};
  const std::string extension = path.extension();
  return path.str().find_first_of("*[]<>{}$") == std::string::npos && extension.size() > 1 && is_letter(extension[1]) &&
         !contains_any("/" + to_lower(path.str()), kStandIns);
}

/// Whether the line expects that the file is made later, or may be absent.
bool allows_absence(std::string_view line) {
  static const Strings kWords = {"creat",  "writ",     "save",    "generat", "append", "output",  "exist", "present",
                                 "option", "glob for", "missing", "store",   "e.g.",   "example", "if ",   "add "};
  return contains_any(to_lower(line), kWords);
}

/// Whether `text` has `name` as a word of its own.
bool has_name(std::string_view text, const std::string& name) {
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if ((at == 0 || !is_word_or_dash(text[at - 1])) && leading_run(text.substr(at), is_word_or_dash) == name) {
      return true;
    }
  }
  return false;
}

/// Judges only a path whose starting point is certain: `src/main.c` may well be in the user's project.
class PathFinder {
 public:
  PathFinder(const MarkdownFile& page, os::SourceTree& source, const std::set<RelPath>& left_out,
             const Callables& known)
      : page_(page), text_(page.text), code_(page.text), source_(source), left_out_(left_out), known_(known) {}

  std::vector<Dangling> run() {
    // A plugin's `.claude/` paths are in the projects of its users.
    if (!page_.in_plugin) {
      follow(".claude/", page_.root / ".claude", false);
    } else {
      follow("${CLAUDE_PLUGIN_ROOT}/", page_.root, true);
      follow("$CLAUDE_PLUGIN_ROOT/", page_.root, true);
    }
    if (page_.skill) {
      follow("${CLAUDE_SKILL_DIR}/", *page_.skill, true);
      follow_skill_folders();
    }
    follow_links();
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::string_view path_at(std::size_t offset) const {
    const std::string_view path = leading_run(text_.substr(offset), is_path_char);
    return path.substr(0, std::min(path.find_last_not_of(".*]>") + 1, path.find("](")));
  }

  [[nodiscard]] bool in_block(std::size_t offset) const {
    const Code* code = code_.at(offset);
    return code != nullptr && code->is_block;
  }

  /// Such a block shows a file that the reader is to write, with that file's own paths.
  [[nodiscard]] bool in_sample_file(std::size_t offset) const {
    return in_block(offset) && has_item({"markdown", "md", "json", "jsonc", "yaml", "yml"}, code_.at(offset)->language);
  }

  /// Whether `path` is in a folder of `.claude/` that holds no assets and that the source lacks, such as a cache.
  [[nodiscard]] bool is_working_state(const RelPath& path) const {
    const auto inner = path.relative_to(page_.root / ".claude");
    if (!inner || inner->parent().is_root()) {
      return false;
    }
    const std::string_view top = split(inner->str(), '/').front();
    return !has_item({"agents", "commands", "docs", "hooks", "rules", "scripts", "skills"}, top) &&
           source_.find_any_case(page_.root / ".claude" / top) == nullptr;
  }

  /// Whether the source ships a form from which each user makes the file, such as `config.example.json`.
  [[nodiscard]] bool has_form(const RelPath& path) const {
    return std::ranges::any_of(Strings{".example", ".sample", ".template"}, [&](const std::string& mark) {
      return source_.has_file(path.parent() / fmt::format("{}{}{}", path.stem(), mark, path.extension())) ||
             source_.has_file(path.parent() / fmt::format("{}{}", path.name(), mark));
    });
  }

  /// Whether the page names a skill or a plugin that has `path`, as in "see `review`'s `references/rules.md`".
  [[nodiscard]] bool is_of_named_sibling(const RelPath& path) {
    const auto owners = known_.owners.find(path);
    return owners != known_.owners.end() && std::ranges::any_of(owners->second, [&](const std::string& name) {
             const auto [named, is_new] = named_.try_emplace(name);
             named->second = is_new ? has_name(text_, name) : named->second;
             return named->second;
           });
  }

  void follow(std::string_view prefix, const RelPath& folder, bool is_shipped) {
    for (std::size_t at = text_.find(prefix); at != std::string_view::npos; at = text_.find(prefix, at + 1)) {
      const std::string_view before = text_.substr(0, at);
      const bool is_inside_path = at > 0 && (is_word(before.back()) || before.back() == '/') &&
                                  !before.ends_with(" ./") && !before.ends_with("`./") &&
                                  !before.ends_with("PROJECT_DIR/") && !before.ends_with("PROJECT_DIR}/");
      const std::string_view inner = path_at(at + prefix.size());
      if (const auto path = folder.resolve(inner);
          path && !is_inside_path && !in_sample_file(at) && !is_working_state(*path)) {
        // Users keep their own settings at the top, and workflows fill a folder that the source lacks.
        const bool is_sure =
            !in_block(at) && (is_shipped || (path->parent() != folder && source_.has_folder(path->parent())));
        judge(at, fmt::format("{}{}", prefix, inner), *path, is_sure);
      }
    }
  }

  /// `references/api.md`, in a skill that has such a folder or by convention would.
  void follow_skill_folders() {
    for (const Code& code : code_.all()) {
      const std::string_view inner = text_.substr(code.begin, code.end - code.begin);
      if (code.is_block || !contains(inner, "/") || inner != path_at(code.begin)) {
        continue;
      }
      const auto path = RelPath().resolve(inner);
      const std::string_view top = path ? split(path->str(), '/').front() : "";
      if (!top.empty() && (top == "references" || source_.has_folder(*page_.skill / top)) &&
          source_.find(page_.root / *path) == nullptr && source_.find(page_.path.parent() / *path) == nullptr &&
          !is_of_named_sibling(*path)) {
        judge(code.begin, std::string(inner), *page_.skill / *path, true);
      }
    }
  }

  void follow_links() {
    for (std::size_t at = text_.find("]("); at != std::string_view::npos; at = text_.find("](", at + 1)) {
      const std::string_view rest = rest_of_line(text_, at + 2);
      const std::string_view link = rest.substr(0, rest.find_first_of(") #?"));
      if (code_.at(at) != nullptr || link.empty() || contains(link, ":") || contains("/~$", link.substr(0, 1))) {
        continue;
      }
      const std::string target = percent_decoded(link);
      const auto exists_in = [&](const RelPath& folder) {
        const auto path = folder.resolve(target);
        return path && source_.has_file(*path) && !left_out_.contains(*path);
      };
      const auto path = page_.path.parent().resolve(target);
      if (path && !exists_in(page_.root) &&
          !(page_.skill && (exists_in(*page_.skill) || exists_in(page_.skill->parent())))) {
        // A template's links start from wherever its copy will lie.
        judge(at, std::string(link), *path, !contains(to_lower(page_.path.str()), "template"));
      }
    }
  }

  void judge(std::size_t offset, const std::string& target, const RelPath& path, bool is_sure) {
    const bool is_left_out = left_out_.contains(path);
    if (!names_one_file(path.relative_to(page_.skill.value_or(page_.root)).value_or(path)) ||
        (!is_left_out && (source_.find(path) != nullptr || has_form(path))) || !seen_.insert(path).second) {
      return;
    }
    const os::SourceTree::Entry* other_case = is_left_out ? nullptr : source_.find_any_case(path);
    const bool may_be_absent = !is_sure || contains(path.name(), ".local.") ||
                               allows_absence(replace_all(line_around(text_, offset), target, ""));
    found_.push_back(
        {target,
         {.code = "dangling-reference",
          .place = {page_.name, line_at(text_, offset)},
          .message = fmt::format("`{}` is {}", target, is_left_out ? "left out of the pack" : "not in the source"),
          .hint = other_case != nullptr ? fmt::format("letter case counts: the file is `{}`", other_case->path.str())
                  : may_be_absent       ? "that is fine if the user or a workflow makes it"
                                        : "add the file, or correct the text",
          .severity = may_be_absent && other_case == nullptr ? Severity::note : Severity::warning}});
  }

  const MarkdownFile& page_;
  std::string_view text_;
  CodeMap code_;
  os::SourceTree& source_;
  const std::set<RelPath>& left_out_;
  const Callables& known_;
  std::map<std::string, bool> named_;  // whether the page has each of these names
  std::set<RelPath> seen_;
  std::vector<Dangling> found_;
};

}  // namespace

void Callables::add(const model::Pack& pack) {
  packs.insert(pack.identity.name);
  for (const model::Skill& skill : pack.skills) {
    skills.insert(skill.name);
    skills.insert(skill.aliases.begin(), skill.aliases.end());
    for (const auto& file : skill.files) {
      owners[file.first].insert(skill.name);
      owners[file.first].insert(skill.aliases.begin(), skill.aliases.end());
    }
  }
  for (const model::Document& document : pack.documents) {
    owners[document.source].insert(pack.identity.name);
  }
  for (const model::Agent& agent : pack.agents) {
    agents.insert(agent.name);
    agents.insert(agent.aliases.begin(), agent.aliases.end());
  }
}

std::vector<Dangling> dangling_calls(const MarkdownFile& page, const Callables& known) {
  return CallFinder(page, known).run();
}

void check_frontmatter_names(const model::Pack& pack, const Callables& known, Diagnostics& diagnostics) {
  for (const model::Skill& skill : pack.skills) {
    if (skill.forks_to && is_missing_agent(*skill.forks_to, known)) {
      diagnostics.add(no_such(false, *skill.forks_to, place_of_key(skill.fields, "agent", skill.origin), known));
    }
  }
  for (const model::Agent& agent : pack.agents) {
    for (const std::string& skill : agent.skills) {
      if (is_missing(skill, known.skills, known)) {
        diagnostics.add(no_such(true, skill, place_of_key(agent.fields, "skills", agent.origin), known));
      }
    }
  }
}

std::vector<Dangling> dangling_paths(const MarkdownFile& page, os::SourceTree& source,
                                     const std::set<RelPath>& left_out, const Callables& known) {
  return PathFinder(page, source, left_out, known).run();
}

}  // namespace ccgs::lint
