// Each kind of text that users bring, with its right outcome.
#include <algorithm>
#include <cmath>

#include "gabp/io.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/table.hpp"

using namespace gabp;
using namespace gabp::test;
using namespace std::string_literals;

namespace {

const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
const std::string general = "%%MatrixMarket matrix coordinate real general\n";
const std::string array = "%%MatrixMarket matrix array real general\n";
const std::string lower = "3 3 5\n1 1 8\n2 1 -2\n2 2 9\n3 2 3\n3 3 7\n";

Matrix matrix_from(const std::string& text, const ReadOptions& options = {}) {
  return read_matrix(Scratch().write("in.mtx", text), options);
}

Columns columns_from(const std::string& text, Index rows = 3) {
  return read_columns(Scratch().write("in.csv", text), rows);
}

struct Fault {
  std::string text;
  int line;
  std::string cause;
};

template <class Read>
void check_faults(const std::string& file, const Read& read, const std::vector<Fault>& faults) {
  for (const Fault& fault : faults) {
    INFO(fault.text.substr(0, 200));
    const std::string said = refusal([&] { return read(fault.text); });
    CHECK_MENTIONS(said, file + ", line " + std::to_string(fault.line) + ": ");
    CHECK_MENTIONS(said, fault.cause);
  }
}

}  // namespace

