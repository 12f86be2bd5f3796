#include "commands/build.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/source_options.h"
#include "commands/directory_zip.h"
#include "marketplace/catalogue.h"
#include "os/environment.h"
#include "shipped/shipped.h"

namespace ccgs::cli {
namespace {

std::vector<archive::Format> formats_of(const Arguments& arguments) {
  std::vector<archive::Format> formats;
  for (const std::string& name : split_list(join(arguments.values("--format"), ","), ",")) {
    const auto format = archive::parse_format(name);
    if (!format) {
      throw usage_error(fmt::format("`{}` is no archive format", name), "use `tar.gz`, `tar.zst` or `zip`");
    }
    if (std::ranges::find(formats, *format) == formats.end()) {
      formats.push_back(*format);
    }
  }
  return formats.empty() ? std::vector{archive::Format::tar_gz} : formats;
}

std::optional<std::size_t> kept_versions(const Arguments& arguments) {
  const auto typed = arguments.value("--max-versions");
  const int count = typed ? parse_int(*typed).value_or(0) : 0;
  if (typed && count < 1) {
    throw usage_error(fmt::format("`--max-versions {}` is no number of versions", *typed), "use 1 or more");
  }
  return typed ? std::optional(static_cast<std::size_t>(count)) : std::nullopt;
}

void describe_pack(const commands::BuiltPack& built, const os::Path& out, bool is_alone, Outcome& outcome) {
  const model::Pack& pack = built.loaded.pack;
  const std::string report = (out / "reports" / (pack.identity.name + ".json")).string();
  outcome.result["packs"].push_back({{"name", pack.identity.name},
                                     {"version", pack.identity.version},
                                     {"plugin_version", built.plugin.plugin_version()},
                                     {"assets", commands::asset_counts(built)},
                                     {"archives", built.archives},
                                     {"report", report}});
  Strings assets;
  for (const auto& [count, noun] : {std::pair{pack.skills.size(), "skill"},
                                    {pack.agents.size(), "agent"},
                                    {built.plugin.source_hook_count(), "hook"},
                                    {pack.rules.size(), "rule"},
                                    {pack.servers.size(), "MCP server"},
                                    {pack.documents.size(), "document"}}) {
    if (count > 0) {
      assets.push_back(counted(count, noun));
    }
  }
  outcome.lines.push_back(fmt::format("{} {}: {}", pack.identity.name, built.plugin.plugin_version(),
                                      assets.empty() ? "instructions only" : join(assets, ", ")));
  const std::string losses = fmt::format("{} approximated, {} dropped", built.report.count(model::Fate::approximated),
                                         built.report.count(model::Fate::dropped));
  if (is_alone) {
    outcome.lines.push_back(fmt::format("  files and settings: {}; see {}", losses, report));
  } else {
    outcome.lines.back() += fmt::format(" ({})", losses);
  }
  if (built.loaded.settings.directory_zip) {
    const std::string zip = (out / commands::directory_zip_path(pack.identity).str()).string();
    outcome.result["packs"].back()["directory_zip"] = zip;
    outcome.lines.push_back("  for OpenAI's public directory: " + zip);
  }
}

void describe_catalogue(const os::Path& out, Outcome& outcome) {
  const std::string page = (out / marketplace::kCataloguePage).string();
  const bool is_skipped = outcome.diagnostics.has("own-page");
  outcome.result["catalogue"] = is_skipped ? Json() : Json(page);
  outcome.lines.push_back(is_skipped ? fmt::format("No catalogue page was written, since {} is your own.", page)
                                     : fmt::format("The catalogue page is {}.", page));
}

void describe_next_steps(const commands::BuildResult& result, const os::Path& out, Outcome& outcome) {
  const auto has_runner = [](const auto& pack) {
    return pack.plugin.hooks_file() != nullptr &&
           shipped::likeness_of(pack.plugin.plugin) != shipped::Likeness::no_runner;
  };
  if (const std::string gap = shipped::missing_platforms();
      !gap.empty() && std::ranges::any_of(result.packs, has_runner)) {
    outcome.lines.push_back(gap);
  }
  const auto pruned = items_where(result.changes.removed,
                                  [](const RelPath& path) { return path.parent().str() == marketplace::kReleases; });
  if (!pruned.empty()) {
    outcome.lines.push_back(fmt::format("Removed {}.", first_few(list_of(pruned, &RelPath::str), 8)));
  }
  if (const std::size_t notes = outcome.diagnostics.count(Severity::note); notes > 0) {
    outcome.lines.push_back(fmt::format("{} not shown; `--json` lists every note.", counted(notes, "note")));
  }
  outcome.lines.push_back(
      result.key_id
          ? fmt::format("Signed with key {}.", *result.key_id)
          : "The releases are unsigned; to sign them, run `ccgs-pack keygen --out FILE` once and add `--key FILE`.");
  // Codex would take `a/b` for a GitHub repository.
  const os::Path root = out.is_absolute() || *out.begin() == "." || *out.begin() == ".." ? out : os::Path(".") / out;
  outcome.lines.push_back(
      fmt::format("{} {}. To add it to Codex:", result.changes.empty() ? "Nothing changed in" : "Built",
                  out == "." ? "this folder" : out.string()));
  outcome.lines.push_back("  codex plugin marketplace add " + os::typed_word(root.string()));
  outcome.lines.push_back(fmt::format(
      "  codex plugin add {}@{}", result.packs.size() == 1 ? result.packs.front().loaded.pack.identity.name : "PACK",
      result.marketplace));
}

void run_build(const Arguments& arguments, Outcome& outcome) {
  os::use_utc();  // libarchive writes a zip's times in the local zone
  const commands::BuildRequest request{.sources = arguments.has("SOURCE") ? arguments.values("SOURCE") : Strings{"."},
                                       .options = source_options(arguments),
                                       .out = arguments.value("--out").value_or("dist"),
                                       .key = arguments.value("--key"),
                                       .formats = formats_of(arguments),
                                       .check = arguments.has("--check"),
                                       .strict = arguments.has("--strict"),
                                       .previous_key = arguments.value("--previous-key"),
                                       .kept_versions = kept_versions(arguments),
                                       .force = arguments.has("--force")};
  if (request.previous_key && !request.key) {
    throw usage_error("`--previous-key` announces a new key, and there is none", "give the new one with `--key`");
  }
  if (request.out.empty()) {
    throw usage_error("`--out` is empty", "name a folder, or leave it out to write to dist");
  }
  outcome.prints_notes = false;
  std::optional<commands::BuildResult> result;
  outcome.diagnostics.attempt([&] { result = commands::build(request, outcome.diagnostics); });
  if (!result) {
    outcome.lines.push_back(nothing_written(outcome.diagnostics));
    return;
  }
  outcome.result = {{"out", request.out.string()},
                    {"marketplace", result->marketplace},
                    {"key_id", result->key_id ? Json(*result->key_id) : Json()},
                    {"packs", Json::array()},
                    {"added", list_of(result->changes.added, &RelPath::str)},
                    {"changed", list_of(result->changes.changed, &RelPath::str)},
                    {"removed", list_of(result->changes.removed, &RelPath::str)}};
  for (const commands::BuiltPack& built : result->packs) {
    describe_pack(built, request.out, result->packs.size() == 1, outcome);
  }
  if (result->packs.size() > 1) {
    outcome.lines.push_back(fmt::format("{}; {} says what became of each file and setting.",
                                        counted(result->packs.size(), "pack"),
                                        (request.out / "reports" / "PACK.json").string()));
  }
  describe_catalogue(request.out, outcome);
  if (request.check) {
    outcome.lines = {fmt::format("{} is {}.", request.out.string(),
                                 result->changes.empty() ? "up to date" : "stale; nothing was written")};
  } else {
    describe_next_steps(*result, request.out, outcome);
  }
}

}  // namespace

Command build_command() {
  return {.name = "build",
          .summary = "Make plugins, a marketplace and release archives",
          .options = with_source_options(
              {{.name = "SOURCE", .help = kSource.help, .many = true},
               {.name = "--out", .value_name = "DIR", .help = "Where to write (default: dist)"},
               kKeyOption,
               {.name = "--format",
                .value_name = "LIST",
                .help = "Any of tar.gz, tar.zst and zip (default: tar.gz)",
                .repeats = true,
                .choices = {"tar.gz", "tar.zst", "zip"}},
               {.name = "--max-versions",
                .value_name = "COUNT",
                .help = "Keep only this many versions of each pack, and none of a pack that is not built"},
               {.name = "--previous-key",
                .value_name = "FILE",
                .help = "The secret key that signed until now, which announces --key"},
               {.name = "--force", .help = "Replace what is in the way: a signed version, or the key that signed"},
               kRemoteOption,
               kCheckOption,
               kStrictOption}),
          .examples = {"ccgs-pack build studio-source", "ccgs-pack build . --key release.key --format tar.gz,zip",
                       "ccgs-pack build --check"},
          .run = run_build,
          .activity = "Building"};
}

}  // namespace ccgs::cli
