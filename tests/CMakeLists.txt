# unit/FOLDER/NAME_test.c is a cmocka program for host/FOLDER/NAME.c.
# fuzz/NAME_fuzz.c is a libFuzzer target; as a test it replays the inputs in fuzz/regressions/NAME.

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*_fuzz.c)

if(PERFHOST_FUZZ)
  foreach(source IN LISTS fuzz_sources)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE perfhost_runner -fsanitize=fuzzer)
  endforeach()
endif()

if(NOT PERFHOST_TESTS)
  return()
endif()

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*_test.c)
foreach(source IN LISTS unit_sources)
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_executable(${name} unit/${source})
  target_include_directories(${name} PRIVATE unit)
  target_link_libraries(${name} PRIVATE perfhost_runner PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

foreach(source IN LISTS fuzz_sources)
  cmake_path(GET source STEM name)
  string(REGEX REPLACE "_fuzz$" "" subject ${name})
  add_executable(${name}_replay ${source} fuzz/replay.c)
  target_link_libraries(${name}_replay PRIVATE perfhost_runner)
  add_test(NAME ${name}_replay COMMAND ${name}_replay ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/regressions/${subject})
endforeach()

file(GLOB rules CONFIGURE_DEPENDS */rules.cmake)
foreach(file IN LISTS rules)
  include(${file})
endforeach()
