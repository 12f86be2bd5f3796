#include "commands/build.h"
#include "bundle/session_cost.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "commands/directory_zip.h"
#include "install/snapshot.h"
#include "marketplace/catalogue.h"
#include "marketplace/earlier_releases.h"
#include "marketplace/marketplace_file.h"
#include "marketplace/sign_file.h"
#include "os/environment.h"
#include "signing/signature.h"
#include "util/parallel.h"

namespace ccgs::commands {
namespace {

// 1980-01-01, the earliest time that a zip can hold.
constexpr std::int64_t kDefaultTime = 315'532'800;
constexpr int kReportFormat = 1;

std::int64_t archive_time() {
  const auto text = os::environment("SOURCE_DATE_EPOCH");
  if (!text) {
    return kDefaultTime;
  }
  std::int64_t seconds = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), seconds);
  if (error != std::errc() || end != text->data() + text->size() || seconds < 0) {
    throw Failure({.code = "bad-setting",
                   .message = fmt::format("SOURCE_DATE_EPOCH is `{}`, which is no time", *text),
                   .hint = "set it to the seconds since 1970, or unset it"});
  }
  return seconds;
}

void check_out_folder(const os::Path& out, Diagnostics& diagnostics) {
  if (install::is_in_claude_folder(out)) {
    diagnostics.error({.code = "out-in-claude-folder",
                       .place = {out.string()},
                       .message = "this is in a .claude folder, which ccgs-pack never writes",
                       .hint = "build into another folder with --out"});
  }
}

std::string marketplace_name(const std::vector<source::LoadedPack>& packs) {
  const auto named =
      std::ranges::find_if(packs, [](const source::LoadedPack& loaded) { return !loaded.marketplace_name.empty(); });
  const std::string name = named != packs.end() ? named->marketplace_name : packs.front().pack.identity.name;
  return name.starts_with("openai-") ? "local-" + name : name;
}

struct BuiltLayout {
  emit::Emitted emitted;
  std::vector<marketplace::Archive> archives;
  Diagnostics diagnostics;
};

struct PackBuild {
  BuiltLayout loose;
  BuiltLayout plugin;
};

std::vector<PackBuild> build_packs(const std::vector<source::LoadedPack>& packs, const std::string& name,
                                   const marketplace::ReleaseOptions& options) {
  std::vector<PackBuild> builds(packs.size());
  const auto for_each_half = [&](const auto& work) {
    parallel_for(2 * packs.size(), [&](std::size_t job) {
      const std::size_t index = job / 2;
      const bundle::Layout layout = job % 2 == 0 ? bundle::Layout::loose : bundle::Layout::plugin;
      BuiltLayout& half = layout == bundle::Layout::loose ? builds[index].loose : builds[index].plugin;
      if (!half.diagnostics.has_errors()) {
        half.diagnostics.attempt([&] { work(packs[index], layout, builds[index], half); });
      }
    });
  };
  for_each_half([&](const source::LoadedPack& loaded, bundle::Layout layout, const PackBuild&, BuiltLayout& half) {
    half.emitted = source::emit_pack(loaded, layout, half.diagnostics);
    if (!half.diagnostics.has_errors() && options.key && half.emitted.is_plugin()) {
      marketplace::add_signed_files(half.emitted.plugin, {half.emitted.name(), loaded.pack.identity.version},
                                    *options.key);
    }
  });
  // A plugin's archive names the loose files, so both must be there first.
  for_each_half([&](const source::LoadedPack& loaded, bundle::Layout, const PackBuild& build, BuiltLayout& half) {
    half.archives =
        marketplace::make_archives(loaded.pack.identity, half.emitted, build.loose.emitted.project, name, options);
  });
  return builds;
}

Json listing_for(const os::Path& out, const BuildResult& result) {
  const auto identities = list_of(result.packs, [](const BuiltPack& pack) { return pack.loaded.pack.identity; });
  Json built = marketplace::marketplace_of(result.marketplace, identities);
  const os::Path path = out / marketplace::kMarketplaceFile;
  const auto existing = os::read_if_present(path);
  if (!existing) {
    return built;
  }
  std::set<std::string> earlier;
  for (const RelPath& file : marketplace::recorded_files(out)) {
    if (const auto names = split(file.str(), '/'); names.size() > 2 && names[0] == "plugins") {
      earlier.emplace(names[1]);
    }
  }
  return marketplace::with_foreign_entries(built, marketplace::parse_marketplace(existing->bytes(), path.string()),
                                           earlier);
}

Json disposition_json(const model::Disposition& disposition) {
  Json entry = {{"file", disposition.place.file}};
  if (!disposition.item.empty()) {
    entry["line"] = disposition.place.line;
    entry["setting"] = disposition.item;
  }
  entry["disposition"] = name_of(disposition.fate);
  const std::string risk = disposition.risk_text();
  for (const auto& [key, text] :
       {std::pair{"target", &disposition.target}, {"reason", &disposition.reason}, {"risk", &risk}}) {
    if (!text->empty()) {
      entry[key] = *text;
    }
  }
  return entry;
}

