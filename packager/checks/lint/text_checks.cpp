#include "lint/text_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include "util/text.h"
#include "util/token_forms.h"
#include "util/unicode.h"

namespace ccgs::lint {
namespace {

constexpr std::size_t kShortestPassword = 8;

struct Secret {
  std::string_view value;  // a part of the line
  const char* kind;
};

bool is_value_char(char c) { return is_word_or_dash(c) || contains("+/=.!@#%^&*~", {&c, 1}); }

bool is_placeholder(std::string_view value) {
  static const Strings kMarks = {"example", "your", "xxxx",   "...",    "****",   "placeholder", "changeme", "dummy",
                                 "fake",    "test", "sample", "secret", "passwo", "redacted",    "replace"};
  return contains_any(to_lower(value), kMarks);
}

/// Words and identifiers seldom pass between digits, capitals and small letters; random text does so all the time.
bool looks_random(std::string_view value) {
  const auto class_of = [](char c) { return is_digit(c) ? 1 : is_upper(c) ? 2 : 3; };
  if (std::ranges::none_of(value, is_digit)) {
    return false;
  }
  std::size_t changes = 0;
  for (std::size_t i = 1; i < value.size(); ++i) {
    const bool starts_word = is_upper(value[i - 1]) && is_lower(value[i]);
    const bool in_run = is_alnum(value[i - 1]) && is_alnum(value[i]);
    changes += in_run && !starts_word && class_of(value[i - 1]) != class_of(value[i]) ? 1U : 0U;
  }
  return changes * 4 >= value.size();
}

std::optional<Secret> known_token(std::string_view rest) {
  constexpr std::size_t kShortestForm = 16;
  if (contains(rest.substr(0, kShortestForm), " ")) {
    return std::nullopt;
  }
  for (const TokenForm& form : kTokenForms) {
    if (rest.starts_with(form.prefix.front()) && rest.starts_with(form.prefix)) {
      const std::string_view token = leading_run(rest, [](char c) { return is_word_or_dash(c) || c == '.'; });
      const std::string_view body = token.substr(form.prefix.size());
      const bool is_varied = std::set<char>(body.begin(), body.end()).size() > 7;
      const bool is_words = std::ranges::none_of(body, is_upper) && !looks_random(body);
      if (body.size() >= form.shortest && is_varied && !is_words && !is_placeholder(body)) {
        return Secret{token, form.kind};
      }
    }
  }
  return std::nullopt;
}

/// `API_KEY=…`, `"token": "…"`, `--password …` or `Bearer …`.
std::optional<Secret> named_value(std::string_view name, std::string_view rest) {
  constexpr std::size_t kShortest = 16;
  static const Strings kEndings = {"token",     "secret", "password",   "passwd", "apikey", "accesskey",
                                   "secretkey", "pat",    "privatekey", "bearer", "basic",  "credentials"};
  const std::size_t start = rest.find_first_not_of(" \t\"'`:=");
  if (start == 0 || start == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view value = leading_run(rest.substr(start), is_value_char);
  if (value.find_last_not_of('=') + 1 < kShortestPassword || !looks_random(value) || is_placeholder(value)) {
    return std::nullopt;
  }
  const std::string plain = replace_all(replace_all(to_lower(name), "_", ""), "-", "");
  const bool is_named = std::ranges::any_of(kEndings, [&](const std::string& end) { return plain.ends_with(end); });
  return is_named && (value.size() >= kShortest || contains(plain, "passw"))
             ? std::optional(Secret{value, "a password or token"})
             : std::nullopt;
}

/// `rest` follows `://`.
std::optional<Secret> url_password(std::string_view rest) {
  const std::string_view authority = rest.substr(0, rest.find_first_of("/\\ \t\"'`"));
  const std::size_t colon = authority.find(':');
  const std::size_t at = authority.rfind('@');
  if (at == std::string_view::npos || colon > at) {
    return std::nullopt;
  }
  const std::string_view password = authority.substr(colon + 1, at - colon - 1);
  const bool is_literal = password.find_first_of("${<[") == std::string_view::npos;
  const bool is_real = password.size() >= 6 && std::ranges::any_of(password, is_digit) && !is_placeholder(password);
  return is_literal && is_real && !contains_any(authority.substr(at), {"localhost", "127.0.0.1"})
             ? std::optional(Secret{password, "a password in an address"})
             : std::nullopt;
}

/// Every build scans every line, and most are plain words: none with a digit is as long as the shortest password, and
/// no name as long as the shortest token.
bool may_hold_secret(std::string_view line) {
  constexpr std::size_t kShortestToken = 20;
  for (std::size_t begin = 0, end = 0; begin < line.size(); begin = end + 1) {
    end = std::min(line.find(' ', begin), line.size());
    if (end - begin < kShortestPassword) {
      continue;
    }
    std::size_t run = 0;
    for (const char c : line.substr(begin, end - begin)) {
      run = is_word_or_dash(c) || c == '.' ? run + 1 : 0;
      if (run == kShortestToken || is_digit(c)) {
        return true;
      }
    }
  }
  return false;
}

std::optional<Secret> find_secret(std::string_view line) {
  if (!may_hold_secret(line)) {
    return std::nullopt;
  }
  std::optional<Secret> found;
  while (!line.empty() && !found) {
    const std::string_view word = leading_run(line, is_word_or_dash);
    if (word.empty()) {
      found = line.starts_with("://") ? url_password(line.substr(3)) : std::nullopt;
    } else {
      found = known_token(line.substr(line.starts_with('-') ? 1 : 0));  // `${NAME:-default}`
      const auto value = found ? std::nullopt : named_value(word, line.substr(word.size()));
      found = value ? known_token(value->value).value_or(*value) : found;
    }
    line.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  return found;
}

bool is_base64(char c) { return is_alnum(c) || c == '+' || c == '/'; }

/// The header alone is how texts describe a key, so the key's own first line must follow. `rest` starts inside the
/// header. Quotes, escapes, comment marks and fields such as `Proc-Type:` may lie between the two.
std::optional<std::string> key_material(std::string_view rest) {
  constexpr std::size_t kReach = 1000;
  constexpr std::size_t kWholeLine = 40;
  constexpr std::size_t kShortLine = 16;
  std::string text(rest.substr(0, kReach));
  for (const char* line_break : {"\\r", "\\n", "\r", "&#10;", "&#xA;", "<br>"}) {
    text = replace_all(text, line_break, "\n");
  }
  const std::vector<std::string_view> lines = split_lines(text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string_view longest;
    for (std::string_view line = lines[i]; !line.empty();) {
      const std::string_view run = leading_run(line, is_base64);
      longest = run.size() > longest.size() ? run : longest;
      line.remove_prefix(std::min(run.size() + 1, line.size()));
    }
    if (std::ranges::none_of(longest, is_alnum) ||
        contains_any(lines[i], {"Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Subject:", "Charset:"})) {
      continue;
    }
    const bool is_whole = longest.size() >= kWholeLine || (longest.size() >= kShortLine && contains(text, "-END ") &&
                                                           !is_placeholder(lines[i]) && looks_random(longest));
    if (is_whole && std::ranges::any_of(longest, is_upper) && !contains(text, std::string(longest) + "...")) {
      return std::string(longest);
    }
    if (i > 0) {
      break;
    }
  }
  return std::nullopt;
}

/// PEM, OpenSSH, SSH2 and PGP keys, then PuTTY's and minisign's: how a header ends, and what comes before that.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kKeyHeaders = {
    {{"PRIVATE KEY", "BEGIN "}, {"Private-Lines:", ""}, {"secret key", "untrusted comment:"}}};

struct HiddenRange {
  char32_t first;
  char32_t last;
  const char* kind;
};

constexpr const char* kBidirectional = "bidirectional control";
constexpr const char* kZeroWidth = "zero-width character";
constexpr const char* kSelector = "variation selector";
constexpr std::array<HiddenRange, 15> kHidden = {{{0x061C, 0x061C, kBidirectional},
                                                  {0x115F, 0x1160, kZeroWidth},
                                                  {0x180E, 0x180E, kZeroWidth},
                                                  {0x200B, 0x200D, kZeroWidth},
                                                  {0x200E, 0x200F, kBidirectional},
                                                  {0x202A, 0x202E, kBidirectional},
                                                  {0x2060, 0x2064, kZeroWidth},
                                                  {0x2066, 0x2069, kBidirectional},
                                                  {0x206A, 0x206F, kZeroWidth},
                                                  {0x3164, 0x3164, kZeroWidth},
                                                  {0xFE00, 0xFE0F, kSelector},
                                                  {0xFEFF, 0xFEFF, kZeroWidth},
                                                  {0xFFA0, 0xFFA0, kZeroWidth},
                                                  {0xE0000, 0xE007F, "tag character"},
                                                  {0xE0100, 0xE01EF, kSelector}}};

const char* hidden_kind(char32_t c) {
  const auto range =
      std::ranges::find_if(kHidden, [&](const HiddenRange& one) { return c >= one.first && c <= one.last; });
  return range == kHidden.end() ? nullptr : range->kind;
}

bool is_emoji(char32_t c) { return (c >= 0x2190 && c <= 0x2BFF) || (c >= 0x1F000 && c <= 0x1FAFF); }
bool is_right_to_left(char32_t c) { return c >= 0x0590 && c <= 0x08FF && hidden_kind(c) == nullptr; }
/// Arabic and the scripts of India spell words with joiners.
bool is_joining_letter(char32_t c) { return c >= 0x0600 && c <= 0x0DFF && hidden_kind(c) == nullptr; }

/// The length of the tags that make a black flag England's, Scotland's or Wales's. No other tags are ever drawn.
std::size_t flag_tags(std::u32string_view rest) {
  for (const std::string_view region : {"gbeng\x7f", "gbsct\x7f", "gbwls\x7f"}) {
    if (std::ranges::equal(rest.substr(0, region.size()), region,
                           [](char32_t tag, char c) { return tag == 0xE0000U + static_cast<unsigned char>(c); })) {
      return region.size();
    }
  }
  return 0;
}

/// Whether the character at `index` shapes the visible ones beside it.
bool is_spelling(const std::u32string& line, std::size_t index) {
  const char32_t c = line[index];
  const char32_t before = index > 0 ? line[index - 1] : U' ';
  const char32_t after = line[index + 1];
  if (c == 0x200C || c == 0x200D) {
    return is_joining_letter(before) || (c == 0x200D && (is_emoji(before) || before == 0xFE0F) && is_emoji(after));
  }
  if (c == 0x200E || c == 0x200F || c == 0x061C) {
    return is_right_to_left(before) || is_right_to_left(after);
  }
  return hidden_kind(c) == std::string_view(kSelector) && hidden_kind(before) == nullptr &&
         (before > 0x7F || after == 0x20E3 || c == 0xFE0F);
}

void check_line(const std::u32string& line, const Place& place, Diagnostics& diagnostics) {
  std::map<std::string, std::size_t> counts;
  std::size_t first = line.size();
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == 0x1F3F4) {
      i += flag_tags(std::u32string_view(line).substr(i + 1));
    } else if (const char* kind = hidden_kind(line[i]); kind != nullptr && !is_spelling(line, i)) {
      ++counts[kind];
      first = std::min(first, i);
    }
  }
  const Strings kinds = list_of(counts, [](const auto& entry) { return counted(entry.second, entry.first); });
  if (!kinds.empty()) {
    diagnostics.warning({.code = "hidden-unicode",
                         .place = place,
                         .message = fmt::format("this line holds {}, starting with U+{:04X} in column {}",
                                                join(kinds, " and "), static_cast<unsigned>(line[first]), first + 1),
                         .hint = "a model reads what a reviewer cannot see; delete it, or write it as an escape"});
  }
}

/// Characters that a model reads and a reviewer does not see. `text` is UTF-8, without its byte-order mark.
void check_hidden_unicode(std::string_view text, const std::string& file, Diagnostics& diagnostics) {
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (std::ranges::any_of(line, [](char c) { return static_cast<unsigned char>(c) > 0x7F; })) {
      check_line(code_points(line), {file, number}, diagnostics);
    }
  }
}

