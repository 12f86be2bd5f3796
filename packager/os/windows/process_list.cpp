#include "os/process_list.h"

#include "os/windows/win32.h"

#include <shellapi.h>
#include <tlhelp32.h>
#include <winternl.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "util/diagnostic.h"

namespace ccgs::os {
namespace {

/// Windows has no call for another process's folder or variables. These are their places in the block of parameters of
/// a 64-bit process, which its headers mark as reserved.
constexpr std::size_t kFolderOffset = 0x38;
constexpr std::size_t kCommandOffset = 0x70;
constexpr std::size_t kVariablesOffset = 0x80;
constexpr std::size_t kVariablesSizeOffset = 0x3F0;
constexpr std::size_t kMostTextBytes = 1U << 24U;

/// Whatever the process hides reads as zeros.
class ProcessMemory {
 public:
  explicit ProcessMemory(int id)
      : handle_(::OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, static_cast<DWORD>(id))) {
    PROCESS_BASIC_INFORMATION basics{};
    ::NtQueryInformationProcess(handle_.get(), ProcessBasicInformation, &basics, sizeof basics, nullptr);
    parameters_ = reinterpret_cast<const std::byte*>(read<PEB>(basics.PebBaseAddress).ProcessParameters);
  }

  [[nodiscard]] HANDLE handle() const { return handle_.get(); }

  [[nodiscard]] std::wstring parameter(std::size_t offset) const {
    const auto found = read<UNICODE_STRING>(parameters_ + offset);
    return text(found.Buffer, found.Length);
  }

  [[nodiscard]] std::wstring variables() const {
    return text(read<const void*>(parameters_ + kVariablesOffset),
                read<std::size_t>(parameters_ + kVariablesSizeOffset));
  }

 private:
  template <typename Value>
  [[nodiscard]] Value read(const void* address) const {
    Value value{};
    ::ReadProcessMemory(handle_.get(), address, static_cast<void*>(&value), sizeof value, nullptr);
    return value;
  }

  [[nodiscard]] std::wstring text(const void* address, std::size_t bytes) const {
    std::wstring result(std::min(bytes, kMostTextBytes) / sizeof(wchar_t), L'\0');
    const bool is_read =
        ::ReadProcessMemory(handle_.get(), address, result.data(), result.size() * sizeof(wchar_t), nullptr) != 0;
    return is_read ? result : L"";
  }

  FileHandle handle_;
  const std::byte* parameters_ = nullptr;
};

Strings words_of(const std::wstring& line) {
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&::LocalFree)> words(::CommandLineToArgvW(line.c_str(), &count),
                                                                &::LocalFree);
  return list_of(std::span(words.get(), static_cast<std::size_t>(count)), narrow);
}

std::optional<RunningProcess> describe(const PROCESSENTRY32W& entry) {
  const ProcessMemory process(static_cast<int>(entry.th32ProcessID));
  const std::wstring line = process.parameter(kCommandOffset);
  FILETIME started{};
  FILETIME unused{};
  if (line.empty() || user_of(process.handle()) != user_of(::GetCurrentProcess()) ||
      ::GetProcessTimes(process.handle(), &started, &unused, &unused, &unused) == 0) {
    return std::nullopt;
  }
  return RunningProcess{.id = static_cast<int>(entry.th32ProcessID),
                        .parent = static_cast<int>(entry.th32ParentProcessID),
                        .argv = words_of(line),
                        .started = time_of(started)};
}

struct SystemHandle {
  void* object;
  ULONG_PTR process;
  HANDLE value;
  std::array<ULONG, 4> rest;
};

/// Every handle of every process. The answer starts with their count, and one unused number.
std::vector<SystemHandle> system_handles() {
  constexpr auto kExtendedHandles = static_cast<SYSTEM_INFORMATION_CLASS>(64);  // NOLINT(*EnumCastOutOfRange)
  constexpr auto kTooSmall = static_cast<NTSTATUS>(0xC0000004);
  std::vector<ULONG_PTR> answer;
  NTSTATUS status = kTooSmall;
  for (ULONG bytes = 1U << 22U; status == kTooSmall && bytes < 1U << 30U; bytes *= 2) {
    answer.resize(bytes / sizeof(ULONG_PTR));
    status = ::NtQuerySystemInformation(kExtendedHandles, answer.data(), bytes, nullptr);
  }
  const std::span rows(reinterpret_cast<const SystemHandle*>(&answer[2]), status == 0 ? answer.front() : 0);
  return {rows.begin(), rows.end()};
}

}  // namespace

std::vector<RunningProcess> running_processes(std::string_view prefix) {
  const FileHandle snapshot(::CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  PROCESSENTRY32W entry{.dwSize = sizeof entry};
  if (::Process32FirstW(snapshot.get(), &entry) == 0) {
    throw Failure({.code = "no-process-list",
                   .message = "Windows does not let this program list the running ones",
                   .hint = "restart each Codex that was running during an install"});
  }
  std::vector<RunningProcess> processes;
  for (bool has_more = true; has_more; has_more = ::Process32NextW(snapshot.get(), &entry) != 0) {
    const bool is_wanted = to_lower(narrow(std::data(entry.szExeFile))).starts_with(prefix);
    if (const auto process = is_wanted ? describe(entry) : std::nullopt) {
      processes.push_back(*process);
    }
  }
  std::ranges::sort(processes, {}, &RunningProcess::id);
  return processes;
}

std::optional<Path> working_folder_of(int process) {
  const Path folder = ProcessMemory(process).parameter(kFolderOffset);
  return visible_kind(folder) == Kind::directory ? std::optional(real_path(folder)) : std::nullopt;
}

std::vector<Path> open_files_of(int process) {
  const FileHandle owner(::OpenProcess(PROCESS_DUP_HANDLE, FALSE, static_cast<DWORD>(process)));
  std::vector<Path> files;
  for (const SystemHandle& held : system_handles()) {
    HANDLE copy = nullptr;
    if (held.process == static_cast<ULONG_PTR>(process) &&
        ::DuplicateHandle(owner.get(), held.value, ::GetCurrentProcess(), &copy, 0, FALSE, DUPLICATE_SAME_ACCESS) !=
            0) {
      // Asking a pipe for its name can block.
      if (const FileHandle handle(copy); ::GetFileType(copy) == FILE_TYPE_DISK) {
        files.push_back(final_path(handle));
      }
    }
  }
  return files;
}

Strings environment_of(int process) {
  const std::string all = narrow(ProcessMemory(process).variables());
  const auto entries = split(all, '\0');
  return {entries.begin(), entries.end()};
}

}  // namespace ccgs::os
