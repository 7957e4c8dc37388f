// What to tell somebody whose method has failed.
#pragma once

#include <string>

#include "gabp/check.hpp"
#include "gabp/result.hpp"

namespace gabp::cli {

/// "--method NAME", with the parameter that the check found for it.
std::string options_for(Method method, const Check& check);

/// The cause of a named GaBP method's failure, and a method that will work; empty if the status says it all.
std::string advice_after(const Result& failure, const Matrix& a, const Options& options);

}  // namespace gabp::cli
