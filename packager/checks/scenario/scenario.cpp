#include "scenario/scenario.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "util/text.h"
#include "util/toml.h"

namespace ccgs::scenario {
namespace {

using Subject = Expectation::Subject;

constexpr int kFormat = 1;

struct ActionForm {
  std::string key;
  Action action;
  Strings required;
  Strings optional;
  Strings choices;  // of the key's value; empty for any text
};

const std::vector<ActionForm>& action_forms() {
  static const std::vector<ActionForm> kForms = {
      {"session_start", Action::session_start, {}, {}, {"startup", "resume", "clear"}},
      {"prompt", Action::prompt},
      {"shell", Action::shell, {}, {"response"}},
      {"patch", Action::patch},
      {"write", Action::write, {"content"}},
      {"edit", Action::edit, {"old", "new"}},
      {"subagent", Action::subagent, {}, {"task", "response"}},
      {"compact", Action::compact, {}, {}, {"manual", "auto"}},
      {"stop", Action::stop},
      {"session_end", Action::session_end, {}, {}, {"other"}},
      {"run", Action::run, {}, {"stdin"}}};
  return kForms;
}

struct ExpectationForm {
  std::string key;
  Subject subject;
  bool holds = true;
};

/// Only those that can fail after this action.
std::vector<ExpectationForm> expectation_forms(Action action) {
  std::vector<ExpectationForm> forms = {{"exists", Subject::path},
                                        {"missing", Subject::path, false},
                                        {"file", Subject::file},
                                        {"file_lacks", Subject::file, false}};
  if (action == Action::run) {
    forms.insert(forms.begin(),
                 {{"exit", Subject::exit}, {"output", Subject::output}, {"output_lacks", Subject::output, false}});
  } else if (action != Action::session_end) {
    forms.insert(forms.begin(), {{"blocked", Subject::blocked},
                                 {"reason", Subject::reason},
                                 {"context", Subject::context},
                                 {"context_lacks", Subject::context, false},
                                 {"message", Subject::message},
                                 {"message_lacks", Subject::message, false}});
  }
  return forms;
}

template <typename Form>
Strings keys_of(const std::vector<Form>& forms) {
  Strings keys;
  std::ranges::transform(forms, std::back_inserter(keys), &Form::key);
  return keys;
}

/// A value of the file, with its path as `KeyLines` has it.
struct Node {
  const Json* value;
  std::string path;
  std::string key;

  [[nodiscard]] bool has(const std::string& name) const { return value->contains(name); }
  [[nodiscard]] Node at(const std::string& name) const {
    return {&value->at(name), path.empty() ? name : path + "." + name, name};
  }
  /// The items of a list; any other value is a list of one.
  [[nodiscard]] std::vector<Node> items() const {
    if (!value->is_array()) {
      return {*this};
    }
    std::vector<Node> nodes;
    for (const Json& item : *value) {
      nodes.push_back({&item, fmt::format("{}[{}]", path, nodes.size()), key});
    }
    return nodes;
  }
};

class Parser {
 public:
  Parser(std::string file, Diagnostics& diagnostics) : file_(std::move(file)), diagnostics_(diagnostics) {}

  void read(std::string_view bytes, Scenario& scenario) {
    const Json document = parse_toml(clean_text(bytes), file_, &lines_);
    const Node top{&document, "", ""};
    if (top.has("format") && number(top.at("format"), 1, 1'000'000) > kFormat) {
      throw Failure({.code = "newer-format",
                     .place = place(top.at("format")),
                     .message = "this scenario has a newer format than this ccgs-pack reads",
                     .hint = "update ccgs-pack"});
    }
    check_keys(top, {"format", "description", "start", "timeout", "files", "git", "step"});
    diagnostics_.attempt([&] { read_fixture(top, scenario); });
    for (const Node& node : top.has("step") ? top.at("step").items() : std::vector<Node>()) {
      diagnostics_.attempt([&] { scenario.steps.push_back(step(node)); });
    }
    if (!expects_ && !diagnostics_.has_errors()) {
      throw mistake(top.has("step") ? top.at("step") : top, "this scenario expects nothing",
                    "give a `[[step]]` an expectation, such as `expect.blocked = true` or `expect.exit = 0`");
    }
  }

