pkg_check_modules(READER_LIBRARIES REQUIRED IMPORTED_TARGET libdw libelf libtraceevent libzstd libdeflate libisal
                  liblzma)
pkg_check_modules(RUNNER_LIBRARIES REQUIRED IMPORTED_TARGET libffi libmd)
find_path(XXHASH_INCLUDE xxhash.h REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_package(zydis 4 REQUIRED)
# Only its header: the library is loaded when arm64 code is decoded.
pkg_check_modules(CAPSTONE REQUIRED capstone)
find_path(CAPSTONE_INCLUDE capstone/capstone.h HINTS ${CAPSTONE_INCLUDEDIR} REQUIRED)

# The reader's objects go into the program and into libperfhost. It cannot see the runner's headers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS reader/*.c)
add_library(perfhost_reader STATIC ${sources})
set_target_properties(perfhost_reader PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(perfhost_reader PRIVATE -fno-semantic-interposition)
target_include_directories(perfhost_reader PUBLIC reader PRIVATE ${XXHASH_INCLUDE})
target_compile_definitions(perfhost_reader PUBLIC PERFHOST_VERSION="${PROJECT_VERSION}")
target_link_libraries(perfhost_reader PUBLIC perfhost_sdk PkgConfig::READER_LIBRARIES ${IBERTY_LIBRARY} Zydis::Zydis
                                             Threads::Threads ${CMAKE_DL_LIBS})

# Everything but main, so that the tests can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS runner/*.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(perfhost_runner STATIC ${sources})
target_include_directories(perfhost_runner PUBLIC runner PRIVATE ${XXHASH_INCLUDE} ${CAPSTONE_INCLUDE})
target_compile_definitions(perfhost_runner PUBLIC PERFHOST_PLUGIN_DIR="${PERFHOST_PLUGIN_DIR}")
if(PERFHOST_SANITIZE OR PERFHOST_FUZZ)
  target_compile_definitions(perfhost_runner PRIVATE PERFHOST_SEEKS_LEAKS)
endif()
target_link_libraries(perfhost_runner PUBLIC perfhost_reader PkgConfig::RUNNER_LIBRARIES)

# A folder with build rules of its own has them in rules.cmake.
file(GLOB rules CONFIGURE_DEPENDS */*/rules.cmake)
foreach(file IN LISTS rules)
  include(${file})
endforeach()

add_executable(perfhost runner/cli/main.c)
target_link_libraries(perfhost PRIVATE perfhost_runner)
set_target_properties(perfhost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS perfhost RUNTIME DESTINATION bin)
