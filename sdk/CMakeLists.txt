install(DIRECTORY ../abi/perfhost c/include/perfhost DESTINATION include)
