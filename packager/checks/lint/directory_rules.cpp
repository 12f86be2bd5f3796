// Rules that hold for every plugin that we emit, such as safe paths and the colour's contrast, are tested instead.
#include "lint/directory_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "bundle/layout.h"
#include "claude/frontmatter.h"
#include "claude/yaml.h"
#include "util/text.h"
#include "util/unicode.h"
#include "util/version.h"

namespace ccgs::lint {
namespace {

struct ImageSize {
  double width = 0;
  double height = 0;
};

/// Bytes past the end count as absent.
std::string field(std::string_view bytes, std::size_t offset, std::size_t count) {
  return std::string(bytes.substr(std::min(offset, bytes.size()), count));
}

std::uint32_t big_endian(const std::string& bytes) {
  std::uint32_t value = 0;
  for (const char c : bytes) {
    value = (value << 8U) | static_cast<unsigned char>(c);
  }
  return value;
}

std::uint32_t little_endian(const std::string& bytes) { return big_endian({bytes.rbegin(), bytes.rend()}); }

ImageSize pixels(std::uint32_t width, std::uint32_t height) {
  return {static_cast<double>(width), static_cast<double>(height)};
}

std::optional<ImageSize> jpeg_size(std::string_view bytes) {
  for (std::size_t at = 2; field(bytes, at, 1) == "\xff";) {
    const std::uint32_t marker = big_endian(field(bytes, at + 1, 1));
    if (marker >= 0xC0 && marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {  // a frame's start
      return pixels(big_endian(field(bytes, at + 7, 2)), big_endian(field(bytes, at + 5, 2)));
    }
    at += marker == 0xFF ? 1 : 2 + big_endian(field(bytes, at + 2, 2));
  }
  return std::nullopt;
}

ImageSize webp_size(std::string_view bytes) {
  constexpr std::uint32_t kFourteenBits = 0x3FFF;
  const auto number = [&](std::size_t offset, std::size_t count) { return little_endian(field(bytes, offset, count)); };
  if (field(bytes, 12, 4) == "VP8X") {
    return pixels(number(24, 3) + 1, number(27, 3) + 1);
  }
  if (field(bytes, 12, 4) == "VP8L") {
    return pixels((number(21, 4) & kFourteenBits) + 1, ((number(21, 4) >> 14U) & kFourteenBits) + 1);
  }
  return pixels(number(26, 2) & kFourteenBits, number(28, 2) & kFourteenBits);
}

double number_in(std::string_view text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return text.ends_with('%') ? 0 : value;
}

std::optional<ImageSize> svg_size(std::string_view bytes) {
  const std::size_t start = bytes.find("<svg");
  if (start == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string tag = replace_all(one_line(bytes.substr(start, bytes.find('>', start) - start)), "'", "\"");
  const auto attribute = [&](const std::string& name) {
    const std::size_t at = tag.find(" " + name + "=\"");
    const std::string rest = at == std::string::npos ? "" : tag.substr(at + name.size() + 3);
    return rest.substr(0, rest.find('"'));
  };
  const ImageSize stated{number_in(attribute("width")), number_in(attribute("height"))};
  const Strings box = split_list(attribute("viewBox"), " ,");
  return (stated.width <= 0 || stated.height <= 0) && box.size() == 4 ? ImageSize{number_in(box[2]), number_in(box[3])}
                                                                      : stated;
}

/// From the header of a PNG, JPEG, WebP or SVG. Empty unless `bytes` are what `extension` says.
std::optional<ImageSize> image_size(std::string_view bytes, std::string_view extension) {
  if (extension == ".png" && bytes.starts_with("\x89PNG")) {
    return pixels(big_endian(field(bytes, 16, 4)), big_endian(field(bytes, 20, 4)));
  }
  if ((extension == ".jpg" || extension == ".jpeg") && bytes.starts_with("\xff\xd8")) {
    return jpeg_size(bytes);
  }
  if (extension == ".webp" && bytes.starts_with("RIFF") && field(bytes, 8, 4) == "WEBP") {
    return webp_size(bytes);
  }
  return extension == ".svg" ? svg_size(bytes) : std::nullopt;
}

constexpr std::size_t kMebibyte = 1U << 20U;

class Rules {
 public:
  Rules(const FileTree& plugin, const model::Pack& pack, const model::Settings& settings, Diagnostics& diagnostics)
      : plugin_(plugin),
        pack_(pack),
        settings_(settings),
        diagnostics_(diagnostics),
        manifest_(parse_json(plugin.at(RelPath(bundle::kPluginManifest)).bytes(), "plugin.json")) {}

  void check_files(std::size_t zip_bytes) {
    const std::string hint = "list what the pack does not need in `source.exclude`";
    std::size_t total = 0;
    std::set<RelPath> entries;
    for (const auto& [path, file] : plugin_) {
      total += file.bytes().size();
      for (RelPath entry = path; !entry.is_root() && entries.insert(entry).second;) {
        entry = entry.parent();
      }
      if (has_item({bundle::kPluginHooksFile, ".app.json", bundle::kPluginServers}, path.str())) {
        refuse({"."}, fmt::format("a plugin with `{}`", path.str()), hint);
      }
      at_most(file.bytes().size(), 100 * kMebibyte, fmt::format("bytes in `{}`", path.str()), {"."}, hint);
      at_most(split(path.str(), '/').size(), 20, fmt::format("segments in `{}`", path.str()), {"."},
              "move the file to a shallower folder");
    }
    at_most(zip_bytes, 100'000'000, "bytes in the zip", {"."}, hint);
    at_most(total, 512 * kMebibyte, "bytes unpacked", {"."}, hint);
    at_most(entries.size(), 5000, "files and folders", {"."}, hint);
  }

  void check_listing() {
    const Json& interface = manifest_.at("interface");
    const std::string name = manifest_.at("name");
    if (!is_alnum(name.front())) {
      refuse(place_of("pack.name"), "a name that starts with `_`", "change `pack.name`");
    }
    if (!is_semver(manifest_.at("version").get<std::string>())) {
      refuse(place_of("pack.version"), fmt::format("the version `{}`, which is not semver", pack_.identity.version),
             "set `pack.version` to three numbers, such as `1.2.0`");
    }
    check_line(manifest_.at("version"), 64, "the version with its hash", "pack.version");
    check_length(manifest_.at("description"), 1024, "the description", "pack.description");
    check_line(interface.at("displayName"), 30, "the display name", "pack.display_name");
    check_line(interface.at("shortDescription"), 30, "the short description", "directory.summary");
    check_line(interface.at("developerName"), 80, "the author's name", "pack.author");
    if (const std::string url = interface.value("websiteURL", ""); !url.empty()) {
      const auto parts = split(url, '/');
      if (!url.starts_with("https://") || parts[2].empty() || contains(parts[2], "@")) {
        refuse(place_of("pack.homepage"), "a homepage that is not HTTPS, or that holds credentials",
               "change `pack.homepage`");
      }
      check_line(url, 1024, "the homepage", "pack.homepage");
    }
    for (const Json& prompt : interface.value("defaultPrompt", Json::array())) {
      check_line(prompt, 128, "the first prompt", "pack.start");
    }
    model::Settings any;
    const auto table = model::setting_table(any);
    if (const Strings& legal = std::ranges::find(table, "pack.category", &model::Setting::key)->legal;
        !has_item(legal, interface.at("category").get<std::string>())) {
      refuse({"."}, fmt::format("the category `{}`", pack_.identity.category),
             "set `pack.category` to " + code_list(legal, "or"));
    }
  }

  void check_icon() {
    if (!pack_.icon) {
      return;
    }
    const model::Document& icon = *pack_.icon;
    const std::string extension = icon.source.extension();
    const std::string hint = "use a square PNG, JPEG or WebP of 48 to 4096 pixels, or a square SVG of at least 48";
    const auto size = image_size(icon.file.bytes(), extension);
    if (!size) {
      refuse(icon.origin, "an icon that is not the image that its name says", hint);
    } else if (size->width != size->height || size->width < 48 || (extension != ".svg" && size->width > 4096)) {
      refuse(icon.origin, fmt::format("an icon of {} by {} pixels", size->width, size->height), hint);
    }
    at_most(icon.file.bytes().size(), 5 * kMebibyte, "bytes in the icon", icon.origin, "use a smaller image");
  }

  void check_skills() {
    bool has_skill = false;
    for (const auto& [path, file] : subtree(plugin_, RelPath(bundle::kPluginSkills))) {
      const auto segments = split(path.str(), '/');
      const auto skill = std::ranges::find(pack_.skills, segments[0], &model::Skill::name);
      const Place place = skill != pack_.skills.end() ? skill->origin : place_of("pack.name");
      if (segments.size() == 2 && path.name() == "SKILL.md") {
        has_skill = true;
        const std::string call = fmt::format("{}:{}", pack_.identity.name, segments[0]);
        at_most(call.size(), 64, fmt::format("characters in `{}`", call), place,
                "shorten the skill's name or `pack.name`");
        at_most(code_points(claude::Page(file.bytes(), place.file).text("description")).size(), 1024,
                "characters in a skill's description", place, "shorten it");
        if (skill != pack_.skills.end() && trim(skill->text.body).empty()) {
          refuse(place, "a skill with no text", "write its instructions below the frontmatter");
        }
      } else if (path.str() == fmt::format("{}/agents/openai.yaml", segments[0])) {
        check_labels(file, {place.file.substr(0, place.file.rfind('/') + 1) + "agents/openai.yaml"});
      }
    }
    if (!has_skill) {
      refuse({"."}, "a plugin with no skill", "add a skill or a command");
    }
  }

 private:
  void check_labels(const File& file, const Place& place) {
    // A file that cannot be parsed has no labels, and is refused for that.
    const Json labels =
        unless_it_fails([&] { return claude::parse_yaml(file.bytes()).value_or(Json()); }).value_or(Json());
    for (const std::string key : {"display_name", "short_description"}) {
      if (text_field(labels, {"interface", key}).empty()) {
        refuse(place, fmt::format("an openai.yaml without `interface.{}`", key), "add it, in valid YAML");
      }
    }
  }

  [[nodiscard]] Place place_of(const std::string& key) const {
    return settings_.origins.contains(key) ? settings_.origins.at(key) : Place{"."};
  }

  void check_length(const std::string& text, std::size_t limit, const std::string& what, const std::string& key) {
    at_most(code_points(text).size(), limit, "characters in " + what, place_of(key),
            fmt::format("set a shorter `{}`", key));
  }

  void check_line(const std::string& text, std::size_t limit, const std::string& what, const std::string& key) {
    check_length(text, limit, what, key);
    if (std::ranges::any_of(text, is_control)) {
      refuse(place_of(key), "a line break in " + what, fmt::format("set `{}` to one line", key));
    }
  }

  void at_most(std::size_t count, std::size_t limit, const std::string& what, const Place& place,
               const std::string& hint) {
    if (count > limit) {
      refuse(place, fmt::format("{} {}; the limit is {}", count, what, limit), hint);
    }
  }

  void refuse(const Place& place, const std::string& what, const std::string& hint) {
    diagnostics_.warning({.code = "directory-rule",
                          .place = place,
                          .message = "the public directory refuses " + what,
                          .hint = hint,
                          .notes = place.file == "." ? Strings{"in the pack " + pack_.identity.name} : Strings()});
  }

  const FileTree& plugin_;
  const model::Pack& pack_;
  const model::Settings& settings_;
  Diagnostics& diagnostics_;
  Json manifest_;
};

}  // namespace

void check_directory_rules(const FileTree& plugin, std::size_t zip_bytes, const model::Pack& pack,
                           const model::Settings& settings, Diagnostics& diagnostics) {
  Rules rules(plugin, pack, settings, diagnostics);
  rules.check_files(zip_bytes);
  rules.check_listing();
  rules.check_icon();
  rules.check_skills();
}

}  // namespace ccgs::lint
