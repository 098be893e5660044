#pragma once

#include <ostream>
#include <string_view>

// Whole UTF-8 from a model. A character that could steer a terminal is spelled out, as in \u{1b}.
struct Visible {
  std::string_view text;
  bool keep_lines = false;
};

inline std::ostream& operator<<(std::ostream& out, Visible visible) {
  for (auto rest = visible.text; !rest.empty();) {
    const auto lead = static_cast<unsigned char>(rest.front());
    const auto character = rest.substr(0, lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
    rest.remove_prefix(character.size());
    unsigned c = lead < 0x80 ? lead : lead & 0x7fU >> character.size();
    for (const char byte : character.substr(1)) c = c << 6 | (static_cast<unsigned>(byte) & 0x3f);
    const bool steers = c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
                        (c >= 0x2066 && c <= 0x2069);
    if (steers && c != '\t' && !(visible.keep_lines && c == '\n')) {
      out << "\\u{" << std::hex << c << std::dec << '}';
    } else {
      out << character;
    }
  }
  return out;
}
