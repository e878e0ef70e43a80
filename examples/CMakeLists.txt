# Each NAME.c, and each folder of C files, is the bundled plugin NAME. They see only the ABI and the SDK, as any plugin does.
# A folder that needs a library has a rules.cmake, in which ${plugin} is its target.

function(add_bundled_plugin name)
  set(plugin plugin_${name})
  add_library(${plugin} MODULE ${ARGN})
  target_link_libraries(${plugin} PRIVATE perfhost_sdk)
  set_target_properties(${plugin} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PERFHOST_PLUGIN_DIR})
  install(TARGETS ${plugin} LIBRARY DESTINATION ${PERFHOST_PLUGIN_DIR})
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}/rules.cmake OPTIONAL)
endfunction()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
# The host compiles a recipe when it is run, and reader/ has programs.
list(REMOVE_ITEM entries cookbook reader)
foreach(entry IN LISTS entries)
  file(GLOB sources CONFIGURE_DEPENDS ${entry}/*.c)
  if(entry MATCHES "^(.+)\\.c$")
    add_bundled_plugin(${CMAKE_MATCH_1} ${entry})
  elseif(sources)
    add_bundled_plugin(${entry} ${sources})
  endif()
endforeach()
