#include "source/git_url.h"

#include <algorithm>

#include "util/diagnostic.h"
#include "util/rel_path.h"

namespace ccgs::source {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

void expect(bool holds, const std::string& cause) {
  if (!holds) {
    throw Failure({.code = "bad-url",
                   .message = "this git URL cannot be used: " + cause,
                   .hint = "write https://HOST/PATH, ssh://HOST/PATH, USER@HOST:PATH, git://HOST/PATH or file:///PATH, "
                           "then #REF if you want one; percent-encode `#`, `/`, `?` and `@` in a password"});
  }
}

std::string_view after_last(std::string_view text, std::string_view marks) {
  return text.substr(text.find_last_of(marks) + 1);
}

void check_host(std::string_view authority) {
  const std::string_view host = after_last(authority, "@");
  expect(!host.empty() && !host.starts_with('-') && !authority.starts_with('-'), "it names no host");
  const std::string_view outside_brackets = after_last(host, "]");
  expect(!contains(outside_brackets, ":") || std::ranges::all_of(after_last(outside_brackets, ":"), is_digit),
         "its port is not a number");
}

void hide_credentials(GitUrl& url, std::size_t colon) {
  const std::string scheme = url.for_git.substr(0, colon);
  expect(has_item({"https", "http", "ssh", "git", "file"}, scheme), "its scheme is not https, http, ssh, git or file");
  const std::string_view rest = std::string_view(url.for_git).substr(colon + 3);
  if (scheme == "file") {
    expect(rest.starts_with('/') || rest.starts_with("localhost/"), "its path is not absolute");
    return;
  }
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?"));
  check_host(authority);
  std::string_view path = rest.substr(authority.size());
  expect(path.starts_with('/'), "it has no path");
  if (const std::size_t query = path.find('?'); query != kNone) {
    url.secrets.emplace_back(path.substr(query));
    path = path.substr(0, query);
  }
  std::string account;
  if (const std::size_t at = authority.rfind('@'); at != kNone) {
    const std::string_view login = authority.substr(0, at);
    const std::string user(login.substr(0, login.find(':')));
    if (contains(login, ":")) {
      url.secrets.push_back(std::string(login) + "@");
      url.secrets.emplace_back(login.substr(user.size() + 1));
    }
    // An ssh account is part of the address; over HTTP the name is often the token.
    if (scheme == "ssh") {
      account = user + "@";
    } else {
      url.secrets.push_back(user + "@");
    }
  }
  url.shown = scheme + "://" + account + std::string(after_last(authority, "@")) + std::string(path);
}

std::string folder_name(std::string_view url) {
  for (const std::string_view ending : {"/", ".git", "/"}) {
    while (url.ends_with(ending)) {
      url.remove_suffix(ending.size());
    }
  }
  return RelPath::parse(after_last(url, "/:")).value_or(RelPath("pack")).str();
}

}  // namespace

std::string GitUrl::without_secrets(std::string_view text) const {
  std::string clean = replace_all(text, for_git, shown);
  for (const std::string& secret : secrets) {
    clean = secret.empty() ? clean : replace_all(clean, secret, secret.ends_with('@') ? "" : "***");
  }
  return clean;
}

std::optional<GitUrl> parse_git_url(std::string_view argument) {
  const std::size_t colon = argument.find(':');
  // One letter before the colon is a drive.
  if (colon == kNone || colon < 2 || argument.find_first_of("/#") < colon) {
    return std::nullopt;
  }
  expect(std::ranges::none_of(argument, is_control), "it holds a control character");
  const std::size_t hash = argument.find('#');
  GitUrl url{.for_git = std::string(argument.substr(0, hash)),
             .shown = std::string(argument.substr(0, hash)),
             .ref = hash == kNone ? "" : std::string(argument.substr(hash + 1))};
  expect(hash == kNone || !url.ref.empty(), "no ref follows the `#`");
  expect(!url.ref.starts_with('-'), "a ref cannot start with `-`");
  const std::string_view rest = argument.substr(colon + 1);
  if (rest.starts_with("//")) {
    hide_credentials(url, colon);
  } else {
    expect(!rest.starts_with(':') || contains(argument.substr(0, colon), "["),
           "`NAME::` would make git run another program");
    expect(!contains(rest.substr(0, rest.find('/')), "@") && !has_item({"https", "http"}, argument.substr(0, colon)),
           "it lacks `SCHEME://`");
    expect(!rest.starts_with('-'), "a path cannot start with `-`");
    check_host(argument.substr(0, colon));
  }
  url.name = folder_name(url.shown);
  return url;
}

std::string without_credentials(std::string text, const Strings& arguments) {
  for (const std::string& argument : arguments) {
    std::optional<GitUrl> url;
    // A malformed URL may hold credentials anywhere, so all of it is hidden.
    if (contains(argument, "://") && (!succeeds([&] { url = parse_git_url(argument); }) || url)) {
      text = replace_all(text, argument, url ? url->label() : "URL");
    }
  }
  return text;
}

}  // namespace ccgs::source