/// The text of `reports/PACK.json`.
std::string report_text(const BuiltPack& built) {
  Json totals = Json::object();
  for (const model::Fate fate :
       {model::Fate::carried, model::Fate::rewritten, model::Fate::approximated, model::Fate::dropped}) {
    totals[name_of(fate)] = built.report.count(fate);
  }
  const bundle::SessionCost cost = bundle::session_cost(built.plugin);
  return json_text({{"format", kReportFormat},
                    {"pack", built.loaded.pack.identity.name},
                    {"version", built.loaded.pack.identity.version},
                    {"plugin_version", built.plugin.plugin_version()},
                    {"assets", asset_counts(built)},
                    {"totals", totals},
                    {"session_tokens",
                     {{"total", cost.total()},
                      {"skills", cost.skills},
                      {"roles", cost.roles},
                      {"instructions", cost.instructions},
                      {"imports", cost.imports}}},
                    {"items", list_of(built.report.all(), disposition_json)}});
}

marketplace::Catalogue catalogue_of(const BuildResult& result, const Json& listing,
                                    const std::vector<marketplace::Archive>& archives,
                                    const marketplace::ReleaseOptions& options) {
  marketplace::Catalogue catalogue{.marketplace = listing.at("name").get<std::string>(),
                                   .archive_marketplace = result.marketplace,
                                   .archives = archives,
                                   .signer = options.key ? std::optional(options.key->public_key) : std::nullopt};
  for (const BuiltPack& built : result.packs) {
    catalogue.packs.push_back({&built.loaded.pack, &built.plugin, &built.report});
    catalogue.tool_url = catalogue.tool_url.empty() ? built.loaded.settings.tool_url : catalogue.tool_url;
  }
  return catalogue;
}

/// Returns what the build must leave as it is: the page, if that is the user's.
std::set<RelPath> add_catalogue(FileTree& dist, const os::Path& out, const marketplace::Catalogue& catalogue,
                                Diagnostics& diagnostics) {
  const RelPath page(marketplace::kCataloguePage);
  if (!marketplace::has_own_page(out)) {
    dist.merge(marketplace::catalogue_pages(catalogue));
    return {};
  }
  diagnostics.note({.code = "own-page",
                    .place = {(out / page.str()).string()},
                    .message = "this is your own, so the build leaves it and writes no catalogue",
                    .hint = "move it away to get the catalogue"});
  return {page};
}

/// Those that a build has read before it writes them again. A releases folder may have been fetched from its host.
std::set<RelPath> replaceable_files(const os::Path& out) {
  std::set<RelPath> paths = {RelPath(marketplace::kMarketplaceFile)};
  if (os::visible_kind(out / marketplace::kReleases / marketplace::kIndexName) == os::Kind::file) {
    for (const std::string_view name : {marketplace::kIndexName, marketplace::kChecksumsName}) {
      paths.emplace(fmt::format("{}/{}", marketplace::kReleases, name));
      paths.emplace(fmt::format("{}/{}{}", marketplace::kReleases, name, signing::kSignatureSuffix));
    }
  }
  return paths;
}

/// A signature that `sign` made is not the build's to remove, even when the file that it signs has changed.
void warn_of_outdated_signatures(const os::Path& out, const marketplace::DistChanges& changes, const FileTree& dist,
                                 Diagnostics& diagnostics) {
  for (const RelPath& path : changes.changed) {
    const RelPath signature(path.str() + std::string(signing::kSignatureSuffix));
    if (!dist.contains(signature) && os::status(out / signature.str()).kind == os::Kind::file) {
      diagnostics.warning({.code = "outdated-signature",
                           .place = {(out / signature.str()).string()},
                           .message = "this build changed the file that this signs",
                           .hint = "run `ccgs-pack sign` on that file again, or delete the signature"});
    }
  }
}

void report_stale(const BuildRequest& request, const marketplace::DistChanges& changes, Diagnostics& diagnostics) {
  constexpr std::size_t kMostListed = 20;
  Strings lines;
  for (const auto& [word, paths] :
       {std::pair{"changed", &changes.changed}, {"missing", &changes.added}, {"left over", &changes.removed}}) {
    for (const RelPath& path : *paths) {
      lines.push_back(fmt::format("{}: {}", word, path.str()));
    }
  }
  const std::size_t total = lines.size();
  if (total > kMostListed) {
    lines.resize(kMostListed);
    lines.push_back(fmt::format("and {} more", total - kMostListed));
  }
  const bool drops_signatures = std::ranges::any_of(
      changes.removed, [](const RelPath& path) { return path.str().ends_with("/SHA256SUMS.minisig"); });
  diagnostics.error({.code = "stale",
                     .place = {request.out.string()},
                     .message = fmt::format("this differs from a fresh build in {}", counted(total, "file")),
                     .hint = drops_signatures
                                 ? "this output is signed: add its `--key`, or check it with `ccgs-pack verify`"
                                 : "run the same command without `--check`",
                     .notes = lines});
}

}  // namespace

