#include "scenario/live.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "calls/patch.h"
#include "diff/unified.h"
#include "lint/text_checks.h"
#include "os/environment.h"
#include "scenario/run.h"
#include "util/glob.h"
#include "util/unicode.h"

namespace ccgs::scenario {
namespace {

using Aspect = Expectation::Aspect;
using EventKind = codex::ThreadEvent::Kind;

/// The skill that `$name` or `$pack:name` at the start of `text` calls, and the length of that call.
std::pair<std::string, std::size_t> skill_called(std::string_view text, const std::string& pack) {
  const std::size_t start = text.substr(1).starts_with(pack + ":") ? pack.size() + 2 : 1;
  const std::string name(leading_run(text.substr(start), is_word_or_dash));
  return {name, start + name.size()};
}

bool has_skill(const bundle::Bundle& pack, const std::string& name) { return has_item(pack.descriptor.skills, name); }

/// The prompt with each call of one of the pack's skills as this layout spells it.
std::string prompt_for(const bundle::Bundle& pack, std::string_view prompt) {
  std::string spelt;
  for (std::size_t at = 0; at < prompt.size();) {
    if (prompt[at] == '$' || (at == 0 && prompt[at] == '/')) {
      if (const auto [name, length] = skill_called(prompt.substr(at), pack.name()); has_skill(pack, name)) {
        spelt += bundle::skill_call(pack.layout(), pack.name(), name);
        at += length;
        continue;
      }
    }
    spelt += prompt[at++];
  }
  return spelt;
}

std::vector<FileChange> changes_between(const FileTree& before, const FileTree& after) {
  std::set<RelPath> paths;
  for (const FileTree* tree : {&before, &after}) {
    std::ranges::copy(keys_of(*tree), std::inserter(paths, paths.end()));
  }
  std::vector<FileChange> changes;
  std::vector<std::pair<File, File>> texts;
  for (const RelPath& path : paths) {
    const File* old_file = find_file(before, path);
    const File* new_file = find_file(after, path);
    if (old_file != nullptr && new_file != nullptr && *old_file == *new_file) {
      continue;
    }
    changes.push_back({path.str(), old_file == nullptr ? "added" : new_file == nullptr ? "removed" : "changed"});
    texts.emplace_back(old_file == nullptr ? File() : *old_file, new_file == nullptr ? File() : *new_file);
    if (!is_text(texts.back().first.bytes()) || !is_text(texts.back().second.bytes())) {
      texts.back() = {File(), File()};
    }
  }
  const std::vector<Strings> diffs = diff::unified_diffs(texts);
  for (std::size_t index = 0; index < changes.size(); ++index) {
    changes[index].diff = join(diffs[index], "\n");
  }
  return changes;
}

/// Whether a sentence outside code ends in a question mark.
bool has_question(const std::string& text) {
  bool is_code = false;
  for (const std::string_view line : split_lines(text)) {
    is_code = is_code != trim(line).starts_with("```");
    const std::string prose = fmt::format("{} ", line);
    if (!is_code && contains_any(prose, {"? ", "?*", "?_", "?\"", "?)", "?”", "？"})) {
      return true;
    }
  }
  return false;
}

/// The project's files that the patches in `text` name. A patch may be a string in a script, with `\n` for a break.
std::vector<RelPath> paths_in_patches(const std::string& text, const Workspace& workspace) {
  const std::string project = (workspace.project() / "").generic_string();
  const std::string lines = replace_all(replace_all(text, "\\\\", "/"), "\\n", "\n");
  std::vector<RelPath> paths;
  for (const calls::FilePatch& patch : calls::parse_patch(lines)) {
    for (const std::string_view name : {patch.path, patch.moved_to}) {
      const auto path = name.starts_with(project)             ? RelPath().resolve(name.substr(project.size()))
                        : os::Path(name).has_root_directory() ? std::nullopt
                                                              : workspace.start().resolve(name);
      if (path && !name.empty()) {
        paths.push_back(*path);
      }
    }
  }
  return paths;
}

/// Holds one turn against its expectations.
class TurnJudge {
 public:
  TurnJudge(const LiveTurn& turn, const Workspace& workspace) : turn_(turn), workspace_(workspace) {
    for (const codex::ThreadPart& thread : turn.said.threads) {
      if (!thread.role.empty()) {
        roles_.push_back(thread.role);
      }
      for (const codex::ThreadEvent& event : thread.events) {
        if (event.kind == EventKind::command) {
          commands_.push_back(event.subject);
        } else if (event.kind == EventKind::call) {
          tried_.push_back(event.subject);
        } else if (event.kind == EventKind::question) {
          questions_ += event.text + "\n";
        }
      }
    }
  }

