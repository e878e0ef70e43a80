cmake_minimum_required(VERSION 3.21)
project(perfhost VERSION 1.1.0 DESCRIPTION "Native plugins for Linux perf recordings" LANGUAGES C)

option(PERFHOST_TESTS "Build the unit tests" OFF)
option(PERFHOST_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(PERFHOST_INTEL_PT "Decode Intel PT when libipt is found" ON)
set(PERFHOST_SANITIZE "" CACHE STRING "The value of -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Unaligned, the short functions that every sample passes through vary by 7% with any edit.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g -falign-functions=64")

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-unused-parameter -Wno-missing-field-initializers -fno-strict-aliasing)
if(PERFHOST_SANITIZE)
  add_compile_options(-fsanitize=${PERFHOST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PERFHOST_SANITIZE})
endif()
if(PERFHOST_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# The program finds its files relative to itself, so the build tree has the layout of an installed one.
set(PERFHOST_PLUGIN_DIR lib/perfhost/plugins)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_library(perfhost_sdk INTERFACE)
target_include_directories(perfhost_sdk INTERFACE abi sdk/c/include)

enable_testing()
add_subdirectory(host)
add_subdirectory(examples)
add_subdirectory(sdk)
add_subdirectory(tests)