/// Names that stand for anyone, or that an image or a service has on every machine.
bool is_nobody(const std::string& user) {
  static const Strings kNames = {"user",    "username", "user_name", "name",   "me",        "you",
                                 "example", "foo",      "someone",   "dev",    "developer", "person",
                                 "shared",  "public",   "default",   "runner", "node",      "app",
                                 "appuser", "ubuntu",   "linuxbrew", "vscode", "alice",     "bob"};
  return user.size() < 2 || has_item(kNames, user.substr(0, user.find_last_not_of("0123456789") + 1)) ||
         user.starts_with("test") || user.starts_with("your") || user.starts_with("my") || user.starts_with('.') ||
         user.starts_with("xx");
}

bool is_user_char(char c) { return is_word(c) || c == '-' || c == '.' || static_cast<unsigned char>(c) > 0x7F; }

/// The first home folder that `line` names by way of `parent`.
std::optional<std::string> find_home(std::string_view line, std::string_view parent) {
  for (std::size_t at = line.find(parent); at != std::string_view::npos; at = line.find(parent, at + 1)) {
    const std::string_view before = line.substr(0, at);
    const std::string_view word = before.substr(before.find_last_of(" \t\"'`(=,") + 1);
    const bool has_drive = word.size() == 2 && ((is_letter(word[0]) && word[1] == ':') || word[0] == '/');
    const bool is_mounted = word.size() == 6 && word.starts_with("/mnt/");
    const bool starts_path = word.empty() || word == "file://" || contains(":@<>[|*", word.substr(word.size() - 1));
    const std::string_view rest = line.substr(at + parent.size());
    const std::string_view word_after = leading_run(rest, is_user_char);
    const std::string_view user = word_after.substr(0, word_after.find_last_not_of('.') + 1);
    // `/home/feed` alone may as well be a web page.
    const bool goes_on = parent != "/home/" || rest.substr(user.size()).starts_with('/');
    if ((starts_path || has_drive || is_mounted) && goes_on && !is_nobody(to_lower(user))) {
      return fmt::format("{}{}{}", has_drive || is_mounted ? word : "", parent, user);
    }
  }
  return std::nullopt;
}

