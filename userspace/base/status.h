#pragma once

#include <cerrno>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define RETURN_IF_ERROR(expression)                                                           \
  do {                                                                                        \
    if (absl::Status picket_status = (expression); !picket_status.ok()) return picket_status; \
  } while (false)

#define PICKET_JOIN_TOKENS(a, b) a##b
#define PICKET_RESULT_NAME(line) PICKET_JOIN_TOKENS(picket_result_, line)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSIGN_OR_RETURN(target, ...)                                                   \
  auto PICKET_RESULT_NAME(__LINE__) = (__VA_ARGS__);                                    \
  if (!PICKET_RESULT_NAME(__LINE__).ok()) return PICKET_RESULT_NAME(__LINE__).status(); \
  target = *std::move(PICKET_RESULT_NAME(__LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace picket {

// Bad input. The parts read like a compiler's message: the place, the cause, the mend.
template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// "<parts>: <what errno says>", with the status code that fits errno.
template <typename... Parts>
absl::Status SystemError(const Parts&... parts) {
  const int error = errno;
  return {absl::ErrnoToStatusCode(error),
          absl::StrCat(parts..., ": ", std::generic_category().message(error))};
}

}  // namespace picket
