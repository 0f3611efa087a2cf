include(libraries.cmake)

# Makes the current folder the library picket_<name>. The arguments are what it depends on.
function(picket_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(picket_${name} STATIC ${sources})
  target_include_directories(picket_${name} PUBLIC ${PROJECT_SOURCE_DIR}/userspace)
  target_link_libraries(picket_${name} PUBLIC ${ARGN})
endfunction()

# In order of dependence: a library uses only those before it.
foreach(folder base schema secrets signature engine output capture process service audit cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
