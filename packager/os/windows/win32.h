#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <string>
#include <string_view>

#include "os/disk.h"
#include "os/file_handle.h"

/// What the files of the Windows side share. Its manifest puts the program in the UTF-8 code page.
namespace ccgs::os {

[[nodiscard]] std::wstring wide(std::string_view text);
/// Half of a surrogate pair, which a name may hold, becomes U+FFFD.
[[nodiscard]] std::string narrow(std::wstring_view text);
[[nodiscard]] Time time_of(FILETIME time);

/// Opens a file or a folder that exists, through any link, and lets others go on using it.
[[nodiscard]] FileHandle open_existing(const Path& path, DWORD access = 0);
/// Where an open file really is; empty if the system cannot say.
[[nodiscard]] Path final_path(const FileHandle& handle);
/// The account that a process runs under, as SID text; empty if it is closed to us.
[[nodiscard]] std::wstring user_of(HANDLE process);

}  // namespace ccgs::os