 private:
  [[nodiscard]] Place place(const Node& node) const { return {file_, std::max(1, lines_.at(node.path))}; }

  [[nodiscard]] Failure mistake(const Node& node, std::string message, std::string hint) const {
    return Failure(
        {.code = "bad-scenario", .place = place(node), .message = std::move(message), .hint = std::move(hint)});
  }

  void require(bool is_right, const Node& node, const std::string& wanted) const {
    if (!is_right) {
      throw mistake(node, fmt::format("`{}` must be {}", node.key, wanted), "correct its value");
    }
  }

  [[nodiscard]] std::vector<Node> members(const Node& table) const {
    require(table.value->is_object(), table, "a table");
    std::vector<Node> nodes;
    for (const auto& item : table.value->items()) {
      nodes.push_back(table.at(item.key()));
    }
    return nodes;
  }

  bool check_keys(const Node& table, const Strings& known) {
    bool is_right = true;
    for (const Node& node : members(table)) {
      if (!has_item(known, node.key)) {
        diagnostics_.add(
            mistake(node, fmt::format("`{}` is no key here", node.key), slip_hint(node.key, known)).diagnostic());
        is_right = false;
      }
    }
    return is_right;
  }

  [[nodiscard]] std::string text(const Node& node) const {
    require(node.value->is_string(), node, "text in quotes");
    return node.value->get<std::string>();
  }

  [[nodiscard]] int number(const Node& node, int least, int most) const {
    require(node.value->is_number_integer() && *node.value >= least && *node.value <= most, node,
            fmt::format("a whole number from {} to {}", least, most));
    return node.value->get<int>();
  }

  [[nodiscard]] RelPath inside(const Node& node, const RelPath& from, const std::string& written) const {
    const auto path = written.starts_with('/') ? std::nullopt : from.resolve(written);
    if (!path || (path->is_root() && node.key != "start")) {
      throw mistake(node, fmt::format("`{}` is no path inside the project", written),
                    "write a relative path with `/` between its parts");
    }
    return *path;
  }

  [[nodiscard]] FileTree files(const Node& table) const {
    FileTree tree;
    for (const Node& node : members(table)) {
      if (node.value->is_object()) {
        throw mistake(node, fmt::format("`{}` is a table, not a file's text", node.key),
                      "put a path that has a dot in quotes");
      }
      const std::string content = text(node);
      tree.insert_or_assign(inside(node, {}, node.key), File(content, content.starts_with("#!")));
    }
    return tree;
  }

  void read_fixture(const Node& top, Scenario& scenario) {
    scenario.description = top.has("description") ? text(top.at("description")) : "";
    scenario.timeout = top.has("timeout") ? number(top.at("timeout"), 1, 3600) : scenario.timeout;
    scenario.files = top.has("files") ? files(top.at("files")) : FileTree();
    start_ = scenario.start = top.has("start") ? inside(top.at("start"), {}, text(top.at("start"))) : RelPath();
    if (top.has("git")) {
      const Node git = top.at("git");
      check_keys(git, {"branch", "staged"});
      scenario.branch = git.has("branch") ? text(git.at("branch")) : "main";
      scenario.staged = git.has("staged") ? files(git.at("staged")) : FileTree();
    } else if (!start_.is_root()) {
      throw mistake(top.at("start"), "without git, Codex loads no project hooks in a subfolder", "add a `[git]` table");
    }
  }

  const ActionForm& action_of(const Node& node) {
    const ActionForm* found = nullptr;
    Strings known = {"files", "expect"};
    for (const ActionForm& form : action_forms()) {
      known.push_back(form.key);
      known.insert(known.end(), form.required.begin(), form.required.end());
      if (node.has(form.key) && found != nullptr) {
        throw mistake(node, fmt::format("this step has both `{}` and `{}`", found->key, form.key),
                      "give each a `[[step]]` of its own");
      }
      found = node.has(form.key) ? &form : found;
    }
    if (found == nullptr) {
      check_keys(node, known);
      throw mistake(node, "this step does nothing", "give it one of " + code_list(keys_of(action_forms()), "or"));
    }
    return *found;
  }