/// Paths into one person's home folder.
void check_machine_paths(std::string_view text, const std::string& file, Diagnostics& diagnostics) {
  std::set<std::string> seen;
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    for (const std::string_view parent : {"/Users/", "/home/", R"(\Users\)", R"(\\Users\\)"}) {
      if (const auto home = find_home(line, parent); home && seen.insert(*home).second) {
        diagnostics.warning({.code = "machine-path",
                             .place = {file, number},
                             .message = fmt::format("`{}` is a folder on one person's machine", *home),
                             .hint = "use a path from the project, `${CLAUDE_PLUGIN_ROOT}` or `~`"});
        break;
      }
    }
  }
}

FoundSecret found_secret(const Place& place, const char* kind, std::string_view value) {
  return {{.code = "likely-secret",
           .place = place,
           .message = fmt::format("this line seems to hold {}", kind),
           .hint = "read it from an environment variable, and revoke it if it was ever shared",
           .severity = Severity::warning},
          std::string(value)};
}

std::vector<FoundSecret> find_private_keys(std::string_view text, const std::string& file) {
  constexpr std::size_t kLongestHeader = 60;
  std::vector<FoundSecret> found;
  for (const auto& [end, start] : kKeyHeaders) {
    int line = 1;
    std::size_t counted_to = 0;
    for (std::size_t at = text.find(end); at != std::string_view::npos; at = text.find(end, at + 1)) {
      const std::size_t reach = std::min(at, kLongestHeader);
      const std::string_view before = text.substr(at - reach, reach);
      const bool is_header = contains(before.substr(before.rfind('\n') + 1), start) && !before.ends_with("END ");
      if (const auto material = is_header ? key_material(text.substr(at)) : std::nullopt) {
        line += line_at(text.substr(counted_to), at - counted_to) - 1;
        counted_to = at;
        found.push_back(found_secret({file, line}, "a private key", *material));
      }
    }
  }
  return found;
}

