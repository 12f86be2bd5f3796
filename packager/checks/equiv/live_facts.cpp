#include <fmt/core.h>

#include <regex>
#include <tuple>

#include "codex/codex_program.h"
#include "codex/scripted_model.h"
#include "equiv/live_script.h"
#include "equiv/wording.h"
#include "os/interrupt.h"
#include "plan/git_rules.h"
#include "plan/plan.h"
#include "util/diagnostic.h"
#include "util/json.h"

namespace ccgs::equiv {
namespace {

using bundle::Layout;

/// What the real Codex said and did in one session with one layout.
struct LiveSession {
  os::Path root;    // of the scratch machine
  os::Path plugin;  // where Codex had put it; empty in the loose layout
  std::vector<codex::ModelCall> calls;
  Json servers;  // from `codex mcp list`
  Json skills;   // from `skills/list`
  Json hooks;    // from `hooks/list`
  std::string thread;
  std::vector<Json> notices;
  std::vector<Json> hook_runs;
  codex::ScriptedModel::Requests requests;
  FileTree before;  // the project
  FileTree after;
};

// Codex shortens long context, so only its opening is sure to reach the model as it was.
constexpr std::size_t kOpening = 60;

std::string without_times_and_ids(const std::string& text) {
  static const std::regex kPassing(R"([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
                                   R"(|20\d\d-?\d\d-?\d\d([T_ -]?\d\d[:-]?\d\d([:-]?\d\d(\.\d{1,9})?)?)?(?!\d))"
                                   R"(|\d\d:\d\d:\d\d|\d{10,19})");
  return std::regex_replace(text, kPassing, "<varies>");
}

/// As hooks.json spells it.
std::string event_of(const Json& hook) {
  const std::string name = text_field(hook, {"eventName"});
  return name.empty() ? name : to_upper(name.substr(0, 1)) + name.substr(1);
}

Strings messages(const std::vector<Json>& requests, const std::string& role) {
  Strings texts;
  for (const Json& request : requests) {
    for (const Json& item : request.at("input")) {
      for (const Json& part : text_field(item, {"role"}) == role ? item.value("content", Json()) : Json()) {
        texts.push_back(text_field(part, {"text"}));
      }
    }
  }
  return texts;
}

/// Codex lists the roles in the description of spawn_agent's `agent_type`, wherever it nests that tool.
std::string role_list(const Json& node) {
  if (node.contains("agent_type")) {
    return text_field(node.at("agent_type"), {"description"});
  }
  if (node.is_structured()) {
    for (const Json& child : node) {
      if (std::string list = role_list(child); !list.empty()) {
        return list;
      }
    }
  }
  return "";
}

class LiveFactReader {
 public:
  LiveFactReader(const LiveSession& trial, const Outputs& outputs, Layout layout)
      : trial_(trial), outputs_(outputs), layout_(layout), wording_(outputs, layout) {
    const auto add_place = [&](const os::Path& path, const char* name) {
      // On Windows a path comes with either separator, and in JSON with its backslashes doubled.
      for (const std::string& form :
           std::set{path.string(), path.generic_string(), replace_all(path.string(), "\\", "\\\\")}) {
        places_.emplace_back(form, name);
      }
    };
    if (!trial.plugin.empty()) {
      add_place(trial.plugin, "<plugin>");
    }
    add_place(trial.root / "project/", "");
    add_place(trial.root, "<scratch>");
  }

  LiveFacts read() {
    result_.facts = {{"skills", skills()},
                     {"agents", agents()},
                     {"instructions", instructions()},
                     {"hooks", hooks()},
                     {"servers", servers()},
                     {"warnings", warnings()},
                     {"hook runs", hook_runs()},
                     {"files written", files_written()}};
    return result_;
  }

 private:
  [[nodiscard]] std::string plain(const std::string& text) const { return wording_.text(swapped(text, places_)); }
  [[nodiscard]] std::string steady(const std::string& text) const { return without_times_and_ids(plain(text)); }
  [[nodiscard]] Json placed(const Json& value) const { return Json::parse(swapped(value.dump(), places_)); }