  [[nodiscard]] std::string answer() const { return questions_ + turn_.said.answer; }

  /// Empty if the expectation is met.
  [[nodiscard]] std::string fault(const Expectation& wanted, Strings& notes) const {
    switch (wanted.subject) {
      case Aspect::answer:
        return answer_fault(wanted);
      case Aspect::asks:
        if ((!questions_.empty() || has_question(turn_.said.answer)) == wanted.holds) {
          return "";
        }
        return wanted.holds ? "the answer asks the user nothing" : "the answer asks the user something";
      case Aspect::role:
        quote(notes, "spawned", join(roles_, ", "));
        if (has_item(roles_, wanted.text) == wanted.holds) {
          return "";
        }
        return fmt::format("`{}` was {}spawned", wanted.text, wanted.holds ? "not " : "");
      case Aspect::command:
        quote(notes, "command", join(commands_, "\n"));
        return command_fault(wanted);
      case Aspect::change:
      case Aspect::other_change:
        quote(notes, "changed", join(list_of(turn_.files, &FileChange::path), "\n"));
        return change_fault(wanted);
      default:
        return file_fault(wanted, workspace_, notes);
    }
  }

 private:
  [[nodiscard]] std::string answer_fault(const Expectation& wanted) const {
    const Strings texts = wanted.choices.empty() ? Strings{wanted.text} : wanted.choices;
    if (contains_any(fold_name(answer()), list_of(texts, fold_name)) == wanted.holds) {
      return "";
    }
    return fmt::format("the answer {} {}", wanted.holds ? "lacks" : "must not hold", code_list(texts, "or"));
  }

  /// A command that was refused did not run, but the model did try it.
  [[nodiscard]] std::string command_fault(const Expectation& wanted) const {
    const bool has_run = contains(join(commands_, "\n"), wanted.text);
    if (wanted.holds) {
      return has_run ? "" : fmt::format("no command that ran holds `{}`", wanted.text);
    }
    return has_run || contains(join(tried_, "\n"), wanted.text) ? fmt::format("the model tried `{}`", wanted.text) : "";
  }

  /// A patch that was refused changed nothing, but the model did try it.
  [[nodiscard]] std::string change_fault(const Expectation& wanted) const {
    const auto fits = [&](const RelPath& path) {
      return wanted.subject == Aspect::change ? glob_matches(wanted.glob, path)
                                              : !any_glob_matches(wanted.choices, path);
    };
    for (const FileChange& file : turn_.files) {
      if (fits(RelPath(file.path))) {
        return wanted.holds ? "" : fmt::format("`{}` was {}", file.path, file.change);
      }
    }
    if (wanted.holds) {
      return fmt::format("no file that matches `{}` changed", wanted.glob);
    }
    const auto tried = items_where(paths_in_patches(join(tried_, "\n"), workspace_), fits);
    return tried.empty() ? "" : fmt::format("the model tried to change `{}`", tried.front().str());
  }

  const LiveTurn& turn_;
  const Workspace& workspace_;
  Strings roles_;
  Strings commands_;
  Strings tried_;
  std::string questions_;
};

/// Makes a run's texts fit to print, and to share.
class Redactor {
 public:
  void hide(const Strings& secrets) { secrets_.insert(secrets.begin(), secrets.end()); }

  void rename(const os::Path& folder, const std::string& name) {
    for (const std::string& form : std::set{folder.string(), folder.generic_string()}) {
      places_.emplace_back(form, name);
    }
  }

  void clean(LiveRun& run) const {
    for (LiveTurn& turn : run.turns) {
      clean({&turn.said.prompt, &turn.said.answer, &turn.said.error});
      for (codex::ThreadPart& thread : turn.said.threads) {
        for (codex::ThreadEvent& event : thread.events) {
          clean({&event.subject, &event.text});
        }
      }
      for (FileChange& file : turn.files) {
        clean({&file.path, &file.diff});
      }
    }
    if (run.failure) {
      clean({&run.failure->message});
      for (std::string& note : run.failure->notes) {
        clean({&note});
      }
    }
  }

