#include "translate/markers.h"

#include <fmt/core.h>

#include <optional>

namespace ccgs::translate {
namespace {

constexpr std::string_view kMarkerName = "ccgs-pack:";

struct Marker {
  std::string words;
  TextSpan span;
  bool is_open_comment = false;  // the passage is inside the comment, where Claude Code does not take it for text
};

/// `span` with its whole line, if nothing else is on that.
TextSpan with_own_line(const RewritePass& pass, TextSpan span) {
  const std::string_view lead = pass.lead_of(span.begin);
  const std::string_view rest = pass.rest_from(span.end);
  return trim(lead).empty() && trim(rest).empty()
             ? TextSpan{span.begin - lead.size(), std::min(span.end + rest.size() + 1, pass.text.size())}
             : span;
}

std::optional<Marker> marker_at(RewritePass& pass, std::size_t name) {
  const std::string_view lead = trim_end(pass.lead_of(name));
  const std::size_t after = name + kMarkerName.size();
  const std::string_view rest = pass.rest_from(after);
  const bool is_page = pass.kind == TextKind::markdown;
  if (is_page ? !lead.ends_with("<!--") || pass.code_at(name) != nullptr : !has_item({"#", "//"}, trim(lead))) {
    return std::nullopt;
  }
  const std::size_t close = is_page ? rest.find("-->") : std::string_view::npos;
  const std::size_t begin = offset_in(pass.text, lead) + (is_page ? lead.rfind("<!--") : 0);
  const std::size_t end = after + (close == std::string_view::npos ? rest.size() : close + 3);
  return Marker{one_line(to_lower(trim(rest.substr(0, close)))), with_own_line(pass, {begin, end}),
                is_page && close == std::string_view::npos};
}

/// Pairs the markers of one text, which come in order.
class MarkerPairs {
 public:
  explicit MarkerPairs(const RewritePass& pass) : pass_(pass) {}

  void take(const Marker& marker) {
    const bool names_host = has_item({"only claude", "only codex"}, marker.words) && pass_.kind == TextKind::markdown;
    if (open_ && marker.words == closer()) {
      close(marker.span);
    } else if (open_) {
      complain(marker, fmt::format("this marker is inside a passage that `ccgs-pack: {}` must end first", closer()));
    } else if (marker.words != "off" && !names_host) {
      complain(marker, fmt::format("no passage starts with the marker `ccgs-pack: {}`", marker.words));
    } else {
      open_ = marker;
      const std::size_t end = marker.is_open_comment ? pass_.text.find("-->", marker.span.end) : kNowhere;
      if (end != kNowhere) {
        close(with_own_line(pass_, {end, end + 3}));
      }
    }
  }

  /// A passage with no end runs to the end of the text, and none of it is dropped.
  FoundMarkers finish() {
    if (open_) {
      complain(*open_, fmt::format("no `ccgs-pack: {}` ends this passage, so the rest stays as it is", closer()));
      found_.passages.push_back({open_->span, {pass_.text.size(), pass_.text.size()}});
    }
    return std::move(found_);
  }

 private:
  static constexpr std::size_t kNowhere = std::string_view::npos;

  [[nodiscard]] const char* closer() const { return open_ && open_->words == "off" ? "on" : "end"; }

  void close(TextSpan closing) {
    found_.passages.push_back({open_.value().span, closing, open_.value().words == "only claude"});
    open_.reset();
  }

  void complain(const Marker& marker, std::string message) {
    constexpr std::size_t kMostProblems = 20;
    if (found_.problems.size() < kMostProblems) {
      found_.problems.push_back(
          {.code = "bad-marker",
           .place = {"", line_at(pass_.text, marker.span.begin)},
           .message = std::move(message),
           .hint = "pair `off` with `on`, or in Markdown `only claude` or `only codex` with `end`"});
    }
  }

  const RewritePass& pass_;
  std::optional<Marker> open_;
  FoundMarkers found_;
};

}  // namespace

FoundMarkers find_markers(RewritePass& pass) {
  MarkerPairs pairs(pass);
  pass.for_each(kMarkerName, [&](std::size_t name) {
    if (const auto marker = marker_at(pass, name)) {
      pairs.take(*marker);
    }
  });
  return pairs.finish();
}

bool is_passage_marker(std::string_view comment) {
  return trim(comment.substr(std::string_view("<!--").size())).starts_with(kMarkerName);
}

void drop_markers(RewritePass& pass) {
  FoundMarkers found = find_markers(pass);
  pass.result.problems = std::move(found.problems);
  for (const MarkedPassage& passage : pass.kind == TextKind::markdown ? found.passages : decltype(found.passages)()) {
    pass.replace(passage.opening.begin, passage.is_for_claude ? passage.closing.begin : passage.opening.end, "");
    pass.replace(passage.closing.begin, passage.closing.end, "");
  }
}

}  // namespace ccgs::translate
