#include "codex/session_match.h"

#include <ctime>
#include <iomanip>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <utility>

#include "codex/codex_home.h"
#include "os/environment.h"
#include "util/diagnostic.h"
#include "util/json.h"
#include "util/text.h"

namespace ccgs::codex {
namespace {

constexpr std::size_t kEndBytes = 262'144;  // the first line has about 20 KB

/// Null for a line that is broken, or was cut by the limit or by a write under way.
Json parse_line(std::string_view line) {
  return unless_it_fails([&] { return parse_json(line, ""); }).value_or(Json());
}

/// Codex writes UTC, as in 2026-01-31T09:30:00.250Z.
std::optional<os::Time> parse_time(const std::string& text) {
  constexpr int kFirstYear = 70;  // since 1900; `Time` holds no more than a few centuries
  constexpr int kLastYear = 300;
  std::istringstream stream(text);
  std::tm fields{};
  stream >> std::get_time(&fields, "%Y-%m-%dT%H:%M:%S");
  if (!stream || !text.ends_with('Z') || fields.tm_year < kFirstYear || fields.tm_year > kLastYear) {
    return std::nullopt;
  }
  const std::size_t dot = text.find('.');
  const int milliseconds = dot == std::string::npos ? 0 : parse_int(text.substr(dot + 1, 3)).value_or(0);
  return std::chrono::sys_days(std::chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday) +
         std::chrono::hours(fields.tm_hour) + std::chrono::minutes(fields.tm_min) +
         std::chrono::seconds(fields.tm_sec) + std::chrono::milliseconds(milliseconds);
}

bool is_subagent(const Json& head) {
  return !text_field(head, {"payload", "parent_thread_id"}).empty() ||
         text_field(head, {"payload", "thread_source"}) == "subagent" ||
         field(head, {"payload", "source"}).contains("subagent");
}

/// What a session's file says; nothing for a subagent's thread or a broken file.
std::optional<SessionFile> read_session_file(const os::Path& path) {
  const Json head = parse_line(rest_of_line(os::read_head(path, kEndBytes), 0));
  const std::string id = text_field(head, {"payload", "id"});
  const auto began = parse_time(text_field(head, {"payload", "timestamp"}));
  const auto times = os::file_times(path);
  if (text_field(head, {"type"}) != "session_meta" || id.empty() || !began || !times || is_subagent(head)) {
    return std::nullopt;
  }
  SessionFile file{.path = path, .id = id, .began = *began, .written = times->written};
  if (const os::Path folder = text_field(head, {"payload", "cwd"}); folder.is_absolute()) {
    // A session whose folder is closed to us is listed without one.
    succeeds([&] { file.folder = os::real_path(folder); });
  }
  return file;
}

/// Adds every session file below `folder`, unopened.
void collect_session_paths(const os::Path& folder, std::vector<os::Path>& paths) {
  for (const os::DirectoryEntry& entry : os::visible_entries(folder)) {
    if (entry.kind == os::Kind::directory) {
      collect_session_paths(folder / entry.name, paths);
    } else if (entry.name.starts_with("rollout-") && entry.name.ends_with(".jsonl")) {
      paths.push_back(folder / entry.name);
    }
  }
}

// The clock can be corrected, and a thread begins only after the questions that Codex asks at its start.
constexpr std::chrono::seconds kEarliest{-5};
constexpr std::chrono::seconds kLatest{120};

/// From the surest to the weakest.
enum class Evidence { named, began_together, resumed, time_alone };
/// The lower, the better.
using Fit = std::pair<Evidence, std::chrono::nanoseconds>;

/// The thread that was written last in each folder.
std::map<os::Path, SessionFile> open_threads(const CodexProcess& process) {
  std::map<os::Path, SessionFile> latest;
  for (const os::Path& path : process.open_files) {
    if (const auto file = read_session_file(path)) {
      SessionFile& kept = latest.try_emplace(file->folder.value_or(""), *file).first->second;
      kept = file->written > kept.written ? *file : kept;
    }
  }
  return latest;
}

bool resumes(const CodexProcess& process) { return has_item(process.words, "resume"); }

/// Spares the opening of years of old files.
bool may_belong(const os::Path& path, os::Time written, const CodexProcess& process) {
  return written >= process.started + kEarliest ||
         (resumes(process) && std::ranges::any_of(process.words, [&](const std::string& word) {
            return path.stem().string().ends_with("-" + word);
          }));
}

std::optional<Fit> fit_of(const SessionFile& file, const CodexProcess& process) {
  if (resumes(process) && has_item(process.words, file.id)) {
    return Fit{Evidence::named, {}};
  }
  const bool has_folders = file.folder && process.folder;
  if (has_folders && file.folder != process.folder) {
    return std::nullopt;
  }
  const auto delay = file.began - process.started;
  if (delay >= kEarliest && delay <= kLatest) {
    return Fit{has_folders ? Evidence::began_together : Evidence::time_alone, std::chrono::abs(delay)};
  }
  if (resumes(process) && has_folders && file.began < process.started && file.written >= process.started) {
    return Fit{Evidence::resumed, process.started - file.written};
  }
  return std::nullopt;
}

/// Gives each file to the process that it fits best, so that two in one folder do not get the same.
void match_by_time(const std::vector<Session*>& waiting, const os::Path& home, std::set<os::Path> taken) {
  std::multimap<Fit, std::pair<Session*, SessionFile>> pairs;
  std::vector<os::Path> paths;
  collect_session_paths(os::real_path(home / "sessions"), paths);
  for (const os::Path& path : paths) {
    const auto times = os::file_times(path);
    const bool is_wanted = times && std::ranges::any_of(waiting, [&](const Session* session) {
                             return may_belong(path, times->written, session->process);
                           });
    const auto file = is_wanted ? read_session_file(path) : std::nullopt;
    for (Session* session : waiting) {
      if (const auto fit = file ? fit_of(*file, session->process) : std::nullopt) {
        pairs.emplace(*fit, std::pair{session, *file});
      }
    }
  }
  for (const auto& entry : pairs) {
    const auto& [session, file] = entry.second;
    if (!session->file && taken.insert(file.path).second) {
      session->file = file;
    }
  }
}

/// A terminal that waited long at a question, or was given a thread from a list, has matched no file by time.
bool may_show(const Session& terminal, const SessionFile& thread) {
  return !terminal.file && terminal.process.kind() == "interactive" && terminal.process.folder == thread.folder &&
         thread.written >= terminal.process.started;
}

/// A terminal and its thread in the daemon are one session, and the terminal is what the user restarts.
void fold_daemon_into_terminals(std::vector<Session>& sessions) {
  for (Session& held : sessions) {
    if (!held.process.is_daemon || !held.file) {
      continue;
    }
    const SessionFile thread = *held.file;
    auto terminal = std::ranges::find_if(sessions, [&](const Session& it) {
      return !it.process.is_server() && it.file && it.file->path == thread.path;
    });
    if (terminal == sessions.end()) {
      terminal = std::ranges::find_if(sessions, [&](const Session& it) { return may_show(it, thread); });
    }
    if (terminal != sessions.end()) {
      terminal->file = thread;
      held.file.reset();
    }
  }
  // The daemon keeps an idle thread open for a while after its terminal has gone.
  std::erase_if(sessions, [](const Session& it) {
    return it.process.is_daemon && !(it.file && is_in_turn(*it.file, it.process.started));
  });
}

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
  const std::string file = os::Path(argv.front()).filename().string();
  const std::string name = os::kIsWindows ? to_lower(file) : file;
  return (has_item({"codex", "codex.exe"}, name) || name.starts_with("codex-x86_64-") ||
          name.starts_with("codex-aarch64-")) &&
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
  const Strings entries = os::environment_of(process);
  const auto value_of = [&](const std::string& name) {
    const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return entry.starts_with(name + "="); });
    return os::Path(found == entries.end() ? "" : found->substr(name.size() + 1));
  };
  if (const os::Path chosen = value_of("CODEX_HOME"); !chosen.empty()) {
    return working_folder / chosen;
  }
  const os::Path home = value_of(os::kHomeVariable);
  return home.empty() ? codex_home() : home / ".codex";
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

