#include "runner/runner.h"

#include <fmt/core.h>

#include "calls/shell.h"
#include "os/environment.h"
#include "runner/hook_run.h"
#include "runner/setup.h"
#include "studio/script.h"

namespace ccgs::runner {
namespace {

void do_job(HookRun& run) {
  const auto project = find_project(run);
  if (!project) {
    return;
  }
  run.project = *project;
  run.payload = Json::parse(run.input, nullptr, /*allow_exceptions=*/false);
  if (!run.payload.is_object()) {
    throw unreadable_payload();
  }
  // Where links give the folder two names, the one that the project was found by stays.
  if (const std::string cwd = run.field("cwd"); !cwd.empty() && !os::is_same(cwd, run.session_folder + "/")) {
    run.session_folder = plain_folder(cwd);
  }
  if (run.call.job == bundle::HookJob::guard || run.call.event == "SessionStart") {
    notice_other_build(run);
  }
  switch (run.call.job) {
    case bundle::HookJob::compaction_replay:
      return replay_compaction(run);
    case bundle::HookJob::guard:
      return guard_call(run);
    case bundle::HookJob::source_notice:
      return notice_source_changes(run);
    case bundle::HookJob::environment:
      return load_environment_files(run);
    case bundle::HookJob::thread:
      return follow_thread(run);
    case bundle::HookJob::studio:
      return run_studio_hook(run);
    default:
      return run_source_hook(run);
  }
}

/// Always ends with a reply, because Codex throws away a failed hook's text and lets the call go ahead.
void run_hook(const std::string& folder, Strings arguments) {
  if (const auto encoded = os::environment(bundle::kArgumentsVariable); encoded && arguments.empty()) {
    arguments = calls::shell_words(percent_decoded(*encoded));
  }
  const bundle::ReadCall read = bundle::read_arguments(arguments);
  Reply reply(read.call.pack, read.call.event);
  // The input is read even when the hook stays silent, so that Codex never writes to a closed pipe.
  HookRun run{.call = read.call, .layout = read.layout, .reply = reply, .input = os::read_input()};
  try {
    if (!read.problem.empty()) {
      throw cannot_run(read.problem + ".", "Install the pack again to restore its hooks.json.");
    }
    run.folder = plain_folder(folder);
    run.session_folder = plain_folder(".");
    do_job(run);
  } catch (const Failure& failure) {
    const Diagnostic& cause = failure.diagnostic();
    const std::string place = cause.place.file.empty() ? "" : cause.place.str() + ": ";
    reply.give_up(fmt::format("{}{}{} {}", place, cause.message, cause.message.ends_with('.') ? "" : ";", cause.hint));
  } catch (const std::exception& error) {
    reply.give_up(fmt::format("{}. Install or export the pack again, with a newer ccgs-pack.", error.what()));
  }
  os::write_output(reply.text());
}

}  // namespace

Failure cannot_run(std::string cause, std::string next_step) {
  return Failure({.code = "cannot-run", .message = std::move(cause), .hint = std::move(next_step)});
}

Failure unreadable_payload() {
  return cannot_run("Codex sent a payload that the runner cannot read.", "Rebuild the pack with a newer ccgs-pack.");
}

std::string plain_folder(const os::Path& path) {
  return calls::absolute_path(path.generic_string(), os::working_folder().generic_string());
}

std::optional<std::string> text_of(const std::string& path) {
  // Each caller does without a file that it cannot read.
  return os::visible_kind(path) == os::Kind::file ? unless_it_fails([&] { return os::read_file(path).bytes(); })
                                                  : std::nullopt;
}

std::string pack_file(const HookRun& run, std::string_view name) {
  const std::string folder = run.layout == bundle::Layout::plugin
                                 ? run.folder
                                 : run.project.home + "/" + bundle::runner_folder(run.call.pack, run.layout).str();
  return fmt::format("{}/{}", folder, name);
}

std::string plugin_folder(const HookRun& run) {
  return run.layout == bundle::Layout::plugin
             ? plain_folder(os::environment("PLUGIN_ROOT").value_or(run.folder + "/../.."))
             : run.project.home + "/" + bundle::loose_plugin_root(run.call.pack).str();
}

std::optional<bundle::HookTable> read_table(const HookRun& run) {
  const std::string file = pack_file(run, bundle::kHookTable);
  const auto text = text_of(file);
  try {
    return text ? std::optional(bundle::parse_table(*text, file)) : std::nullopt;
  } catch (const Failure& failure) {
    throw cannot_run(fmt::format("{} ({}) is damaged.", file, failure.what()),
                     fmt::format("Install or export the pack {} again.", run.call.pack));
  }
}

calls::Places HookRun::places() const {
  return {.root = project.root,
          .real_root = plain_folder(os::real_path(project.root + "/")),
          .home = plain_folder(os::home_directory()),
          .ignores_case = os::kSystem != "linux"};
}

std::optional<int> run(const Strings& words) {
  if (words.size() < 2 || !has_item({"--run-hook", "--run-setup", "--run-studio"}, words[0])) {
    return std::nullopt;
  }
  const Strings arguments(words.begin() + 2, words.end());
  if (words[0] == "--run-setup") {
    return set_up(words[1], arguments);
  }
  if (words[0] == "--run-studio") {
    return studio::run_script(words[1], arguments);
  }
  run_hook(words[1], arguments);
  return 0;
}

}  // namespace ccgs::runner
