#pragma once

#include <string_view>

/// The platform that this program is built for, by npm's names.
namespace ccgs::os {

#if defined(_WIN32)
inline constexpr std::string_view kSystem = "win32";
#elif defined(__APPLE__)
inline constexpr std::string_view kSystem = "darwin";
#else
inline constexpr std::string_view kSystem = "linux";
#endif
#ifdef __aarch64__
inline constexpr std::string_view kProcessor = "arm64";
#else
inline constexpr std::string_view kProcessor = "x64";
#endif
inline constexpr bool kIsWindows = kSystem == "win32";
inline constexpr char kPathListSeparator = kIsWindows ? ';' : ':';
/// Windows keeps no execute bit. There, a file that is read has the one that its name and bytes suggest.
inline constexpr bool kKeepsExecuteBits = !kIsWindows;

}  // namespace ccgs::os
