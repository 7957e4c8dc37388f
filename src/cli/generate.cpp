// gabp generate
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "io/output_file.hpp"

namespace gabp::cli {

ExitStatus run(const GenerateArguments& arguments) {
  check_output(arguments.output, {});
  const Matrix a = generate(arguments.family, arguments.size, arguments.seed);
  const std::string command =
      fmt::format("gabp generate {} --size {} --seed {}", arguments.family, arguments.size, arguments.seed);
  write_interruptibly(arguments.output, {.comment = command},
                      [&](const WriteOptions& options) { write_matrix(arguments.output, a, options); });
  if (!io::is_standard_output(arguments.output)) {
    fmt::print("{}: {} with {} unknowns and {} nonzeros\n", arguments.output, arguments.family, a.size(),
               a.nonzeros());
  }
  return exit_done;
}

}  // namespace gabp::cli