constexpr std::string_view kHiddenSecret = "•••";

std::string without_tokens(std::string_view line) {
  std::string shown(line);
  while (const auto secret = find_secret(shown)) {
    shown = replace_all(shown, secret->value, kHiddenSecret);
  }
  return shown;
}

std::string without_key_material(std::string_view line) {
  constexpr std::size_t kLongestWord = 15;
  std::string shown;
  while (!line.empty()) {
    const std::string_view run = line.substr(0, std::max<std::size_t>(leading_run(line, is_base64).size(), 1));
    shown += run.size() > kLongestWord ? kHiddenSecret : run;
    line.remove_prefix(run.size());
  }
  return shown;
}

}  // namespace

std::vector<FoundSecret> find_secrets(std::string_view text, const std::string& file) {
  std::vector<FoundSecret> found = find_private_keys(text, file);
  int number = 0;
  for (std::string_view line : split_lines(text.find('\0') == std::string_view::npos ? text : "")) {
    ++number;
    while (const auto secret = find_secret(line)) {
      found.push_back(found_secret({file, number}, secret->kind, secret->value));
      line.remove_prefix(static_cast<std::size_t>(secret->value.data() - line.data()) + secret->value.size());
    }
  }
  std::ranges::stable_sort(found, {}, [](const FoundSecret& one) { return one.warning.place.line; });
  return found;
}

