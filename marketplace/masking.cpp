#include "marketplace/masking.h"

#include <algorithm>
#include <array>

#include "util/text.h"
#include "util/token_forms.h"

namespace ccgs::marketplace {
namespace {

constexpr std::string_view kHidden = "•••";
constexpr std::string_view kShellSyntax = " \t\r\n\"'`$(){}<>|&;\\";

bool names_secret(std::string_view name) {
  constexpr std::array kEndings = {"token",      "secret", "key",  "password",    "passwd", "pass",
                                   "passphrase", "auth",   "_pat", "credentials", "cookie"};
  const std::string lower = to_lower(name);
  return std::ranges::any_of(kEndings, [&](const char* ending) { return lower.ends_with(ending); });
}

bool looks_like_token(std::string_view word) {
  constexpr std::size_t kShortest = 20;
  const auto has_form = [&](const TokenForm& form) {
    return word.starts_with(form.prefix) && (word.size() >= form.prefix.size() + std::min(form.shortest, kShortest) ||
                                             std::ranges::any_of(word, is_digit));
  };
  const auto is_random = [](std::string_view part) {
    return part.size() >= kShortest && std::ranges::count_if(part, is_digit) > 2 &&
           std::ranges::any_of(part, is_letter);
  };
  return word.size() >= kShortest &&
         (std::ranges::any_of(kTokenForms, has_form) || std::ranges::any_of(split(word, '-'), is_random));
}

class Masker {
 public:
  explicit Masker(std::string_view text) : rest_(text) {}

  std::string run() {
    while (!rest_.empty()) {
      if (const std::string_view name = leading_run(rest_, is_word_or_dash); !name.empty()) {
        word(name);
      } else if (rest_.starts_with("://")) {
        address();
      } else {
        in_address_ = in_address_ && !is_space(rest_.front());
        keep(1);
      }
    }
    return shown_;
  }

 private:
  void keep(std::size_t length) {
    shown_ += rest_.substr(0, length);
    rest_.remove_prefix(std::min(length, rest_.size()));
  }

  void hide(std::size_t length) {
    length = std::min(length, rest_.size());
    shown_ += length > 0 ? kHidden : "";
    rest_.remove_prefix(length);
  }

  void address() {
    keep(3);
    in_address_ = true;
    const std::string_view authority = rest_.substr(0, std::min(rest_.find('/'), rest_.find_first_of(kShellSyntax)));
    if (const std::size_t at = authority.rfind('@'); at != std::string_view::npos) {
      hide(at);
    }
  }

  void word(std::string_view name) {
    if (looks_like_token(name)) {
      hide(name.size());
      return;
    }
    const bool in_query = in_address_ && (shown_.ends_with('?') || shown_.ends_with('&'));
    keep(name.size());
    const std::size_t quote = rest_.starts_with("\":") ? 1 : 0;
    const bool is_assigned = rest_.starts_with('=') || rest_.substr(quote).starts_with(':');
    const bool is_scheme = to_lower(name) == "bearer" || name == "Basic";
    if (is_assigned && (in_query || names_secret(name))) {
      keep(rest_.starts_with(":-") ? 2 : quote + 1);
      // In a shell, the word after `NAME= ` is a command.
      if (!shown_.ends_with('=') || !rest_.starts_with(' ')) {
        value();
      }
    } else if (rest_.starts_with(' ') && (is_scheme || (name.starts_with('-') && names_secret(name)))) {
      value();
    }
  }

  void value() {
    keep(rest_.find_first_not_of(' '));
    if (rest_.starts_with('\'') || rest_.starts_with('"')) {
      // The quote may close a string, and then what follows it is code.
      const std::size_t end = rest_.find_first_of("\"'`$;|&\n", 1);
      const bool is_literal = end != std::string_view::npos && rest_[end] == rest_.front() && !is_space(rest_[1]);
      keep(1);
      if (is_literal) {
        hide(end - 1);
        return;
      }
    }
    if (!rest_.starts_with('-') && !to_lower(rest_.substr(0, 7)).starts_with("bearer ")) {
      hide(rest_.find_first_of(kShellSyntax));
    }
  }

  std::string_view rest_;
  std::string shown_;
  bool in_address_ = false;
};

}  // namespace

std::string without_secrets(std::string_view text) { return Masker(text).run(); }

}  // namespace ccgs::marketplace
