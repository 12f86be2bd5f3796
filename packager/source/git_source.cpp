#include "source/git_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "os/environment.h"
#include "os/git.h"
#include "os/process.h"
#include "util/rel_path.h"

namespace ccgs::source {
namespace {

constexpr std::string_view kTags = "refs/tags/";
constexpr std::string_view kBranches = "refs/heads/";
constexpr std::string_view kLfsHeader = "version https://git-lfs.github.com/spec/v1";
constexpr int kLfsPointerBytes = 1024;

/// A ref's full name, and the commit that it leads to.
using Refs = std::map<std::string, std::string>;

bool is_version_tag(std::string_view ref) {
  if (!ref.starts_with(kTags)) {
    return false;
  }
  ref.remove_prefix(kTags.size());
  ref.remove_prefix(ref.starts_with('v') ? 1 : 0);
  return !ref.empty() && is_digit(ref.front());
}

class Fetcher {
 public:
  Fetcher(const GitUrl& url, os::Path repository)
      : url_(url), repository_(std::move(repository)), folder_(repository_.parent_path()) {}

  /// Makes the repository, with the wanted commit as its HEAD, and returns that commit.
  [[nodiscard]] std::string fetch_commit() const {
    const Refs refs = remote_refs();
    const auto named = find_ref(refs);
    const std::string hash = to_lower(url_.ref);
    if (!named && (hash.size() < 4 || hash.find_first_not_of("0123456789abcdef") != std::string::npos)) {
      throw no_such_ref(refs);
    }
    Strings init = {"init", "--quiet", "--template="};
    if (!refs.empty() && refs.begin()->second.size() == 64) {
      init.emplace_back("--object-format=sha256");
    }
    offline(init);
    if (!named) {
      fetch_hash(hash, refs);
    } else if (!fetch_shallow(*named, refs.at(*named), refs)) {
      check(fetch({*named + ":refs/wanted", "refs/tags/*:refs/tags/*"}, false));
    }
    const auto commit = commit_of(named ? "refs/wanted" : hash);
    if (!commit) {
      throw no_such_ref(refs);
    }
    offline({"update-ref", "--no-deref", "HEAD", *commit});
    return *commit;
  }

  [[nodiscard]] Refs remote_refs() const {
    const os::ProcessResult listed =
        os::run_process(os::git_command(folder_, repository_, {"ls-remote", "--", url_.for_git}));
    check(listed);
    Refs refs;
    for (const std::string_view line : split_lines(listed.out)) {
      if (const auto fields = split(line, '\t'); fields.size() == 2) {
        // An annotated tag is listed twice, the second time with its commit.
        refs[replace_all(fields[1], "^{}", "")] = fields[0];
      }
    }
    return refs;
  }

  void deepen(int commits) const {
    // The tags get other names, since the repository's own decide the pack's version.
    check(os::run_process(os::git_command(
        folder_, repository_,
        {"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", fmt::format("--deepen={}", commits), "--",
         url_.for_git, "refs/heads/*:refs/history/heads/*", "refs/tags/*:refs/history/tags/*"})));
  }

  /// Returns what it prints.
  std::string offline(const Strings& arguments) const {
    os::ProcessResult result = os::run_git_offline(folder_, repository_, arguments);
    check(result);
    return std::move(result.out);
  }

 private:
  void check(const os::ProcessResult& result) const {
    if (result.status != 0 || os::DeferredInterrupt::is_pending()) {
      throw Failure({.code = "cannot-fetch",
                     .place = {url_.label()},
                     .message = "git could not fetch this repository",
                     .hint = "check the URL, your network and your access: `git clone` must work with it",
                     .notes = lines_of(url_.without_secrets(result.err))});
    }
  }

  static Strings lines_of(const std::string& text) {
    return items_where(list_of(split_lines(text), one_line), [](const std::string& line) { return !line.empty(); });
  }

