#include "codex/codex_processes.h"

#include <algorithm>

#include "codex/codex_home.h"
#include "util/diagnostic.h"

namespace ccgs::codex {
namespace {

bool is_among(std::string_view word, std::string_view list) { return std::ranges::count(split(list, ' '), word) > 0; }

constexpr std::string_view kOptionsWithValue =
    "-c --config --enable --disable --remote --remote-auth-token-env --env -i --image -m --model --local-provider -p "
    "--profile -s --sandbox -C --cd --add-dir -a --ask-for-approval --listen -o --output-last-message --output-schema "
    "--color --thread-source --cyber-access-program --base --commit --title --startup-client-info "
    "--cloud-skills-snapshot --code-mode-host --ws-auth --ws-token-file --ws-token-sha256 --ws-shared-secret-file "
    "--ws-issuer --ws-audience --ws-max-clock-skew-seconds";
constexpr std::string_view kCommandsWithoutSession =
    "login logout mcp plugin remote-control completion update doctor sandbox debug queue archive delete "
    "migrate-rollouts migrate-nfs-db unarchive exec-server features help";
constexpr std::string_view kServerTools = "daemon proxy generate-ts generate-json-schema";

/// Only the native program counts: npm's launcher either becomes it or waits for it. Codex also runs itself as a
/// helper, under another name or with a hidden option.
bool is_codex(const Strings& argv) {
  const std::string name = os::Path(argv.front()).filename().string();
  return (name == "codex" || name.starts_with("codex-x86_64-") || name.starts_with("codex-aarch64-")) &&
         !(argv.size() > 1 && argv[1].starts_with("--codex-run-as-"));
}

bool can_hold_session(const CodexProcess& process) {
  const Strings& words = process.words;
  return words.empty() || !(is_among(words[0], kCommandsWithoutSession) ||
                            (process.is_server() && words.size() > 1 && is_among(words[1], kServerTools)));
}

/// Returns the value of `--cd`, or nothing.
std::string read_arguments(const Strings& argv, Strings& words) {
  std::string folder;
  for (std::size_t i = 1; i < argv.size(); ++i) {
    const std::string& word = argv[i];
    if (is_among(word, kOptionsWithValue) && i + 1 < argv.size()) {
      ++i;
      folder = word == "-C" || word == "--cd" ? argv[i] : folder;
    } else if (word.starts_with("--cd=") || word.starts_with("-C=")) {
      folder = word.substr(word.find('=') + 1);
    } else if (word.starts_with("-C")) {
      folder = word.substr(2);
    } else if (!word.starts_with('-')) {
      words.push_back(word);
    }
  }
  return folder;
}

/// One that hides its environment is taken to share ours.
os::Path home_of(int process, const os::Path& working_folder) {
  auto variables = os::variables_of(process, {"CODEX_HOME", "HOME"});
  if (variables.contains("CODEX_HOME")) {
    return working_folder / variables["CODEX_HOME"];
  }
  return variables.contains("HOME") ? os::Path(variables["HOME"]) / ".codex" : codex_home();
}

CodexProcess describe(const os::RunningProcess& running) {
  CodexProcess process{.id = running.id, .started = running.started, .is_stopped = running.is_stopped};
  process.is_daemon = has_item(running.argv, "--managed-daemon");
  const os::Path chosen = read_arguments(running.argv, process.words);
  const auto working_folder = os::working_folder_of(running.id);
  if (working_folder || chosen.is_absolute()) {
    process.folder = os::real_path(working_folder.value_or("") / chosen);
  }
  process.home = os::real_path(home_of(running.id, working_folder.value_or("")));
  const std::string sessions = (os::real_path(process.home / "sessions") / "").string();
  process.open_files = os::open_files_of(running.id);
  std::erase_if(process.open_files, [&](const os::Path& file) { return !file.string().starts_with(sessions); });
  return process;
}

bool runs(const std::vector<os::RunningProcess>& all, int id, const Strings& argv) {
  return std::ranges::any_of(all, [&](const os::RunningProcess& it) { return it.id == id && it.argv == argv; });
}

}  // namespace

std::string CodexProcess::kind() const {
  const std::string command = words.empty() ? "" : words.front();
  if (command == "e") {
    return "exec";
  }
  return is_among(command, "exec review app-server") ? command : "interactive";
}

std::vector<CodexProcess> running_codex() {
  std::vector<CodexProcess> found;
  const std::vector<os::RunningProcess> before = os::running_processes();
  for (const os::RunningProcess& running : before) {
    // A program that Codex is just starting is still a copy of it, with its arguments and open files.
    if (is_codex(running.argv) && !runs(before, running.parent, running.argv)) {
      Diagnostics().attempt([&] { found.push_back(describe(running)); });
    }
  }
  // One that ended while it was being read would pass for one that hides its home.
  const std::vector<os::RunningProcess> after = found.empty() ? before : os::running_processes();
  std::erase_if(found, [&](const CodexProcess& process) {
    return !can_hold_session(process) || std::ranges::count(after, process.id, &os::RunningProcess::id) == 0;
  });
  return found;
}

}  // namespace ccgs::codex
