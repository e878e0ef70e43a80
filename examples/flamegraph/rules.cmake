# page.c takes in the page's files with the assembler's .incbin.
set(folder ${CMAKE_CURRENT_LIST_DIR})
set_source_files_properties(${folder}/page.c PROPERTIES
  COMPILE_DEFINITIONS PAGE_FOLDER="${folder}"
  OBJECT_DEPENDS "${folder}/page.html;${folder}/page.css;${folder}/tree.js;${folder}/page.js")
