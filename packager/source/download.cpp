#include "source/download.h"

#include <fmt/core.h>

#include "os/environment.h"
#include "os/process.h"
#include "util/unicode.h"

namespace ccgs::source {
namespace {

// Exit codes of curl.
constexpr int kPartialFile = 18;
constexpr int kCannotReceive = 56;
constexpr int kFileTooLarge = 63;
constexpr std::size_t kStatusDigits = 3;

os::ProcessSpec curl_command(const GitUrl& url, std::size_t limit, bool shows_progress) {
  // `-q` keeps a .curlrc from changing what arrives. The address goes in on stdin, where no other user sees it.
  os::ProcessSpec spec{
      .argv = {"curl",
               "-q",
               "--config",
               "-",
               "--globoff",
               "--netrc-optional",
               "--location",
               "--max-redirs",
               "5",
               "--proto",
               url.shown.starts_with("https:") ? "=https" : "=http,https",
               "--connect-timeout",
               "30",
               "--speed-limit",
               "1",
               "--speed-time",
               "60",
               "--max-filesize",
               std::to_string(limit),
               "--write-out",
               "%{http_code}",
               "--show-error",
               shows_progress ? "--progress-bar" : "--silent"},
      .input = fmt::format("url = \"{}\"\n", replace_all(replace_all(url.for_git, "\\", "\\\\"), "\"", "\\\"")),
      .show_stderr = shows_progress};
  // Older curls apply their limit only to a length that the server states.
  spec.most_output = limit + kStatusDigits;
  return spec;
}

}  // namespace

std::optional<File> download(const GitUrl& url, std::size_t limit, bool shows_progress) {
  const auto refuse = [&](DiagnosticCode code, std::string message, std::string hint, Strings notes = {}) {
    return Failure({.code = code,
                    .place = {url.shown},
                    .message = std::move(message),
                    .hint = std::move(hint),
                    .notes = std::move(notes)});
  };
  if (!os::find_program("curl")) {
    throw refuse("missing-program", "an address needs the program `curl`, which is not on PATH",
                 "install curl, or download the release and name its archive");
  }
  os::show_progress("Downloading " + url.shown);
  // Curl's own messages may quote a credential, and those we cannot clean as they come.
  os::ProcessResult result =
      os::run_process(curl_command(url, limit, shows_progress && os::stderr_is_terminal() && url.secrets.empty()));
  std::string& body = result.out;
  if (result.status == kFileTooLarge || body.size() > limit + kStatusDigits) {
    throw refuse("download-too-large", fmt::format("this is larger than the limit of {}", counted(limit, "byte")),
                 "check the address, or tell the publisher");
  }
  const std::size_t end = body.size() - std::min(body.size(), kStatusDigits);
  const std::string status = body.substr(end);
  body.resize(end);
  if (result.status == kPartialFile || (result.status == kCannotReceive && !body.empty())) {
    throw refuse("truncated", fmt::format("the download ended early, after {}", counted(body.size(), "byte")),
                 "run the command again");
  }
  if (result.status != 0) {
    const std::string cause = one_line(url.without_secrets(result.err));
    throw refuse("download-failed", "curl could not fetch this", "check the address and your network",
                 Strings(cause.empty() ? 0 : 1, cause));
  }
  if (status == "404" || status == "410") {
    return std::nullopt;
  }
  if (status != "200") {
    throw refuse("download-failed", "the server answered with the status " + status,
                 status == "401" || status == "403" ? "check the address; a login for the host can go in your .netrc"
                                                    : "check the address, or try again later");
  }
  if (trim(without_bom(body)).starts_with('<')) {
    throw refuse("error-page", "the server sent a web page in place of this file",
                 "check the address, and whether your network wants a login");
  }
  return File(std::move(body));
}

}  // namespace ccgs::source