std::vector<Session> match_sessions(const std::vector<CodexProcess>& processes, const os::Path& home) {
  std::vector<Session> sessions;
  std::set<os::Path> taken;
  for (const CodexProcess& process : processes) {
    const auto files = open_threads(process);
    std::ranges::for_each(files, [&](const auto& entry) { sessions.push_back({process, entry.second}); });
    if (files.empty()) {
      sessions.push_back({process, std::nullopt});
    }
    // A server's thread is also that of the terminal which uses the server.
    if (!process.is_server()) {
      taken.insert(process.open_files.begin(), process.open_files.end());
    }
  }
  std::vector<Session*> waiting;
  for (Session& session : sessions) {
    if (!session.file && !session.process.is_server()) {
      waiting.push_back(&session);
    }
  }
  if (!waiting.empty()) {
    match_by_time(waiting, home, std::move(taken));
  }
  fold_daemon_into_terminals(sessions);
  return sessions;
}

bool is_in_turn(const SessionFile& file, os::Time since) {
  const std::string tail = os::read_tail(file.path, kEndBytes);
  auto lines = split_lines(tail);
  std::ranges::reverse(lines);
  for (const std::string_view line : lines) {
    const Json record = parse_line(line);
    const std::string event =
        text_field(record, {"type"}) == "event_msg" ? text_field(record, {"payload", "type"}) : "";
    if (event == "task_complete" || event == "turn_aborted") {
      return false;
    }
    if (event == "task_started") {
      return parse_time(text_field(record, {"timestamp"})).value_or(since) >= since;
    }
  }
  // Only a turn writes this much without ending one.
  return tail.size() == kEndBytes && file.written >= since;
}

std::string CodexProcess::kind() const {
  const std::string command = words.empty() ? "" : words.front();
  if (command == "e") {
    return "exec";
  }
  return is_among(command, "exec review app-server") ? command : "interactive";
}

std::vector<CodexProcess> running_codex() {
  std::vector<CodexProcess> found;
  const std::vector<os::RunningProcess> before = os::running_processes("codex");
  for (const os::RunningProcess& running : before) {
    // A program that Codex is just starting is still a copy of it, with its arguments and open files.
    if (is_codex(running.argv) && !runs(before, running.parent, running.argv)) {
      // A process that has just ended, or is another user's, is not listed.
      succeeds([&] { found.push_back(describe(running)); });
    }
  }
  // One that ended while it was being read would pass for one that hides its home.
  const std::vector<os::RunningProcess> after = found.empty() ? before : os::running_processes("codex");
  std::erase_if(found, [&](const CodexProcess& process) {
    return !can_hold_session(process) || std::ranges::count(after, process.id, &os::RunningProcess::id) == 0;
  });
  return found;
}

}  // namespace ccgs::codex