TEST_CASE("one matrix reads alike in every layout") {
  const std::string both = "3 3 7\n3 3 7\n1 2 -2\n2 1 -2\n2 2 9\n3 2 3\n1 1 8\n2 3 3\n";
  const std::string lone_zero = general + "3 3 8\n3 1 0\n" + both.substr(6);
  const std::string long_comment = symmetric + std::string(300'000, '%') + "\n" + lower;
  const std::vector<std::string> layouts{
      symmetric + lower,
      symmetric + both,
      general + both,
      symmetric + "3 3 5\n1 1 8\n1 2 -2\n2 2 9\n2 3 3\n3 3 7",
      symmetric + "3 3 5\n1 1 8\n1 2 -2\n2 2 9\n3 2 3\n3 3 7\n",
      symmetric + "3 3 6\n1 1 8\n1 2 -2\n2 1 -2\n2 2 9\n3 2 3\n3 3 7\n",
      symmetric + "3 3 7\n1 1 5\n2 1 -1\n2 2 9\n3 2 3\n3 3 7\n2 1 -1\n1 1 3\n",
      lone_zero,
      general + "3 3 7\n3 3 7\n1 2 -2\n2 1 -2.0000000000000004\n2 2 9\n3 2 3\n1 1 8\n2 3 3\n",
      symmetric + "3.0 3.0 5e0\n1.0 1. 8\n2.00e+00 +1 -2\n02 2 9\n0.3D+01 2 3\n3 3 7\n",
      array + "3 3\n8\n-2\n0\n-2\n9\n3\n0\n3\n7\n",
      "%%MatrixMarket matrix array double symmetric\n3 3\n8\n-2\n-0\n9\n3\n7\n"s,
      "%%MATRIXMARKET Matrix\tCOORDINATE   Integer Symmetric  \n" + lower,
      "\n% made today\n  %% MatrixMarket matrix coordinate float hermitian\n" + lower,
      "%MatrixMarket matrix coordinate real symmetric % a note\n" + lower,
      "% Matrix Market export\n" + symmetric + lower,
      "\xEF\xBB\xBF" + symmetric + "3 3 5\r\n1 1 8\r\n2 1 -2\r2 2 9\r\r\n3 2 3\r\n3 3 7\r",
      symmetric + "%\n\n # n\n\t3\t3 5 %\n\n1 1 8%x\n%\n 2\t1\t-2 \n2 2 9 # y\n3 2 3\n3 3 7\n\n% end",
      long_comment};
  for (const std::string& text : layouts) {
    INFO(text.substr(0, 200));
    CHECK(table_of(matrix_from(text)) == Table{{8, -2, 0}, {-2, 9, 3}, {0, 3, 7}});
  }
}

TEST_CASE("numbers read as C and Fortran print them") {
  const std::vector<std::pair<std::string, double>> spellings{
      {"+2.5", 2.5},
      {"-.25", -0.25},
      {"4.", 4},
      {"25E-001", 2.5},
      {"0.25D+03", 250},
      {"-2.5d-1", -0.25},
      {"2.5Q2", 250},
      {"0.25E 03", 250},
      {"0.25+101", 0.25e101},
      {"-0.25-101", -0.25e-101},
      {"0x1.8p+1", 3},
      {"-0X1P-2", -0.25},
      {"4.9406564584124654e-324", 0x1p-1074},
      {"1e-400", 0},
      {"123456789012345678901234567890", 123456789012345678901234567890.0},
      {"0.1" + std::string(500, '0') + "1", 0.1}};
  for (const auto& [word, value] : spellings) {
    INFO(word);
    CHECK(matrix_from((symmetric + "1 1 1\n1 1 ").append(word)).diagonal()[0] == value);
  }
  for (const char* word :
       {"1.5-2", "1-100", "1.5e", "1.5.2", "--1", "+-1", "1e+-2", ".", "0x", "1_000", "1/2"}) {
    CHECK_MENTIONS(refusal([&] { return matrix_from(symmetric + "1 1 1\n1 1 " + word); }), "not a number");
  }
  for (const char* word : {"nan", "-NaN", "nan(ind)", "+Infinity", "-inf", "1e999", "1.#INF", "1.0+999"}) {
    CHECK_MENTIONS(refusal([&] { return matrix_from(symmetric + "1 1 1\n1 1 " + word); }), "not a finite");
  }
}

TEST_CASE("a graph is read only for its Laplacian") {
  const std::string graph = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 4\n1 1\n2 1\n1 2\n2 3\n";
  CHECK(table_of(matrix_from(graph, {.laplacian = 1})) == Table{{2, -1, 0}, {-1, 3, -1}, {0, -1, 2}});
  CHECK_MENTIONS(refusal([&] { return matrix_from(graph); }), "--laplacian");
}

TEST_CASE("rows of known values are accepted") {
  CHECK(table_of(matrix_from(array + "2 2\n1\n-1\n0\n4\n")) == Table{{1, 0}, {-1, 4}});
}

TEST_CASE("a faulty matrix is refused with its file, line and cause") {
  check_faults("in.mtx", [](const std::string& text) { return matrix_from(text); },
               {{"% hello\n" + lower, 2, "banner"},
                {"% only this\n", 1, "no banner and no data"},
                {"Title  KEY\n 4 1 1 2 0\nrsa 3 3 5 0\n(16I5)\n", 1, "Harwell-Boeing"},
                {"MATLAB 5.0 MAT-file\0\0"s, 1, "MATLAB file"},
                {"\xFF\xFE%\0%\0"s, 1, "UTF-16"},
                {"\x7F"
                 "ELF\0\0"s,
                 1, "binary"},
                {"%%MatrixMarket matrix coordinate real\n" + lower, 1, "symmetry is missing"},
                {"%%MatrixMarket matrix sparse real general\n" + lower, 1, "'sparse'"},
                {"%%MatrixMarket matrix coordinate real general symmetric\n" + lower, 1, "goes on"},
                {"%%MatrixMarket matrix coordinate complex hermitian\n" + lower, 1, "complex"},
                {"%%MatrixMarket matrix coordinate real skew-symmetric\n" + lower, 1, "not symmetric"},
                {symmetric, 1, "truncated"},
                {symmetric + "3 3\n", 2, "size line"},
                {symmetric + "3 3 -1\n", 2, "size line"},
                {array + "3 3 9\n", 2, "size line"},
                {general + "3 2 0\n", 2, "not square"},
                {symmetric + "3 3 2\n1 1 1\n", 3, "ends after 1 entries"},
                {symmetric + "3 3 1\n1 1 1\n\n2 2 1\n", 5, "more entries"},
                {symmetric + "3 3 2\n1 1 1\n2 2", 4, "too few"},
                {symmetric + "3 3 2\n1 1\n2 2 1 1\n", 3, "too few"},
                {symmetric + "3 3 1\n1 1 1 0\n", 3, "too many"},
                {array + "2 2\n1 2\n2 1\n", 3, "too many"},
                {symmetric + "3 3 2\r\n1 1 1\r\n1 0 1\r\n", 4, "zero-based"},
                {symmetric + "3 3 1\n4 1 1\n", 3, "outside"},
                {symmetric + "3 3 1\n1 -1 1\n", 3, "outside"},
                {symmetric + "3 3 1\n18446744073709551617 1 1\n", 3, "outside"},
                {symmetric + "3 3 1\n1.5 1 1\n", 3, "whole number"},
                {symmetric + "3 3 1\n1 1 2,5\n", 3, "comma"},
                {symmetric + "3 3 1\n1 1 *******\n", 3, "Fortran"},
                {symmetric + "3 3 1\n1 1 \xE2\x88\x92"
                             "1\n",
                 3, "ASCII"},
                {general + lower, 6, "only one triangle"},
                {symmetric + "2 2 2\n1 2 1\n%\n2 1 3\n", 5, "entry (2, 1) is 3 but entry (1, 2) is 1"},
                {array + "2 2\n5\n\n1\n2\n5\n", 5, "not symmetric"}});
}

TEST_CASE("false promises and endless text are refused") {
  check_faults("in.mtx", [](const std::string& text) { return matrix_from(text, {.memory_limit = 1 << 30}); },
               {{symmetric + "3000000000 3000000000 1\n1 1 1\n", 2, "2^31"},
                {symmetric + "3 3 1e30\n1 1 1\n", 2, "2^31"},
                {array + "100000 100000\n1\n", 2, "2^31"},
                {symmetric + "50000000 50000000 1\n1 1 1\n", 2, "empty rows"},
                {symmetric + "9 9 2000000000\n1 1 1\n", 2, "memory"},
                {symmetric + "9 9 1000000\n1 1 1\n", 3, "ends after"},
                {symmetric + "1 1 1\n" + std::string(17 << 20, '1'), 3, "longer than"}});
}

TEST_CASE("lines are counted across blocks and threads") {
  constexpr int size = 100'000;
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string text = symmetric + "100000 100000 100000\n";
    for (int i = 1; i < size; ++i) {
      const std::string word = std::to_string(i) + " ";
      text.append(word).append(word).append(word).append(end).append(i % 1000 == 0 ? end : "");
    }
    for (const int threads : {1, 3}) {
      const Matrix a = matrix_from(text + "100000 100000 100000", {.threads = threads});
      int right = 0;
      for (int i = 0; i < size; ++i) right += a.diagonal()[i] == i + 1;
      CHECK(right == size);
      CHECK_MENTIONS(refusal([&] { return matrix_from(text + "1 1 x", {.threads = threads}); }),
                     "line 100101:");
      const std::string endless = text + std::string(17 << 20, '1');
      CHECK_MENTIONS(refusal([&] { return matrix_from(endless, {.threads = threads}); }),
                     "line 100101: the line is longer");
      const std::string early_fault = std::string(text).replace(text.find("50001 "), 1, "x");
      CHECK_MENTIONS(refusal([&] { return matrix_from(early_fault, {.threads = threads}); }), "line 50053:");
    }
  }
}

