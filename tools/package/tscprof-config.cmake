# find_package(tscprof) gives tscprof::tscprof, which is tscprof.h; there is nothing to link.
# Paths are relative to this file, so they stay right wherever the tree is installed or moved.
get_filename_component(_tscprof_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_tscprof_prefix "${_tscprof_here}/../../.." ABSOLUTE)

set(tscprof_EXECUTABLE "${_tscprof_prefix}/bin/tscprof")
set(tscprof_PRELOAD "${_tscprof_prefix}/lib/libtscprof.so")

if(NOT TARGET tscprof::tscprof)
	add_library(tscprof::tscprof INTERFACE IMPORTED)
	set_target_properties(tscprof::tscprof PROPERTIES
		INTERFACE_INCLUDE_DIRECTORIES "${_tscprof_prefix}/include")
endif()

unset(_tscprof_here)
unset(_tscprof_prefix)