Json asset_counts(const BuiltPack& built) {
  const model::Pack& pack = built.loaded.pack;
  return {{"skills", pack.skills.size()},
          {"agents", pack.agents.size()},
          {"hooks", built.plugin.source_hook_count()},
          {"instructions", pack.instructions.size()},
          {"rules", pack.rules.size()},
          {"mcp_servers", pack.servers.size()},
          {"documents", pack.documents.size()}};
}

std::optional<BuildResult> build(const BuildRequest& request, Diagnostics& diagnostics) {
  marketplace::ReleaseOptions options{.formats = request.formats};
  source::SourceOptions publishing = request.options;
  publishing.purpose = source::Purpose::publish;
  for (const auto& [pack, paths] : marketplace::released_files(request.out)) {
    publishing.names_in_use.add(pack, paths);
  }
  std::vector<source::LoadedPack> packs = source::load_packs(request.sources, publishing, request.out, diagnostics);
  diagnostics.attempt([&] { options.mtime = archive_time(); });
  diagnostics.attempt([&] { check_out_folder(request.out, diagnostics); });
  if (request.key) {
    diagnostics.attempt([&] { options.key = signing::open_secret_key(*request.key); });
  }
  // A check only says what would change.
  marketplace::Succession succession{
      .kept_versions = request.kept_versions,
      .has_every_pack = request.options.packs.empty() && !diagnostics.has("remote-plugin"),
      .force = request.force || request.check};
  if (request.previous_key) {
    diagnostics.attempt([&] { succession.previous_key = signing::open_secret_key(*request.previous_key); });
  }
  if (packs.empty() || diagnostics.has_errors()) {
    return std::nullopt;
  }

  BuildResult result{.marketplace = marketplace_name(packs)};
  std::vector<PackBuild> builds = build_packs(packs, result.marketplace, options);
  for (const PackBuild& one : builds) {
    diagnostics.append(one.loose.diagnostics);
    diagnostics.append(one.plugin.diagnostics);
  }
  FileTree dist;
  for (const source::LoadedPack& loaded : packs) {
    if (loaded.settings.directory_zip && !diagnostics.has_errors()) {
      dist.emplace(directory_zip_path(loaded.pack.identity), directory_zip(loaded, options.mtime, diagnostics));
    }
  }
  if (request.strict) {
    source::escalate_warnings(diagnostics, packs);
  }
  if (diagnostics.has_errors()) {
    return std::nullopt;
  }

  std::vector<marketplace::Archive> archives;
  for (std::size_t i = 0; i < packs.size(); ++i) {
    auto& [loose, plugin] = builds[i];
    loose.emitted.report.append(plugin.emitted.report);
    BuiltPack built{std::move(packs[i]), std::move(plugin.emitted), std::move(loose.emitted.report)};
    for (const auto* made : {&plugin.archives, &loose.archives}) {
      std::ranges::copy(*made, std::back_inserter(archives));
      std::ranges::transform(*made, std::back_inserter(built.archives), &marketplace::Archive::name);
    }
    result.packs.push_back(std::move(built));
  }
  const auto earlier = marketplace::earlier_releases(request.out, archives, options, succession, diagnostics);
  if (diagnostics.has_errors()) {
    return std::nullopt;
  }
  archives.insert(archives.end(), earlier.kept.begin(), earlier.kept.end());
  graft(dist, RelPath(marketplace::kReleases), marketplace::release_files(archives, options, earlier.index));
  const Json listing = listing_for(request.out, result);
  const RelPath listing_path(marketplace::kMarketplaceFile);
  dist.emplace(listing_path, File(json_text(listing)));
  const std::set<RelPath> kept =
      add_catalogue(dist, request.out, catalogue_of(result, listing, archives, options), diagnostics);
  for (const BuiltPack& built : result.packs) {
    const std::string& name = built.loaded.pack.identity.name;
    graft(dist, marketplace::plugin_folder(name), built.plugin.plugin);
    dist.emplace(RelPath("reports") / (name + ".json"), File(report_text(built)));
  }
  marketplace::add_git_attributes(dist, request.out);
  result.marketplace = listing["name"];
  result.key_id = options.key ? std::optional(options.key->public_key.id.str()) : std::nullopt;

  result.changes = request.check
                       ? marketplace::compare_dist(request.out, dist, diagnostics, kept)
                       : marketplace::write_dist(request.out, dist, diagnostics, replaceable_files(request.out), kept);
  if (diagnostics.has_errors()) {
    return std::nullopt;
  }
  if (!request.check) {
    warn_of_outdated_signatures(request.out, result.changes, dist, diagnostics);
  } else if (!result.changes.empty()) {
    report_stale(request, result.changes, diagnostics);
  }
  return result;
}

}  // namespace ccgs::commands
