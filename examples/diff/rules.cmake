target_link_libraries(${plugin} PRIVATE m)
