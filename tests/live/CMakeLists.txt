# Static, so that starting one costs little more than the kernel's own work.
add_executable(workload workload.cc)
set_target_properties(workload PROPERTIES LINK_OPTIONS -static COMPILE_OPTIONS "-Wall;-Wextra")

add_executable(race_guard race_guard.cc)
set_target_properties(race_guard PROPERTIES LINK_OPTIONS -static COMPILE_OPTIONS "-Wall;-Wextra")

foreach(name open32 calls32 env32)
  add_custom_command(
    OUTPUT ${name} DEPENDS ${name}.c call32.h
    COMMAND ${PICKET_CLANG} -m32 -O1 -Wall -Wextra -Werror -nostdlib -static -o ${name}
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c)
endforeach()
add_custom_target(open32_program ALL DEPENDS open32 calls32 env32)
