#include "translate/rewrite_table.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "embedded/embedded.h"
#include "util/toml.h"

namespace ccgs::translate {
namespace {

Form form_of(std::string pattern, std::string replacement) {
  Form form{.keeps_term = pattern == replacement};
  if (pattern.starts_with('^')) {
    form.before.at_edge = true;
    pattern.erase(0, 1);
  }
  if (pattern.ends_with('$')) {
    form.after.at_edge = true;
    pattern.pop_back();
  }
  std::string before = pattern.substr(0, pattern.find('@'));
  std::string after = pattern.substr(before.size() + 1);
  for (std::size_t size = before.find(' ') + 1; size > 0 && replacement.starts_with(before.substr(0, size));
       size = before.find(' ') + 1) {
    form.before.kept += before.substr(0, size);
    before.erase(0, size);
    replacement.erase(0, size);
  }
  for (std::size_t space = after.rfind(' '); space != std::string::npos && replacement.ends_with(after.substr(space));
       space = after.rfind(' ')) {
    form.after.kept.insert(0, after.substr(space));
    replacement.resize(replacement.size() - (after.size() - space));
    after.resize(space);
  }
  form.before.replaced = std::move(before);
  form.after.replaced = std::move(after);
  form.replacement = std::move(replacement);
  return form;
}

/// One form for each way to choose from the `{a|b}` groups, in the order in which they are written.
void add_forms(std::vector<Form>& forms, const std::string& pattern, const std::string& replacement, int group = 1) {
  const std::size_t open = pattern.find('{');
  if (open == std::string::npos) {
    forms.push_back(form_of(pattern, replacement));
    return;
  }
  const std::size_t close = pattern.find('}', open);
  for (std::size_t begin = open + 1, end = 0; begin <= close; begin = end + 1) {
    end = pattern.find_first_of("|}", begin);
    const std::string choice = pattern.substr(begin, end - begin);
    add_forms(forms, pattern.substr(0, open) + choice + pattern.substr(close + 1),
              replace_all(replacement, fmt::format("{{{}}}", group), choice), group + 1);
  }
}

std::vector<Form> forms_of(const Json& row) {
  std::vector<Form> forms;
  for (const Json& pattern : row.value("except", Json::array())) {
    add_forms(forms, pattern, "");
  }
  for (Form& form : forms) {
    form.is_look_alike = true;
  }
  for (const Json& pair : row.at("forms")) {
    add_forms(forms, pair.at(0), pair.at(1));
  }
  return forms;
}

RewriteTable load() {
  const std::string file = "tables/rewrites.toml";
  const Json data = parse_toml(embedded::text(file), file);
  RewriteTable table;
  for (const auto& [key, note] : data.at("notes").items()) {
    table.notes.emplace_back(key, one_line(trim(note.get<std::string>())));
  }
  for (const auto& [name, row] : data.at("variables").items()) {
    table.variables.push_back({name, row.at("text"), row.value("note", "")});
  }
  for (const Json& row : data.at("term")) {
    const std::vector<Form> forms = forms_of(row);
    for (const Json& word : row.at("words")) {
      table.terms.push_back({.word = word,
                             .note = row.value("note", ""),
                             .only_with = row.value("only_with", ""),
                             .kept_notes = row.value("kept_notes", Strings()),
                             .unless = row.value("unless", Strings()),
                             .in_code = row.value("in_code", false),
                             .is_always_tool = row.value("always_tool", false),
                             .forms = forms});
    }
  }
  const Json& signs = data.at("signs");
  table.signs = {
      .hosts = signs.at("hosts").get<Strings>(),
      .peers = signs.at("peers").get<Strings>(),
      .host_things = signs.at("host_things").get<Strings>(),
      .settings = signs.at("settings").get<Strings>(),
      .call_options = signs.at("call_options").get<Strings>(),
      .commands = signs.at("commands").get<Strings>(),
      .built_in_commands = signs.at("built_in_commands").get<Strings>(),
      .claude_commands = signs.at("claude_commands").get<Strings>(),
      .site_pages = signs.at("site_pages").get<Strings>(),
      .samples = signs.at("samples").get<Strings>(),
      .titles = signs.at("titles").get<Strings>(),
      .formats = signs.at("formats").get<Strings>(),
      .tools = signs.at("tools").get<Strings>(),
      .hosts_in_scripts = signs.at("hosts_in_scripts").get<Strings>(),
      .english_words = signs.at("english_words").get<Strings>(),
      .foreign_words = signs.at("foreign_words").get<Strings>(),
  };
  return table;
}

}  // namespace

const RewriteTable& rewrite_table() {
  static const RewriteTable kTable = load();
  return kTable;
}

}  // namespace ccgs::translate
