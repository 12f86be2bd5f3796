#include "calls/name_pattern.h"

#include <algorithm>
#include <bitset>
#include <vector>

#include "util/text.h"

namespace ccgs::calls {
namespace {

constexpr std::size_t kPlaces = 256;
using Bytes = std::bitset<256>;
/// For each place in the name at which a part of the pattern starts, the places at which it can end.
using Spans = std::vector<std::bitset<kPlaces>>;

class PatternReader {
 public:
  PatternReader(std::string_view pattern, std::string_view name) : rest_(pattern), name_(name.substr(0, kPlaces - 1)) {}

  std::optional<bool> finds() {
    const Spans spans = read_choices(0);
    return is_valid_ && rest_.empty() ? std::optional(std::ranges::any_of(spans, &Spans::value_type::any))
                                      : std::nullopt;
  }

 private:
  bool take(std::string_view text) {
    const bool is_next = rest_.starts_with(text);
    rest_.remove_prefix(is_next ? text.size() : 0);
    return is_next;
  }

  char take_character() {
    is_valid_ = is_valid_ && !rest_.empty();
    const char c = rest_.empty() ? '\0' : rest_.front();
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    return c;
  }

  /// The spans of `length` characters that start where `fits` says.
  template <typename Fits>
  [[nodiscard]] Spans where(std::size_t length, const Fits& fits) const {
    Spans spans(name_.size() + 1);
    for (std::size_t at = 0; at + length < spans.size(); ++at) {
      spans[at][at + length] = fits(at);
    }
    return spans;
  }

  [[nodiscard]] Spans anywhere() const {
    return where(0, [](std::size_t /*at*/) { return true; });
  }

  [[nodiscard]] Spans one_of(const Bytes& bytes) const {
    return where(1, [&](std::size_t at) { return bytes[static_cast<unsigned char>(name_[at])]; });
  }

  static Spans either(Spans one, const Spans& other) {
    std::ranges::transform(one, other, one.begin(), std::bit_or());
    return one;
  }

  static Spans in_turn(const Spans& first, const Spans& second) {
    Spans both(first.size());
    for (std::size_t start = 0; start < first.size(); ++start) {
      for (std::size_t middle = start; middle < first.size() && first[start].any(); ++middle) {
        if (first[start][middle]) {
          both[start] |= second[middle];
        }
      }
    }
    return both;
  }

  Spans read_choices(int depth) {
    constexpr int kDeepest = 32;
    is_valid_ = is_valid_ && depth < kDeepest;
    Spans choices(name_.size() + 1);
    do {
      Spans sequence = anywhere();
      while (is_valid_ && !rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
        sequence = in_turn(sequence, read_repeats(read_atom(depth)));
      }
      choices = either(std::move(choices), sequence);
    } while (take("|"));
    return choices;
  }

  Spans read_repeats(const Spans& atom) {
    const std::string_view counts = rest_.starts_with('{') ? rest_.substr(1, rest_.find('}') - 1) : "";
    const auto counted = parse_int(counts.substr(0, counts.find(',')));
    if (!counted && !contains("*+?", rest_.empty() ? "x" : rest_.substr(0, 1))) {
      return atom;
    }
    const int all = static_cast<int>(name_.size()) + 1;
    const int least = counted.value_or(rest_.front() == '+' ? 1 : 0);
    const int most = counted ? parse_int(counts.substr(counts.find(',') + 1)).value_or(std::max(least, all))
                     : rest_.front() == '?' ? 1
                                            : all;
    rest_.remove_prefix(counted ? std::min(counts.size() + 2, rest_.size()) : 1);
    take("?");
    Spans spans = anywhere();
    for (int count = 0; count < std::min(most, all); ++count) {
      spans = in_turn(spans, count < least ? atom : either(anywhere(), atom));
    }
    return spans;
  }

  Spans read_atom(int depth) {
    const auto is_word_at = [&](std::size_t at) { return at < name_.size() && is_word(name_[at]); };
    if (const bool wants_edge = take("\\b"); wants_edge || take("\\B")) {
      return where(0, [&](std::size_t at) { return (is_word_at(at - 1) != is_word_at(at)) == wants_edge; });
    }
    if (const bool is_start = take("^"); is_start || take("$")) {
      return where(0, [&](std::size_t at) { return at == (is_start ? 0 : name_.size()); });
    }
    is_valid_ = is_valid_ && !contains("*+?", rest_.substr(0, 1));
    return take("(") ? read_group(depth) : one_of(take(".") ? ~Bytes() : take("[") ? read_class() : read_bytes());
  }

  Spans read_group(int depth) {
    const bool looks_back = rest_.starts_with("?<=") || rest_.starts_with("?<!");
    const bool is_wanted = take("?=") || take("?<=");
    const bool looks = is_wanted || take("?!") || take("?<!");
    if (!looks && !take("?:") && take("?<")) {
      take(leading_run(rest_, is_word));
      is_valid_ = is_valid_ && take(">");
    }
    const Spans inner = read_choices(depth + 1);
    is_valid_ = is_valid_ && take(")");
    return !looks ? inner : where(0, [&](std::size_t at) {
      const bool ends_here = std::ranges::any_of(inner, [&](const auto& ends) { return ends[at]; });
      return (looks_back ? ends_here : inner[at].any()) == is_wanted;
    });
  }

  Bytes read_class() {
    const bool is_negated = take("^");
    Bytes bytes;
    while (is_valid_ && !take("]")) {
      const Bytes low = read_bytes();
      const bool is_range = low.count() == 1 && !rest_.starts_with("-]") && take("-");
      const Bytes high = is_range ? read_bytes() : low;
      for (std::size_t c = 0, is_inside = 0; is_range && high.count() == 1 && !high[c]; ++c) {
        bytes[c] = bytes[c] || (is_inside |= low[c] ? 1U : 0U) != 0;
      }
      bytes |= low | high;
    }
    return is_negated ? ~bytes : bytes;
  }

  /// One character, or an escape such as `\w`.
  Bytes read_bytes() {
    const bool is_escape = take("\\");
    const char c = take_character();
    is_valid_ = is_valid_ && !(is_escape && (is_digit(c) || c == 'k'));
    const std::size_t kind = is_escape ? std::string_view("wWdDsS").find(c) : std::string_view::npos;
    Bytes bytes;
    for (std::size_t byte = 0; kind != std::string_view::npos && byte < bytes.size(); ++byte) {
      bytes[byte] = (kind < 2 ? is_word : kind < 4 ? is_digit : is_space)(static_cast<char>(byte)) == (kind % 2 == 0);
    }
    return kind == std::string_view::npos ? bytes.set(static_cast<unsigned char>(c)) : bytes;
  }

  std::string_view rest_;
  std::string_view name_;
  bool is_valid_ = true;
};

}  // namespace

std::optional<bool> pattern_finds(std::string_view pattern, std::string_view name) {
  return PatternReader(pattern, name).finds();
}

}  // namespace ccgs::calls
