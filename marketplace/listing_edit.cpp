#include "marketplace/listing_edit.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

#include "marketplace/marketplace_file.h"
#include "marketplace/marketplace_state.h"
#include "model/names.h"
#include "os/environment.h"
#include "os/git.h"
#include "os/interrupt.h"
#include "os/process.h"
#include "transaction/transaction.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

Json new_listing(const EditOptions& options) {
  const std::string by_place =
      is_personal(options.root) ? "personal" : model::plain_name(options.root.filename().string());
  return marketplace_of(options.marketplace.empty() ? by_place : options.marketplace, {});
}

/// `change` edits the listing and names what it did.
Edit edit_listing(const EditOptions& options, Diagnostics& diagnostics,
                  const std::function<std::string(Json&)>& change) {
  const os::Path file = options.root / kMarketplaceFile;
  // The file may be a link into a dotfiles repository, and stays one.
  const os::Path real = os::real_path(file);
  std::optional<transaction::Transaction> transaction;
  if (!options.dry_run) {
    transaction.emplace(real.parent_path(), transaction::TransactionOptions(), diagnostics);
    transaction->recover(RelPath(".ccgs-pack-backups"));
  }
  const auto before = os::read_if_present(real);
  Json listing = before ? parse_marketplace(before->bytes(), file.string()) : new_listing(options);
  std::string action = change(listing);
  if (action == "keep" && before && without_bom(before->bytes()) != before->bytes()) {
    action = "update";  // Codex ignores a file with a byte-order mark
  }
  if (transaction && action != "keep") {
    const bool has_crlf = before && contains(before->bytes(), "\r\n");
    const File after(replace_all(json_text(listing), "\n", has_crlf ? "\r\n" : "\n"));
    transaction->prepare({.files = {{RelPath(real.filename().string()), after, before ? before->sha256() : ""}}});
    transaction->commit();
  }
  return {file, text_field(listing, {"name"}), action};
}

bool is_same_place(const EntrySource& a, const EntrySource& b) {
  return a.url == b.url && RelPath().resolve(a.path) == RelPath().resolve(b.path);
}

void update_entry(Json& listed, const Json& entry) {
  // The source is given whole, so an old sha cannot outrank a new ref.
  if (listed.contains("source") && listed["source"].is_object()) {
    for (const char* key : {"url", "path", "ref", "sha"}) {
      if (!entry["source"].contains(key)) {
        listed["source"].erase(key);
      }
    }
  }
  listed.merge_patch(entry);
}

std::string put_entry(Json& plugins, const Json& entry, bool force, const Place& place) {
  const std::string name = text_field(entry, {"name"});
  const auto listed =
      std::ranges::find_if(plugins, [&](const Json& other) { return text_field(other, {"name"}) == name; });
  if (listed == plugins.end()) {
    plugins.push_back(entry);
    return "add";
  }
  if (!force && !is_same_place(source_of(*listed), source_of(entry))) {
    throw Failure({.code = "entry-exists",
                   .place = place,
                   .message = fmt::format("`{}` is already listed, from {}", name, describe(source_of(*listed))),
                   .hint = "add --force to give it the new source"});
  }
  Json updated = *listed;
  update_entry(updated, entry);
  listed->swap(updated);
  return updated == *listed ? "keep" : "update";
}

void refuse_to_hide_other_listing(const os::Path& root) {
  if (const auto read = find_marketplace_file(root); read && *read != root / kMarketplaceFile) {
    throw Failure({.code = "hides-marketplace",
                   .place = {read->string()},
                   .message = fmt::format("Codex would stop reading this file once {} exists", kMarketplaceFile),
                   .hint = "copy it there first to keep its entries, or add --force"});
  }
}

Failure bad_entry(std::string cause, std::string hint, Strings notes = {}) {
  return Failure(
      {.code = "bad-entry", .message = std::move(cause), .hint = std::move(hint), .notes = std::move(notes)});
}

Failure unusable(const std::string& fault) {
  return bad_entry("Codex could not use this entry: " + fault, "see `ccgs-pack marketplace add --help`");
}

/// As git tells them apart: a colon before the first slash.
bool is_url(const std::string& source) { return source.find(':') < source.find('/') && !os::leads_to_folder(source); }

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
  if (!os::leads_to_folder(request.source)) {
    throw bad_entry(fmt::format("there is no folder `{}`", request.source), "name a plugin's folder or a git URL");
  }
  // Codex follows a link under the root, so the link's own place counts where its target lies outside.
  const os::Path written = (os::real_path(".") / request.source).lexically_normal();
  for (const os::Path& folder : {os::real_path(request.source), written}) {
    if (const auto inner = RelPath().resolve(folder.lexically_relative(root).generic_string())) {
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

Strings plugin_sources(const std::string& source) {
  if (os::visible_kind(source) != os::Kind::directory || plugin_name_in(source)) {
    return {source};
  }
  const os::Path folder = os::leads_to_folder(source + "/plugins") ? source + "/plugins" : source;
  Strings plugins;
  for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
    if (os::leads_to_folder(folder / entry.name) && plugin_name_in(folder / entry.name)) {
      plugins.push_back((folder / entry.name).string());
    }
  }
  std::ranges::sort(plugins);
  return plugins.empty() ? Strings{source} : plugins;
}

Edit add_entries(const std::vector<Json>& entries, const EditOptions& options, Diagnostics& diagnostics) {
  if (!options.force) {
    refuse_to_hide_other_listing(options.root);
  }
  const Place place{(options.root / kMarketplaceFile).string()};
  Strings actions;
  Edit edit = edit_listing(options, diagnostics, [&](Json& listing) -> std::string {
    if (const std::string name = text_field(listing, {"name"});
        !options.marketplace.empty() && options.marketplace != name) {
      throw Failure({.code = "bad-marketplace",
                     .place = place,
                     .message = fmt::format("this marketplace is already named `{}`", name),
                     .hint = "leave out --marketplace; a new name would orphan the plugins installed from it"});
    }
    actions =
        list_of(entries, [&](const Json& entry) { return put_entry(listing["plugins"], entry, options.force, place); });
    if (const Strings faults = voiding_faults(listing); !faults.empty()) {
      throw Failure(void_diagnostic(place.file, faults));
    }
    warn_of_entries({.file = place.file, .plugins = listed_plugins(listing, options.root)}, diagnostics);
    return has_item(actions, "add") ? "add" : has_item(actions, "update") ? "update" : "keep";
  });
  edit.actions = actions.size() == 1 ? Strings{edit.action} : actions;
  return edit;
}

Edit remove_entry(const std::string& name, const EditOptions& options, Diagnostics& diagnostics) {
  const Place place{(options.root / kMarketplaceFile).string()};
  return edit_listing(options, diagnostics, [&](Json& listing) {
    auto& plugins = listing["plugins"].get_ref<Json::array_t&>();
    if (std::erase_if(plugins, [&](const Json& entry) { return text_field(entry, {"name"}) == name; }) == 0) {
      throw Failure({.code = "no-entry",
                     .place = place,
                     .message = fmt::format("no plugin `{}` is listed here", name),
                     .hint = "see `ccgs-pack marketplace list`; --root and --personal choose the marketplace"});
    }
    if (const Strings faults = voiding_faults(listing); !faults.empty()) {
      diagnostics.warning(void_diagnostic(place.file, faults));
    }
    return "remove";
  });
}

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
