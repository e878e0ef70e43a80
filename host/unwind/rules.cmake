# Compressed debug sections, which libdeflate inflates several times as fast as zlib.
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
target_link_libraries(perfhost_core PUBLIC PkgConfig::DEFLATE)