TEST_CASE("one vector reads alike in every form") {
  for (const std::string& text : {
           array + "3 1\n0.5\n0\n-4\n",
           array + "1 3\n0.5\n0\n-4\n",
           array + "3 1\n0.5 0\n-4\n",
           general + "3 1 3\n3 1 -1\n1 1 0.5\n3 1 -3\n",
           general + "1 3 2\n1 3 -4\n1 1 0.5\n",
           "%%MatrixMarket vector array real general\n3\n0.5\n0\n-4\n"s,
           "%%MatrixMarket vector coordinate real\n3 2\n1 0.5\n3 -4\n"s,
           "# saved\n5.0D-01\n\n0 # none\n-4"s,
           "  0.5\t0   -4\n"s,
           "0.5,0,-4,\n"s,
           "0.5; 0; -4\n"s,
           "\xEF\xBB\xBF\"force, total\"\r\n\"0.5\"\r\n0\r\n-4\r\n"s,
           "Survey of loads,,\n,,\nload,,\n0.5,,\n0,,\n-4,,\n,,\n"s,
           ",0\n0,0.5\n1,0\n2,-4\n"s,
           "\"\",\"x\"\n\"a\",0.5\n\"b\",0\n\"c\",-4\n"s,
       }) {
    INFO(text);
    const Columns b = columns_from(text);
    CHECK(b.values == std::vector<double>{0.5, 0, -4});
    CHECK(b.count == 1);
  }
}