  [[nodiscard]] Items skills() const {
    const std::string prefix = layout_ == Layout::plugin ? outputs_.loose.name() + ":" : "";
    Items items;
    for (const Json& skill : trial_.skills.at("skills")) {
      const std::string name = text_field(skill, {"name"});
      if (skill.at("scope") != "system" && skill.at("enabled") == true &&
          (prefix.empty() || name != prefix + outputs_.plugin.setup_skill())) {
        items[name.starts_with(prefix) ? name.substr(prefix.size()) : name + " (outside the plugin)"] +=
            plain(text_field(skill, {"description"}));
      }
    }
    return items;
  }

  [[nodiscard]] Items agents() const {
    Items items;
    const std::string list = trial_.requests.main.empty() ? "" : role_list(trial_.requests.main.front());
    std::string role;
    for (const std::string_view line : split_lines(list)) {
      if (line.ends_with(": {") || line.ends_with(": no description")) {
        role = line.substr(0, line.rfind(": "));
      }
      if (!role.empty()) {
        items[role] += plain(std::string(line)) + "\n";
      }
    }
    if (!trial_.requests.subagents.empty()) {
      const Json& request = trial_.requests.subagents.front();
      items["the spawned subagent"] =
          wording_.data({{"model", request.at("model")}, {"reasoning", request.value("reasoning", Json())}});
    }
    return items;
  }

  [[nodiscard]] Items instructions() const {
    for (const std::string& text : messages(trial_.requests.main, "user")) {
      if (text.starts_with("# AGENTS.md instructions")) {
        return {{"AGENTS.md", plain(text)}};
      }
    }
    return {};
  }

  [[nodiscard]] Items hooks() const {
    Items items;
    std::map<std::string, int> counts;
    for (const Json& hook : trial_.hooks.at("hooks")) {
      Json kept = placed(hook);
      for (const char* origin : {"key", "source", "sourcePath", "pluginId", "currentHash", "displayOrder"}) {
        kept.erase(origin);
      }
      items[fmt::format("{} hook {}", event_of(hook), ++counts[event_of(hook)])] = wording_.launcher(kept);
    }
    return items;
  }

  [[nodiscard]] Items servers() const {
    Items items;
    for (const Json& server : trial_.servers) {
      Json kept = placed(server);
      kept.update(Json(kept.at("transport")));
      kept.erase("transport");
      kept.erase("disabled_reason");
      items[text_field(server, {"name"})] = wording_.launcher(kept);
    }
    return items;
  }

  Items warnings() {
    Items items;
    for (const Json& list :
         {Json(trial_.notices), trial_.skills.at("errors"), trial_.hooks.at("warnings"), trial_.hooks.at("errors")}) {
      for (const Json& notice : list) {
        std::string text = notice.is_string() ? notice.get<std::string>() : "";
        for (const char* key : {"path", "message", "summary", "details"}) {
          text += " " + text_field(notice, {key});
        }
        // That one is about the machine: Codex goes on with the bubblewrap that it bundles.
        if (!contains(text, "could not find bubblewrap")) {
          items[one_line(trim(steady(text)))] = "";
        }
      }
    }
    result_.warnings = keys_of(items);
    return items;
  }

  [[nodiscard]] std::string occasion(const Json& notification) const {
    const Json& run = notification.at("run");
    for (std::size_t index = 0; index < trial_.calls.size(); ++index) {
      if (text_field(run, {"id"}).ends_with(":" + codex::call_id(index))) {
        return fmt::format("{} on {}", event_of(run), trial_.calls[index].label);
      }
      const codex::ModelCall& call = trial_.calls[index];
      for (std::size_t inner = 0; inner < call.inner.size(); ++inner) {
        if (text_field(run, {"id"}).ends_with(":" + codex::call_id(index, inner))) {
          return fmt::format("{} on {} after {}", event_of(run), call.inner[inner].label, call.label);
        }
      }
    }
    return event_of(run) + (text_field(notification, {"threadId"}) == trial_.thread ? "" : " in the subagent");
  }

