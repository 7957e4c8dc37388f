#pragma once
#include <cstdlib>
namespace gabp {
inline double tune(const char* name, double otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atof(text) : otherwise;
}
}  // namespace gabp
