// The status as one page, with no script and nothing to fetch. The runner has no room for a template library.
#include <fmt/core.h>

#include "studio/evidence_files.h"
#include "studio/status.h"
#include "util/html.h"

namespace ccgs::studio {
namespace {

constexpr std::size_t kLargestImage = 2U << 20U;
constexpr std::size_t kMostImageBytes = 16U << 20U;
constexpr std::size_t kUnfoldedStories = 8;

constexpr std::string_view kBoardStyle = R"(
:root{color-scheme:light dark;--page:#f4f5f7;--card:#fff;--text:#1c2128;--soft:#57606a;--line:#d4d9df;--accent:#1d4ed8;--good:#116329;--bad:#b42318;--warn:#7d4e00}
@media(prefers-color-scheme:dark){:root{--page:#0f1318;--card:#1a2028;--text:#e6edf3;--soft:#9ba7b4;--line:#343d48;--accent:#8ab4ff;--good:#6fdd8b;--bad:#ff938a;--warn:#e3b341}}
*{box-sizing:border-box}
body{margin:0 auto;padding:24px 16px;max-width:1280px;background:var(--page);color:var(--text);font:15px/1.45 system-ui,sans-serif;overflow-wrap:anywhere}
h1{margin:0;font-size:26px}h2{margin:0 0 8px;font-size:16px}h3{margin:0;font-size:15px}p{margin:4px 0}ul{margin:6px 0 0;padding-left:18px}
small,dt,.soft{color:var(--soft)}small{display:block;font-size:12.5px}
.stages{display:flex;flex-wrap:wrap;gap:6px;margin:14px 0;padding:0;list-style:none}
.stages li{flex:1 1 auto;padding:5px 10px;border:1px solid var(--line);border-radius:6px;text-align:center;color:var(--soft)}
.stages [aria-current]{border-color:var(--accent);background:var(--accent);color:var(--card);font-weight:600}
.panels,.columns{display:grid;gap:14px;margin-bottom:14px;grid-template-columns:repeat(auto-fit,minmax(min(100%,270px),1fr))}
.columns{align-items:start;margin-top:22px}
.panel,article{padding:14px;border:1px solid var(--line);border-radius:8px;background:var(--card)}
article{margin-bottom:10px}article img{display:block;width:100%;margin-top:8px;border:1px solid var(--line);border-radius:4px}
dl{display:grid;grid-template-columns:max-content 1fr;gap:5px 14px;margin:0}dd{margin:0}
.good{color:var(--good)}.bad{color:var(--bad)}.warn{color:var(--warn)}.standing{font-weight:600}
summary{margin-bottom:10px;color:var(--accent);cursor:pointer}
)";

std::string escaped(std::string_view text) { return html_text(shown(text, 600)); }

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (std::size_t byte = 0; byte < 3; ++byte) {
      bits = bits << 8U | (byte < group.size() ? static_cast<unsigned char>(group[byte]) : 0U);
    }
    for (std::size_t digit = 0; digit < 4; ++digit) {
      text += digit <= group.size() ? kDigits[bits >> (18 - 6 * digit) & 63U] : '=';
    }
  }
  return text;
}

std::string panel(std::string_view title, const std::string& body) {
  return fmt::format("<section class=\"panel\"><h2>{}</h2>{}</section>\n", title, body);
}

class Board {
 public:
  explicit Board(const Status& status)
      : status_(status),
        stories_(evidence_of(status, list_of(status.stories, [](const Story& one) { return &one; }))) {}

  std::string page() {
    std::string stages;
    for (const std::string_view stage : kStages) {
      stages +=
          fmt::format("<li{}>{}</li>", stage == status_.settings.stage.value ? " aria-current=\"step\"" : "", stage);
    }
    const std::string time = timestamp();
    return fmt::format(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n{0}\n"
        "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';style-src 'unsafe-inline';img-src "
        "data:\">\n"
        "<title>{1}: studio board</title>\n<style>{2}</style>\n"
        "<header><h1>{1}</h1><small>Studio board, as of {3} {4} UTC</small></header>\n"
        "<main>\n<ol class=\"stages\" aria-label=\"Stage\">{5}</ol>\n<div "
        "class=\"panels\">\n{6}</div>\n{7}{8}</main>\n</html>\n",
        kBoardMark, escaped(name_of(status_.game.root())), kBoardStyle, time.substr(0, 10), time.substr(11, 5), stages,
        panels(), problems(), columns());
  }