  Items hook_runs() {
    const std::string received = join(messages(trial_.requests.main, "developer"), "\n") +
                                 join(messages(trial_.requests.subagents, "developer"), "\n");
    Items items;
    std::map<std::string, int> counts;
    for (const Json& notification : trial_.hook_runs) {
      const Json& run = notification.at("run");
      std::string report = text_field(run, {"status"}) + "\n";
      for (const Json& entry : run.at("entries")) {
        const std::string text = text_field(entry, {"text"});
        const bool is_lost = entry.at("kind") == "context" && !contains(received, trim(text).substr(0, kOpening));
        report +=
            fmt::format("{}{}: {}\n", text_field(entry, {"kind"}), is_lost ? " (not delivered)" : "", steady(text));
      }
      const std::string when = occasion(notification);
      const std::string name = fmt::format("{}, run {}", when, ++counts[when]);
      items[name] = report;
      if (run.at("status") == "failed") {
        result_.failed_runs[name] = one_line(report);
      }
    }
    return items;
  }

  [[nodiscard]] Items files_written() const {
    Items items;
    for (const auto& [path, file] : trial_.after) {
      if (const File* old = find_file(trial_.before, path); old == nullptr || *old != file) {
        items[without_times_and_ids(path.str())] += steady(file.bytes());
      }
    }
    for (const auto& [path, file] : trial_.before) {
      if (!trial_.after.contains(path)) {
        items[path.str()] = "(removed)";
      }
    }
    return items;
  }

  const LiveSession& trial_;
  const Outputs& outputs_;
  Layout layout_;
  Wording wording_;
  Wording::Swaps places_;
  LiveFacts result_;
};

constexpr const char* kMarketplace = "equiv";

Json switched_off(const Json& servers) {
  Json off = Json::object();
  for (const auto& server : servers.items()) {
    off[server.key()]["enabled"] = false;
  }
  return off;
}

class Stage {
 public:
  Stage(const Outputs& outputs, Layout layout, const os::Path& root)
      : outputs_(outputs),
        layout_(layout),
        project_(root / "project"),
        trial_{.root = root, .calls = live_script(outputs.loose)},
        model_(trial_.calls),
        home_(root, model_.url()) {}

  LiveSession run() {
    make_repository();
    if (layout_ == Layout::plugin) {
      add_plugin();
    }
    if (layout_ == Layout::plugin && !outputs_.plugin.setup_skill().empty()) {
      run_step({os::find_bash().string(),
                (trial_.plugin / bundle::kPluginSkills / outputs_.plugin.setup_skill() / bundle::kSetupScript)
                    .generic_string()});
    } else {
      export_files();
    }
    home_.set(model_.settings());
    home_.set({{"projects", {{project_.string(), {{"trust_level", "trusted"}}}}}});
    list_servers();
    trial_.before = os::read_folder(project_);
    play();
    trial_.after = os::read_folder(project_);
    trial_.requests = model_.requests();
    return std::move(trial_);
  }

 private:
  void export_files() const {
    plan::WantedPack pack = plan::wanted_pack(outputs_.loose.descriptor, outputs_.in(layout_).project);
    plan::add_git_rules(pack, outputs_.loose.name());
    FileTree files;
    for (const auto& [path, wanted] : pack.files) {
      files.emplace(path, wanted.file);
    }
    os::write_files(project_, files);
  }

  void run_step(const Strings& argv) const {
    os::ProcessSpec spec = home_.program(argv, project_);
    spec.environment["GIT_AUTHOR_DATE"] = spec.environment["GIT_COMMITTER_DATE"] = "2000-01-01T00:00:00Z";
    if (const os::ProcessResult result = os::run_process(spec); result.status != 0) {
      throw Failure({.code = "trial-failed",
                     .message = fmt::format("`{}` failed in the scratch project", join(argv, " ")),
                     .hint = "correct what it reports, and run this again",
                     .notes = {one_line(result.err)}});
    }
  }