  Step step(const Node& node) {
    const ActionForm& form = action_of(node);
    Strings details = form.required;
    details.insert(details.end(), form.optional.begin(), form.optional.end());
    Strings known = {form.key, "files", "expect"};
    known.insert(known.end(), details.begin(), details.end());
    check_keys(node, known);

    const Node subject = node.at(form.key);
    Step made{.action = form.action, .line = place(subject).line, .subject = text(subject)};
    require(form.choices.empty() || has_item(form.choices, made.subject), subject, code_list(form.choices, "or"));
    require(!trim(made.subject).empty(), subject, "text that is not empty");
    if (form.action == Action::write || form.action == Action::edit) {
      static_cast<void>(inside(subject, start_, made.subject));
    }
    for (const std::string& key : details) {
      if (node.has(key)) {
        made.details[key] = text(node.at(key));
      } else if (has_item(form.required, key)) {
        throw mistake(subject, fmt::format("`{}` needs `{}`", form.key, key), "add it to this step");
      }
    }
    made.files = node.has("files") ? files(node.at("files")) : FileTree();
    const auto forms = expectation_forms(form.action);
    if (node.has("expect") && check_keys(node.at("expect"), keys_of(forms))) {
      for (const Node& member : members(node.at("expect"))) {
        add_expectations(member, *std::ranges::find(forms, member.key, &ExpectationForm::key), made.expectations);
      }
    }
    expects_ |= !made.expectations.empty();
    add_implied(made);
    return made;
  }

  [[nodiscard]] std::vector<Node> texts(const Node& node) const {
    std::vector<Node> items = node.items();
    require(!items.empty() && std::ranges::none_of(items, [&](const Node& item) { return text(item).empty(); }), node,
            "text or a list of texts, and not empty");
    return items;
  }

  void add_expectations(const Node& node, const ExpectationForm& form, std::vector<Expectation>& all) const {
    const auto add = [&](const Node& from) -> Expectation& {
      return all.emplace_back(Expectation{.subject = form.subject, .line = place(from).line, .holds = form.holds});
    };
    if (form.subject == Subject::blocked) {
      require(node.value->is_boolean(), node, "true or false");
      add(node).holds = node.value->get<bool>();
    } else if (form.subject == Subject::exit) {
      add(node).status = number(node, 0, 255);
    } else if (form.subject == Subject::file) {
      require(node.value->is_object() && !node.value->empty(), node, R"(a table, such as { "a.md" = "text" })");
      for (const Node& member : members(node)) {
        for (const Node& item : texts(member)) {
          Expectation& added = add(item);
          added.glob = inside(item, {}, member.key).str();
          added.text = text(item);
        }
      }
    } else {
      for (const Node& item : texts(node)) {
        if (form.subject == Subject::path) {
          add(item).glob = inside(item, {}, text(item)).str();
        } else {
          add(item).text = text(item);
        }
      }
    }
  }

  /// Unless the step says otherwise, a command succeeds and an event is not blocked. That is judged first.
  static void add_implied(Step& made) {
    auto& all = made.expectations;
    const auto has = [&](Subject subject) { return std::ranges::count(all, subject, &Expectation::subject) > 0; };
    const Subject outcome = made.action == Action::run ? Subject::exit : Subject::blocked;
    if (!has(outcome)) {
      all.push_back({.subject = outcome, .line = made.line, .holds = has(Subject::reason)});
    }
    std::ranges::stable_partition(all, [&](const Expectation& one) { return one.subject == outcome; });
  }

  std::string file_;
  Diagnostics& diagnostics_;
  KeyLines lines_;
  RelPath start_;
  bool expects_ = false;
};

}  // namespace

Scenario parse_scenario(std::string_view bytes, const std::string& file, Diagnostics& diagnostics) {
  Scenario scenario{.file = file};
  Diagnostics found;
  found.attempt([&] { Parser(file, found).read(bytes, scenario); });
  diagnostics.append(found);
  return scenario;
}

}  // namespace ccgs::scenario
