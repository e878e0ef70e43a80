# Each NAME.c, and each folder of C files, is the bundled plugin NAME. They see the ABI, the SDK and common/ alone.
# A folder that needs more has a rules.cmake, in which ${plugin} is its target.

file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
add_library(plugin_common STATIC ${common_sources})
target_include_directories(plugin_common PUBLIC .)
target_link_libraries(plugin_common PUBLIC perfhost_sdk)
set_target_properties(plugin_common PROPERTIES POSITION_INDEPENDENT_CODE ON)

function(add_bundled_plugin name)
  set(plugin plugin_${name})
  add_library(${plugin} MODULE ${ARGN})
  target_link_libraries(${plugin} PRIVATE plugin_common)
  set_target_properties(${plugin} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PERFHOST_PLUGIN_DIR})
  install(TARGETS ${plugin} LIBRARY DESTINATION ${PERFHOST_PLUGIN_DIR})
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}/rules.cmake OPTIONAL)
endfunction()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM entries common)
foreach(entry IN LISTS entries)
  file(GLOB sources CONFIGURE_DEPENDS ${entry}/*.c)
  if(entry MATCHES "^(.+)\\.c$")
    add_bundled_plugin(${CMAKE_MATCH_1} ${entry})
  elseif(sources)
    add_bundled_plugin(${entry} ${sources})
  endif()
endforeach()
