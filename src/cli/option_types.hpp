// Options by the type of their value, each with an error that says what to give instead. Only main.cpp
// includes this, as CLI11 compiles slowly.
#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <map>

#include "gabp/error.hpp"
#include "io/numbers.hpp"

namespace gabp::cli {

using Assign = std::function<void(const std::string&)>;

inline CLI::Option* add_value(CLI::App& app, const std::string& flag, const std::string& value_name,
                              const std::string& help, const Assign& assign) {
  const auto checked = [=](const std::string& word) {
    if (word.empty()) throw InputError(fmt::format("{} is empty; give it a value", flag));
    assign(word);
  };
  return app.add_option_function<std::string>(flag, checked, help)->type_name(value_name);
}

inline CLI::Option* add_text(CLI::App& app, const std::string& flag, const std::string& value_name,
                             const std::string& help, std::string& target) {
  return add_value(app, flag, value_name, help, [&target](const std::string& word) { target = word; });
}

template <class Target>
void add_real(CLI::App& app, const std::string& flag, const std::string& value_name, const std::string& help,
              Target& target) {
  add_value(app, flag, value_name, help, [flag, &target](const std::string& word) {
    const std::optional<double> number = io::parse_number(word);
    if (!number || !std::isfinite(*number)) {
      throw InputError(fmt::format("{} is '{}'; give a finite number such as 0.5 or 1e-6", flag, word));
    }
    target = *number;
  });
}

/// A whole number from `least` up, which may be written as 1e6.
template <class Integer, class Target>
void add_count(CLI::App& app, const std::string& flag, const std::string& help, Integer least,
               Target& target) {
  add_value(app, flag, "N", help, [flag, least, &target](const std::string& word) {
    constexpr std::int64_t exact_in_double = (std::int64_t{1} << 53) - 1;
    constexpr std::int64_t most =
        std::min<std::int64_t>(std::numeric_limits<Integer>::max(), exact_in_double);
    const std::optional<std::int64_t> count = io::parse_whole_number(word);
    if (!count || *count < least || *count > most) {
      throw InputError(fmt::format("{} is '{}'; give a whole number from {} to {}", flag, word, least, most));
    }
    target = static_cast<Integer>(*count);
  });
}

template <class Choice>
void add_choice(CLI::App& app, const std::string& flag, const std::string& help,
                const std::map<std::string, Choice>& choices, Choice& target) {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  add_value(app, flag, names, help, [=, &target](const std::string& word) {
    if (!choices.contains(word))
      throw InputError(fmt::format("{} is '{}'; give one of {}", flag, word, names));
    target = choices.at(word);
  });
}

}  // namespace gabp::cli
