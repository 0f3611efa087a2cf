cmake_minimum_required(VERSION 3.25)

# The BPF programs need clang anyway, so it is the default for the C++ too.
find_program(PICKET_CLANG NAMES clang-19 clang REQUIRED)
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-19 clang++)
endif()

project(picket VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "eBPF detection sensor for servers that run AI agents")

option(PICKET_TESTS "Build the tests and benchmarks" OFF)
option(PICKET_WERROR "Treat compiler warnings as errors" OFF)
option(PICKET_PRECOMPILE "Precompile the common headers" OFF)
option(PICKET_FUZZ "Build the libFuzzer targets" OFF)
# Headers take most of the compiler's time. The `dev` preset suits many small edits better.
option(CMAKE_UNITY_BUILD "Compile each library as one translation unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(PICKET_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fstack-protector-strong
                    -ffunction-sections $<$<BOOL:${PICKET_WERROR}>:-Werror>)
# As on x86-64, where the unit tests run.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-fsigned-char)
endif()
add_link_options(-pie LINKER:-z,relro,-z,now,--gc-sections,--as-needed)
if(PICKET_SANITIZE)
  add_compile_options(-fsanitize=${PICKET_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${PICKET_SANITIZE})
else()
  add_compile_definitions($<$<CONFIG:Release>:_FORTIFY_SOURCE=2>)
endif()
if(PICKET_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

add_compile_definitions(PICKET_VERSION="${PROJECT_VERSION}")

# Without unity builds, the headers that nearly every file needs are parsed once.
function(picket_share_headers target)
  if(NOT PICKET_PRECOMPILE)
    return()
  elseif(target STREQUAL picket_base)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <filesystem> <functional> <map>
      <memory> <mutex> <set> <thread> <absl/container/flat_hash_map.h>
      <absl/container/flat_hash_set.h> <absl/status/statusor.h> <absl/strings/str_format.h>
      <absl/strings/str_join.h> <absl/strings/str_split.h> <absl/time/time.h> <re2/re2.h>)
  else()
    target_precompile_headers(${target} REUSE_FROM picket_base)
  endif()
endfunction()

# What clang-tidy needs built before it can read the sources.
add_custom_target(generated_sources)

add_subdirectory(bpf)
add_subdirectory(userspace)
add_subdirectory(packaging)
if(PICKET_TESTS OR PICKET_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
