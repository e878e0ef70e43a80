# find_package(perfhost) gives:
#   perfhost_add_plugin(NAME SOURCE...)   builds NAME.so
#   perfhost::sdk                         the headers
#   perfhost::perfhost                    the program
#   perfhost::reader                      libperfhost, for programs that read recordings
#   perfhost::counters                    the counting library, for programs without a host

if(NOT TARGET perfhost::sdk)
  get_filename_component(_perfhost_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_perfhost_prefix "${_perfhost_prefix}/../../.." ABSOLUTE)

  add_library(perfhost::sdk INTERFACE IMPORTED)
  set_target_properties(perfhost::sdk PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_perfhost_prefix}/include")

  add_executable(perfhost::perfhost IMPORTED)
  set_target_properties(perfhost::perfhost PROPERTIES IMPORTED_LOCATION "${_perfhost_prefix}/bin/perfhost")

  add_library(perfhost::reader SHARED IMPORTED)
  set_target_properties(perfhost::reader PROPERTIES INTERFACE_LINK_LIBRARIES perfhost::sdk
                        IMPORTED_LOCATION "${_perfhost_prefix}/lib/libperfhost.so")

  add_library(perfhost::counters SHARED IMPORTED)
  set_target_properties(perfhost::counters PROPERTIES INTERFACE_LINK_LIBRARIES perfhost::sdk
                        IMPORTED_LOCATION "${_perfhost_prefix}/lib/libperfhost-counters.so")
  unset(_perfhost_prefix)
endif()

function(perfhost_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE perfhost::sdk)
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
endfunction()