TEST_CASE("several columns read alike in every form") {
  for (const std::string& text : {
           array + "3 2\n1\n2\n3\n4\n0\n6\n",
           general + "3 2 5\n1 2 4\n1 1 1\n2 1 2\n3 1 3\n3 2 6\n",
           "1 4\n2 0\n3 6\n"s,
           "1;4\n2;0\n3;6\n"s,
           "1, 4\n2, 0\n3, 6\n"s,
           "1.0,4.0\n2,0\n3,6\n"s,
           "wind,snow\n1,4\n2,0\n3,6\n"s,
           "wind load\tsnow load\n1\t4\n2\t0\n3\t6\n"s,
       }) {
    INFO(text);
    const Columns b = columns_from(text);
    CHECK(b.values == std::vector<double>{1, 2, 3, 4, 0, 6});
    CHECK(b.count == 2);
  }
  CHECK(columns_from(symmetric + lower).values == std::vector<double>{8, -2, 0, -2, 9, 3, 0, 3, 7});
}

TEST_CASE("faulty or ambiguous vectors are refused with their file, line and cause") {
  check_faults("in.csv", [](const std::string& text) { return columns_from(text); },
               {{"2,5\n-1,25\n7,0\n", 1, "comma"},
                {"2\n1,25\n7\n", 1, "comma"},
                {"load\n2,5e3\n1,25e3\n7,0e3\n", 2, "comma"},
                {"load, kN\n2,5\n1,25\n7,0\n", 2, "comma"},
                {"1.234,5\n2.000,0\n7,5\n", 1, "comma"},
                {"1,234.5\n2,000.0\n7,500.25\n", 1, "comma"},
                {"a;b\n2,5;1\n", 2, "comma"},
                {"2,5 1,5\n", 1, "comma"},
                {"\"2,5\"\n", 1, "comma"},
                {"node,load\n1,0.5\n2,0.5\n3,0.5\n", 2, "labels"},
                {"1\n2\n", 2, "calls for 3 values"},
                {"1\n2\n3\n4\n5\n", 4, "calls for 3 values"},
                {"load\nNA\n1\n2\n", 4, "line 2, which was taken for a heading"},
                {"NaN\n1\n2\n3\n", 1, "not a finite"},
                {"1\nNA\n2\n3\n", 2, "not a number"},
                {"1\n5%\n2\n", 2, "not a number"},
                {"1;;2\n", 1, "missing"},
                {"1 2\n3\n4 5\n", 2, "same number"},
                {array + "4 1\n1\n2\n3\n4\n", 2, "calls for 3 values"},
                {array + "3 0\n", 2, "0 columns"},
                {general + "3 99999999 1\n1 1 1\n", 2, "columns"},
                {"%%MatrixMarket matrix coordinate pattern general\n3 1 1\n1 1\n", 1, "no values"}});
}
