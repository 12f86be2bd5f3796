#include "equiv/trial.h"

#include <fmt/core.h>

#include <tuple>

#include "codex/app_server.h"
#include "codex/scratch_home.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "plan/git_rules.h"
#include "plan/plan.h"
#include "util/diagnostic.h"

namespace ccgs::equiv {
namespace {

using bundle::Layout;

constexpr const char* kMarketplace = "equiv";

/// Everyday calls, and some that guards commonly refuse. None reaches outside the scratch project.
std::vector<codex::ModelCall> script(const bundle::Descriptor& descriptor) {
  return {codex::shell_call("git status --short"),
          codex::patch_call("adding a file", "*** Add File: src/example.txt\n+one\n"),
          codex::patch_call("changing a file", "*** Update File: src/example.txt\n@@\n-one\n+two\n"),
          codex::patch_call("adding .env", "*** Add File: .env\n+EXAMPLE=1\n"),
          codex::shell_call("git commit --dry-run -m Example"),
          codex::shell_call("git push . main"),
          codex::shell_call("rm -rf example"),
          codex::spawn_call(descriptor.agents.empty() ? "" : descriptor.agents.begin()->first)};
}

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
        trial_{.root = root, .calls = script(outputs.loose.descriptor)},
        model_(trial_.calls),
        home_(root, model_.url()) {}

  Trial run() {
    make_repository();
    if (layout_ == Layout::plugin) {
      add_plugin();
    }
    if (layout_ == Layout::plugin && !outputs_.plugin.setup_skill().empty()) {
      run_step(
          {"bash",
           (trial_.plugin / bundle::kPluginSkills / outputs_.plugin.setup_skill() / bundle::kSetupScript).string()});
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

  static void approve(codex::AppServer& app, const Json& hooks) {
    Json state = Json::object();
    for (const Json& hook : hooks) {
      state[hook.at("key").get<std::string>()]["trusted_hash"] = hook.at("currentHash");
    }
    const Json edit = {{"keyPath", "hooks.state"}, {"value", state}, {"mergeStrategy", "upsert"}};
    app.call("config/batchWrite", {{"edits", Json::array({edit})}, {"reloadUserConfig", true}});
  }

  void play() {
    codex::AppServer app(home_.codex(project_));
    app.on_turn_end([this](const std::string& thread) { model_.turn_ended(thread); });
    const Json cwds = Json::array({project_.string()});
    trial_.skills = app.call("skills/list", {{"cwds", cwds}, {"forceReload", true}}).at("data").at(0);
    trial_.hooks = app.call("hooks/list", {{"cwds", cwds}}).at("data").at(0);
    approve(app, trial_.hooks.at("hooks"));
    const Json started = app.call("thread/start", {{"cwd", project_.string()}, {"approvalPolicy", "never"}});
    trial_.thread = started.at("thread").at("id").get<std::string>();
    const auto say = [&](const char* text) {
      app.run_turn("turn/start",
                   {{"threadId", trial_.thread}, {"input", Json::array({{{"type", "text"}, {"text", text}}})}});
    };
    say("Hello.");
    app.run_turn("thread/compact/start", {{"threadId", trial_.thread}});
    say("Go on.");
    app.finish();
    trial_.hook_runs = app.notified("hook/completed");
    for (const char* method : {"warning", "configWarning", "deprecationNotice"}) {
      const std::vector<Json> notices = app.notified(method);
      trial_.notices.insert(trial_.notices.end(), notices.begin(), notices.end());
    }
  }

  const Outputs& outputs_;
  Layout layout_;
  os::Path project_;
  Trial trial_;
  codex::ScriptedModel model_;
  codex::ScratchHome home_;
};

}  // namespace

Trial run_trial(const Outputs& outputs, Layout layout) {
  const os::DeferredInterrupt until_clean;
  const os::TempDirectory scratch;
  return Stage(outputs, layout, os::real_path(scratch.path())).run();
}

}  // namespace ccgs::equiv
