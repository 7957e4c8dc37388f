#include "study/record.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "gabp/error.hpp"

using Json = nlohmann::json;

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(Json& json, const std::optional<T>& value) { json = value ? Json(*value) : Json(); }
  static void from_json(const Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
};

namespace gabp::study {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, methods, tolerance, time_limit, repetitions, threads, seed,
                                   family_size, laplacian)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Machine, gabp, compiler, cpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spread, median, least, most)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, iteration, seconds, residual, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Run, method, outcome, detail, repetitions, iterations, passes,
                                   setup_seconds, solve_seconds, seconds, peak_bytes, residual,
                                   backward_error, forward_error, observed_rate, history)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prediction, method, verdict, reason, rate, is_estimate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Checks, dominance, walk_radius, walk_summable, definite, precisions,
                                   predictions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MatrixRecord, name, source, refusal, unknowns, nonzeros, checksum, rhs,
                                   rhs_checksum, reference, time_limit, picture, checks, runs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, machine, settings, matrices)

namespace {

constexpr int format_version = 1;

std::string dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

void require_every_run(const Record& record) {
  for (const MatrixRecord& matrix : record.matrices) {
    if (matrix.runs.size() != (matrix.refusal.empty() ? record.settings.methods.size() : 0)) {
      throw InputError("the runs on " + printable(matrix.name) + " do not match the study's methods");
    }
  }
}

}  // namespace

template <class Part>
std::string json_of(const Part& part) {
  Json json = part;
  json["version"] = format_version;
  return dumped(json) + '\n';
}

template <class Part>
Part from_json_text(std::string_view text) try {
  const Json json = Json::parse(text);
  if (json.at("version") != format_version) {
    throw InputError("this study's format is not version 1; use the gabp that wrote it");
  }
  Part part = json.get<Part>();
  if constexpr (std::is_same_v<Part, Record>) require_every_run(part);
  return part;
} catch (const Json::exception& error) {
  throw InputError("this is not what gabp compare --json writes: " + printable(error.what()));
}

template std::string json_of(const Record&);
template std::string json_of(const MatrixRecord&);
template std::string json_of(const Run&);
template std::string json_of(const Checks&);
template Record from_json_text(std::string_view);
template MatrixRecord from_json_text(std::string_view);
template Run from_json_text(std::string_view);
template Checks from_json_text(std::string_view);

std::string printable(std::string_view text) {
  auto valid = Json::parse(dumped(text)).get<std::string>();
  std::ranges::replace_if(
      valid, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return valid;
}

}  // namespace gabp::study
