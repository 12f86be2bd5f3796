/* Stands in for bcryptprimitives.dll, which Codex loads, to mend one answer of Wine's. Unlocking a file twice gives
   ERROR_LOCK_VIOLATION there, and Codex's app server ends unless it is ERROR_NOT_LOCKED, as on Windows. */
#include <windows.h>

BOOLEAN NTAPI SystemFunction036(PVOID buffer, ULONG size); /* RtlGenRandom */

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE* buffer, SIZE_T size) {
  return SystemFunction036(buffer, (ULONG)size);
}

static BOOL WINAPI unlock_file(HANDLE file, DWORD start_low, DWORD start_high, DWORD size_low, DWORD size_high) {
  const BOOL is_unlocked = UnlockFile(file, start_low, start_high, size_low, size_high);
  if (!is_unlocked && GetLastError() == ERROR_LOCK_VIOLATION) {
    SetLastError(ERROR_NOT_LOCKED);
  }
  return is_unlocked;
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void* reserved) {
  BYTE* const program = (BYTE*)GetModuleHandleW(NULL);
  const IMAGE_NT_HEADERS* const headers = (IMAGE_NT_HEADERS*)(program + ((IMAGE_DOS_HEADER*)program)->e_lfanew);
  const IMAGE_DATA_DIRECTORY imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
  void* const original = GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "UnlockFile");
  void** const slots = (void**)(program + imports.VirtualAddress);
  for (size_t index = 0; reason == DLL_PROCESS_ATTACH && index < imports.Size / sizeof *slots; ++index) {
    DWORD protection = 0;
    if (slots[index] == original && VirtualProtect(&slots[index], sizeof *slots, PAGE_READWRITE, &protection)) {
      slots[index] = unlock_file;
      VirtualProtect(&slots[index], sizeof *slots, protection, &protection);
    }
  }
  return TRUE;
}
