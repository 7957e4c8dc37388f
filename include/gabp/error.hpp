#pragma once

#include <stdexcept>

namespace gabp {

/// Bad input or misuse. The message gives the cause and the remedy.
/// A solve that does not converge is a Status, never an exception.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace gabp