std::string without_secrets(std::string_view text) {
  std::set<int> key_lines;
  for (const FoundSecret& secret : find_private_keys(text, "")) {
    key_lines.insert(secret.warning.place.line);
  }
  Strings lines;
  bool in_key = false;
  for (const std::string_view line : split(text, '\n')) {
    in_key = in_key || key_lines.contains(static_cast<int>(lines.size()) + 1);
    lines.push_back(in_key ? without_tokens(without_key_material(line)) : without_tokens(line));
    in_key = in_key && !contains(line, "-END ");
  }
  return join(lines, "\n");
}

Diagnostics with_secrets_hidden(std::vector<Diagnostic> found) {
  const auto hide = [](std::string& line) { line = without_tokens(line); };
  Diagnostics shown;
  for (Diagnostic& diagnostic : found) {
    hide(diagnostic.message);
    hide(diagnostic.hint);
    std::ranges::for_each(diagnostic.notes, hide);
    shown.add(std::move(diagnostic));
  }
  return shown;
}

void check_text(const File& file, const std::string& name, Diagnostics& diagnostics) {
  const std::string_view text = without_bom(file.bytes());
  int last_line = 0;
  for (FoundSecret& secret : find_secrets(text, name)) {
    if (std::exchange(last_line, secret.warning.place.line) != secret.warning.place.line) {
      diagnostics.add(std::move(secret.warning));
    }
  }
  if (text.find('\0') == std::string_view::npos) {
    check_machine_paths(text, name, diagnostics);
    if (is_utf8(text)) {
      check_hidden_unicode(text, name, diagnostics);
    }
  }
}

}  // namespace ccgs::lint
