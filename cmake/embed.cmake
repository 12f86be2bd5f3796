# Writes OUTPUT, a C++ file in which ccgs::NAME::entries() gives the bytes of FILES.
set(rows "")
foreach(file IN LISTS FILES)
  file(READ "${file}" hex HEX)
  file(SIZE "${file}" size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND rows "      {\"${file}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"${NAME}/${NAME}.h\"

std::span<const ccgs::embedded::Entry> ccgs::${NAME}::entries() {
  static constexpr embedded::Entry kEntries[] = {
${rows}      {}};  // C++ has no empty array
  return {kEntries, std::size(kEntries) - 1};
}
")