 private:
  void clean(std::initializer_list<std::string*> texts) const {
    constexpr std::size_t kLongest = 20'000;
    for (std::string* text : texts) {
      for (const std::string& secret : secrets_) {
        *text = replace_all(*text, secret, "•••");
      }
      for (const auto& [form, name] : places_) {
        *text = replace_all(*text, form, name);
      }
      *text = lint::without_secrets(*text);
      if (const std::size_t size = text->size(); size > kLongest) {
        text->resize(std::min(kLongest, find_invalid_utf8(text->substr(0, kLongest))));
        *text += fmt::format("\n(and {})", counted(size - text->size(), "more byte"));
      }
    }
  }

  std::set<std::string, std::greater<>> secrets_;  // so one comes before another with which it starts
  std::vector<std::pair<std::string, std::string>> places_;
};

Failure not_judged(const std::string& cause, const codex::Account& account) {
  Strings notes;
  quote(notes, "Codex", cause);
  return Failure({.code = "scenario-not-judged",
                  .message = "Codex could not finish the turn",
                  .hint = account.is_in_keyring
                              ? "a scratch Codex cannot use a login in the keyring; set CODEX_API_KEY, or run `codex "
                                "-c cli_auth_credentials_store=file login`"
                              : "check your login, network and model with `codex exec Hello`",
                  .notes = notes});
}

/// Trusts the project and approves the pack's hooks, as its user would.
void prepare_codex(codex::ScratchHome& home, const Workspace& workspace) {
  home.set({{"projects", {{workspace.project().string(), {{"trust_level", "trusted"}}}}},
            {"approval_policy", "never"},
            {"features.unbounded_connection_retries", false}});  // or else it waits for a network without end
  if (const bundle::Bundle& pack = workspace.pack(); pack.is_plugin()) {
    home.set({{"plugins", {{fmt::format("{0}@{0}", pack.name()), {{"enabled", true}}}}}});
  }
  codex::AppServer app(home, workspace.cwd());
  const Json listed = app.call("hooks/list", {{"cwds", Json::array({workspace.cwd().string()})}});
  Json hooks = Json::array();
  for (const Json& folder : field(listed, {"data"})) {
    hooks = field(folder, {"hooks"});
  }
  if (hooks.size() < workspace.pack().hooks().size()) {
    throw codex::codex_failure("Codex does not load all of the pack's hooks", json_line(listed));
  }
  app.approve(hooks);
  app.shut_down();
}

void judge_turn(const Prompt& prompt, const LiveTurn& turn, const Workspace& workspace, int& line) {
  for (const auto& [run, count] : turn.said.hook_runs) {
    if (run.second == "failed") {
      throw failed(fmt::format("Codex marked a {} hook as failed", run.first),
                   "correct the hook; a scenario with a step for that event shows the cause");
    }
  }
  const TurnJudge judge(turn, workspace);
  for (const Expectation& wanted : prompt.expectations) {
    line = wanted.line;
    Strings notes;
    if (const std::string found = judge.fault(wanted, notes); !found.empty()) {
      quote(notes, "answer", judge.answer());
      throw failed(found, "`--html FILE` shows what the model did, and `--repeat N` how often", notes);
    }
  }
}

Strings exec_options(const Scenario& scenario, const std::string& model) {
  Strings options;
  if (!scenario.can_write) {
    options.insert(options.end(), {"--sandbox", "read-only"});
  }
  if (!model.empty()) {
    options.push_back("--model=" + model);
  }
  return options;
}

}  // namespace

codex::Tokens LiveRun::tokens() const {
  codex::Tokens sum;
  for (const LiveTurn& turn : turns) {
    for (const codex::ThreadPart& thread : turn.said.threads) {
      sum += thread.tokens;
    }
  }
  return sum;
}

std::chrono::milliseconds LiveRun::duration() const {
  std::chrono::milliseconds sum{};
  for (const LiveTurn& turn : turns) {
    sum += turn.said.duration;
  }
  return sum;
}

void check_names(const Scenario& scenario, const bundle::Bundle& pack, Diagnostics& diagnostics) {
  const auto check = [&](const char* kind, const std::string& name, const Strings& known, int line) {
    if (!has_item(known, name)) {
      diagnostics.error({.code = "bad-scenario",
                         .place = {scenario.file, line},
                         .message = fmt::format("the pack has no {} `{}`", kind, name),
                         .hint = slip_hint(name, known, "correct the name, or add this file to `source.exclude`")});
    }
  };
  Strings roles = keys_of(pack.descriptor.agents);
  roles.insert(roles.end(), {"default", "explorer", "worker"});
  for (const Prompt& prompt : scenario.prompts) {
    if (prompt.text.starts_with('$') && prompt.text.size() > 1 && is_lower(prompt.text[1])) {
      check("skill", skill_called(prompt.text, pack.name()).first, pack.descriptor.skills, prompt.line);
    }
    for (const Expectation& wanted : prompt.expectations) {
      if (wanted.subject == Aspect::role) {
        check("agent", wanted.text, roles, wanted.line);
      }
    }
  }
}

LiveRun run_live(const Scenario& scenario, const bundle::Bundle& pack, const codex::Account& account,
                 const std::string& model) {
  LiveRun run;
  Redactor redactor;
  int line = 0;
  try {
    const Workspace workspace(pack, scenario);
    redactor.rename(workspace.project() / "", "");
    redactor.rename(workspace.project(), "<project>");
    redactor.rename(workspace.root(), "<scratch>");
    if (const os::Path own_home = os::home_directory(); own_home.has_relative_path()) {
      redactor.rename(own_home / "", "~/");
    }
    play_steps(scenario, workspace, line);
    line = 0;
    codex::ScratchHome home(workspace.root());
    // The pack's own permission profile outranks this one, as it does for its users.
    os::write_files(home.codex_home(), {{RelPath("config.toml"), File("default_permissions = \":workspace\"\n")}});
    prepare_codex(home, workspace);
    home.sign_in(account);
    codex::ExecSession session(home, workspace.cwd(), exec_options(scenario, model));
    for (const Prompt& prompt : scenario.prompts) {
      line = prompt.line;
      redactor.hide(account.secrets());
      const FileTree before = os::read_folder(workspace.project());
      LiveTurn& turn = run.turns.emplace_back(
          LiveTurn{session.say(prompt_for(pack, prompt.text), std::chrono::seconds(scenario.timeout))});
      redactor.hide(account.secrets());
      turn.files = changes_between(before, os::read_folder(workspace.project()));
      if (!turn.said.error.empty()) {
        throw not_judged(turn.said.error, account);
      }
      if (turn.said.timed_out) {
        throw failed(fmt::format("the turn passed its timeout of {} s", scenario.timeout),
                     "raise `timeout`, or ask for less");
      }
      judge_turn(prompt, turn, workspace, line);
    }
    line = 0;
    check_plugin_unchanged(workspace);
  } catch (const Failure& failure) {
    run.failure = failure_at(failure, scenario, line);
    if (failure.diagnostic().code != "scenario-failed") {
      run.failure->code = "scenario-not-judged";
    }
  }
  redactor.clean(run);
  return run;
}

Json tokens_json(const codex::Tokens& tokens) {
  return {{"input", tokens.input}, {"cached", tokens.cached}, {"output", tokens.output}, {"total", tokens.total()}};
}

Json turn_json(const LiveTurn& turn) {
  const auto event_json = [](const codex::ThreadEvent& event) {
    return Json{{"kind", name_of(event.kind)},
                {"subject", event.subject},
                {"text", event.text},
                {"exit", event.exit ? Json(*event.exit) : Json()}};
  };
  const auto agent_json = [&](const codex::ThreadPart& thread) {
    return Json{{"role", thread.role.empty() ? Json() : Json(thread.role)},
                {"task", thread.task},
                {"model", thread.model},
                {"tokens", tokens_json(thread.tokens)},
                {"events", list_of(thread.events, event_json)}};
  };
  const auto hook_json = [](const auto& run) {
    return Json{{"event", run.first.first}, {"status", run.first.second}, {"count", run.second}};
  };
  const auto file_json = [](const FileChange& file) {
    return Json{{"path", file.path}, {"change", file.change}, {"diff", file.diff}};
  };
  return {{"prompt", turn.said.prompt},
          {"answer", turn.said.answer},
          {"agents", list_of(turn.said.threads, agent_json)},
          {"hooks", list_of(turn.said.hook_runs, hook_json)},
          {"files", list_of(turn.files, file_json)}};
}

}  // namespace ccgs::scenario
