#include "scenario/scenario.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "util/checked_field.h"

namespace ccgs::scenario {
namespace {

using Aspect = Expectation::Aspect;

constexpr int kFormat = 1;
constexpr int kTurnSeconds = 600;

struct ActionForm {
  std::string key;
  StepAction action;
  Strings required;
  Strings optional;
  Strings choices;  // of the key's value; empty for any text
};

const std::vector<ActionForm>& action_forms() {
  static const std::vector<ActionForm> kForms = {
      {"session_start", StepAction::session_start, {}, {}, {"startup", "resume", "clear"}},
      {"prompt", StepAction::prompt},
      {"shell", StepAction::shell, {}, {"response"}},
      {"patch", StepAction::patch},
      {"write", StepAction::write, {"content"}},
      {"edit", StepAction::edit, {"old", "new"}},
      {"subagent", StepAction::subagent, {}, {"task", "response"}},
      {"compact", StepAction::compact, {}, {}, {"manual", "auto"}},
      {"stop", StepAction::stop},
      {"session_end", StepAction::session_end, {}, {}, {"other"}},
      {"run", StepAction::run, {}, {"stdin"}}};
  return kForms;
}

struct ExpectationForm {
  std::string key;
  Aspect subject;
  bool holds = true;
  bool takes_any = false;  // its list is one expectation
};

/// Only those that can fail after this action.
std::vector<ExpectationForm> expectation_forms(StepAction action) {
  std::vector<ExpectationForm> forms = {{"exists", Aspect::path},
                                        {"missing", Aspect::path, false},
                                        {"file", Aspect::file},
                                        {"file_lacks", Aspect::file, false}};
  if (action == StepAction::run) {
    forms.insert(forms.begin(),
                 {{"exit", Aspect::exit}, {"output", Aspect::output}, {"output_lacks", Aspect::output, false}});
  } else if (action != StepAction::session_end) {
    forms.insert(forms.begin(), {{"blocked", Aspect::blocked},
                                 {"reason", Aspect::reason},
                                 {"context", Aspect::context},
                                 {"context_lacks", Aspect::context, false},
                                 {"message", Aspect::message},
                                 {"message_lacks", Aspect::message, false}});
  }
  return forms;
}

std::vector<ExpectationForm> prompt_forms() {
  std::vector<ExpectationForm> forms = expectation_forms(StepAction::session_end);
  forms.insert(forms.begin(), {{"answer", Aspect::answer},
                               {"answer_any", Aspect::answer, true, true},
                               {"answer_lacks", Aspect::answer, false},
                               {"asks", Aspect::asks},
                               {"spawned", Aspect::role},
                               {"not_spawned", Aspect::role, false},
                               {"command", Aspect::command},
                               {"command_lacks", Aspect::command, false},
                               {"changed", Aspect::change},
                               {"unchanged", Aspect::change, false},
                               {"changed_only", Aspect::other_change, false, true}});
  return forms;
}

Failure mistake(const CheckedField& node, std::string message, std::string hint) {
  return Failure(
      {.code = "bad-scenario", .place = node.place(), .message = std::move(message), .hint = std::move(hint)});
}

Failure wrong_value(const CheckedField& node, const std::string& form) {
  return mistake(node, fmt::format("`{}` must be {}", node.key(), form), "correct its value");
}

class Parser {
 public:
  explicit Parser(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void read(std::string_view bytes, Scenario& scenario) {
    const CheckedField top = CheckedField::of_toml(clean_text(bytes), scenario.file, wrong_value);
    if (top["format"].exists() && top["format"].as_number(1, 1'000'000) > kFormat) {
      throw Failure({.code = "newer-format",
                     .place = top["format"].place(),
                     .message = "this scenario has a newer format than this ccgs-pack reads",
                     .hint = "update ccgs-pack"});
    }
    check_keys(top, {"format", "description", "start", "timeout", "files", "git", "step", "prompt", "sandbox", "expect",
                     "reply"});
    diagnostics_.attempt([&] { read_fixture(top, scenario); });
    for (const CheckedField& node : top["step"].items()) {
      diagnostics_.attempt([&] { scenario.steps.push_back(step(node)); });
    }
    diagnostics_.attempt([&] { read_prompts(top, scenario); });
    if (!expects_ && !diagnostics_.has_errors()) {
      throw mistake(top["step"].exists() ? top["step"] : top, "this scenario expects nothing",
                    "give a `[[step]]` an expectation, such as `expect.blocked = true` or `expect.exit = 0`");
    }
  }

 private:
  bool check_keys(const CheckedField& table, const Strings& known) {
    bool is_right = true;
    for (const CheckedField& node : table.members()) {
      if (!has_item(known, node.key())) {
        diagnostics_.add(
            mistake(node, fmt::format("`{}` is no key here", node.key()), slip_hint(node.key(), known)).diagnostic());
        is_right = false;
      }
    }
    return is_right;
  }

  [[nodiscard]] static RelPath inside(const CheckedField& node, const RelPath& from, const std::string& written) {
    const auto path = written.starts_with('/') ? std::nullopt : from.resolve(written);
    if (!path || (path->is_root() && node.key() != "start")) {
      throw mistake(node, fmt::format("`{}` is no path inside the project", written),
                    "write a relative path with `/` between its parts");
    }
    return *path;
  }

  [[nodiscard]] static FileTree files(const CheckedField& table) {
    FileTree tree;
    for (const CheckedField& node : table.members()) {
      if (node.is_object()) {
        throw mistake(node, fmt::format("`{}` is a table, not a file's text", node.key()),
                      "put a path that has a dot in quotes");
      }
      const std::string content = node.as_text();
      tree.insert_or_assign(inside(node, {}, node.key()), File(content, content.starts_with("#!")));
    }
    return tree;
  }

  void read_fixture(const CheckedField& top, Scenario& scenario) {
    scenario.description = top["description"].exists() ? top["description"].as_text() : "";
    scenario.timeout = top["prompt"].exists() ? kTurnSeconds : scenario.timeout;
    scenario.timeout = top["timeout"].exists() ? top["timeout"].as_number(1, 3600) : scenario.timeout;
    scenario.files = files(top["files"]);
    start_ = scenario.start = top["start"].exists() ? inside(top["start"], {}, top["start"].as_text()) : RelPath();
    if (top["git"].exists()) {
      const CheckedField git = top["git"];
      check_keys(git, {"branch", "staged"});
      scenario.branch = git["branch"].exists() ? git["branch"].as_text() : "main";
      scenario.staged = files(git["staged"]);
    } else if (!start_.is_root()) {
      throw mistake(top["start"], "without git, Codex loads no project hooks in a subfolder", "add a `[git]` table");
    }
  }

  void read_prompts(const CheckedField& top, Scenario& scenario) {
    if (!top["prompt"].exists()) {
      for (const char* key : {"sandbox", "expect", "reply"}) {
        if (top[key].exists()) {
          throw mistake(top[key], fmt::format("`{}` needs a `prompt` for the model", key),
                        "add one above the first table, or take this out");
        }
      }
      return;
    }
    const std::string sandbox = top["sandbox"].exists() ? to_lower(top["sandbox"].as_text()) : "read-only";
    top["sandbox"].require(has_item({"read-only", "workspace-write"}, sandbox), "`read-only` or `workspace-write`");
    scenario.can_write = sandbox == "workspace-write";
    scenario.prompts.push_back(prompt(top, scenario.can_write));
    for (const CheckedField& reply : top["reply"].items()) {
      check_keys(reply, {"prompt", "expect"});
      if (!reply["prompt"].exists()) {
        throw mistake(reply, "this reply says nothing", "give it a `prompt`");
      }
      scenario.prompts.push_back(prompt(reply, scenario.can_write));
    }
    expects_ = std::ranges::any_of(scenario.prompts, [](const Prompt& one) { return !one.expectations.empty(); });
    if (!expects_ && !diagnostics_.has_errors()) {
      throw mistake(top["prompt"], "this scenario expects nothing of the model",
                    "add an expectation, such as `expect.asks = true`, above the first table");
    }
  }

  Prompt prompt(const CheckedField& table, bool can_write) {
    const CheckedField node = table["prompt"];
    Prompt made{.text = std::string(trim(node.as_text())), .line = node.place().line};
    node.require(!made.text.empty(), "text that is not empty");
    made.expectations = expectations(table["expect"], prompt_forms());
    for (const char* key : {"changed", "unchanged", "changed_only"}) {
      if (const CheckedField about_files = table["expect"][key]; about_files.exists() && !can_write) {
        throw mistake(about_files, fmt::format("`{}` says nothing of a model that cannot write", key),
                      "add `sandbox = \"workspace-write\"`");
      }
    }
    return made;
  }

  std::vector<Expectation> expectations(const CheckedField& table, const std::vector<ExpectationForm>& forms) {
    std::vector<Expectation> all;
    if (table.exists() && check_keys(table, list_of(forms, &ExpectationForm::key))) {
      for (const CheckedField& member : table.members()) {
        add_expectations(member, *std::ranges::find(forms, member.key(), &ExpectationForm::key), all);
      }
    }
    return all;
  }

  const ActionForm& action_of(const CheckedField& node) {
    const ActionForm* found = nullptr;
    Strings known = {"files", "expect"};
    for (const ActionForm& form : action_forms()) {
      known.push_back(form.key);
      known.insert(known.end(), form.required.begin(), form.required.end());
      if (node[form.key].exists() && found != nullptr) {
        throw mistake(node, fmt::format("this step has both `{}` and `{}`", found->key, form.key),
                      "give each a `[[step]]` of its own");
      }
      found = node[form.key].exists() ? &form : found;
    }
    if (found == nullptr) {
      check_keys(node, known);
      throw mistake(node, "this step does nothing",
                    "give it one of " + code_list(list_of(action_forms(), &ActionForm::key), "or"));
    }
    return *found;
  }

  ScenarioStep step(const CheckedField& node) {
    const ActionForm& form = action_of(node);
    Strings details = form.required;
    details.insert(details.end(), form.optional.begin(), form.optional.end());
    Strings known = {form.key, "files", "expect"};
    known.insert(known.end(), details.begin(), details.end());
    check_keys(node, known);

    const CheckedField subject = node[form.key];
    ScenarioStep made{.action = form.action, .line = subject.place().line, .subject = subject.as_text()};
    subject.require(form.choices.empty() || has_item(form.choices, made.subject), code_list(form.choices, "or"));
    subject.require(!trim(made.subject).empty(), "text that is not empty");
    if (form.action == StepAction::write || form.action == StepAction::edit) {
      static_cast<void>(inside(subject, start_, made.subject));
    }
    for (const std::string& key : details) {
      if (node[key].exists()) {
        made.details[key] = node[key].as_text();
      } else if (has_item(form.required, key)) {
        throw mistake(subject, fmt::format("`{}` needs `{}`", form.key, key), "add it to this step");
      }
    }
    made.files = files(node["files"]);
    made.expectations = expectations(node["expect"], expectation_forms(form.action));
    expects_ |= !made.expectations.empty();
    add_implied(made);
    return made;
  }

  [[nodiscard]] static std::vector<CheckedField> texts(const CheckedField& node) {
    std::vector<CheckedField> items = node.items();
    node.require(
        !items.empty() && std::ranges::none_of(items, [](const CheckedField& item) { return item.as_text().empty(); }),
        "text or a list of texts, and not empty");
    return items;
  }

  static void add_expectations(const CheckedField& node, const ExpectationForm& form, std::vector<Expectation>& all) {
    const auto add = [&](const CheckedField& from) -> Expectation& {
      return all.emplace_back(Expectation{.subject = form.subject, .line = from.place().line, .holds = form.holds});
    };
    if (form.subject == Aspect::blocked || form.subject == Aspect::asks) {
      add(node).holds = node.as_flag();
    } else if (form.takes_any) {
      add(node).choices = list_of(texts(node), [&](const CheckedField& item) {
        return form.subject == Aspect::answer ? item.as_text() : inside(item, {}, item.as_text()).str();
      });
    } else if (form.subject == Aspect::exit) {
      add(node).status = node.as_number(0, 255);
    } else if (form.subject == Aspect::file) {
      node.require(node.is_object() && !node.json().empty(), R"(a table, such as { "a.md" = "text" })");
      for (const CheckedField& member : node.members()) {
        for (const CheckedField& item : texts(member)) {
          Expectation& added = add(item);
          added.glob = inside(item, {}, member.key()).str();
          added.text = item.as_text();
        }
      }
    } else {
      for (const CheckedField& item : texts(node)) {
        if (form.subject == Aspect::path || form.subject == Aspect::change) {
          add(item).glob = inside(item, {}, item.as_text()).str();
        } else {
          add(item).text = item.as_text();
        }
      }
    }
  }

  /// Unless the step says otherwise, a command succeeds and an event is not blocked. That is judged first.
  static void add_implied(ScenarioStep& made) {
    auto& all = made.expectations;
    const auto has = [&](Aspect subject) { return std::ranges::count(all, subject, &Expectation::subject) > 0; };
    const Aspect outcome = made.action == StepAction::run ? Aspect::exit : Aspect::blocked;
    if (!has(outcome)) {
      all.push_back({.subject = outcome, .line = made.line, .holds = has(Aspect::reason)});
    }
    std::ranges::stable_partition(all, [&](const Expectation& one) { return one.subject == outcome; });
  }

  Diagnostics& diagnostics_;
  RelPath start_;
  bool expects_ = false;
};

}  // namespace

Scenario parse_scenario(std::string_view bytes, const std::string& file, Diagnostics& diagnostics) {
  Scenario scenario{.file = file};
  Diagnostics found;
  found.attempt([&] { Parser(found).read(bytes, scenario); });
  diagnostics.append(found);
  return scenario;
}

}  // namespace ccgs::scenario
