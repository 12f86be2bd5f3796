#pragma once

#include <clocale>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace ccgs::archive {

/// Makes the thread's locale UTF-8 while it lives, for libraries such as libarchive that read names in it.
#ifdef _WIN32
class Utf8Locale {
 public:
  // The whole program can keep this one, since its code page is UTF-8 too.
  Utf8Locale() { [[maybe_unused]] static const char* const kName = std::setlocale(LC_CTYPE, ".UTF8"); }
};

/// libarchive would otherwise take the console's code page for an archive's names.
inline constexpr const char* kNameOptions = "hdrcharset=UTF-8";
#else
class Utf8Locale {
 public:
  Utf8Locale() : previous_(::uselocale(utf8())) {}
  ~Utf8Locale() { ::uselocale(previous_); }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

 private:
  static locale_t utf8() {
#ifdef __APPLE__
    static const locale_t kLocale = ::newlocale(LC_CTYPE_MASK, "UTF-8", nullptr);
#else
    static const locale_t kLocale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
#endif
    return kLocale;
  }

  locale_t previous_;
};

inline constexpr const char* kNameOptions = "";
#endif

}  // namespace ccgs::archive