  /// In git's own order, so a tag wins over a branch.
  [[nodiscard]] std::optional<std::string> find_ref(const Refs& refs) const {
    for (const std::string_view prefix : {std::string_view(), std::string_view("refs/"), kTags, kBranches}) {
      if (std::string name = std::string(prefix) + (url_.ref.empty() ? "HEAD" : url_.ref); refs.contains(name)) {
        return name;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] os::ProcessResult fetch(const Strings& refspecs, bool shallow) const {
    // Git's own messages may quote a credential, and those we cannot clean as they come.
    const bool shows = os::stderr_is_terminal() && url_.secrets.empty();
    Strings arguments = {"fetch", shows ? "--progress" : "--quiet", "--no-tags", "--no-prune",
                         "--no-recurse-submodules"};
    // Without `--update-shallow`, git drops the refs of a remote that is itself shallow.
    arguments.insert(arguments.end(), {shallow ? "--depth=1" : "--update-shallow", "--", url_.for_git});
    arguments.insert(arguments.end(), refspecs.begin(), refspecs.end());
    os::ProcessSpec spec = os::git_command(folder_, repository_, arguments);
    spec.show_stderr = shows;
    os::ProcessResult result = os::run_process(spec);
    if (os::DeferredInterrupt::is_pending()) {
      check(result);
    }
    return result;
  }

  /// History is needed only to find the version tag that a commit is ahead of.
  [[nodiscard]] bool fetch_shallow(const std::string& name, const std::string& commit, const Refs& refs) const {
    Strings refspecs = {name + ":refs/wanted"};
    bool has_versions = false;
    for (const auto& [ref, target] : refs) {
      has_versions = has_versions || is_version_tag(ref);
      if (is_version_tag(ref) && target == commit) {
        refspecs.push_back(fmt::format("{0}:{0}", ref));
      }
    }
    return (!has_versions || refspecs.size() > 1) && fetch(refspecs, true).status == 0;
  }

  void fetch_hash(const std::string& hash, const Refs& refs) const {
    const bool is_whole = !refs.empty() && hash.size() == refs.begin()->second.size();
    if (is_whole && fetch_shallow(hash, hash, refs)) {
      return;
    }
    check(fetch({"refs/heads/*:refs/remotes/origin/*", "refs/tags/*:refs/tags/*"}, false));
    if (is_whole && !commit_of(hash)) {
      // A server may hand out a commit that is on no branch. If not, the caller reports it.
      std::ignore = fetch({hash + ":refs/wanted"}, false);
    }
  }

  [[nodiscard]] std::optional<std::string> commit_of(const std::string& name) const {
    const os::ProcessResult parsed =
        os::run_git_offline(folder_, repository_, {"rev-parse", "--verify", name + "^{commit}"});
    return parsed.status == 0 ? std::optional(std::string(trim(parsed.out))) : std::nullopt;
  }

  [[nodiscard]] Failure no_such_ref(const Refs& refs) const {
    Strings names;
    for (const auto& entry : refs) {
      for (const std::string_view prefix : {kTags, kBranches}) {
        if (entry.first.starts_with(prefix)) {
          names.push_back(entry.first.substr(prefix.size()));
        }
      }
    }
    std::string hint = names.empty() ? "push a commit to it first" : "name one after `#`; `git ls-remote` lists them";
    if (!names.empty() && names.size() <= 10) {
      hint = fmt::format("name {} after `#`", code_list(names, "or"));
    }
    hint = url_.ref.empty() ? hint : slip_hint(url_.ref, names, hint);
    return Failure({.code = "no-such-ref",
                    .place = {url_.shown},
                    .message = url_.ref.empty()
                                   ? "this repository has no default branch"
                                   : fmt::format("`{}` names no tag, branch or single commit here", url_.ref),
                    .hint = hint});
  }

  const GitUrl& url_;
  os::Path repository_;
  os::Path folder_;
};

/// `listing` is that of `git ls-tree -r -l -z`: "MODE TYPE HASH SIZE<tab>PATH".
Diagnostics find_gaps(std::string_view listing, const os::Path& folder) {
  Diagnostics gaps;
  Strings pointers;
  for (const std::string_view entry : split(listing, '\0')) {
    const std::size_t tab = entry.find('\t');
    const std::string path(entry.substr(tab + 1));
    if (entry.starts_with("160000")) {
      gaps.warning({.code = "git-submodule",
                    .place = {path},
                    .message = "this is a submodule, and its files are not fetched",
                    .hint = "if the pack needs them, run `git clone --recurse-submodules` and name that folder"});
    } else if (entry.starts_with("100") &&
               parse_int(split(entry.substr(0, tab), ' ').back()).value_or(kLfsPointerBytes) < kLfsPointerBytes &&
               os::read_file(folder / path).bytes().starts_with(kLfsHeader)) {
      pointers.push_back(path);
    }
  }
  if (!pointers.empty()) {
    gaps.warning({.code = "git-lfs-pointer",
                  .place = {"."},
                  .message = fmt::format("the content of {} is in Git LFS, so only a pointer is fetched",
                                         counted(pointers.size(), "file")),
                  .hint = "if the pack needs it, clone with Git LFS installed and name that folder",
                  .notes = pointers});
  }
  return gaps;
}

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

void expect_git(const GitUrl& url) {
  if (!os::find_program("git")) {
    throw Failure({.code = "missing-program",
                   .place = {url.label()},
                   .message = "a git URL needs the program `git`, which is not on PATH",
                   .hint = "install git, or download the repository and name its folder"});
  }
}

}  // namespace

RemoteNames remote_names(const GitUrl& url) {
  expect_git(url);
  const os::TempDirectory folder;
  RemoteNames names;
  for (const std::string& ref : keys_of(Fetcher(url, os::real_path(folder.path()) / "git").remote_refs())) {
    if (is_version_tag(ref)) {
      names.version_tags.push_back(ref.substr(kTags.size()));
    } else if (ref.starts_with(kBranches)) {
      names.branches.push_back(ref.substr(kBranches.size()));
    }
  }
  return names;
}

GitCheckout::GitCheckout(const GitUrl& url)
    : repository(os::real_path(temporary.path()) / "git"), folder(repository.parent_path() / "files" / url.name) {
  expect_git(url);
  os::show_progress("Fetching " + url.label());
  const Fetcher fetcher(url, repository);
  commit = fetcher.fetch_commit();
  os::make_directories(folder);
  fetcher.offline({"--work-tree=" + folder.string(), "read-tree", "--reset", "-u", commit});
  const std::string listing = fetcher.offline({"ls-tree", "-r", "-l", "-z", "--full-tree", commit});
  gaps = find_gaps(listing, folder);
  links = os::paths_with_mode(listing, "120000");
}

void GitCheckout::deepen(const GitUrl& url, int commits) const {
  if (!os::is_missing(repository / "shallow")) {
    Fetcher(url, repository).deepen(commits);
  }
}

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
