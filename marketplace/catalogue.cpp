#include "marketplace/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "embedded/embedded.h"
#include "marketplace/catalogue_contents.h"
#include "marketplace/catalogue_secrets.h"
#include "signing/crypto.h"
#include "util/hash.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

constexpr std::string_view kGeneratorTag = R"(<meta name="generator" content="ccgs-pack">)";

/// Controls are spelt out, since a direction control could make a command read as another.
std::string html_text(const std::string& text) {
  std::string html;
  for (const std::string_view line : split(text, '\n')) {
    for (const char c : printable(line)) {
      html += contains("&<>\"'", {&c, 1}) ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
    }
    html += '\n';
  }
  html.pop_back();
  return html;
}

/// How a Content Security Policy names an inline script or style.
std::string policy_hash(std::string_view text) {
  const std::string hex = sha256_hex(text);
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  }
  return "sha256-" + signing::crypto::to_base64(bytes);
}

std::string url_segment(std::string_view name) {
  std::string encoded;
  for (const char c : name) {
    encoded +=
        is_word(c) || c == '-' || c == '.' ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string web_link(const model::Identity& identity) {
  const std::string& address = identity.homepage.empty() ? identity.repository : identity.homepage;
  const bool is_web = address.starts_with("https://") || address.starts_with("http://");
  return is_web && without_secrets(address) == address ? address : "";
}

std::string size_text(std::size_t bytes) {
  const double kilobytes = static_cast<double>(bytes) / 1000;
  return kilobytes < 1000 ? fmt::format("{:.0f} kB", std::max(kilobytes, 1.0))
                          : fmt::format("{:.1f} MB", kilobytes / 1000);
}

/// Codex takes one folder for each marketplace name, and the archives of a build share that name. So several packs
/// come from the output folder, and only a single one from its archive.
std::string codex_commands(const Catalogue& catalogue, const model::Identity& identity, const std::string& archive) {
  const auto add = [&](const std::string& folder, const std::string& marketplace) {
    return fmt::format("codex plugin marketplace add {}\ncodex plugin add {}", folder,
                       shell_quote(identity.name + "@" + marketplace));
  };
  if (catalogue.packs.size() > 1) {
    return add("./", catalogue.marketplace);
  }
  const std::string folder = shell_quote(fmt::format("./{}-{}", identity.name, identity.version));
  const std::string unpack = archive.ends_with(".zip")
                                 ? fmt::format("unzip -q {} -d {}", shell_quote(archive), folder)
                                 : fmt::format("mkdir {1} && tar -xf {0} -C {1}", shell_quote(archive), folder);
  return unpack + "\n" + add(folder, catalogue.archive_marketplace);
}

/// A browser would wrap a line after any hyphen, so the page keeps each word in a box of its own.
Json words_of(std::string_view commands) {
  Json words = Json::array();
  while (!commands.empty()) {
    const std::size_t end = std::min(commands.find_first_of(" \n"), commands.size());
    words.push_back({{"word", commands.substr(0, end)}, {"gap", commands.substr(end, 1)}});
    commands.remove_prefix(std::min(end + 1, commands.size()));
  }
  return words;
}

Json pack_data(const Catalogue& catalogue, const CataloguePack& entry) {
  const model::Identity& identity = entry.pack->identity;
  const std::string loose_prefix = fmt::format("{}-{}-loose.", identity.name, identity.version);
  Json archives = Json::array();
  std::string first;
  for (const Archive& archive : catalogue.archives) {
    if (archive.pack.pack == identity.name) {
      const bool is_loose = archive.name.starts_with(loose_prefix);
      first = first.empty() && !is_loose ? archive.name : first;
      archives.push_back({{"file", archive.name},
                          {"link", url_segment(archive.name)},
                          {"is_loose", is_loose},
                          {"size", size_text(archive.file.bytes().size())},
                          {"sha256", archive.sha256}});
    }
  }
  const std::string trust = catalogue.signer ? "--pubkey " + catalogue.signer->base64() : "--allow-unsigned";
  const auto call = [&](const std::string& skill) {
    return skill.empty() ? "" : bundle::skill_call(bundle::Layout::plugin, identity.name, skill);
  };
  Json data = pack_contents(entry);
  data.update({{"pack", identity.name},
               {"title", identity.display_name.empty() ? identity.name : identity.display_name},
               {"version", identity.version},
               {"description", identity.description},
               {"author", identity.author},
               {"license", identity.license},
               {"website", web_link(identity)},
               {"is_for_project", entry.pack->scope == model::Scope::project},
               {"setup", call(entry.plugin->setup_skill())},
               {"start", call(entry.plugin->descriptor.start)},
               {"archive", first},
               {"archive_link", url_segment(first)},
               {"archives", std::move(archives)},
               {"install", words_of(fmt::format("ccgs-pack install {} {}", shell_quote(first), trust))},
               {"codex_commands", words_of(codex_commands(catalogue, identity, first))}});
  return data;
}

}  // namespace

std::string catalogue_page(const Catalogue& catalogue) {
  // A browser hashes these with LF, whatever the checkout had.
  const std::string style = clean_text(embedded::text("catalogue/page.css"));
  const std::string script = clean_text(embedded::text("catalogue/page.js"));
  Json data = {{"generator", kGeneratorTag},
               {"style", style},
               {"style_hash", policy_hash(style)},
               {"script", script},
               {"script_hash", policy_hash(script)},
               {"marketplace", catalogue.marketplace},
               {"is_several", catalogue.packs.size() > 1},
               {"key_id", catalogue.signer ? catalogue.signer->id.str() : ""},
               {"public_key", catalogue.signer ? catalogue.signer->base64() : ""}};
  for (const CataloguePack& entry : catalogue.packs) {
    data["packs"].push_back(pack_data(catalogue, entry));
  }
  return embedded::filled("catalogue/page.html", data, html_text);
}

bool has_own_page(const os::Path& out) {
  const os::Path path = out / kCataloguePage;
  const os::Kind kind = os::status(path).kind;
  return kind == os::Kind::file ? !contains(os::read_file(path).bytes(), kGeneratorTag) : kind != os::Kind::missing;
}

}  // namespace ccgs::marketplace