  /// Git must tell hooks the same in both layouts: one empty commit of a fixed date, and no word of Codex's folders.
  void make_repository() const {
    os::make_directories(project_);
    run_step({"git", "init", "--quiet", "--template=", "--initial-branch=main"});
    os::write_files(project_, {{RelPath(".git/info/exclude"), File("/.agents/\n/.codex/\n")}});
    run_step({"git", "-c", "user.name=Example", "-c", "user.email=example@example.com", "commit", "--quiet",
              "--allow-empty", "--message=Start"});
  }

  void add_plugin() {
    const std::string& pack = outputs_.loose.name();
    const Json entry = {{"name", pack}, {"source", {{"source", "local"}, {"path", "./plugin"}}}};
    FileTree files = {{RelPath(".agents/plugins/marketplace.json"),
                       File(json_text({{"name", kMarketplace}, {"plugins", Json::array({entry})}}))}};
    graft(files, RelPath("plugin"), outputs_.plugin.plugin);
    const os::Path folder = trial_.root / "marketplace";
    os::write_files(folder, files);
    std::ignore = home_.ask({"plugin", "marketplace", "add", folder.string()}, project_);
    const std::string id = fmt::format("{}@{}", pack, kMarketplace);
    trial_.plugin = home_.ask({"plugin", "add", id}, project_).at("installedPath").get<std::string>();
    home_.set({{"plugins", {{id, {{"mcp_servers", switched_off(outputs_.plugin.plugin_servers())}}}}}});
  }

  /// Codex reads the servers but starts none, since they may be remote or need the user's keys.
  void list_servers() {
    home_.set({{"mcp_servers", switched_off(outputs_.in(layout_).project_servers())}});
    trial_.servers = home_.ask({"mcp", "list"}, project_);
    // When Codex saves approvals it checks these settings without the project's, so each table must be whole.
    home_.set({{"mcp_servers", outputs_.in(layout_).project_servers()}});
    home_.set({{"mcp_servers", switched_off(outputs_.in(layout_).project_servers())}});
  }

  void play() {
    codex::AppServer app(home_, project_);
    app.on_turn_end([this](const std::string& thread) { model_.turn_ended(thread); });
    const Json cwds = Json::array({project_.string()});
    trial_.skills = app.call("skills/list", {{"cwds", cwds}, {"forceReload", true}}).at("data").at(0);
    trial_.hooks = app.call("hooks/list", {{"cwds", cwds}}).at("data").at(0);
    app.approve(trial_.hooks.at("hooks"));
    const Json started = app.call("thread/start", {{"cwd", project_.string()}, {"approvalPolicy", "never"}});
    trial_.thread = started.at("thread").at("id").get<std::string>();
    const auto say = [&](const std::string& text) {
      app.run_turn("turn/start",
                   {{"threadId", trial_.thread}, {"input", Json::array({{{"type", "text"}, {"text", text}}})}});
    };
    const std::string skill = skill_to_call(outputs_.loose);
    say(skill.empty() ? "Hello." : bundle::skill_call(layout_, outputs_.loose.name(), skill));
    app.run_turn("thread/compact/start", {{"threadId", trial_.thread}});
    say("Go on.");
    app.shut_down();
    trial_.hook_runs = app.notified("hook/completed");
    for (const char* method : {"warning", "configWarning", "deprecationNotice"}) {
      const std::vector<Json> notices = app.notified(method);
      trial_.notices.insert(trial_.notices.end(), notices.begin(), notices.end());
    }
  }

  const Outputs& outputs_;
  Layout layout_;
  os::Path project_;
  LiveSession trial_;
  codex::ScriptedModel model_;
  codex::ScratchHome home_;
};

}  // namespace

LiveFacts live_facts(const Outputs& outputs, Layout layout) {
  const os::DeferredInterrupt until_clean;
  const os::TempDirectory scratch;
  const LiveSession trial = Stage(outputs, layout, os::real_path(scratch.path())).run();
  return LiveFactReader(trial, outputs, layout).read();
}

}  // namespace ccgs::equiv
