# The platforms that we ship, by npm's names for them.
set(ccgs_platforms linux-x64 linux-arm64 darwin-arm64 darwin-x64 win32-x64)

set(zig_target_linux-x64 x86_64-linux-musl)
set(zig_target_linux-arm64 aarch64-linux-musl)
set(zig_target_darwin-arm64 aarch64-macos.12.0)
set(zig_target_darwin-x64 x86_64-macos.12.0)
set(zig_target_win32-x64 x86_64-windows-gnu)

set(openssl_target_linux-x64 linux-x86_64)
set(openssl_target_linux-arm64 linux-aarch64)
set(openssl_target_darwin-arm64 darwin64-arm64)
set(openssl_target_darwin-x64 darwin64-x86_64)
set(openssl_target_win32-x64 mingw64)

# The folders in packager/os that each system adds to the shared files.
set(os_sides_linux posix linux)
set(os_sides_darwin posix darwin)
set(os_sides_win32 windows)

set(os_libraries_win32 advapi32 ntdll shell32 ws2_32)

set(cmake_system_linux Linux)
set(cmake_system_darwin Darwin)
set(cmake_system_win32 Windows)
