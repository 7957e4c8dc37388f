#include "kernels/rows.hpp"