 private:
  [[nodiscard]] std::string panels() const {
    const NextStep next = next_step(status_);
    std::string work;
    for (const auto& [name, value] : status_.work()) {
      work += fmt::format("<dt>{}</dt><dd>{}</dd>", name, escaped(value));
    }
    auto values = status_.values();
    values.emplace_back("Story gate", read_gate(status_.game));
    std::array<std::string, 2> lists;
    for (std::size_t at = 0; at < values.size(); ++at) {
      const Setting& setting = values[at].second;
      lists.at(2 * at / values.size()) += fmt::format("<dt>{}</dt><dd>{}<small>{}</small></dd>", values[at].first,
                                                      setting.value.empty() ? "not set" : escaped(setting.value),
                                                      escaped(setting.value.empty() ? "" : setting.origin));
    }
    return panel("Next step",
                 fmt::format("<p><b>{}</b></p><p class=\"soft\">Done when {}</p>{}", escaped(next.step),
                             escaped(next.done_when),
                             next.skill.empty() ? "" : fmt::format("<p>Skill: <code>{}</code></p>", next.skill))) +
           panel("Work in hand", "<dl>" + work + "</dl>") + panel("Settings", "<dl>" + lists[0] + "</dl>") +
           panel("More settings", "<dl>" + lists[1] + "</dl>");
  }

  [[nodiscard]] std::string problems() const {
    Strings all = status_.settings.problems;
    if (const std::size_t count = Closures(status_.game).unproven(status_.stories).size(); count > 0) {
      all.push_back(fmt::format("Closed stories with no closure receipt: {}", count));
    }
    for (const std::string& story : open_but_done(status_.game, status_.game.text(kSprintFile))) {
      all.push_back(fmt::format("{} calls {} done, and it is open", kSprintFile, story));
    }
    std::string items;
    for (const std::string& problem : all) {
      items += fmt::format("<li>{}.</li>", escaped(problem));
    }
    return items.empty() ? "" : panel("Needs attention", "<ul class=\"warn\">" + items + "</ul>");
  }

  std::string columns() {
    if (stories_.empty()) {
      return fmt::format("<p class=\"soft\">There are no stories in {}/ yet.</p>\n", kEpics);
    }
    constexpr std::array kNames = {"To do", "Under way", "Blocked", "Closed"};
    std::string text;
    for (std::size_t column = 0; column < kNames.size(); ++column) {
      std::string cards;
      std::size_t count = 0;
      for (const StoryEvidence& found : stories_) {
        const Story& story = *found.story;
        if (column == (!story.is_open() ? 3U : story.is_blocked() ? 2U : story.is_under_way() ? 1U : 0U)) {
          cards += (count++ == kUnfoldedStories ? "<details><summary>The others</summary>\n" : "") + card(found);
        }
      }
      text +=
          fmt::format("<section><h2>{} <span class=\"soft\">{}</span></h2>\n{}{}</section>\n", kNames.at(column), count,
                      count == 0 ? "<p class=\"soft\">None</p>" : cards, count > kUnfoldedStories ? "</details>" : "");
    }
    return "<div class=\"columns\">\n" + text + "</div>\n";
  }

  std::string card(const StoryEvidence& found) {
    const Story& story = *found.story;
    std::string items;
    for (const Need& need : story.is_open() && found.receipts.empty() ? found.needs : std::vector<Need>()) {
      items += fmt::format("<li class=\"soft\">Needs for {}</li>", escaped(need.str()));
    }
    const Receipt* image = nullptr;
    for (const Receipt& receipt : found.receipts) {
      items += fmt::format("<li>{}</li>", escaped(receipt_line(receipt)));
      image = receipt.kind == "screenshot" && receipt.faults.empty() ? &receipt : image;
    }
    for (const Reason& reason : found.reasons) {
      items += fmt::format("<li class=\"{}\">{}</li>", reason.blocks ? "bad" : "warn",
                           escaped(replace_all(reason.text, receipt_folder(story.path) + "/", "")));
    }
    return fmt::format(
        "<article><h3>{}</h3><small>{}</small><p>{} · <span class=\"standing {}\">{}</span></p>{}{}</article>\n",
        escaped(story.title()), escaped(story.path.substr(kEpics.size() + 1)),
        escaped(story.status.empty() ? "No status" : shown(story.status, 60)),
        found.is_sound          ? "good"
        : found.reasons.empty() ? "soft"
                                : "bad",
        found.standing, items.empty() ? "" : "<ul>" + items + "</ul>", image == nullptr ? "" : picture(*image));
  }

  std::string picture(const Receipt& receipt) {
    const std::uint64_t size = os::target_status(status_.game.at(receipt.file())).size;
    const std::string bytes = size <= std::min(kLargestImage, image_room_) ? status_.game.bytes(receipt.file()) : "";
    const std::string ending = image_ending(bytes);
    if (!has_item({".png", ".jpg", ".gif", ".webp", ".bmp"}, ending)) {
      return fmt::format("<small>Not shown here: {}</small>", escaped(name_of(receipt.file())));
    }
    image_room_ -= bytes.size();
    return fmt::format("<img alt=\"{}\" src=\"data:image/{};base64,{}\">", escaped(receipt_line(receipt)),
                       ending == ".jpg" ? "jpeg" : ending.substr(1), base64(bytes));
  }

  const Status& status_;
  std::vector<StoryEvidence> stories_;
  std::size_t image_room_ = kMostImageBytes;
};

}  // namespace

std::string board_page(const Status& status) { return Board(status).page(); }

}  // namespace ccgs::studio
