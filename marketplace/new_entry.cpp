#include "marketplace/new_entry.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "marketplace/listing_rules.h"
#include "os/environment.h"
#include "os/git.h"
#include "os/interrupt.h"
#include "os/process.h"
#include "util/diagnostic.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

Failure bad_entry(std::string cause, std::string hint, Strings notes = {}) {
  return Failure(
      {.code = "bad-entry", .message = std::move(cause), .hint = std::move(hint), .notes = std::move(notes)});
}

Failure unusable(const std::string& fault) {
  return bad_entry("Codex could not use this entry: " + fault, "see `ccgs-pack marketplace add --help`");
}

/// As git tells them apart: a colon before the first slash.
bool is_url(const std::string& source) {
  return source.find(':') < source.find('/') && os::target_status(source).kind != os::Kind::directory;
}

bool has_credentials(const std::string& url) {
  const std::size_t scheme = url.find("://");
  if (scheme == std::string::npos) {
    return false;
  }
  if (url.starts_with("http") && contains(url, "?")) {
    return true;  // a query is there only to carry a token
  }
  const std::string host = url.substr(scheme + 3, url.find('/', scheme + 3) - scheme - 3);
  return contains(host, "@") && (url.starts_with("http") || host.find(':') < host.rfind('@'));
}

EntrySource git_source(const EntryRequest& request) {
  const std::size_t mark = request.source.find('#');
  const std::string ref = mark == std::string::npos ? request.ref : request.source.substr(mark + 1);
  if (!request.ref.empty() && ref != request.ref) {
    throw bad_entry("the URL's #REF and --ref differ", "give only one of them");
  }
  const std::string url = request.source.substr(0, mark);
  if (has_credentials(url)) {
    throw bad_entry("the URL holds credentials, which every reader of the marketplace would see",
                    "leave them out, and let git's credential helper supply them");
  }
  const bool is_top = request.subfolder.empty() || request.subfolder == "." || request.subfolder == "./";
  return {is_top ? "url" : "git-subdir", is_top ? "" : request.subfolder, url, ref, request.sha};
}

EntrySource local_source(const EntryRequest& request, const os::Path& root) {
  if (!request.subfolder.empty() || !request.ref.empty() || !request.sha.empty()) {
    throw bad_entry("--path, --ref and --sha are for a git URL, and this is a folder",
                    "leave them out, or name a repository on this machine as file:///PATH");
  }
  if (os::target_status(request.source).kind != os::Kind::directory) {
    throw bad_entry(fmt::format("there is no folder `{}`", request.source), "name a plugin's folder or a git URL");
  }
  // Codex follows a link under the root, so the link's own place counts where its target lies outside.
  const os::Path written = (os::real_path(".") / request.source).lexically_normal();
  for (const os::Path& folder : {os::real_path(request.source), written}) {
    if (const auto inner = RelPath().resolve(folder.lexically_relative(root).string())) {
      return {.kind = "local", .path = "./" + inner->str()};
    }
  }
  throw bad_entry(
      fmt::format("Codex drops an entry whose folder is not under the marketplace's root, {}", root.string()),
      "move or link the plugin there, choose another --root, or list it by its git URL");
}

void run_git(const os::Path& folder, const Strings& arguments, const EntrySource& source) {
  const os::ProcessResult result = os::run_process(os::git_command(folder, {}, arguments));
  if (result.status != 0) {
    throw bad_entry("git cannot fetch " + describe(source),
                    "check the URL, ref and sha; --name with --no-fetch lists it unchecked",
                    {"git: " + one_line(result.err)});
  }
}

/// Clones and checks out as Codex will.
std::optional<std::string> fetched_name(const EntrySource& source) {
  os::show_progress("Fetching " + describe(source));
  const os::DeferredInterrupt until_clean;
  const os::TempDirectory scratch;
  const std::string clone = (scratch.path() / "clone").string();
  const std::string& pin = source.sha.empty() ? source.ref : source.sha;
  run_git({}, {"clone", "--quiet", "--filter=blob:none", "--no-checkout", "--", source.url, clone}, source);
  run_git(clone, {"checkout", "--quiet", pin.empty() ? "HEAD" : pin, "--"}, source);
  return plugin_name_in(os::Path(clone) / source.path);
}

std::string entry_name(const EntryRequest& request, const EntrySource& source, const os::Path& root) {
  const bool is_local = source.kind == "local";
  if (!is_local && !request.fetches) {
    return request.name;
  }
  const auto name = is_local ? plugin_name_in(root / source.path) : fetched_name(source);
  if (!name) {
    throw bad_entry(fmt::format("{} has no readable .codex-plugin/plugin.json", describe(source)),
                    "name the plugin's own folder, such as dist/plugins/PACK; in a repository, give it with --path");
  }
  if (!request.name.empty() && request.name != *name) {
    throw bad_entry(fmt::format("Codex installs this plugin only as `{}`, the name in its manifest", *name),
                    "leave out --name");
  }
  return *name;
}

std::string policy_value(const std::string& given, const Strings& choices) {
  std::string value = to_upper(replace_all(given, "-", "_"));
  if (!given.empty() && !has_item(choices, value)) {
    throw bad_entry(fmt::format("the policy `{}` would make Codex ignore the whole file", given),
                    "use " + code_list(choices, "or"));
  }
  return value;
}

Json given_fields(const std::vector<std::pair<const char*, std::string>>& fields) {
  Json object = Json::object();
  for (const auto& [key, value] : fields) {
    if (!is_utf8(value)) {
      throw unusable(fmt::format("its `{}` is not UTF-8", key));
    }
    if (!value.empty()) {
      object[key] = value;
    }
  }
  return object;
}

}  // namespace

Json make_entry(const EntryRequest& request, const os::Path& root) {
  const Json policy = given_fields({{"installation", policy_value(request.installation, kInstallationPolicies)},
                                    {"authentication", policy_value(request.authentication, kAuthenticationPolicies)}});
  const EntrySource source = is_url(request.source) ? git_source(request) : local_source(request, root);
  if (const auto fault = source_fault(source)) {
    throw unusable(*fault);
  }
  Json entry = given_fields({{"name", entry_name(request, source, root)}});
  entry["source"] = given_fields(
      {{"source", source.kind}, {"url", source.url}, {"path", source.path}, {"ref", source.ref}, {"sha", source.sha}});
  if (!policy.empty()) {
    entry["policy"] = policy;
  }
  entry.update(given_fields({{"category", request.category}}));
  if (const auto fault = entry_fault(entry, root)) {
    throw unusable(*fault);
  }
  return entry;
}

}  // namespace ccgs::marketplace
