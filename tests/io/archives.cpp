// Compressed files and archives, made here with libarchive's writers.
#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

#include "gabp/io.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/table.hpp"

using namespace gabp;
using namespace gabp::test;

namespace {

const std::string banner = "%%MatrixMarket matrix coordinate real symmetric\n";
const std::string matrix_text = banner + "2 2 3\n1 1 6\n2 1 -1\n2 2 5\n";
const std::string rhs_text = "%%MatrixMarket matrix array real general\n2 1\n7\n8\n";
const Table matrix_table{{6, -1}, {-1, 5}};

struct Member {
  std::string name;
  std::string text;
  int repeats = 1;  ///< Of `text`, after `head`.
  std::string head{};
};

std::string pack(const char* format, const char* filter, const std::vector<Member>& members,
                 const char* options = "") {
  std::string bytes(1 << 22, '\0');
  std::size_t used = 0;
  archive* const writer = archive_write_new();
  REQUIRE(archive_write_set_format_by_name(writer, format) == ARCHIVE_OK);
  if (filter != nullptr) REQUIRE(archive_write_add_filter_by_name(writer, filter) == ARCHIVE_OK);
  REQUIRE(archive_write_set_options(writer, options) == ARCHIVE_OK);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  for (const Member& member : members) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, member.name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(member.head) + std::ssize(member.text) * member.repeats);
    archive_write_header(writer, entry);
    if (!member.head.empty()) archive_write_data(writer, member.head.data(), member.head.size());
    for (int k = 0; k < member.repeats; ++k)
      archive_write_data(writer, member.text.data(), member.text.size());
    archive_entry_free(entry);
  }
  REQUIRE(archive_write_free(writer) == ARCHIVE_OK);
  return bytes.substr(0, used);
}

System system_from(const std::string& bytes) { return read_system(Scratch().write("packed", bytes)); }

std::string refusal_of(const std::string& bytes) {
  return refusal([&] { return system_from(bytes); });
}

}  // namespace

TEST_CASE("compressed files are known by their content, and refused when cut short") {
  for (const char* filter : {"gzip", "bzip2", "xz", "zstd"}) {
    INFO(filter);
    const std::string bytes = pack("raw", filter, {{"a", matrix_text}});
    CHECK(table_of(system_from(bytes).matrix) == matrix_table);
    CHECK_MENTIONS(refusal_of(bytes.substr(0, bytes.size() / 2)), "truncated");
    CHECK_MENTIONS(refusal_of(bytes.substr(0, bytes.size() - 2)), "truncated");
    CHECK(read_columns(Scratch().write("b", pack("raw", filter, {{"b", "7\n8\n"}})), 2).values[1] == 8);
  }
}

TEST_CASE("a long compressed file that is cut short stops every thread") {
  const std::string bytes = pack("raw", "gzip", {{"a", "1 1 1\n2 1 1\n", 200'000, banner + "2 2 400000\n"}});
  const Scratch scratch;
  CHECK(table_of(read_matrix(scratch.write("a", bytes), {.threads = 4})) == Table{{2e5, 2e5}, {2e5, 0}});
  // zlib misses a cut that falls exactly between two reads, and then the count of entries finds it.
  for (const std::size_t kept : {bytes.size() / 3, bytes.size() / 2}) {
    const std::string cut = scratch.write("a", bytes.substr(0, kept));
    CHECK_MENTIONS(refusal([&] { return read_matrix(cut, {.threads = 4}); }), "truncated");
  }
}

TEST_CASE("a changed digit inside gzip data is caught by its checksum") {
  for (const char* format : {"raw", "ustar"}) {
    std::string bytes = pack(format, "gzip", {{"a/a.mtx", matrix_text}}, "gzip:compression-level=0");
    CHECK(table_of(system_from(bytes).matrix) == matrix_table);
    bytes.at(bytes.find("2 2 5") + 4) = '9';
    CHECK_MENTIONS(refusal_of(bytes), "damaged");
  }
}

TEST_CASE("a collection archive gives its matrix and its own b, in any order") {
  std::vector<Member> members{{"pair_b/pair_b_coord.mtx", "junk"},
                              {"pair_b/pair_b_b.mtx", rhs_text},
                              {"pair_b/._pair_b.mtx", "junk"},
                              {"pair_b/pair_b.mtx", matrix_text},
                              {"pair_b/readme.txt", "junk"}};
  for (const char* format : {"ustar", "zip"}) {
    std::ranges::reverse(members);
    const std::string bytes = pack(format, format[0] == 'u' ? "gzip" : nullptr, members);
    const System system = system_from(bytes);
    CHECK(table_of(system.matrix) == matrix_table);
    CHECK(system.rhs.value().values == std::vector<double>{7, 8});
    CHECK(read_columns(Scratch().write("b", bytes), 2).values == std::vector<double>{7, 8});
  }
}

TEST_CASE("an archive must hold exactly one matrix") {
  CHECK_FALSE(system_from(pack("ustar", "xz", {{"k.mtx", matrix_text}, {"other_b.mtx", rhs_text}})).rhs);
  CHECK_MENTIONS(refusal_of(pack("ustar", nullptr, {{"k.mtx", matrix_text}, {"m.mtx", matrix_text}})),
                 "ambiguous");
  CHECK_MENTIONS(refusal_of(pack("ustar", "gzip", {{"k/k.rb", "junk"}})), "holds no matrix");
}

TEST_CASE("a faulty b is named by its member, and matters only when it is wanted") {
  const std::string bytes =
      pack("ustar", "gzip", {{"k/k_b.mtx", rhs_text + "9\n"}, {"k/k.mtx", matrix_text}});
  CHECK_MENTIONS(refusal_of(bytes), "packed(k/k_b.mtx), line 5");
  CHECK(table_of(read_matrix(Scratch().write("packed", bytes))) == matrix_table);
}

TEST_CASE("runaway archives are refused") {
  const Member filler{"k/k.txt", std::string(1 << 20, ' ') + "\n", 40, banner + "2 2 3\n"};
  CHECK_MENTIONS(refusal_of(pack("ustar", "zstd", {filler})), "expands");
  CHECK_MENTIONS(refusal_of(pack("raw", "zstd", {filler})), "expands");
  CHECK_MENTIONS(refusal_of(filler.head + std::string(34 << 20, '\n')), "blank space");
}

TEST_CASE("what is not a readable file is refused") {
  const Scratch scratch;
  CHECK_MENTIONS(refusal([&] { return read_matrix(scratch.path("none.mtx")); }), "none.mtx: cannot open");
  CHECK_MENTIONS(refusal([&] { return read_matrix(scratch.path(".")); }), "directory");
  CHECK_MENTIONS(refusal_of(""), "empty");
}
