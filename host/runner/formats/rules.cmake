# page.c takes in the page's files with the assembler's .incbin.
set(folder ${CMAKE_CURRENT_LIST_DIR})
file(GLOB page_files CONFIGURE_DEPENDS ${folder}/page/*)
set_source_files_properties(${folder}/page.c PROPERTIES COMPILE_DEFINITIONS PAGE_FOLDER="${folder}/page"
                                                        OBJECT_DEPENDS "${page_files}")
