# Static, so that starting one costs little more than the kernel's own work.
add_executable(workload workload.cc)
set_target_properties(workload PROPERTIES LINK_OPTIONS -static COMPILE_OPTIONS "-Wall;-Wextra")

add_custom_command(
  OUTPUT open32 DEPENDS open32.c
  COMMAND ${PICKET_CLANG} -m32 -O1 -Wall -Wextra -Werror -nostdlib -static -o open32
          ${CMAKE_CURRENT_SOURCE_DIR}/open32.c)
add_custom_target(open32_program ALL DEPENDS open32)
